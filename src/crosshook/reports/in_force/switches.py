"""What keeps an agent from running its hooks: a setting, a variable, or a person's trust that it lacks."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from crosshook.adapters.registry import Agent, ConfigFile
from crosshook.adapters.trusting import WiredEntries
from crosshook.config import Scope
from crosshook.config.scope import last_compiled
from crosshook.editing import git, read_bytes, read_data, value_at
from crosshook.evidence import trying
from crosshook.reports.in_force.places import Obstacle, scope_read
from crosshook.runtime.engine.folder_trust import is_trusted
from crosshook.runtime.errors import CrosshookError
from crosshook.runtime.event import PRE_TOOL

if TYPE_CHECKING:
    from types import ModuleType

    from crosshook.adapters.facts import Switch

_UNREADABLE = "its record of trust is in a form that we cannot read"


def turned_off(each: Agent, scope: Scope, *, committed: bool = False) -> Iterator[Obstacle]:
    """With `committed`, only by a file that a clone of the repo has too."""
    for switch in each.data.get("off", ()):
        variable = switch.get("variable", "")
        if not committed and os.environ.get(variable, "").lower() in ("1", "true"):
            yield Obstacle("off", f"hooks are turned off by the variable {variable}", "unset it")
        root = scope.project_in_use().root
        hidden = switch.get("user_hooks_only") and not (scope.user and _hides_the_users(each, root))
        paths = [] if hidden else [path for name in switch.get("files", ()) for path in each.paths(name, root)]
        yield from _in_files(scope, switch, [path for path in paths if not committed or _is_in_clones(path, root)])
        for start in _folders_with_settings(root, switch) if each.root_only and not hidden else ():
            below = [path for name in switch["files"] for path in each.paths(name, start) if path.is_relative_to(start)]
            yield from _in_files(scope, switch, [path for path in below if not committed or _is_in_clones(path, root)])


def _folders_with_settings(root: Path, switch: Switch) -> list[Path]:
    """An agent that is started in a subfolder reads that folder's settings, which can turn off its bound entry."""
    names = [name for name in switch.get("files", ()) if not name.startswith(("/", "~", "$"))]
    found = git.names(root, "ls-files", "-z", "--", *(f"*/{name}" for name in names)) if names else []
    folders = {root / path.removesuffix(name) for path in found for name in names if path.endswith(f"/{name}")}
    return sorted(folders | ({Path.cwd()} if names and root in Path.cwd().parents else set()))


def _hides_the_users(each: Agent, root: Path) -> bool:
    """Our own entries in a project's file hand each call on to the user's hooks."""
    hands_on = last_compiled(Scope(root)).get("entries", {}).get(each.id, {}).get("hands_on")
    return not (hands_on and trying.installed(each, each.dialect.natives(PRE_TOOL)[0], Scope(root)))


def _is_in_clones(path: Path, root: Path) -> bool:
    return path.is_relative_to(root) and git.ask(root, "check-ignore", "-q", str(path)) is None


def _in_files(scope: Scope, switch: Switch, paths: list[Path]) -> Iterator[Obstacle]:
    root = scope.project_in_use().root
    for path in paths:
        value = _setting(path, switch)
        if _is_thrown(switch, value):
            key = f"{'.'.join(switch['key'])} in " if "key" in switch else ""
            ours = path.is_relative_to(root) or path.is_relative_to(Path.home())
            fix = "take that setting out" if ours else "ask your administrator to take that setting out"
            yield Obstacle("off", f"hooks are turned off by {key}{scope.shown(path)}", fix)
        if switch.get("first_decides") and isinstance(value, bool):
            return


def _setting(path: Path, switch: Switch) -> Any:
    try:
        if "key" not in switch:
            return (read_bytes(path) or b"").decode(errors="replace")
        return value_at(read_data(path), switch["key"])
    except CrosshookError:
        return None  # the agent cannot read a switch from it either


def _is_thrown(switch: Switch, value: Any) -> bool:
    if "is" in switch:
        return value is switch["is"]
    if "holds" in switch:
        return isinstance(value, list | str) and switch["holds"] in value
    return value is not None


def lacking(each: Agent, scope: Scope, file: ConfigFile, natives: list[str]) -> Iterator[Obstacle]:
    step, module = each.step(scope), each.code("trust")
    if not step:
        return
    if by_folder := each.code("folder_trust"):
        trusted = is_trusted(each.id, str(scope.root), each.trust_files())
        yield from [Obstacle("trust unknown", _UNREADABLE, step)] * (trusted is None)
        yield from [_untrusted(by_folder, "the folder", step)] * (trusted is False)
        return
    if module is None:
        yield Obstacle("trust unknown", "whether it trusts the hooks cannot be read from here", step)
        return
    read = scope_read(each, scope)
    try:
        found = {native: trying.installed(each, native, read) for native in natives}
        commands = {native: entry.command if entry else None for native, entry in found.items()}
        missing = module.missing(each, WiredEntries(scope, (each.config_file(read) or file).path, commands))
    except (CrosshookError, AttributeError, TypeError):
        yield Obstacle("trust unknown", _UNREADABLE, step)
        return
    if missing:
        yield _untrusted(module, missing, step)


def _untrusted(module: ModuleType, missing: str, step: str) -> Obstacle:
    asks_first = getattr(module, "ASKS_FIRST", False)
    return Obstacle("will ask" if asks_first else "untrusted", f"installed, not trusted: {missing}", step)
