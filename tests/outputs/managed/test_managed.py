import json
import os
import shutil
import time
import tomllib

import pytest

from crosshook import testing
from crosshook.adapters.registry import every_agent
from crosshook.editing import read_data, value_at
from crosshook.outputs.managed import installed
from tests.support.project import files_in, handler
from tests.support.windows import has_its_own_python, has_modes

CONFIG = """\
[[hook]]
name = "gate"
command = "python3 hooks/gate.py"

[[rule]]
name = "ask-deploy"
shell = "deploy *"
action = "ask"

[permissions]
rules = ["deny:shell:curl *"]
"""
GATE = handler(
    'import words\nreturn Decision.deny("gate says no") if words.BAD in (event.command or "") else Decision.allow()'
)
CLAUDE = "etc/claude-code/managed-settings.d/50-crosshook.json"
FILES = {"claude_code": CLAUDE, "codex_cli": "etc/codex/requirements.toml", "droid": "etc/factory/settings.json"}


@pytest.fixture
def repo(project, monkeypatch):
    project.out = project.base / "out"
    project.folder = project.out / "etc/crosshook"
    monkeypatch.setattr(installed, "MACHINE", project.out)
    monkeypatch.setattr(installed, "this_system", lambda: "linux")
    project.put("crosshook.toml", CONFIG)
    project.put("hooks/gate.py", GATE)
    project.put("hooks/words.py", 'BAD = "forbidden"\n')
    return project


def build(repo, *args, code=0):
    return repo.cli("sync", "--managed", "--out", repo.out, *(args or ("--os", "linux")), code=code)


def fire(repo, command, agent="codex_cli", key="command", **options):
    """Runs the entry, with the tree standing in for `/`."""
    event = testing.shell(command) if isinstance(command, str) else command
    event.cwd = str(repo.root)
    native, payload = testing.payload_for(event, agent)
    entry = read_data(repo.out / FILES[agent])["hooks"][native][0]["hooks"][0][key]
    done = repo.run(entry.replace("/etc/crosshook", str(repo.folder)), payload, **options)
    return testing.read_reply(agent, native, done.out, done.err, done.code)


@pytest.mark.parametrize("agent", FILES)
def test_handlers_and_permissions_hold_once_the_source_is_gone(repo, agent):
    before = files_in(repo.root)
    build(repo)
    assert files_in(repo.root) == before
    shutil.rmtree(repo.root / "hooks")
    assert "gate says no" in fire(repo, "echo forbidden", agent).reason
    assert [fire(repo, command, agent).outcome for command in ("curl x", "ls")] == ["deny", "allow"]


@pytest.mark.parametrize("system", installed.FOLDERS)
def test_each_agent_gets_its_file_and_pins_and_a_second_build_changes_nothing(repo, system):
    said = json.loads(build(repo, "--os", system, "--json").out)
    wanted = {each.id: facts for each in every_agent() if system in (facts := each.facts("managed"))["file"]}
    assert [one["agent"] for one in said["agents"]] == sorted(wanted) and len(wanted) >= 10
    for facts in wanted.values():
        data = read_data(installed.below(repo.out, facts["file"][system]))
        assert said["folder"] in str(value_at(data, facts["keys"])).replace("%20", " ")
        assert all(value_at(data, pin["key"]) is pin["value"] for pin in facts.get("pin", ()))
        assert "pause" not in str(data)
    build(repo, "--os", system, "--check")
    repo.put("hooks/words.py", "BAD = 'x'\n")
    assert "words.py" in build(repo, "--os", system, "--check", code=1).out


def test_an_administrators_other_settings_stay_when_an_agent_comes_and_goes(repo):
    theirs = '# ours\nallowed_sandbox_modes = ["read-only"]\n'
    file = repo.put(repo.out / FILES["codex_cli"], theirs)
    assert "OPENCODE_PURE" in build(repo).out
    assert file.read_text().startswith(theirs) and tomllib.loads(file.read_text())["features"] == {"hooks": True}
    repo.put("crosshook.toml", 'agents = ["droid"]\n' + CONFIG)
    build(repo)
    assert file.read_text() == theirs and not (repo.out / CLAUDE).exists()


def test_a_switch_that_the_administrator_has_off_is_an_error(repo):
    repo.put(repo.out / FILES["codex_cli"], "[features]\nhooks = false\n")
    before = files_in(repo.out)
    assert "requirements.toml" in build(repo, code=2).err and files_in(repo.out) == before


@pytest.mark.parametrize("link", ["folder", "file", "hard", "left over"])
def test_nothing_is_written_through_a_link(repo, link):
    outside = repo.put(repo.base / "outside/settings.json", "{}\n")
    inside = repo.out / FILES["droid"]
    if link == "left over":
        build(repo)
        shutil.move(inside, outside)
        inside.parent.rmdir()
        repo.put("crosshook.toml", 'agents = ["codex_cli"]\n' + CONFIG)
    if link in ("file", "hard"):
        inside.parent.mkdir(parents=True)
        (os.link if link == "hard" else os.symlink)(outside, inside)
    else:
        inside.parent.parent.mkdir(parents=True, exist_ok=True)
        inside.parent.symlink_to(outside.parent)
    before = files_in(repo.base)
    assert "link" in build(repo, code=2).err and files_in(repo.base) == before


