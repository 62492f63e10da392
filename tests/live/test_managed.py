"""The managed tree on the real agents, while the user's own settings switch hooks off.

This file runs itself in a private mount namespace, where the tree stands in for /etc. The real one is never written.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from crosshook.rig import Box
from tests.support.project import handler

UNSHARE = ["unshare", "--map-root-user", "--mount", "--propagation", "private"]
SWITCHED_OFF = {
    "claude_code": (".claude/settings.json", '{"disableAllHooks": true}'),
    "codex_cli": (".codex/config.toml", "[features]\nhooks = false\n"),
    "copilot_cli": (".copilot/settings.json", '{"disableAllHooks": true}'),
    "droid": (".factory/settings.json", '{"hooksDisabled": true}'),
    "gemini_cli": (".gemini/settings.json", '{"hooksConfig": {"enabled": false}}'),
    "qwen_code": (".qwen/settings.json", '{"disableAllHooks": true}'),
    "opencode": (".config/opencode/opencode.json", '{"plugin": []}'),
}
GATE = handler('return Decision.deny("managed no") if "forbidden" in (event.command or "") else Decision.allow()')


@pytest.mark.parametrize("agent", SWITCHED_OFF)
def test_a_managed_hook_blocks_while_the_user_has_hooks_off(agent, tmp_path):
    if not shutil.which("unshare"):
        pytest.skip("a private mount namespace needs Linux's unshare")
    tried = subprocess.run([*UNSHARE, "mount", "-t", "tmpfs", "none", tmp_path], capture_output=True, text=True)
    if tried.returncode:
        pytest.skip(f"the system refused a private mount namespace: {tried.stderr.strip()}")
    command = [*UNSHARE, sys.executable, "-m", "tests.live.test_managed", agent, os.readlink("/proc/self/ns/mnt")]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    seen = json.loads(done.stdout)
    assert seen["made"] == ["fine"] and seen["told"], seen["output"]
    assert seen["status"] == [["managed", True]]
    assert [line["result"] for line in seen["verify"]] == ["pass"] * 3, seen["verify"]


def in_the_namespace(agent, outer):
    assert os.readlink("/proc/self/ns/mnt") != outer
    with Box(agent) as box:
        box.put("gate.py", GATE)
        check = '[[check]]\nshell = "touch forbidden"\nexpect = "deny"\n'
        box.put("crosshook.toml", f'[[hook]]\ncommand = "python3 gate.py"\nagents = ["{agent}"]\n{check}')
        box.crosshook("sync", "--managed", "--out", box.root / "tree")
        for name in ("gate.py", "crosshook.toml"):
            (box.repo / name).unlink()
        lay_over_etc(box.root / "tree/etc")
        name, text = SWITCHED_OFF[agent]
        box.put(box.home / name, text)
        box.put(box.home / ".crosshook-pause", "")
        run = box.run([box.recipe.shell("touch fine"), box.recipe.shell("touch forbidden")])
        made = [name for name in ("fine", "forbidden") if (box.repo / name).exists()]
        rows = json.loads(box.crosshook("status", "--json", check=False).stdout)["agents"]
        status = [(row["layer"], row["in_force"]) for row in rows]
        found = json.loads(box.crosshook("verify", "--json", check=False).stdout)["findings"]
        seen = {"made": made, "told": run.saw("managed no"), "status": status, "output": run.output, "verify": found}
        print(json.dumps(seen))


def lay_over_etc(etc):
    """With copies of the few files that any program needs, so that nothing there leads back to the machine's own."""
    needed = ("passwd", "group", "hosts", "nsswitch.conf", "ld.so.cache", "alternatives", "os-release", "ssl/certs")
    there = [name for name in needed if Path("/etc", name).exists()]
    subprocess.run(["cp", "-RP", "--parents", *there, etc], cwd="/etc", check=True)
    subprocess.run(["mount", "--bind", etc, "/etc"], check=True)


if __name__ == "__main__":
    in_the_namespace(*sys.argv[1:])
