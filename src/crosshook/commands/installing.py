"""Adds hooks to crosshook.toml and takes them out, then syncs."""

import os
import shlex
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from crosshook.adapters.registry import agent, every_agent, select
from crosshook.config import Config, ConfigEditor, Hook, Scope, load
from crosshook.config.hooks import ALL, names, script_in, split_names, words_of
from crosshook.config.imports import sources_of
from crosshook.config.layers import resolve_with_local
from crosshook.config.model import PACK
from crosshook.outputs.sync import SyncResult, sync
from crosshook.outputs.sync.binding import Cover
from crosshook.outputs.sync.nesting import HIDES_THE_ROOTS, refuse_hiding, wired_below
from crosshook.outputs.wiring.script_reading import needs_of, refuse_wrong_protocol, registered_events
from crosshook.runtime.errors import CrosshookError, unknown
from crosshook.runtime.event import EVENTS, GATE_EVENTS, KINDS
from crosshook.runtime.quoting import with_forward_slashes

Names = str | Iterable[str]


class HookAgents(NamedTuple):
    listed: list[str]  # for the hook's `agents`
    to_bind: list[str]  # those named that a project reaches only by a bound entry


def hook_agents(given: Names) -> HookAgents:
    chosen = select(given)
    listed = [word for word in chosen.listed if word == ALL or agent(word).has_hooks]
    return HookAgents(listed, [name for name in chosen.named if agent(name).home_only])


def listed_agents(scope: Scope) -> list[str]:
    """The top-level `agents` of crosshook.toml, for a command that is given none. Empty without that key."""
    config = load(scope)
    return list(config.default_agents) if "agents" in config.data else []


def install(
    agents: Names,
    command: str,
    *,
    scope: Scope | None = None,
    events: Names = (),
    tools: Names = (),
    name: str | None = None,
    timeout: float | None = None,
    on_error: str | None = None,
    dry_run: bool = False,
    no_bind: bool = False,
    protocol: str | None = None,
    matcher: str | None = None,
    paths: Iterable[str] = (),
    mode: str | None = None,
) -> SyncResult:
    """Wires a hook. A name that exists is updated: it keeps what is not given here, and gains these agents."""
    scope = scope or Scope.project()
    refuse_nested(scope)
    kinds = names(tools, (*KINDS, ALL), "kind of tool")
    given = {
        "name": name,
        "command": _anchored(command.strip(), scope),
        "protocol": protocol,
        "events": (list(split_names(events)) if protocol else list(names(events, EVENTS, "event"))) or None,
        "matcher": matcher,
        "paths": list(paths) or None,
        "mode": mode,
        "tools": [kind for kind in kinds if ALL not in kinds] if kinds else None,
        "timeout": int(timeout) if timeout is not None and float(timeout).is_integer() else timeout,
        "on_error": on_error,
    }
    table = {key: value for key, value in given.items() if value is not None}
    hook = Hook.from_table(table)
    chosen = hook_agents(agents)
    if not chosen.listed:
        return sync(scope, lambda _: None, dry_run=True, cover=None)
    replaced: list[str] = []

    def edit(editor: ConfigEditor) -> None:
        old = next((each for each in editor.config.hooks if each.name == hook.name), hook)
        if name is None and old.script and hook.script and _is_another_file(scope, old.script, hook.script):
            raise CrosshookError(
                f'hook "{hook.name}" already runs {old.script}. To keep both, give this one a --name of its own; '
                f"to replace it, give --name {hook.name}"
            )
        known = _index_of(editor, hook.name)
        whole = (editor.data["hook"][known] if known is not None else {}) | table
        refuse_wrong_protocol(Hook.from_table(whole), scope.root, declared="protocol" in whole)
        if "events" not in table and (registered := registered_events(hook, scope.root)):
            table["events"] = list(dict.fromkeys([*(old.events if known is not None else ()), *registered]))
        replaced.extend(needs_of(Hook.from_table(whole), scope.root))
        replaced.extend([f'Hook "{hook.name}" no longer runs: {old.command}'] * (old.command != hook.command))
        add_hook(editor, chosen.listed, table)

    synced = sync(scope, edit, dry_run=dry_run, cover=Cover(chosen.to_bind, [hook.name], refused=no_bind))
    synced.notes.extend([*replaced, *(f"{folder} {HIDES_THE_ROOTS}" for folder in wired_below(scope))])
    if on_error == "deny" and not set(hook.events) <= set(GATE_EVENTS):
        synced.notes.append(
            f"A broken hook blocks only at {' and '.join(GATE_EVENTS)}; at any other event it is skipped."
        )
    if hook.builtin == "budget":
        reached = [each.id for each in select(chosen.listed).hooked()]
        synced.notes.extend(_limits_of_a_budget(synced.config.data.get("budget", {}), reached))
    if not scope.user and any(os.path.isabs(word) for word in words_of(hook.command)):
        synced.notes.append(f'Hook "{hook.name}" names an absolute path, so it will not work in other clones.')
    return synced


