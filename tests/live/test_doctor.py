import json
import os

from crosshook.rig import Box
from tests.support.project import KEY_HANDLER


def test_doctor_reads_codexs_version_and_sees_its_trust_lapse():
    with Box("codex_cli") as box:
        box.env["PATH"] += os.pathsep + str(box.program.path.parent)
        box.put("my_handler.py", KEY_HANDLER)
        box.crosshook("install", "codex_cli", "python3 my_handler.py")
        assert "not trusted" in box.crosshook("doctor", check=False).stdout
        box.run([box.recipe.shell("true")])  # as a user who accepted both prompts
        said = json.loads(box.crosshook("doctor", "--json").stdout)
        assert said["ok"] and said["agents"][0]["version"] == box.version()
        hooks = box.repo / ".codex/hooks.json"
        hooks.write_text(hooks.read_text().replace("600", "599"))
        assert "changed since it was accepted" in box.crosshook("doctor", check=False).stdout
