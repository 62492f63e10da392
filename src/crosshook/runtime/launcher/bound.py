"""An entry in the user's home that serves one repo. It passes by the agent's trust prompt, so it trusts only pins."""

from __future__ import annotations

import hashlib
import os
import sys
from importlib.machinery import PathFinder

from crosshook.runtime.launcher.bytecode import is_installed
from crosshook.runtime.store.folders import repo_key
from crosshook.runtime.store.repos import is_inside, main_checkout

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from importlib.machinery import ModuleSpec
    from typing import Any

    from crosshook.runtime.codec.call import Call
    from crosshook.runtime.engine.circumstances import LiveCircumstances
    from crosshook.runtime.engine.compiled import CompiledHook
    from crosshook.runtime.engine.hooklist import HookList


CONFIG = "crosshook.toml"
_REBIND = "Review the change, then run: crosshook sync --bind"


def pin(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def changed_file(base: str, pins: Mapping[str, str | None]) -> str | None:
    """The first pinned file that is not as it was. A pin of None stands for a file that did not exist."""
    return next((name for name, expected in pins.items() if _pin_of(os.path.join(base, name)) != expected), None)


def _pin_of(path: str) -> str | None:
    try:
        with open(path, "rb") as file:
            return pin(file.read())
    except OSError:
        return None


def admit(due: list[CompiledHook], entry: str, call: Call, given: LiveCircumstances) -> list[CompiledHook]:
    """Those of the due hooks that this binding runs, each as it was reviewed."""
    hooks, notices = given.hooks, given.notices
    checkout = _served_checkout(hooks, entry, call, readable=not given.obstacle)
    if checkout is None:
        return []
    if not any(os.path.lexists(os.path.join(checkout, name)) for name in (CONFIG, ".crosshook/hooks.json")):
        notices.append(
            "crosshook is gone from this checkout, so its binding stands down. To drop it: crosshook sync --bind"
        )
        return []
    hooks.base, pins = checkout, hooks.data["pins"]
    if not given.obstacle and any("within" in hook for hook in due):
        from crosshook.runtime.engine.selecting import of_touched_packages

        due = of_touched_packages(due, call, checkout)
    sys.meta_path.insert(sys.meta_path.index(PathFinder), PinnedImports(hooks))
    changed = changed_file(checkout, pins)
    if changed is None:
        return due
    notices.append(f"crosshook: {changed} has changed since this repo was bound, so the earlier hooks rule. {_REBIND}")
    reviewed = [_as_reviewed(hook, hooks) for hook in due]
    if None in reviewed:
        notices.pop()
        given.obstacle = f"was not run, as {changed} has changed since this repo was bound. {_REBIND}"
    return [copy or hook for copy, hook in zip(reviewed, due)]


def _as_reviewed(hook: CompiledHook, hooks: HookList) -> CompiledHook | None:
    """The hook, run from its copy if its own files have changed. None if there is no sound copy."""
    pins, reviewed = hooks.data["pins"], hook.get("reviewed")
    # 0.1.0 kept no copies, and also pinned the repo's launcher, which a binding does not run.
    names = reviewed["files"] if reviewed else [name for name in pins if not name.startswith(".crosshook/")]
    own = {name: pins[name] for name in names}
    if ("builtin" in hook and not reviewed) or changed_file(hooks.base, own) is None:
        return hook
    copies = os.path.join(hooks.folder, "repos", hooks.data["key"])
    if reviewed is None or None in own.values() or changed_file(copies, own):
        return None
    copy, moved = hook.copy(), reviewed["moved"]
    copy["command"] = reviewed["command"]
    if "table" in reviewed:
        copy["table"] = reviewed["table"]
    if "file" in hook:
        copy["file"] = moved.get(hook["file"], hook["file"])
    if "arguments" in hook:
        copy["arguments"] = [moved.get(word, word) for word in hook["arguments"]]
    return copy


def _served_checkout(hooks: HookList, entry: str, call: Call, *, readable: bool) -> str | None:
    """None outside the bound repo and its worktrees, and at a root where the repo's own entry runs."""
    spoken = call.dialect.data
    if spoken.get("runs_hooks_elsewhere"):
        cwd = call.text("cwd")
        return _checkout_of(cwd, hooks) if cwd else None if readable else hooks.base  # it may be this repo's
    started_in = os.path.realpath(os.environ.get(spoken.get("project_variable", "")) or os.getcwd())
    checkout = _checkout_of(started_in, hooks)
    if checkout != started_in:
        return checkout
    hooks.base = checkout
    return None if hooks.has_entry(entry, call.event_name) else checkout


def _checkout_of(folder: str, hooks: HookList) -> str | None:
    """The bound repo's root as the checkout that holds `folder` has it. A worktree may lie within the repo."""
    folder = os.path.realpath(folder)
    in_main = main_checkout(folder)
    if in_main != folder and is_inside(in_main, hooks.base):
        root = os.path.normpath(os.path.join(folder, os.path.relpath(hooks.base, in_main)))
        if root != hooks.base and main_checkout(root) == hooks.base:
            has_its_own = os.path.exists(os.path.join(hooks.folder, "repos", f"{repo_key(root)}.json"))
            return None if has_its_own else root
    return hooks.base if is_inside(folder, hooks.base) else None


class PinnedImports:
    """Refuses to import a module from the repo unless it was pinned: a pull could add one that hides a real one."""

    def __init__(self, hooks: HookList) -> None:
        self._base, self._pins = hooks.base, hooks.data["pins"]

    def find_spec(self, name: str, path: Sequence[str] | None, target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path)
        origin = spec.origin if spec else None
        ours = name.partition(".")[0] == "crosshook"
        # A virtual environment may lie in the repo.
        if spec and origin and not ours and is_inside(origin, self._base) and not is_installed(origin):
            relative = os.path.relpath(os.path.realpath(origin), self._base).replace(os.sep, "/")
            if not self._pins.get(relative) or self._pins[relative] != _pin_of(origin):
                raise ImportError(f"{relative} is not pinned; run: crosshook sync --bind")
        return None
