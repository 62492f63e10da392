"""The audit fields that say who, where and under which policy."""

import json
import socket
import sys

import pytest

from crosshook import __version__, testing
from crosshook.runtime.store.git_facts import branch_of, origin_of, without_credentials
from tests.support.git import commit, git, start

LS = testing.shell("ls")


def last(project):
    return json.loads(project.cli("log", "--json").out.splitlines()[-1])


def test_a_record_says_who_and_where_with_no_program_at_hand(project):
    project.cli("install", "claude_code", "builtin:log")
    project.fire("claude_code", LS, env={"USER": "dev"})
    fields = {key: last(project).get(key) for key in ("user", "repo", "branch", "release", "packs")}
    assert fields == {"user": "dev", "repo": "project", "branch": None, "release": __version__, "packs": {}}
    assert last(project)["host"].lower() == socket.gethostname().lower()
    git(project, "init", "-q", "-b", "fix/a")
    git(project, "remote", "add", "origin", "https://dev:hunter2@example.com/team/api.git")
    project.fire("claude_code", LS, env={"AI_AGENT": "claude-code_2-1-358_harness"})
    assert [last(project)[key] for key in ("repo", "branch", "agent_version")] == [
        "https://example.com/team/api.git",
        "fix/a",
        "2.1.358",
    ]
    project.fire("claude_code", LS, env={"AI_AGENT": "other_1-2-3"})
    assert "agent_version" not in last(project)


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ("https://t0ken@example.com/a/b.git", "https://example.com/a/b.git"),
        ("https://me:p@ss/w0rd@example.com:8443/a", "https://example.com:8443/a"),
        ("https://git:t0ken@example.com/a?access_token=t0ken#x", "https://example.com/a"),
        ("https://example.com/@team/a", "https://example.com/@team/a"),
        ("hg::https://me:pw@example.com/a", "https://example.com/a"),
        ("git@example.com:a/b.git", "git@example.com:a/b.git"),
        ("me@example.com:a", "example.com:a"),
        ("/srv/git/a@2#b", "/srv/git/a@2#b"),
    ],
)
def test_credentials_are_left_out(given, kept):
    assert without_credentials(given) == kept


def test_the_origin_and_the_branch_are_what_git_says(project):
    commit(start(project))
    git(project, "remote", "add", "origin-old", "/srv/other")
    git(project, "remote", "add", "origin", '/srv/a #1; "b" \\c')
    git(project, "worktree", "add", "-q", "-b", "näher", "../linked")
    for folder in ("", "../linked"):
        root = str((project.root / folder).resolve())
        assert origin_of(root) == git(project, "remote", "get-url", "origin", cwd=folder).strip()
    assert (branch_of(str(project.root)), branch_of(root)) == ("main", "näher")
    git(project, "checkout", "-q", "--detach")
    assert branch_of(str(project.root)) is None


def packed(project):
    from tests.support.packs import pack_repo, url

    rule = '[[rule]]\nshell = "curl *"\nagents = ["claude_code"]\n'
    pack = pack_repo(start(project), files={"crosshook.toml": rule})
    project.cli("add", url(pack), "--rev", "v1")
    return pack


def test_the_packs_are_those_that_reach_the_agent_at_their_revision_whichever_scope_logs(project):
    pack = packed(project)
    project.cli("install", "claude_code,codex_cli", "builtin:log", "--user")
    project.fire("claude_code", LS, user=True)
    assert last(project)["packs"] == {"acme": {"rev": "v1", "commit": git(pack, "rev-parse", "HEAD")[:12]}}
    project.fire("codex_cli", LS, user=True)
    assert last(project)["packs"] == {}
    project.put("crosshook.toml", project.read("crosshook.toml").replace('rev = "v1"', 'rev = "v1"\nmode = "observe"'))
    project.cli("sync")
    project.fire("claude_code", LS, user=True)
    assert last(project)["packs"]["acme"]["mode"] == "observe"


def test_a_bound_entry_names_the_revision_that_a_pull_has_brought(project):
    from tests.support.binding import started_in
    from tests.support.project import Project

    (project.home / ".claude").mkdir()
    pack = packed(project)
    project.cli("install", "claude_code", "builtin:log")
    git(pack, "tag", "v2")
    teammate = Project(project.base)
    teammate.env["HOME"] = teammate.env["USERPROFILE"] = str(project.base)
    teammate.cli("update", "acme", "--rev", "v2")
    (project.root / "web").mkdir()
    started_in(project, "claude_code", "web", LS)
    assert last(project)["packs"]["acme"]["rev"] == "v2"


@pytest.mark.parametrize("agent", ["claude_code", "gemini_cli"])
def test_the_fields_cost_no_process_and_no_slow_module(project, agent):
    git(start(project), "remote", "add", "origin", "https://example.com/team/api.git")
    project.cli("install", agent, "builtin:log")
    code = f"""
import sys
sys.path[:] = {sys.path}
sys.addaudithook(lambda name, _: name.startswith(("subprocess", "os.fork", "os.posix_spawn")) and print(name))
from crosshook.runtime.engine.hooklist import HookList
before = set(sys.modules)
from crosshook.runtime.builtins.log import _where, provenance
hooks = HookList({str(project.root / ".crosshook")!r}, "hooks")
print(_where(provenance.of_a_call(hooks, hooks.call({agent!r}, "SessionStart", {{}})))["branch"])
print(*{{"re", "json", "typing", "collections", "subprocess"}} & (set(sys.modules) - before))
"""
    assert project.run([sys.executable, "-S", "-c", code], b"", shell=()).out.split() == ["main"]
