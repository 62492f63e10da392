"""A pattern means the same in each checkout, wherever the agent was started and wherever it now stands."""

import json
import re
import time

import pytest

from crosshook import testing
from tests.support.git import commit, git, start
from tests.support.project import Project, handler

CONFIG = """\
agents = ["claude_code"]
folders = ["api"]
[[hook]]
command = "builtin:guard"
[[hook]]
command = "python3 docs.py"
paths = ["docs/**"]
[guard]
protected_paths = ["db/data/"]
secret_paths = ["config/vault.yml", "*.lic", "!demo/free.lic"]
ignore_files = [".aiignore"]
[permissions]
rules = ["deny:file_write:infra/**"]
[[hook]]
command = "builtin:permissions"
[[rule]]
write = ["src/gen/**", ".claude/*/notes.md", "./*/worktrees/*/kept"]
except = "src/gen/ok.ts"
[[rule]]
after_write = "src/*.py"
run = "sh tidy.sh {files}"
"""
CHECKOUTS = ("", ".claude/worktrees/w", "../side")


@pytest.fixture(scope="module")
def repo(tmp_path_factory):
    repo = start(Project(tmp_path_factory.mktemp("worktrees")))
    files = {
        "crosshook.toml": CONFIG,
        ".gitignore": ".claude/worktrees\n",
        ".aiignore": "/private/\n",
        "api/crosshook.toml": '[[rule]]\nwrite = "schema.sql"\n',
        "docs.py": handler("return Decision.deny('docs')"),
        "tidy.sh": 'echo "$PWD $1"; exit 1\n',
    }
    for name in ("src/a.py", "src/gen/a.ts", "config/vault.yml", "private/a", "demo/free.lic", "demo/paid.lic"):
        files[name] = "text\n"
    for name, text in files.items():
        repo.put(name, text)
    repo.cli("sync")
    commit(repo)
    for tree in CHECKOUTS[1:]:
        git(repo, "worktree", "add", "-q", tree)
    return repo


def fire(repo, event, started, cwd):
    return repo.fire("claude_code", event, cwd=cwd, env={"CLAUDE_PROJECT_DIR": str((repo.root / started).resolve())})


PLACES = [("", cwd, cwd) for cwd in CHECKOUTS] + [("", "", top) for top in CHECKOUTS[1:]]
PLACES += [(CHECKOUTS[1], CHECKOUTS[1], ""), ("../side", "", CHECKOUTS[1])]


@pytest.mark.parametrize(("started", "cwd", "checkout"), PLACES)
def test_every_pattern_holds_in_every_checkout(repo, started, cwd, checkout):
    top = (repo.root / checkout).resolve()
    writes = ["src/gen/a.ts", "db/data/rows", "infra/a.tf", "api/schema.sql", "docs/a.md", "crosshook.toml", "docs.py"]
    denied = [testing.write(f"{top}/{name}", "x") for name in writes]
    denied += [testing.read(f"{top}/{name}") for name in ("config/vault.yml", "private/a", "demo/paid.lic")]
    denied += [testing.shell(f"rm -r {top}/src"), testing.shell(f"cat {top}/config/v*")]
    allowed = [testing.write(f"{top}/{name}", "x") for name in ("src/gen/ok.ts", "lib/src/gen/a.ts", "schema.sql")]
    allowed += [testing.read(f"{top}/demo/free.lic")]
    wrong = [event.path or event.command for event in denied if fire(repo, event, started, cwd).outcome != "deny"]
    assert wrong + [event.path for event in allowed if fire(repo, event, started, cwd).outcome != "allow"] == []
    written = testing.write(f"{top}/src/a.py", "text", event="post_tool")
    assert f"{top} src/a.py" in fire(repo, written, started, cwd).reason


def test_the_folder_that_holds_a_worktree_is_no_part_of_a_path_for_one_who_works_in_it(repo):
    inner = CHECKOUTS[1]
    kept = testing.write(f"{repo.root}/{inner}/kept", "x")
    assert [fire(repo, kept, "", cwd).outcome for cwd in ("", inner)] == ["deny", "allow"]


def test_a_folder_that_only_claims_to_be_a_worktree_is_none(repo):
    repo.put("../stranger/.git", repo.read("../side/.git"))
    assert fire(repo, testing.write(f"{repo.base}/stranger/src/gen/a.ts", "x"), "", "../stranger").outcome == "allow"


def test_why_explains_a_stop_in_another_checkout(repo):
    fire(repo, testing.write(f"{repo.base}/side/src/gen/latest.ts", "x"), "", "../side")
    assert "latest.ts" in repo.cli("why").out


@pytest.mark.parametrize("cwd", CHECKOUTS)
def test_cost_and_replay_read_the_sessions_of_every_checkout(repo, cwd):
    places = {f"session{n}": (repo.root / each).resolve() for n, each in enumerate((*CHECKOUTS, "../home"))}
    for name, place in places.items():
        call = {"type": "tool_use", "id": name, "name": "Write", "input": {"file_path": f"{place}/src/gen/a.ts"}}
        message = {"id": name, "model": "claude-sonnet-4-5", "content": [call], "usage": {"input_tokens": 1}}
        record = {"type": "assistant", "sessionId": name, "cwd": str(place), "message": message}
        record["timestamp"] = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
        repo.put(
            repo.home / f".claude/projects/{re.sub(r'[^A-Za-z0-9]', '-', str(place))}/{name}.jsonl", json.dumps(record)
        )
    for command in (("cost", "--by", "session"), ("replay",)):
        said = repo.cli(*command, "--json", cwd=cwd).out
        assert [name in said for name in places] == [True, True, True, False]