def _limits_of_a_budget(table: dict[str, Any], agents: list[str]) -> Iterator[str]:
    """Said here too, since some agents show no warning from a hook."""
    from crosshook.runtime.transcripts import lags_a_turn, records_usage

    if "max_tokens" not in table:
        yield (
            "A limit in dollars does not hold for a model with no known price, as a new one may be. "
            "Set max_tokens under [budget] too."
        )
    if unmetered := [each for each in agents if not records_usage(each)]:
        yield f"No budget holds where there is no record of usage to read: {', '.join(unmetered)}."
    if late := [each for each in agents if lags_a_turn(each)]:
        yield f"A budget holds only between turns where usage is saved when a turn ends: {', '.join(late)}."


def add_hook(editor: ConfigEditor, agents: Iterable[str], table: dict[str, Any]) -> None:
    hook = Hook.from_table(table)
    index = _index_of(editor, hook.name)
    if index is None:
        first = {"name": hook.name, "command": hook.command, "agents": _tidied(agents)}
        if "agents" in editor.data and set(first["agents"]) == set(hook_agents(editor.agents_of({})).listed):
            del first["agents"]
        editor.append(("hook",), first | {"events": list(hook.events)} | table)
        return
    old = hook_in(editor, editor.data["hook"][index])
    merged = _tidied([*old.agents, *agents])
    changes = table | ({"agents": merged} if set(merged) != set(old.agents) else {})
    for key, value in changes.items():
        if (key == "name" and key not in editor.data["hook"][index]) or _differs(
            value, (old.natives or old.events) if key == "events" else getattr(old, key)
        ):
            editor.set(("hook", index, key), value)


def add_builtins(editor: ConfigEditor, agents: Sequence[str], *builtins: str) -> None:
    """One that is there under another name gains these agents."""
    for builtin in builtins:
        written = (Hook.from_table(table) for table in editor.data.get("hook", ()))
        name = next((hook.name for hook in written if hook.builtin == builtin), builtin)
        add_hook(editor, agents, {"name": name, "command": f"builtin:{builtin}"})


def uninstall(
    agents: Names, *, scope: Scope | None = None, name: str | None = None, dry_run: bool = False
) -> SyncResult:
    """Takes these agents off every hook, or off the named one. A hook with no agent left goes."""
    chosen = select(agents).listed

    def edit(editor: ConfigEditor) -> None:
        if not _stop_carrying(editor, chosen, name) and name is not None and _index_of(editor, name) is None:
            raise _not_in_this_file(name, editor.config)
        remove_hooks(editor, chosen, name)

    synced = sync(scope or Scope.project(), edit, dry_run=dry_run, cover=Cover(grows=False))
    written = [hook for hook in synced.wiring.hooks if hook.get("builtin") != "rules"]
    if name is None and len(written) < len(synced.wiring.hooks):
        synced.notes.append("The [[rule]] tables still hold. To end them, delete them and run: crosshook sync")
    for each in (agent(agent_id) for agent_id in chosen if agent_id != ALL):
        if any(each.host.id in hook["agents"] for hook in written if name in (None, hook["name"])):
            sharers = [other.id for other in every_agent() if other.host is each.host]
            synced.notes.append(
                f"{' and '.join(sharers)} share one entry, so hooks run in both until both are taken off."
            )
    return synced


