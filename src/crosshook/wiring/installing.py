"""Adds hooks to crosshook.toml and takes them out, then syncs."""

from __future__ import annotations

import os
import shlex
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from crosshook.config import Hook, Scope, Source
from crosshook.config.hooks import ALL, names, script_in, words_of
from crosshook.errors import CrosshookError, unknown
from crosshook.runtime.event import EVENTS, GATE_EVENTS, KINDS
from crosshook.wiring.agents import agent, choose, every_agent, hookable, reached, to_bind
from crosshook.wiring.sync import Outcome, sync

HIDES_THE_ROOTS = "has wiring of its own, which an agent started there may use in place of the repo's."
Names = str | Iterable[str]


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
) -> Outcome:
    """Wires a hook. A name that exists is updated: it keeps what is not given here, and gains these agents."""
    scope = scope or Scope.project()
    refuse_nested(scope)
    kinds = names(tools, (*KINDS, ALL), "kind of tool")
    given = {
        "name": name,
        "command": _anchored(command.strip(), scope),
        "events": list(names(events, EVENTS, "event")) or None,
        "tools": [kind for kind in kinds if ALL not in kinds] if kinds else None,
        "timeout": int(timeout) if timeout is not None and float(timeout).is_integer() else timeout,
        "on_error": on_error,
    }
    table = {key: value for key, value in given.items() if value is not None}
    hook = Hook.from_table(table)
    chosen = hookable(agents, scope)
    if not chosen:
        return sync(scope, lambda _: None, dry_run=True)
    replaced: list[str] = []

    def edit(source: Source) -> None:
        old = next((each for each in source.config.hooks if each.name == hook.name), hook)
        if name is None and old.script and hook.script and _is_another_file(scope, old.script, hook.script):
            raise CrosshookError(
                f'hook "{hook.name}" already runs {old.script}. To keep both, give this one a --name of its own; '
                f"to replace it, give --name {hook.name}"
            )
        replaced.extend([f'Hook "{hook.name}" no longer runs: {old.command}'] * (old.command != hook.command))
        add_hook(source, chosen, table)

    outcome = sync(scope, edit, dry_run=dry_run, bind=to_bind(chosen, scope))
    outcome.notes.extend([*replaced, *(f"{folder} {HIDES_THE_ROOTS}" for folder in wired_below(scope))])
    if on_error == "deny" and not set(hook.events) <= set(GATE_EVENTS):
        outcome.notes.append(
            f"A broken hook blocks only at {' and '.join(GATE_EVENTS)}; at any other event it is skipped."
        )
    if not scope.user and any(os.path.isabs(word) for word in words_of(hook.command)):
        outcome.notes.append(f'Hook "{hook.name}" names an absolute path, so it will not work in other clones.')
    return outcome


def add_hook(source: Source, agents: Iterable[str], table: dict[str, Any]) -> None:
    hook = Hook.from_table(table)
    index = _index_of(source, hook.name)
    if index is None:
        first = {"name": hook.name, "command": hook.command, "agents": _tidied(agents, source.config.scope)}
        source.append(("hook",), first | {"events": list(hook.events)} | table)
        return
    old = Hook.from_table(source.data["hook"][index])
    merged = _tidied([*old.agents, *agents], source.config.scope)
    changes = table | ({"agents": merged} if set(merged) != set(old.agents) else {})
    for key, value in changes.items():
        if (key == "name" and key not in source.data["hook"][index]) or _differs(value, getattr(old, key)):
            source.set(("hook", index, key), value)


def uninstall(agents: Names, *, scope: Scope | None = None, name: str | None = None, dry_run: bool = False) -> Outcome:
    """Takes these agents off every hook, or off the named one. A hook with no agent left goes."""
    chosen = choose(agents)

    def edit(source: Source) -> None:
        if name is not None and _index_of(source, name) is None:
            known = [hook.name for hook in source.config.hooks]
            raise unknown("hook", name, known) if known else CrosshookError(f'there is no hook "{name}", nor any other')
        remove_hooks(source, chosen, name)

    outcome = sync(scope or Scope.project(), edit, dry_run=dry_run)
    for each in (agent(agent_id) for agent_id in chosen if agent_id != ALL):
        if any(each.host.id in hook["agents"] for hook in outcome.wiring.hooks if name in (None, hook["name"])):
            sharers = [other.id for other in every_agent() if other.host is each.host]
            outcome.notes.append(
                f"{' and '.join(sharers)} share one entry, so hooks run in both until both are taken off."
            )
    return outcome


def remove_hooks(source: Source, agents: Iterable[str], name: str | None = None) -> None:
    leaving = set(agents)
    hooks = [Hook.from_table(table) for table in source.data.get("hook", ())]
    for index, hook in reversed(list(enumerate(hooks))):
        now = [each.id for each in reached(hook.agents, source.config.scope)]
        staying = [] if ALL in leaving else [each for each in now if each not in leaving]
        if name in (None, hook.name) and not staying:
            source.remove(("hook", index))
        elif name in (None, hook.name) and staying != now:
            source.set(("hook", index, "agents"), staying)


def _is_another_file(scope: Scope, old: str, new: str) -> bool:
    return (scope.root / old).exists() and (scope.root / old).resolve() != (scope.root / new).resolve()


def _differs(given: Any, held: Any) -> bool:
    return bool((tuple(given) if isinstance(given, list) else given) != held)


def _index_of(source: Source, name: str) -> int | None:
    tables = source.data.get("hook", ())
    return next((index for index, table in enumerate(tables) if Hook.from_table(table).name == name), None)


def _tidied(agents: Iterable[str], scope: Scope) -> list[str]:
    listed = list(dict.fromkeys(agents))
    covered = {each.id for each in reached([ALL], scope)} if ALL in listed else set()
    return sorted((each for each in listed if each not in covered), key=lambda each: each != ALL)


def _anchored(command: str, scope: Scope) -> str:
    """The command as it must read from the scope's root, where handlers run. It was typed in the working folder."""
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
    """An entry starts the nearest `.crosshook`, so a second one below would stand in for the repo's own."""
    if not scope.user and scope.root == Path.home().resolve():
        raise CrosshookError("this is your home folder, whose agent files apply to every project. For that, use --user")
    if scope.user or (scope.root / ".git").exists():
        return
    top = next((folder for folder in scope.root.parents if (folder / ".git").exists()), None)
    for folder in scope.root.parents:
        if top and folder.is_relative_to(top) and (folder / ".crosshook/hook.sh").exists():
            raise CrosshookError(f"{folder} is already wired, and hooks here would hide its own. Use --repo {folder}")


def wired_below(scope: Scope) -> list[str]:
    """The folders in this repo that have a `.crosshook` too."""
    import subprocess

    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "*/.crosshook/hook.sh"]
    try:
        found = b"" if scope.user else subprocess.run(listing, cwd=scope.root, capture_output=True).stdout
    except OSError:
        return []
    names = (os.fsdecode(name) for name in found.split(b"\0") if name)
    return [name.removesuffix(".crosshook/hook.sh") for name in names if (scope.root / name).exists()]