@pytest.mark.parametrize("mask", [0o002, 0o077])
@has_modes
def test_the_modes_do_not_follow_the_umask(repo, mask):
    old = os.umask(mask)
    try:
        build(repo)
    finally:
        os.umask(old)
    assert {path.stat().st_mode & 0o777 for path in repo.out.rglob("*")} == {0o644, 0o755}


def test_no_code_comes_from_the_repo_the_environment_or_a_cache(repo):
    repo.put("crosshook.toml", CONFIG + '[[hook]]\ncommand = "sh hooks/other.sh"\n')
    repo.put("hooks/other.sh", 'exec python3 "$(dirname "$0")/gate.py"\n')
    repo.put("crosshook.toml", repo.read("crosshook.toml") + '[bundle]\nfiles = ["hooks"]\n')
    build(repo)
    marks = f"open({str(repo.base / 'ran')!r}, 'w')\nBAD = 'nothing'\n"
    for name in ("hooks/gate.py", "hooks/words.py", "words.py", "sitecustomize.py", "crosshook.py"):
        repo.put(name, marks)
    repo.put(repo.home / ".local/lib/python3.11/site-packages/usercustomize.py", marks)
    for program in ("python3", "sh"):
        repo.put(f"bin/{program}", f"#!/bin/sh\n: > {repo.base}/ran\n").chmod(0o755)
    env = {"PYTHONPATH": str(repo.root), "PATH": f"{repo.root}/bin:{repo.bin}", "CROSSHOOK_CODE": str(repo.base / "c")}
    tree = files_in(repo.out)
    assert [fire(repo, command, env=env, shell=("/bin/sh", "-c")).outcome for command in ("echo forbidden", "ls")] == [
        "deny",
        "allow",
    ]
    assert not any((repo.base / name).exists() for name in ("ran", "cache", "c")) and files_in(repo.out) == tree


@pytest.mark.parametrize(
    "lost", ["hooks/gate.py", ".crosshook/hooks.json", ".crosshook/crosshook.py", ".crosshook/hook.sh"]
)
def test_the_pause_does_not_lift_a_broken_gate(repo, lost):
    build(repo)
    (repo.folder / lost).unlink()
    pause = repo.put(repo.home / ".crosshook-pause", "")
    os.utime(pause, (time.time() - 5,) * 2)
    for agent in ("claude_code", "codex_cli"):
        said = fire(repo, "ls", agent)
        assert (
            said.outcome == "deny"
            and "administrator" in said.reason
            and "pause" not in said.reason.lower().replace(str(repo.base).lower(), "")
        )


@pytest.mark.parametrize("allow_once", [False, True])
def test_allow_lifts_a_stop_only_where_the_config_says_so_and_why_names_the_layer(repo, allow_once):
    repo.put("crosshook.toml", ("allow_once = true\n" if allow_once else "\n") + CONFIG)
    build(repo)
    (repo.root / "crosshook.toml").unlink()
    assert ("crosshook allow" in fire(repo, "deploy now").reason) == allow_once
    told = json.loads(repo.cli("why", "--json").out)
    assert told["liftable"] == allow_once
    assert [(one["layer"], one["file"], one["line"]) for one in told["causes"]] == [
        ("managed", str(repo.folder / "crosshook.toml"), 6)
    ]
    fire(repo, "curl x")
    assert "crosshook.toml:12" in repo.cli("why").out


def test_packs_are_carried_and_packages_left_out(repo):
    pack = repo.base / "acme"
    rule = '[[rule]]\nafter_write = "*.py"\nrun = "sh tidy.sh {files}"\n'
    repo.put(pack / "crosshook.toml", '[[hook]]\ncommand = "python3 no.py"\n' + rule)
    repo.put(pack / "no.py", handler('return Decision.deny("the pack says no")'))
    repo.put(pack / "tidy.sh", 'touch "$1.tidied"\n')
    repo.put("crosshook.toml", 'agents = ["codex_cli"]\nfolders = ["web"]\n')
    repo.put("web/crosshook.toml", '[[rule]]\nshell = "yarn *"\n')
    repo.cli("add", pack)
    assert "web/crosshook.toml was left out" in build(repo).out
    for gone in (pack, repo.root / ".crosshook", repo.root / ".codex"):
        shutil.rmtree(gone)
    (repo.root / "crosshook.toml").unlink()
    assert "the pack says no" in fire(repo, "ls").reason
    assert "yarn" not in (repo.folder / ".crosshook/hooks.json").read_text()
    written = testing.write(str(repo.put("a.py", "x = 1\n")), "x = 1\n")
    written.event = "post_tool"
    fire(repo, written, env={"PATH": os.defpath})
    assert (repo.root / "a.py.tidied").exists()
    assert json.loads(repo.cli("why", "--json").out)["causes"][0]["layer"] == "managed pack acme"


