"""`crosshook why`: leads from a stop back to the line of config that caused it."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from crosshook.commands.allowing import checked_id
from crosshook.config import Origin, Scope, load
from crosshook.config.hooks import default_name
from crosshook.config.layers import resolve_with_local
from crosshook.config.model import MANAGED, PACK, PROJECT
from crosshook.outputs.managed.installed import BACKSTOP, REPAIR, layer_name
from crosshook.runtime.errors import CrosshookError
from crosshook.runtime.store import answers
from crosshook.runtime.store.records import Stop, StoppingHook
from crosshook.runtime.store.worktrees import checkouts

_THEN = "then run: crosshook sync"


@dataclass(frozen=True)
class Cause:
    """`line` is None where the config no longer says it, or lies in a plugin."""

    what: str
    reason: str
    layer: str
    file: str
    line: int | None
    change: str


@dataclass(frozen=True)
class Explanation:
    id: str
    time: float
    agent: str
    session: str | None
    call: str
    liftable: bool
    causes: list[Cause]


def explain(stop_id: str | None, scope: Scope) -> Explanation:
    """That stop, or else the latest in the scope's repo."""
    stop_id = _latest_id(scope) if stop_id is None else checked_id(stop_id)
    found = answers.latest_stops(stop_id, answers.folder_that_stopped(stop_id))
    if not found:
        raise CrosshookError(f'no stop has the id "{stop_id}". Stops are kept for a week')
    last = found[-1]
    causes = [cause for stop in found for objection in stop["objections"] for cause in _causes(stop, objection, scope)]
    liftable = all(stop["liftable"] for stop in found)
    return Explanation(stop_id, last["time"], last["agent"], last["session"], last["call"], liftable, causes)


def _latest_id(scope: Scope) -> str:
    roots = list(map(Path, checkouts(str(scope.root))))
    here = [stop for at in answers.every_folder() for stop in answers.stops(None, at) if Path(stop["root"]) in roots]
    if not here:
        raise CrosshookError(f"no call has been stopped in {scope.root} in the last week")
    return max(here, key=lambda stop: stop["time"])["id"]


def _causes(stop: Stop, objection: StoppingHook, here: Scope) -> Iterator[Cause]:
    scope = Scope(Path(stop["base"]), user=stop["scope"] == "user")
    what, change = _advice(objection, f"{_THEN}{' --user' if scope.user else ''}")
    origin = None if stop["scope"] == "plugin" else _origin(scope, objection)
    if origin and origin.layer.kind == PACK:
        name = origin.layer.name.partition(" ")[2]
        change = f'edit the pack and run "crosshook update {name}"'
        if skipped := _name_to_skip(origin):
            change += f', or add "{skipped}" to skip in the [[pack]] table'
    if stop["scope"] == MANAGED:
        layer, file = (layer_name(origin.layer), origin.file) if origin else (MANAGED, scope.source)
        yield Cause(what, objection["reason"], layer, str(file), origin.line if origin else None, REPAIR)
    elif origin:
        yield Cause(what, objection["reason"], origin.layer.name, here.shown(origin.file), origin.line, change)
    elif stop["scope"] == "plugin":
        yield Cause(what, objection["reason"], "plugin", stop["base"], None, "ask the plugin's author, or uninstall it")
    else:
        yield Cause(what, objection["reason"], stop["scope"], here.shown(scope.source), None, change)


def _name_to_skip(origin: Origin) -> str | None:
    """A project can skip only a pack's hook or named rule, and none that the pack requires."""
    data = origin.layer.config.data
    if origin.route[:1] == ("guard",):
        table: dict[str, Any] = next((one for one in data.get("hook", ()) if one["command"] == "builtin:guard"), {})
    elif origin.route[:1] in (("hook",), ("rule",)) and len(origin.route) > 1:
        table = data[str(origin.route[0])][origin.route[1]]
    else:
        return None
    if table.get("required"):
        return None
    return table.get("name") or (default_name(table["command"]) if "command" in table else None)


def _advice(objection: StoppingHook, then: str) -> tuple[str, str]:
    evidence, hook = objection["evidence"], f'hook "{objection["hook"]}"'
    rules = ", ".join(evidence.get("rules") or [evidence.get("rule", "")])
    if objection["outcome"] == "broken":
        return f"{hook}, which is broken", "mend it. To see what is wrong, run: crosshook doctor"
    if objection["builtin"] == "guard" and not evidence.get("setting"):
        first = rules.partition(",")[0]
        return f"the guard's rule {rules}", f'set "{first}" to "warn" or "off" under [guard.rules], {then}'
    if objection["builtin"] in ("guard", "rules", "permissions"):
        return f"{'the guard' if objection['builtin'] == 'guard' else 'rule'} {rules}", f"edit that line, {then}"
    return hook, f"edit its {'table' if objection['builtin'] else 'script'}, or take the hook out, {then}"


def _origin(scope: Scope, objection: StoppingHook) -> Origin | None:
    try:
        policy = resolve_with_local(load(scope))
    except CrosshookError:
        return None
    evidence = objection["evidence"]
    origin = next((origin for hook, origin in policy.hooks if hook.name == objection["hook"]), None)
    if objection["hook"] == BACKSTOP:
        origin = next((Origin(layer, ()) for layer in policy.layers if layer.kind == PROJECT), None)
    if origin is None:
        return None
    data = origin.layer.config.data
    if objection["builtin"] == "rules" and "origin" in evidence:
        index = evidence["origin"]["index"]
        return origin._replace(route=("rule", index)) if index < len(data.get("rule", ())) else None
    if objection["builtin"] == "guard" and (setting := evidence.get("setting")):
        route = ("guard", *([setting] if isinstance(setting, str) else setting))
        return origin._replace(route=route) if route[1] in data.get("guard", {}) else origin
    if objection["builtin"] == "permissions" and "permissions" in data:
        rules = data["permissions"].get("rules", [])
        index = ("rules", rules.index(evidence["rule"])) if evidence.get("rule") in rules else ()
        return origin._replace(route=("permissions", *index))
    return origin
