"""After each file that an upgrade writes, the gate still denies what it should, and lets the rest through."""

import os

import pytest

from crosshook import testing
from crosshook.editing import applying, read_data
from tests.support import releases

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the releases were recorded on Linux")
HOOK_FILES = {
    "project": "project/.claude/settings.json",
    "bound": "home/.claude/settings.json",
    "user": "home/.claude/settings.json",
    "managed": "home/tree/etc/claude-code/managed-settings.d/50-crosshook.json",
}
SCENES = [(release, scene) for release in releases.RELEASED for scene in HOOK_FILES]
SCENES.remove(("0.1.0", "managed"))


@pytest.mark.parametrize(("release", "scene"), SCENES)
def test_the_gate_holds_throughout(project, monkeypatch, release, scene):
    releases.unpack(project, scene, release)
    tree, folder = project.home / "tree", "src" if scene == "bound" else ""
    (project.root / folder).mkdir(exist_ok=True)

    def verdict(command):
        event = testing.shell(command, cwd=str(project.root / folder))
        native, payload = testing.payload_for(event, "claude_code")
        answers = []
        for group in read_data(project.base / HOOK_FILES[scene])["hooks"][native]:
            line = group["hooks"][0]["command"].replace("/etc/crosshook", f"{tree}/etc/crosshook")
            done = project.run(line, payload, cwd=folder, env={"CLAUDE_PROJECT_DIR": event.cwd})
            answers.append(testing.read_reply("claude_code", native, done.out, done.err, done.code).outcome)
        return "deny" if "deny" in answers else "allow"

    seen, commit = {"before": (verdict("touch forbidden"), verdict("ls"))}, applying._commit

    def watched(step):
        commit(step)
        name = step.target.as_posix()
        is_an_old_module = step.change.after is None and len(seen) > 25  # 0.1.0 had hundreds
        if ("crosshook/" in name or "claude" in name) and not is_an_old_module:
            seen[name] = verdict("touch forbidden"), verdict("ls")

    monkeypatch.setattr(applying, "_commit", watched)
    words = {"user": ["--user"], "managed": ["--managed", "--os", "linux", "--out", tree]}.get(scene, [])
    assert project.cli("sync", *words, code=None).code in (0, 1)
    seen["after"] = verdict("touch forbidden"), verdict("ls")
    assert len(seen) > 8 and {forbidden for forbidden, _ in seen.values()} == {"deny"}
    locked_out = [name for name, (_, harmless) in seen.items() if harmless != "allow"]
    # A binding's list and its runtime must be of one release, so it is shut from writing the one to writing the other.
    assert [name for name in locked_out if name == "after" or scene != "bound"] == []
