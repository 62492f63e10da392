"""Gemini CLI keeps a rule for each folder; the nearest one counts."""

import os
from pathlib import Path

from crosshook.runtime.codec.payload import lookup
from crosshook.runtime.engine.folder_trust import nearest_folder_rule
from crosshook.runtime.rules.loose import json_in

FILES = ("~/.gemini/settings.json", "~/.gemini/trustedFolders.json")


def trusts(root: Path, settings: str, rules: str) -> bool:
    never_asks = lookup(json_in(settings), "security.folderTrust.enabled") is False
    if never_asks or os.environ.get("GEMINI_CLI_TRUST_WORKSPACE") == "true":
        return True
    return nearest_folder_rule(rules, root) not in (None, "DO_NOT_TRUST")
