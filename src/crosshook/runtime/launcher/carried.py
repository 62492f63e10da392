"""Hooks whose files lie outside the project that they work in: a bundle's, and the managed ones."""

from __future__ import annotations

import os
import sys

from crosshook.runtime.engine.hooklist import POLICY

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.engine.compiled import CompiledHook


def relocated(hook: CompiledHook, base: str) -> CompiledHook:
    """The hook with its own paths made absolute."""
    hook = hook.copy()
    if "file" in hook:
        hook["file"] = os.path.join(base, hook["file"])
    if "arguments" in hook:
        hook["arguments"] = [word.replace(f"${POLICY}", base) for word in hook["arguments"]]
    if os.name == "nt":
        hook["command"] = hook["command"].replace(f'"${POLICY}"', f'"%{POLICY}%"')
    return hook


def search_path(base: str) -> str:
    """In place of the user's PATH: the administrator's own `bin`, this Python's folder, and the system's."""
    windows = ["C:\\Windows\\System32", "C:\\Windows", "C:\\Program Files\\Git\\bin", "C:\\Program Files\\nodejs"]
    system = windows if os.name == "nt" else ["/usr/bin", "/bin", "/usr/local/bin", "/run/current-system/sw/bin"]
    return os.pathsep.join([os.path.join(base, "bin"), os.path.dirname(sys.executable), *system])
