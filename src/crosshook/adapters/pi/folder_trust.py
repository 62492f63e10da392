"""pi keeps a yes or a no for each folder, and has a default for the others."""

from pathlib import Path

from crosshook.runtime.engine.folder_trust import nearest
from crosshook.runtime.rules.loose import json_in

FILES = ("~/.pi/agent/trust.json", "~/.pi/agent/settings.json")


def trusts(root: Path, answers: str, settings: str) -> bool:
    answer = nearest({Path(path): said for path, said in json_in(answers).items() if said is not None}, root)
    return json_in(settings).get("defaultProjectTrust") == "always" if answer is None else bool(answer)