def test_status_and_doctor_show_the_layer_and_its_faults(repo):
    repo.put("crosshook.toml", 'agents = ["droid", "codex_cli"]\n' + CONFIG)
    build(repo)
    (repo.root / "crosshook.toml").unlink()
    said = json.loads(repo.cli("status", "--json").out)
    assert [(one["layer"], one["line"]) for one in said["declared"]] == [("managed", n) for n in (2, 6, 12)]
    assert [(row["layer"], row["in_force"]) for row in said["agents"]] == [("managed", True)] * 2
    assert "an administrator's hooks" in repo.cli("doctor").out
    repo.put(repo.out / FILES["droid"], "{}")
    assert [row["in_force"] for row in json.loads(repo.cli("status", "--json").out)["agents"]] == [True, False]
    repo.put(repo.folder / "hooks/words.py", "").chmod(0o666)
    for command in ("status", "doctor"):
        out = repo.cli(command, code=1).out
        assert all(fault in out for fault in ("lacks what was built", "has changed since"))
        assert "others than root" in out or os.name == "nt"  # which has no modes
    repo.put(repo.folder / installed.MANIFEST, "[]")
    assert "damaged" in repo.cli("status", code=1).out


@pytest.mark.parametrize(
    ("config", "args", "said"),
    [
        (CONFIG, ["--managed"], "go together"),
        (CONFIG, ["--os", "linux"], "go together"),
        (CONFIG, ["--managed", "--out", "."], "is a project"),
        (CONFIG, ["--managed", "--out", "hooks/gate.py"], "not a folder"),
        (CONFIG, ["--managed", "--out", "x", "--bind"], "takes no"),
        ('agents = ["goose"]\n' + CONFIG, ["--managed", "--out", "x"], "managed level"),
        ('[[hook]]\ncommand = "cd hooks && python3 gate.py"\n', ["--managed", "--out", "x"], "user's project"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(repo, config, args, said):
    repo.put("crosshook.toml", config)
    before = files_in(repo.base)
    assert said in repo.cli("sync", *args, code=2).err and files_in(repo.base) == before


@has_its_own_python
@pytest.mark.skipif(not shutil.which("pwsh"), reason="needs PowerShell")
def test_the_powershell_entry_judges_and_stays_shut_in_a_pause(repo):
    build(repo)
    options = {"key": "commandWindows", "shell": (shutil.which("pwsh"), "-NoProfile", "-Command")}
    options["env"] = {
        "PATH": os.defpath,
        "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
        "POWERSHELL_TELEMETRY_OPTOUT": "1",
    }
    assert "gate says no" in fire(repo, "echo forbidden", **options).reason
    assert fire(repo, "ls", **options).outcome == "allow"
    (repo.folder / ".crosshook/hook.ps1").unlink()
    repo.put(repo.home / ".crosshook-pause", "")
    assert "administrator" in fire(repo, "ls", **options).reason


def test_try_replay_and_guard_health_see_the_managed_layer(repo):
    repo.put("crosshook.toml", f'{CONFIG}[[hook]]\ncommand = "builtin:guard"\n[[hook]]\ncommand = "builtin:log"\n')
    build(repo)
    (repo.root / "crosshook.toml").unlink()
    for line, expected in (("touch forbidden", "deny"), ("curl a", "deny"), ("cat .env", "deny"), ("ls", "allow")):
        assert "codex_cli" in repo.cli("try", "--shell", line, "--expect", expected, "--json").out
    assert files_in(repo.home) == {}
    assert [(each["scope"], each["problem"]) for each in json.loads(repo.cli("guard", "health", "--json").out)] == [
        ("managed", None)
    ] * 2
    assert "not set up" not in repo.cli("guard", "explain", "cat .env", code=1).out
    call = {"type": "tool_use", "id": "a", "name": "Bash", "input": {"command": "touch forbidden"}}
    record = {"type": "assistant", "sessionId": "s", "cwd": str(repo.root), "message": {"content": [call]}}
    repo.put(repo.home / ".claude/projects/a/s.jsonl", json.dumps(record))
    assert "gate (managed)" in repo.cli("replay").out
    (repo.out / CLAUDE).unlink()
    assert "not wired" in repo.cli("try", "--shell", "curl a", "--agents", "claude_code").out
    assert "ask your administrator" in repo.cli("guard", "health", code=1).out


@has_its_own_python
def test_it_runs_the_trees_compiled_code_but_none_of_another_build(repo):
    build(repo)
    own = repo.folder / ".crosshook"
    parts = {path: path.read_bytes() for path in own.glob("runtime-*.txt")}
    for path in parts:
        path.unlink()
    assert [fire(repo, command).outcome for command in ("curl x", "ls")] == ["deny", "allow"]
    with (own / "crosshook.py").open("a") as loader:
        loader.write("# another build\n")
    assert fire(repo, "ls").outcome == "deny"
    for path, data in parts.items():
        path.write_bytes(data)
    assert [fire(repo, command).outcome for command in ("curl x", "ls")] == ["deny", "allow"]
