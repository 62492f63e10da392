"""A repo that an earlier release wired goes through an upgrade, a merge, a worktree, its formatters and removal."""

import json
import subprocess
import sys

import pytest

from crosshook import testing
from tests.support.git import commit, git, merge_branches, start
from tests.support.project import files_in, handler
from tests.support.releases import RELEASED, THEIRS, unpack

AGENTS = ("claude_code", "codex_cli", "kimi_code")


def holds(project, word="forbidden", agents=AGENTS, cwd=""):
    for agent in agents:
        outcomes = [project.fire(agent, testing.shell(line), cwd=cwd).outcome for line in ("ls", f"touch {word}")]
        assert outcomes == ["allow", "deny"], agent


def add_hook(project, word, *flags):
    source = handler(f"return Decision.deny('no') if {word!r} in (event.command or '') else None")
    project.install("claude_code,codex_cli", source, *flags, name=word)


def run_formatters(project):
    for words in (["format"], ["check", "--fix", "--exit-zero"]):
        subprocess.run([sys.executable, "-m", "ruff", *words, "-q", "--no-cache"], cwd=project.root, check=True)
    for path in (project.root / name for name in git(project, "ls-files").splitlines()):
        if path.suffix == ".json" and path.name != "settings.json":
            path.write_text(json.dumps(json.loads(path.read_text()), indent=4) + "\n")
        elif path.suffix == ".md" and path.name != "AGENTS.md":
            path.write_text(path.read_text().replace("-->\n", "-->\n\n").replace("\n- ", "\n* "))


@pytest.mark.parametrize("release", RELEASED)
def test_from_upgrade_to_removal(project, release):
    commit(start(unpack(project, "bound", release)))
    holds(project)

    assert f"Upgrading the wiring from crosshook {release}" in project.cli("sync", code=1).out
    assert not (project.root / ".crosshook/crosshook").exists()
    project.cli("sync", "--check")
    holds(project)

    conflicts = merge_branches(
        project,
        lambda: add_hook(project, "aaa", "--timeout", "20"),
        lambda: add_hook(project, "bbb", "--events", "pre_tool", "pre_compact"),
    )
    assert {"crosshook.toml", ".claude/settings.json"} <= set(conflicts)
    theirs = git(project, "show", "first:crosshook.toml").rpartition("[[hook]]")[2]
    project.put("crosshook.toml", git(project, "show", "second:crosshook.toml") + f"\n[[hook]]{theirs}")
    assert "Settled the merge conflicts" in project.cli("sync", code=1).out
    commit(project)
    holds(project)
    for word in ("aaa", "bbb"):
        holds(project, word, AGENTS[:2])

    git(project, "worktree", "add", "-q", "../tree")
    project.cli("sync", "--check", cwd="../tree")
    holds(project, cwd="../tree")
    assert git(project, "status", "--short", "--ignored", cwd="../tree") == ""
    git(project, "worktree", "remove", "../tree")

    run_formatters(project)
    assert ".codex/hooks.json" in git(project, "status", "--short")
    project.cli("sync", "--check")
    holds(project)

    (project.root / "crosshook.toml").unlink()
    assert "was edited" not in project.cli("sync", "--bind").out
    left = {name: data for name, (data, _, _) in files_in(project.root).items() if data is not None}
    assert set(left) == {*THEIRS, "aaa.py", "bbb.py"}
    for name in ("AGENTS.md", ".claude/settings.json"):
        assert left[name].decode() == THEIRS[name]
    assert not [
        path
        for path in project.home.rglob("*")
        if path.is_file() and b"crosshook:bound" in path.read_bytes() and ".cache" not in path.parts
    ]
