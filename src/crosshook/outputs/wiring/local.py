"""crosshook.local.toml, compiled to a file that git ignores. It rides on the entries that the team has wired."""

import os
from collections.abc import Iterator
from pathlib import Path

from crosshook.adapters.registry import agent
from crosshook.config import Layer
from crosshook.config.layers import resolve_with_local
from crosshook.config.model import LOCAL
from crosshook.config.patterns import permission_groups
from crosshook.config.tables import checked_rules
from crosshook.editing import Change, git, read_bytes
from crosshook.outputs.wiring.claims import Wiring
from crosshook.outputs.wiring.compiling import compile_hook, dumped, slots_by_host
from crosshook.runtime.checksum import source_checksum
from crosshook.runtime.engine.compiled import CompiledHook
from crosshook.runtime.engine.hooklist import LOCAL_LIST, LOCAL_SOURCE, VERSION

_NEED_TRACKED_FILES = ("instructions", "mcp", "skill", "command", "subagent")
_INSTEAD = "Ask the team to wire it, or put it in your own config with --user."
NOTHING_TO_RIDE_ON = f"{LOCAL_SOURCE} never runs, since the team has wired no hook or rule. {_INSTEAD}"


def _layer(wiring: Wiring) -> Layer | None:
    return next((layer for layer in resolve_with_local(wiring.config).layers if layer.kind == LOCAL), None)


def _compiled(layer: Layer, wiring: Wiring) -> list[CompiledHook]:
    return [compile_hook(hook) for hook in layer.config.hooks]


def with_local_hooks(wiring: Wiring) -> Wiring:
    layer = _layer(wiring)
    return wiring._replace(hooks=[*wiring.hooks, *(_compiled(layer, wiring) if layer else ())])


def changes(wiring: Wiring) -> list[Change]:
    """They stay out of the ledger, which is tracked."""
    layer, scope = _layer(wiring), wiring.config.scope
    path, compiled = scope.folder / LOCAL_LIST, None
    if layer and wiring.hooks:
        hooks = _compiled(layer, wiring)
        compiled = dumped({"version": VERSION, "hooks": hooks, "source": source_checksum(layer.config.raw or b"")})
    wanted = [Change(path, read_bytes(path), compiled), *(_ignoring(scope.root) if layer else ())]
    return [change for change in wanted if change.before != change.after]


def _ignoring(root: Path) -> Iterator[Change]:
    """In git's own list for this clone, since .gitignore is tracked."""
    is_ignored = git.ask(root, "check-ignore", "--no-index", "-q", LOCAL_SOURCE) is not None
    if not is_ignored and (found := git.ask(root, "rev-parse", "--git-path", "info/exclude")):
        path = root / os.fsdecode(found.rstrip(b"\r\n"))
        before = read_bytes(path)
        start = before + b"\n" * (not before.endswith(b"\n")) if before else b""
        yield Change(path, before, start + f"{LOCAL_SOURCE}\n".encode())


def notes(wiring: Wiring) -> Iterator[str]:
    """What of it does not hold, and why."""
    layer = _layer(wiring)
    if layer is None:
        return
    data = layer.config.data
    if unused := [name for name in _NEED_TRACKED_FILES if name in data]:
        yield f"{LOCAL_SOURCE}: {', '.join(unused)} would change tracked files, so it is left out. Use --user for that."
    groups = [checked_rules(layer.config, *each) for each in permission_groups(data.get("permissions", {}))]
    if any(rule.action == "allow" for rules in groups for rule in rules):
        yield f"{LOCAL_SOURCE}: only deny and ask permissions hold. To allow, write a [[rule]] whose action is approve."
    if not wiring.hooks:
        yield from [NOTHING_TO_RIDE_ON] if layer.config.hooks else []
        return
    for hook in _compiled(layer, wiring):
        unheard: dict[str, list[str]] = {}
        for host, slots in slots_by_host([hook]).items():
            wired = {slot.native: slot for slot in wiring.slots.get(host, ())}
            for slot in (slot for slot in slots if slot.judged):
                theirs = wired.get(slot.native)
                if theirs is None:
                    unheard.setdefault(f"never runs at {slot.event}, which the team has not wired", []).append(host)
                elif (
                    theirs.matcher
                    and not agent(host).home_only
                    and not set(_tools(slot.matcher or "*")) <= set(_tools(theirs.matcher))
                ):
                    unheard.setdefault(f"hears at {slot.event} only the tools that the team's hooks do", []).append(
                        host
                    )
        for what, hosts in unheard.items():
            yield f'{LOCAL_SOURCE}: "{hook["name"]}" {what} ({", ".join(dict.fromkeys(hosts))}). {_INSTEAD}'


def _tools(matcher: str) -> list[str]:
    return matcher.removeprefix("^(").removesuffix(")$").split("|")
