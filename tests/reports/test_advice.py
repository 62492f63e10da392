"""Each piece of advice is run as it is printed, and must mend what it was given for."""

import json
import re
import shlex
import shutil
import subprocess

import pytest

from crosshook import testing
from tests.support.binding import put_on_the_machine, started_in
from tests.support.git import commit, git, start
from tests.support.project import KEY_HANDLER

USERS = "../home/.config/crosshook/crosshook.toml"
RULE = '\n[[rule]]\nshell = "make deploy"\n'
COMMAND = re.compile(r"(?:\b[Rr]un:?|: ) ?((?:crosshook (?!is|could)|git add|chmod|rm )[^;\n\"]*)")


def append(name, text):
    return lambda repo: repo.put(name, repo.read(name) + text)


def remove(name):
    return lambda repo: (shutil.rmtree if (repo.root / name).is_dir() else type(repo.root).unlink)(repo.root / name)


def wire_twice(repo):
    repo.cli("install", "claude_code,codex_cli", f"python3 {repo.put('../home/my_handler.py', KEY_HANDLER)}", "--user")


def lose_the_users_handler(repo):
    repo.cli("install", "claude_code", f"python3 {repo.put('../home/mine.py', KEY_HANDLER)}", "--user")
    (repo.home / "mine.py").unlink()


def add_a_script_that_cannot_run(repo):
    repo.put("my gate.sh", 'echo \'{"outcome": "allow"}\'\n')
    repo.cli("install", "claude_code", "'./my gate.sh'")


def wire_a_package(repo):
    repo.put("../elsewhere/crosshook.toml", f'agents = ["claude_code"]{RULE}')
    repo.cli("sync", "--no-bind", "--repo", "../elsewhere")
    shutil.move(repo.base / "elsewhere", repo.root / "my package")


def ignore_the_entries(repo):
    git(repo, "rm", "-rq", "--cached", ".claude")
    repo.put(".gitignore", ".claude\n")


def pull_a_script(repo):
    repo.put("pulled.py", KEY_HANDLER)
    append("crosshook.toml", '[[hook]]\ncommand = "python3 pulled.py"\n')(repo)
    repo.cli("sync")


def refuse_binding(repo):
    repo.cli("sync", "--unbind")


TROUBLES = {
    "the config has changed": (append("crosshook.toml", RULE), "out of step"),
    "the user's config has changed": (append(USERS, RULE), "out of step"),
    "an entry is gone": (remove(".claude/settings.json"), "drift"),
    "the runtime is gone": (remove(".crosshook/crosshook.py"), "drift"),
    "a bound entry is gone": (remove("../home/.kimi-code/config.toml"), "bound entries"),
    "the bound runtime is gone": (remove("../home/.config/crosshook/bound/crosshook.py"), "bound entries"),
    "all that was bound is gone": (remove("../home/.config/crosshook/bound"), "deny every call"),
    "binding was refused": (refuse_binding, "not bound"),
    "a handler has changed": (append("my_handler.py", "# pulled\n"), "since you accepted it"),
    "a script waits": (pull_a_script, "waits"),
    "a handler is gone": (remove("my_handler.py"), "is missing"),
    "the user's handler is gone": (lose_the_users_handler, "is missing"),
    "a script is not executable": (add_a_script_that_cannot_run, "not executable"),
    "a hook is wired twice": (wire_twice, "runs twice"),
    "a package has wiring of its own": (wire_a_package, "wiring of its own"),
    "git ignores an entry": (ignore_the_entries, "git ignores"),
    "a pause is on": (lambda repo: (repo.home / ".crosshook-pause").touch(), "paused"),
}


@pytest.fixture
def repo(project):
    put_on_the_machine(start(project), "claude_code", "kimi_code")
    project.cli("init", "--user", "--agents", "claude_code")
    project.cli("init")
    project.install("claude_code,kimi_code")
    commit(project)
    return project


def follow(repo, advice):
    command = COMMAND.search(advice)[1]
    if command.startswith("crosshook"):
        repo.cli(*shlex.split(command)[1:])
    else:
        subprocess.run(["sh", "-c", command], cwd=repo.root, env={**repo.env, "PATH": "/usr/bin:/bin"}, check=True)


def fixes_for(repo, words):
    return [
        each["fix"]
        for each in json.loads(repo.cli("doctor", "--json", code=None).out)["findings"]
        if words in each["what"]
    ]


@pytest.mark.parametrize(("cause", "words"), TROUBLES.values(), ids=TROUBLES)
def test_doctors_fix_mends_what_it_found_and_leaves_the_guard(repo, cause, words):
    cause(repo)
    follow(repo, fixes_for(repo, words)[0])
    assert fixes_for(repo, words) == []
    assert "builtin:guard" in repo.read("crosshook.toml") and "builtin:guard" in repo.read(USERS)
    assert repo.fire("claude_code", testing.shell("cat .env")).outcome == "deny"


@pytest.mark.parametrize("trouble", [name for name in list(TROUBLES)[:10] if name != "the bound runtime is gone"])
def test_the_step_that_status_names_brings_the_gate_back(repo, trouble):
    TROUBLES[trouble][0](repo)
    rows = json.loads(repo.cli("status", "--json", code=1).out)["agents"]
    follow(repo, next(row for row in rows if row["lapsed"])["steps"][0])
    if trouble == "all that was bound is gone":  # and the consent with it
        follow(repo, repo.cli("status", code=1).out.rpartition("review it")[2])
    repo.cli("status")


def test_the_fix_for_double_wiring_takes_out_the_users_own_and_only_where_it_is_double(repo):
    wire_twice(repo)
    team = repo.read("crosshook.toml")
    follow(repo, fixes_for(repo, "runs twice")[0])
    assert repo.read("crosshook.toml") == team
    assert repo.fire("codex_cli", testing.write("a", "AKIA"), user=True).outcome == "deny"


@pytest.mark.parametrize("advice", ["first line", "the hook's warning", "a plain sync"])
def test_each_way_to_hear_of_a_change_to_the_users_config_applies_it(repo, advice):
    append(USERS, RULE)(repo)
    said = {
        "first line": lambda: repo.read(USERS),
        "the hook's warning": lambda: repo.fire("claude_code", testing.shell("ls"), user=True).out,
        "a plain sync": lambda: repo.cli("sync").out,
    }
    follow(repo, said[advice]())
    assert repo.fire("claude_code", testing.shell("make deploy"), user=True).outcome == "deny"


@pytest.mark.parametrize("trouble", ["a handler has changed", "the bound runtime is gone", "a script waits"])
def test_what_a_bound_entry_advises_works(repo, trouble):
    repo.put("web/a", "")
    TROUBLES[trouble][0](repo)
    said = started_in(repo, "claude_code", "web", testing.shell("ls")).said
    repo.cli(*re.search(r"crosshook (sync --bind)", said)[1].split())
    assert started_in(repo, "claude_code", "web", testing.shell("ls"), session="s2").said == ""
