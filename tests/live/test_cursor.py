"""Our files, and what `status` says of them, against the hook loader in Cursor's own SDK."""

import json
import shutil
from pathlib import Path

from crosshook.editing import read_data
from crosshook.rig import Sandbox
from crosshook.rig.network import Network
from crosshook.rig.programs import cache_dir, install_package, node_folder
from tests.support.cursor_files import CURSOR_FILES
from tests.support.project import Project

SDK = "@cursor/sdk@1.5.3"


def loaded_by_cursor(projects):
    install_package(cache_dir() / "cursor-sdk", "npm", SDK)
    with Sandbox() as box, Network() as network:
        shutil.copytree(cache_dir() / "cursor-sdk", box.root / "sdk", symlinks=True)
        script, dist = Path(__file__).with_name("cursor_hooks.mjs"), box.root / "sdk/node_modules/@cursor/sdk/dist/esm"
        command = [str(each) for each in (node_folder() / "node", script, dist, *(each.root for each in projects))]
        with (box.root / "out").open("wb") as out, network.start(command, box.env, cwd=box.repo, stdout=out) as child:
            assert child.wait(120) == 0
        return json.loads((box.root / "out").read_text())


def test_cursor_loads_a_file_exactly_when_status_says_so(tmp_path):
    projects = {name: Project(tmp_path, str(count)) for count, name in enumerate(CURSOR_FILES)}
    for name, project in projects.items():
        project.put(".cursor/hooks.json", CURSOR_FILES[name][0])
        project.cli("install", "cursor", "builtin:guard")
        project.cli("install", "cursor", "builtin:log")
    for (name, project), hooks in zip(projects.items(), loaded_by_cursor(projects.values()), strict=True):
        assert (hooks is not None) == CURSOR_FILES[name][1] == (project.cli("status", code=None).code == 0), name
        for native in ("preToolUse", "beforeShellExecution", "stop") if hooks else ():
            assert hooks[native][-1] == read_data(project.root / ".cursor/hooks.json")["hooks"][native][-1], name
