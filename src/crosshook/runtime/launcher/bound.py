"""An entry in the user's home that serves one repo. It passes by the agent's trust prompt, so it trusts only pins."""

from __future__ import annotations

import hashlib
import os
import sys
from importlib.machinery import PathFinder, SourceFileLoader

from crosshook.runtime.state import is_inside

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from importlib.machinery import ModuleSpec
    from types import CodeType
    from typing import Any

    from crosshook.runtime.call import Call
    from crosshook.runtime.launcher.hooklist import HookList


def pin(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def changed_file(base: str, pins: dict[str, str | None]) -> str | None:
    """The first pinned file that is not as it was. A pin of None stands for a file that did not exist."""
    for name, expected in pins.items():
        try:
            with open(os.path.join(base, name), "rb") as file:
                found = pin(file.read())
        except OSError:
            found = None
        if found != expected:
            return name
    return None


def serves(hooks: HookList, entry: str, call: Call, *, readable: bool) -> bool:
    """False outside the bound repo, and at its root when the repo's own entry runs there."""
    spoken = call.dialect.data
    if spoken.get("runs_hooks_elsewhere"):
        cwd = call.text("cwd")
        return is_inside(cwd, hooks.base) if cwd else not readable  # what cannot be read may be this repo's
    started_in = os.environ.get(spoken.get("project_variable", "")) or os.getcwd()
    at_root = os.path.realpath(started_in) == hooks.base
    return not (at_root and hooks.has_entry(entry, call.event_name))


class PinnedImports:
    """Refuses to import a module from the repo unless it was pinned: a pull could add one that hides a real one."""

    def __init__(self, hooks: HookList) -> None:
        self._base, self._pins = hooks.base, hooks.data["pins"]

    def find_spec(self, name: str, path: Sequence[str] | None, target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path)
        origin = spec.origin if spec else None
        installed = (sys.prefix, sys.base_prefix)  # a virtual environment may lie in the repo
        ours = name.partition(".")[0] == "crosshook"
        if (
            spec
            and origin
            and not ours
            and is_inside(origin, self._base)
            and not any(is_inside(origin, folder) for folder in installed)
        ):
            relative = os.path.relpath(os.path.realpath(origin), self._base).replace(os.sep, "/")
            if not self._pins.get(relative):
                raise ImportError(f"{relative} is not pinned; run: crosshook sync --bind")
            spec.loader = _SourceOnly(name, origin)
            return spec
        return None


class _SourceOnly(SourceFileLoader):
    """Cached bytecode is not pinned."""

    def get_code(self, fullname: str) -> CodeType:
        return compile(self.get_data(self.path), self.path, "exec", dont_inherit=True)
