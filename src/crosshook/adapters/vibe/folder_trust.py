"""Mistral Vibe lists the folders that are trusted, and those that are not."""

from pathlib import Path

from crosshook.runtime.engine.folder_trust import nearest
from crosshook.runtime.rules.loose import values

FILES = ("~/.vibe/trusted_folders.toml",)


def trusts(root: Path, lists: str) -> bool:
    answers = {Path(path): name == "trusted" for name in ("trusted", "untrusted") for path in values(lists, name)}
    return bool(nearest(answers, root))