def _stop_carrying(editor: ConfigEditor, leaving: list[str], name: str | None) -> bool:
    """Whether any imported hook is meant. Each goes on running in its own agent."""

    def staying(agents: Iterable[str]) -> list[str]:
        return [] if ALL in leaving else [each.id for each in select(agents).hooked() if each.id not in leaving]

    sources = [each for each in sources_of(editor.config) if name in (None, *(hook.name for hook in each.hooks))]
    for source in reversed(sources):
        if name is None and not staying(source.agents):
            editor.remove(source.route)
        elif name is None:
            editor.set((*source.route, "agents"), staying(source.agents))
        for known, hook in zip(source.names, source.hooks, strict=True) if name or staying(source.agents) else ():
            if hook.name == name or (name is None and "agents" in source.table.get("hook", {}).get(known, {})):
                editor.set((*source.route, "hook", known, "agents"), staying(hook.agents) or [source.owner])
    return bool(sources)


def _not_in_this_file(name: str, config: Config) -> CrosshookError:
    hooks = [each for each in resolve_with_local(config).hooks if each.value.builtin != "rules"]
    for _, origin in (each for each in hooks if each.value.name == name):
        way = "Add it to that pack's skip" if origin.layer.kind == PACK else f"Delete it at {origin}"
        return CrosshookError(f'hook "{name}" is in the layer "{origin.layer.name}". {way}, then run: crosshook sync')
    return unknown("hook", name, [hook.name for hook, _ in hooks])


def remove_hooks(editor: ConfigEditor, agents: Iterable[str], name: str | None = None) -> None:
    leaving = set(agents)
    hooks = [hook_in(editor, table) for table in editor.data.get("hook", ())]
    for index, hook in reversed(list(enumerate(hooks))):
        now = [each.id for each in select(hook.agents).hooked()]
        staying = [] if ALL in leaving else [each for each in now if each not in leaving]
        if name in (None, hook.name) and not staying:
            editor.remove(("hook", index))
        elif name in (None, hook.name) and staying != now:
            editor.set(("hook", index, "agents"), staying)


def hook_in(editor: ConfigEditor, table: dict[str, Any]) -> Hook:
    return Hook.from_table({**table, "agents": editor.agents_of(table)})


def _is_another_file(scope: Scope, old: str, new: str) -> bool:
    return (scope.root / old).exists() and (scope.root / old).resolve() != (scope.root / new).resolve()


def _differs(given: Any, held: Any) -> bool:
    return bool((tuple(given) if isinstance(given, list) else given) != held)


def _index_of(editor: ConfigEditor, name: str) -> int | None:
    tables = editor.data.get("hook", ())
    return next((index for index, table in enumerate(tables) if Hook.from_table(table).name == name), None)


def _tidied(agents: Iterable[str]) -> list[str]:
    listed = list(dict.fromkeys(agents))
    return [ALL] if ALL in listed else listed


def _anchored(command: str, scope: Scope) -> str:
    """The command as it must read from the scope's root, where handlers run. It was typed in the working folder."""
    command = with_forward_slashes(command)
    words = words_of(command)
    script = script_in(command)
    for word in dict.fromkeys(words):
        typed = Path(os.path.abspath(word))
        if word != script and not ("/" in word and typed.is_file()):
            continue
        inside = Path(os.path.realpath(typed.parent), typed.name)
        if scope.user:
            moved = word if (scope.root / word).exists() and not typed.exists() else typed.as_posix()
        elif inside.is_relative_to(scope.root) and (os.path.isabs(word) or not (scope.root / word).exists()):
            moved = inside.relative_to(scope.root).as_posix() if typed.exists() or os.path.isabs(word) else word
        else:
            moved = typed.as_posix() if typed.exists() and not (scope.root / word).exists() else word
        if moved != word:
            moved = f"./{moved}" if word == words[0] and "/" not in moved else moved
            spelling = next((s for s in (f"'{word}'", f'"{word}"', word.replace(" ", "\\ ")) if s in command), word)
            command = command.replace(spelling, shlex.quote(moved), 1)
    return command


def refuse_nested(scope: Scope) -> None:
    if not scope.user and scope.root == Path.home().resolve():
        raise CrosshookError("this is your home folder, whose agent files apply to every project. For that, use --user")
    refuse_hiding(scope)
