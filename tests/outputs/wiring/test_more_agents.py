"""Wiring that some agents need: a plugin for each scope, a name for each hook, one layout in a file."""

import json
import tomllib

import pytest

from tests.support.project import KEY_HANDLER, files_in
from tests.support.releases import unpack

SINCE_0_1 = [".cline/plugins/crosshook.js", ".kilo/plugins/crosshook.js", ".pi/extensions/crosshook.js"]
SINCE_0_1 += [".openhands/hooks.json", ".vibe/hooks.toml"]


def test_all_gains_an_agent_only_by_a_sync_that_shows_it(project):
    unpack(project)
    before = files_in(project.base)
    checked = project.cli("sync", "--check", code=1).out
    project.cli("status", code=None)
    assert files_in(project.base) == before
    said = project.cli("sync", code=None).out
    assert [name for name in SINCE_0_1 if name in checked and name in said and project.read(name)] == SINCE_0_1
    assert not (project.home / ".openclaw").exists()


@pytest.mark.parametrize(("agent", "folder"), [("pi", ".pi/agent/extensions"), ("openclaw", ".openclaw/extensions")])
def test_a_bound_repo_has_a_plugin_of_its_own_beside_the_users(project, agent, folder):
    def plugins():
        return set((project.home / folder).rglob("*.js"))

    project.cli("install", agent, f"python3 {project.put(project.home / 'h.py', KEY_HANDLER)}", "--user")
    (users,) = plugins()
    project.install(agent)
    project.cli("sync", "--bind")
    (bound,) = plugins() - {users}
    assert "crosshook:bound" in bound.read_text() and "crosshook:bound" not in users.read_text()
    project.cli("uninstall", agent)
    assert plugins() == {users}


@pytest.mark.parametrize("flags", [["--user"], []], ids=["user", "bound"])
def test_the_name_that_enables_an_openclaw_plugin_is_its_folders(project, flags):
    project.cli("install", "openclaw", "builtin:guard", *flags)
    (manifest,) = project.home.glob(".openclaw/extensions/*/openclaw.plugin.json")
    assert json.loads(manifest.read_text())["id"] == manifest.parent.name


def test_vibes_hooks_have_names_that_differ_in_the_project_and_at_home(project):
    project.install("vibe", KEY_HANDLER, "--events", "pre_tool", "post_tool")
    project.cli("install", "vibe", f"python3 {project.put(project.home / 'h.py', KEY_HANDLER)}", "--user")
    files = [(folder / ".vibe/hooks.toml").read_text() for folder in (project.root, project.home)]
    assert len({hook["name"] for text in files for hook in tomllib.loads(text)["hooks"]}) == 3


@pytest.mark.parametrize("theirs", [{"pre_tool_use": []}, {"Stop": []}, {"hooks": {"pre_tool_use": []}}], ids=str)
def test_an_openhands_file_in_another_layout_is_refused_and_kept(project, theirs):
    project.put(".openhands/hooks.json", json.dumps(theirs))
    assert 'under "hooks"' in project.cli("install", "openhands", "builtin:log", code=2).err
    assert json.loads(project.read(".openhands/hooks.json")) == theirs
