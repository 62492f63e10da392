"""Finds the entries that agentseam wrote, and takes out those that a hook of ours now stands in for."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from crosshook.adapters.registry import Agent, agent
from crosshook.config import Hook, Scope
from crosshook.config.hooks import script_in
from crosshook.config.imports.entries import Entry, entries_in
from crosshook.config.scope import ledger_path, ledger_root
from crosshook.editing import Change, Plan, apply, decode, locked, read_bytes, read_data, value_at
from crosshook.editing.document import Document, syntax_of
from crosshook.editing.flow import Route
from crosshook.editing.text import blaming
from crosshook.runtime.codec.translating import portable_event
from crosshook.runtime.errors import CrosshookError

_MARK, _NAME = "_agentseam", "agentseam"
_BLOCK = re.compile(r"^# >>> agentseam >>>.*\n((?s:.*?))^# <<< agentseam <<<.*\n?", re.M)
_AFTER_A_TABLE = re.compile(r"^(?:\[|# <<< agentseam <<<)", re.M)


def superseded_entries(hook: Hook, agents: Iterable[str], scope: Scope) -> list[Entry]:
    """Only those that run this hook's script at one of its events: taking out any other would end a policy."""
    if hook.mode == "observe" or hook.tools or hook.matcher or hook.paths:
        return []
    hosts = {each.id: each for each in (agent(name).host for name in agents)}
    return [entry for host in hosts.values() for entry in _entries(host, scope) if _runs(entry, hook)]


def _entries(host: Agent, scope: Scope) -> Iterator[Entry]:
    file = host.config_file(scope) or host.config_file(Scope.home())
    if file is None or "template" in host.entry:
        return
    if "event_key" in host.entry:
        yield from _in_its_block(host, file.path, file.keys)
        return
    # Where an agent takes named files or named groups of hooks, agentseam uses its own name.
    beside = file.path.with_name(f"{_NAME}.json")
    for path, keys in ((file.path, file.keys), (file.path, (_NAME,)), (beside, file.keys)):
        try:
            found = list(entries_in(host.id, path, read_data(path), keys))
        except CrosshookError:
            continue
        yield from (entry for entry in found if isinstance(entry.body, dict) and _MARK in entry.body)


def _in_its_block(host: Agent, path: Path, keys: tuple[str, ...]) -> Iterator[Entry]:
    """Where entries may have no key of agentseam's own, it puts them between two comments."""
    try:
        text, items = decode(read_bytes(path) or b"", path).text, value_at(read_data(path), keys)
    except CrosshookError:
        return
    blocks = [range(*found.span()) for found in _BLOCK.finditer(text)]
    for index, item in enumerate(items if blocks and isinstance(items, list) else ()):
        start = syntax_of(path).locate(text, (*keys, index))
        if isinstance(item, dict) and any(start in block for block in blocks):
            yield Entry(host.id, path, (*keys, index), str(item.get(host.entry["event_key"])), None, item)


def _runs(entry: Entry, hook: Hook) -> bool:
    command = entry.body.get("command")
    if not isinstance(command, str) or portable_event(agent(entry.owner).dialect, entry.native) not in hook.events:
        return False
    return command == hook.command or (hook.script is not None and script_in(command) == hook.script)


def take_out(hook: Hook, agents: Sequence[str], scope: Scope) -> None:
    root = ledger_root(scope)
    with locked(root), locked(Path.home()):
        entries = superseded_entries(hook, agents, scope)
        paths = dict.fromkeys(entry.path for entry in entries)
        changes = [_without(path, [entry for entry in entries if entry.path == path]) for path in paths]
        apply(Plan(root, ledger_path(scope), changes))


def _without(path: Path, entries: Sequence[Entry]) -> Change:
    before = read_bytes(path)
    saved = decode(before or b"", path)
    if "event_key" in agent(entries[0].owner).entry:
        return Change(path, before, saved.encode(_without_tables(saved.text, path, entries)))
    document = Document(syntax_of(path), saved.text, {}, lambda text: text)
    with blaming(path):
        for entry in reversed(entries):
            document.delete(_with_what_it_leaves_empty(document.data, entry))
        if document.get((_NAME,)) == {}:
            document.delete((_NAME,))
    is_spent = path.stem == _NAME and not any(document.data.values())
    return Change(path, before, None if is_spent else saved.encode(document.text))


def _without_tables(text: str, path: Path, entries: Sequence[Entry]) -> str:
    """Each table ends at the next one or at the block's last comment, which stays while the block holds anything."""
    for start in sorted((syntax_of(path).locate(text, entry.route) for entry in entries), reverse=True):
        following = _AFTER_A_TABLE.search(text, start + 1)
        text = text[:start] + text[following.start() if following else len(text) :]
    return _BLOCK.sub(lambda block: block[0] if block[1].strip() else "", text)


def _with_what_it_leaves_empty(data: Any, entry: Entry) -> Route:
    def held(route: Route) -> Any:
        return held(route[:-1])[route[-1]] if route else data

    route, depth = entry.route, len(entry.route) - (0 if entry.group is None else 2)
    if entry.group is not None and len(held(route[:-1])) == 1:
        route = route[:-2]
    return route[:-1] if len(route) == depth and len(held(route[:-1])) == 1 else route
