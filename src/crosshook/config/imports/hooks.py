"""The hooks that `[[import]]` tables carry from agents' own files to the other agents."""

import re
import shlex
from collections.abc import Sequence
from typing import Any

from crosshook.config.agent_folders import host_of
from crosshook.config.hooks import ALL, Hook, HookError, Imported, as_list, default_name, script_in
from crosshook.config.imports.entries import Entry, entries_in, is_switched_off, keys_in, table_of
from crosshook.config.imports.guests import heard_by
from crosshook.config.imports.source import Source
from crosshook.config.imports.twins import are_twins
from crosshook.editing import parse_data
from crosshook.runtime.errors import CrosshookError

_SCRIPT_IN_TEXT = re.compile(r"/(\w[\w-]*)\.(?:py|sh|[cm]?js|ts)\b")  # as in: bash -c 'exec "$dir/check.sh"'
_TAKEN_NAMES = ("guard", "log", "permissions", "redact", "undo")


def read_hooks(sources: Sequence[Source], written: Sequence[Hook]) -> None:
    """Fills in each source's `hooks` and `left`. `written` are the config's own."""
    entries = [(source, entry) for source in sources for entry in _entries(source)]
    loaded = [entry for source, entry in entries if entry.command and not source.plugin]
    names = {*_TAKEN_NAMES, *(hook.name for hook in written)}
    for source, entry in entries:
        try:
            table = _from_plugin(table_of(entry), source.plugin)
        except CrosshookError as why:
            source.leave(str(entry), str(why))
            continue
        name = _free_name(table, names)
        source.names[name] = entry
        hook = _with_settings(source, name, table)._replace(route=entry.route)
        twins = [other for other in loaded if host_of(other.owner) != host_of(entry.owner) and are_twins(entry, other)]
        spared = [each.owner for each in twins] + [each for one in written if _is_it(one, hook) for each in one.agents]
        # The agents that have no form of it get the first.
        is_first = not any(twin in each.names.values() for each in sources if each is not source for twin in twins)
        carried = is_first and name not in as_list(source.table.get("skip", ())) and ALL not in spared
        spared = [each for each in spared if each != ALL]
        source.hooks.append(_placed(source, name, hook, table, spared, carried=carried))


def _entries(source: Source) -> list[Entry]:
    data = parse_data(source.raw or b"", source.path)
    places = (("hooks",), ("hooks", "hooks")) if source.plugin else (keys_in(source.owner, source.file),)
    found = [entry for keys in places for entry in entries_in(source.owner, source.path, data, keys)]
    for entry in (entry for entry in found if is_switched_off(entry, data)):
        source.leave(str(entry), "it is switched off")
    return [entry for entry in found if not is_switched_off(entry, data)]


def _is_it(written: Hook, imported: Hook) -> bool:
    same = ("command", "protocol", "natives", "matcher", "mode", "paths", "tools")
    return all(getattr(written, key) == getattr(imported, key) for key in same)


def _with_settings(source: Source, name: str, table: dict[str, Any]) -> Hook:
    settings = source.table.get("hook", {}).get(name, {})
    try:
        return Hook.from_table({"name": name, "agents": source.agents, **table, **settings})
    except HookError as error:
        raise source.config.error((*source.route, "hook", name, error.key), str(error)) from None


def _placed(source: Source, name: str, hook: Hook, table: dict[str, Any], spared: list[str], *, carried: bool) -> Hook:
    """We run it in its own agent too while that may not have loaded it, or where it is to block when it breaks."""
    returned = name in source.table.get("returned", ())
    is_stricter = hook.on_error == "deny" != table["on_error"]
    agents = hook.agents if carried else (source.owner,)
    if source.plugin:
        return hook._replace(agents=agents, not_in=tuple(spared) if carried else agents)
    guests = heard_by(hook, source.file, source.config.scope.root) if carried and not is_stricter else ()
    stands_in = source.owner not in spared and name not in as_list(source.table.get("skip", ()))
    return hook._replace(
        agents=tuple(dict.fromkeys((*agents, source.owner))),
        not_in=tuple(dict.fromkeys([*spared, *[source.owner] * (not returned and not is_stricter)])),
        imported=Imported(source.owner, source.file, guests, returned and not is_stricter, stands_in),
    )


def _from_plugin(table: dict[str, Any], folder: str | None) -> dict[str, Any]:
    if folder is None:
        return table
    below = "" if folder == "." else shlex.quote(f"/{folder}")
    return table | {"command": f'export CLAUDE_PLUGIN_ROOT="$CLAUDE_PROJECT_DIR"{below}; {table["command"]}'}


def _free_name(table: dict[str, Any], names: set[str]) -> str:
    hook = Hook.from_table(table)
    command = re.sub(r"^export CLAUDE_PLUGIN_ROOT=.*?; (?=\S)", "", hook.command).replace("${CLAUDE_PLUGIN_ROOT}", ".")
    quoted = None if script_in(command) else _SCRIPT_IN_TEXT.search(command)
    stem = (quoted[1] if quoted else default_name(command))[:40]
    event = hook.events[0]
    stem = (_title(table["command"]) or event) if stem in ("hook", "if", "cd", "echo") else stem
    choices = [stem, *[f"{stem}-{event}"] * (stem != event), *(f"{stem}-{count}" for count in range(2, len(names) + 3))]
    name = next(choice for choice in choices if choice not in names)
    names.add(name)
    return name


def _title(command: str) -> str:
    """The first words of the comment that opens an inline script."""
    comment = re.match(r"\s*#(?!!)(.*)", command)
    return "-".join(re.findall(r"[a-z0-9]+", comment[1].lower().replace("'", ""))[:5])[:40] if comment else ""
