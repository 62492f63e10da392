"""Qwen Code keeps trust as Gemini CLI does, but asks only once the user turns that on."""

from pathlib import Path

from crosshook.runtime.codec.payload import lookup
from crosshook.runtime.engine.folder_trust import nearest_folder_rule
from crosshook.runtime.rules.loose import json_in

FILES = ("~/.qwen/settings.json", "~/.qwen/trustedFolders.json")


def trusts(root: Path, settings: str, rules: str) -> bool:
    asks = lookup(json_in(settings), "security.folderTrust.enabled")
    return not asks or nearest_folder_rule(rules, root) != "DO_NOT_TRUST"
