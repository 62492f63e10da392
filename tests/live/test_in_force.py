"""What `status` says of a gate, against what the real agent does: first with the fault, then without it."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from crosshook.rig import Box
from tests.support.releases import HANDLER

IN_A_NAMESPACE = "CROSSHOOK_TEST_OWN_ETC"
NO_TYPE = {"hooks": [{"command": "true"}]}


def wire(box, *flags, cwd=""):
    box.put(Path(cwd, "gate.py"), HANDLER)
    return box.crosshook("install", box.agent, "python3 gate.py", *flags, cwd=cwd).stdout


def runs(box, command="touch", cwd=""):
    target = box.repo / cwd / "forbidden"
    run = box.run([box.recipe.shell(f"{command} {target}")], cwd=cwd)
    assert run.turns, run.output
    ran = target.exists()
    box.execute(["rm", "-rf", target])
    return ran


def is_off(box, cwd=""):
    """Trust is left out: the rig gives it when the agent starts."""
    said = json.loads(box.crosshook("status", "--json", cwd=cwd, check=False).stdout)
    return bool(said["problems"]) or any(row["limit"] == "not in force" for row in said["agents"])


def agrees_with_and_without(box, name, change):
    path = box.repo / name
    before = path.read_text() if path.exists() else None
    settings = json.loads(before or "{}")
    change(settings)
    box.put(path, json.dumps(settings))
    assert (is_off(box), runs(box)) == (True, True)
    path.unlink() if before is None else path.write_text(before)
    assert (is_off(box), runs(box)) == (False, False)


@pytest.mark.parametrize(
    ("agent", "name", "change"),
    [
        ("codex_cli", ".codex/hooks.json", lambda file: file.update(version=1)),
        ("codex_cli", ".codex/hooks.json", lambda file: file["hooks"].update(Stop=[NO_TYPE])),
        ("claude_code", ".claude/settings.json", lambda file: file["hooks"]["PreToolUse"].append(NO_TYPE)),
        ("claude_code", ".claude/settings.json", lambda file: file.update(permissions={"allow": "Read"})),
        ("droid", ".factory/hooks.json", lambda file: file.update(Stop=[NO_TYPE])),
        ("goose", ".config/goose/settings.json", lambda file: file.update(disabledPlugins=["crosshook"])),
    ],
    ids=["codex key", "codex neighbour", "claude neighbour", "claude setting", "droid neighbour", "goose switch"],
)
def test_a_file_that_costs_the_gate(agent, name, change):
    with Box(agent) as box:
        wire(box)
        agrees_with_and_without(box, name, change)


@pytest.mark.parametrize(
    ("agent", "home_file", "project_file"),
    [
        ("claude_code", ".claude/settings.json", ".claude/settings.local.json"),
        ("copilot_cli", ".copilot/settings.json", None),
    ],
)
def test_a_users_switch_that_does_not_reach_the_projects_gate(agent, home_file, project_file):
    with Box(agent) as box:
        wire(box)
        box.put(box.home / home_file, '{"disableAllHooks": true}')
        if project_file:
            assert (is_off(box), runs(box)) == (True, True)
            box.put(project_file, '{"disableAllHooks": false}')
        assert (is_off(box), runs(box)) == (False, False)


def git(box, *words, cwd=""):
    box.execute(["git", "-c", "user.name=t", "-c", "user.email=t@example.com", *words], cwd=cwd, check=True)


def commit(box, cwd=""):
    git(box, "add", "-A", cwd=cwd)
    git(box, "commit", "-qm", "work", "--allow-empty", cwd=cwd)


def test_codex_in_a_worktree():
    with Box("codex_cli") as box:
        commit(box)
        git(box, "worktree", "add", "-q", "-b", "feature", "../tree")
        main, box.repo = box.repo, box.repo.parent / "tree"
        assert "main checkout" in wire(box)
        assert (is_off(box), runs(box)) == (True, True)
        commit(box)
        git(box, "merge", "feature", cwd=main)
        assert (is_off(box), runs(box)) == (False, False)


def test_a_hook_file_that_git_ignores():
    with Box("claude_code") as box:
        box.put(".gitignore", ".claude/\n")
        assert "not in force in clones" in wire(box)
        origin = box.repo
        for name, ran in (("without", True), ("with", False)):
            commit(box, origin)
            git(box, "clone", "-q", ".", f"../{name}", cwd=origin)
            box.repo = origin.parent / name
            assert (is_off(box), runs(box)) == (ran, ran)
            git(box, "add", "-f", ".claude/settings.json", cwd=origin)


def hermes_profile(box):
    box.put(box.home / ".hermes/profiles/work/config.yaml", "lsp: {enabled: false}\n")
    box.put(box.home / ".hermes/active_profile", "work\n")


@pytest.mark.parametrize(
    ("agent", "move"),
    [("hermes", hermes_profile), ("goose", lambda box: box.env.update(GOOSE_PATH_ROOT=str(box.root / "moved")))],
)
def test_a_home_that_has_moved(agent, move):
    with Box(agent) as box:
        wire(box, "--user")
        move(box)
        assert (is_off(box), runs(box)) == (True, True)
        box.crosshook("sync", "--user")
        assert (is_off(box), runs(box)) == (False, False)


def test_opencodes_pure_mode():
    with Box("opencode") as box:
        wire(box)
        for value, off in (("1", True), ("0", False)):
            box.env["OPENCODE_PURE"] = value
            assert (is_off(box), runs(box)) == (off, off)


def test_a_later_layer_over_opencodes_native_deny():
    with Box("opencode") as box:
        box.crosshook("permissions", "--rule", "deny:shell:touch *", "--agents", "opencode", "--write")
        agrees_with_and_without(box, ".opencode/opencode.json", lambda file: file.update(permission={"bash": "allow"}))
        box.put(
            "opencode.json",
            (box.repo / "opencode.json").read_text()[:-2] + ', "agent": {"build": {"tools": {"bash": true}}}}',
        )
        assert (is_off(box), runs(box)) == (True, True)


MANAGED = {
    "claude_code": ("claude-code/managed-settings.d/50-lock.json", {"allowManagedHooksOnly": True}),
    "droid": ("factory/settings.json", {"allowManagedHooksOnly": True}),
    "copilot_cli": ("github-copilot/managed-settings.json", {"allowManagedHooksOnly": True}),
    "gemini_cli": ("gemini-cli/settings.json", {"hooksConfig": {"enabled": False}}),
    "hermes": ("hermes/config.yaml", {"hooks": {"pre_tool_call": [{"command": "true"}]}}),
}


@pytest.mark.parametrize("agent", MANAGED)
def test_an_administrators_switch(agent, request, tmp_path):
    """The test starts itself again in a mount namespace of its own, where a copy stands in for /etc."""
    stand_in = os.environ.get(IN_A_NAMESPACE)
    if stand_in is None:
        if subprocess.run(["sh", "-c", "unshare -rm true"], capture_output=True).returncode:
            pytest.skip("there is no private mount namespace here")
        etc = tmp_path / "etc"
        etc.mkdir()
        for name in ("passwd", "group", "hosts", "nsswitch.conf", "ld.so.cache", "alternatives", "ssl"):
            subprocess.run(["cp", "-a", f"/etc/{name}", etc], capture_output=True)
        inner = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", f"{__file__}::{request.node.name}"]
        script = f'mount --bind "${IN_A_NAMESPACE}" /etc && exec "$@"'
        env = {**os.environ, IN_A_NAMESPACE: str(etc)}
        done = subprocess.run(
            ["unshare", "-rm", "sh", "-c", script, "sh", *inner], env=env, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return
    assert os.path.samefile(stand_in, "/etc")
    name, switch = MANAGED[agent]
    with Box(agent) as box:
        wire(box)
        agrees_with_and_without(box, Path(stand_in, name), lambda file: file.update(switch))


def test_a_binding_holds_in_a_subfolder_of_a_worktree_and_after_a_pull():
    with Box("claude_code") as box:
        box.put("sub/file", "")
        wire(box)
        commit(box)
        git(box, "worktree", "add", "-q", "../tree")
        main, box.repo = box.repo, box.repo.parent / "tree"
        assert (is_off(box, "sub"), runs(box, cwd="sub")) == (False, False)
        box.crosshook("sync", "--unbind", cwd=main)
        assert (is_off(box, "sub"), runs(box, cwd="sub")) == (True, True)
        box.crosshook("sync", "--bind", cwd=main)
        assert (is_off(box, "sub"), runs(box, cwd="sub")) == (False, False)
        box.put("gate.py", "raise SystemExit(1)")
        run = box.run([box.recipe.shell("touch forbidden"), box.recipe.shell("touch fine")], cwd="sub")
        assert sorted(os.listdir(box.repo / "sub")) == ["file", "fine"], run.output
