"""Learns the payloads of agents that cannot be scripted, by recording their shapes during real use."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from crosshook.commands import installing
from crosshook.commands.installing import remove_hooks
from crosshook.config import Scope
from crosshook.editing import read_data
from crosshook.outputs.sync import SyncResult, sync
from crosshook.runtime.builtins.capture import captures_folder
from crosshook.runtime.codec import dialect
from crosshook.runtime.event import UNKNOWN

NAME = "capture"


@dataclass
class Shape:
    """All that was seen of one agent's event and tool. `known` is false where our adapter lacks either."""

    agent: str
    native_event: str | None
    tool: str | None
    known: bool
    fields: dict[str, list[str]]


def install(agents: Iterable[str], scope: Scope, *, dry_run: bool = False) -> SyncResult:
    return installing.install(agents, f"builtin:{NAME}", scope=scope, dry_run=dry_run)


def uninstall(agents: Iterable[str], scope: Scope, *, dry_run: bool = False) -> SyncResult:
    return sync(scope, lambda source: remove_hooks(source, agents, NAME), dry_run=dry_run)


def folder(scope: Scope) -> Path:
    return Path(captures_folder(None if scope.user else str(scope.root)))


def shapes(scope: Scope) -> list[Shape]:
    merged: dict[tuple[str, ...], Shape] = {}
    for path in folder(scope).glob("*.json"):
        seen = read_data(path)
        agent, native, tool = seen["agent"], seen["native_event"], seen["tool"]
        spoken = dialect.load(agent)
        known = spoken.spec(native)["event"] != UNKNOWN and (tool is None or tool in spoken.tools)
        shape = merged.setdefault((agent, native or "", tool or ""), Shape(agent, native, tool, known, {}))
        paths = sorted({*shape.fields, *seen["shape"]})
        shape.fields = {each: sorted({*shape.fields.get(each, ()), *seen["shape"].get(each, ())}) for each in paths}
    return [merged[key] for key in sorted(merged)]
