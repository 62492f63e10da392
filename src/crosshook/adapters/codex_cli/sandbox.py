"""Codex's own sandbox, as a permission profile."""

import glob
from pathlib import Path
from typing import Any

from crosshook.adapters.sandboxing import Wanted, key_patterns
from crosshook.editing import Claim
from crosshook.editing.claims import Member

PROFILE = "crosshook"


def claims(file: Path, wanted: Wanted) -> list[Claim]:
    # Codex may not start if a path to protect is missing from a writable folder, as `.git/hooks` is in a worktree and
    # `.crosshook` in a subfolder. So nothing is kept read-only, and what is hidden deep in one is a pattern.
    writable = [*wanted.writable, *[".git"] * wanted.repairs]
    around = [f"{folder}/" for folder in writable]
    hidden = [*key_patterns()]
    for path in wanted.hidden:
        folders = around if path.startswith(("~", "/")) else [""]
        is_deep = any("/" in path.removeprefix(each) for each in folders if path.startswith(each))
        pattern = f"{glob.escape(path[:-1])}[{path[-1]}]"
        hidden += [pattern, f"{pattern}/**"] if is_deep else [path]
    paths = dict.fromkeys(writable, "write") | dict.fromkeys(hidden, "deny")
    own = {path: how for path, how in paths.items() if not path.startswith(("~", "/"))}
    files: dict[str, Any] = {path: how for path, how in paths.items() if path not in own}
    profile = {"extends": ":workspace", "filesystem": files | ({":workspace_roots": own} if own else {})}
    profile |= {"network": {"enabled": True}} if wanted.repairs else {}
    return [Member(file, ("default_permissions",), PROFILE), Member(file, ("permissions", PROFILE), profile)]


def is_set_up(settings: dict[str, Any]) -> bool:
    return "sandbox_workspace_write" in settings


def switched_off_by(settings: dict[str, Any]) -> str | None:
    """Codex takes one profile or one mode, so a choice of the user's and ours cannot both hold."""
    return next((key for key in ("sandbox_mode", "default_permissions") if settings.get(key, PROFILE) != PROFILE), None)


def overruled_by(settings: dict[str, Any]) -> str | None:
    return "sandbox_mode" if "sandbox_mode" in settings else None


def loosened_by(settings: dict[str, Any]) -> list[str]:
    return []
