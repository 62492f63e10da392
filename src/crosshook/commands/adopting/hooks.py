"""Moves agents' own hooks into crosshook.toml, so that each runs once a call on every agent."""

import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from crosshook.adapters.registry import Agent, agent, select
from crosshook.commands.adopting.draft import Draft
from crosshook.commands.adopting.hook_entries import Entry, entries_in, table_of
from crosshook.commands.installing import hook_in
from crosshook.config import Hook
from crosshook.config.hooks import ALL, default_name, script_in, words_of
from crosshook.editing import parse_data, read_data, value_at
from crosshook.outputs.parts.model import USUAL_AGENT
from crosshook.outputs.parts.prompt_files import PLUGIN_MARK
from crosshook.outputs.wiring.script_reading import needs_of
from crosshook.runtime.errors import CrosshookError
from crosshook.runtime.rules.native import texts_at

_ROOT = re.compile(r"^(\$\{?\w+_PROJECT_DIR[^/]*|\$\(git rev-parse --show-toplevel\)|\.)/")
_SCRIPT_IN_TEXT = re.compile(r"/(\w[\w-]*)\.(?:py|sh|[cm]?js|ts)\b")  # as in: bash -c 'exec "$dir/check.sh"'


def import_hooks(draft: Draft) -> list[Entry]:
    """Gives the entries that must now leave their own files."""
    tables: list[dict[str, Any]] = []
    held = [hook_in(draft.editor, one) for one in draft.editor.data.get("hook", ())]
    moving, merged = [], 0
    for entry, plugin in _entries(draft):
        try:
            table = _from_plugin(table_of(entry), draft.scope.shown(plugin)) if plugin else table_of(entry)
        except CrosshookError as why:
            draft.leave(entry.path, str(entry), str(why))
            continue
        hook = Hook.from_table(table)
        moving += [] if plugin else [entry]
        if any(_is_alike(hook, one) and entry.owner.id in select(one.agents) for one in held):
            continue
        alike = next((one for one in tables if _is_alike(hook, Hook.from_table(one))), None)
        if alike is None:
            tables.append(table | {"agents": [entry.owner.id]})
        elif entry.owner.id not in alike["agents"]:
            merged += 1
            alike["agents"].append(entry.owner.id)
            alike |= {"timeout": max(alike["timeout"], table["timeout"]), "approve_in": list(alike["agents"])}
    names = {hook.name for hook in held}
    for table in tables:
        name = _free_name(table, names)
        rest = {key: value for key, value in table.items() if key != "agents"}
        draft.editor.append(("hook",), {"name": name, **rest, **draft.agents_key(_reach(draft, name, table, tables))})
        draft.notes.extend(needs_of(Hook.from_table({"name": name, **rest}), draft.scope.root))
    draft.taken["hook"] += len(tables)
    if merged:
        draft.notes.append(f"Hooks that another agent had alike, and that now run as one: {merged}.")
    if any(table["on_error"] == "allow" for table in tables):
        draft.notes.append('As before, an imported hook that breaks lets the call go on. To stop it: on_error = "deny"')
    return moving


def _entries(draft: Draft) -> Iterator[tuple[Entry, Path | None]]:
    for owner in draft.owners:
        for path, keys in _files(owner, draft.scope.root).items():
            with draft.reading(path):
                data = parse_data(draft.sources.theirs.bytes_of(path) or b"", path)
                found = list(entries_in(owner, path, data, keys))
                for entry in found if found and draft.is_shared(path, "its hooks") else ():
                    if _is_switched_off(entry, data):
                        draft.leave(path, str(entry), "it is switched off")
                    else:
                        yield entry, None
    for plugin in draft.plugins:
        for path in _plugin_files(draft, plugin):
            with draft.reading(path):
                data = read_data(path)
                for keys in (("hooks",), ("hooks", "hooks")):
                    yield from ((entry, plugin) for entry in entries_in(agent(USUAL_AGENT), path, data, keys))


def _is_switched_off(entry: Entry, data: dict[str, Any]) -> bool:
    """Gemini CLI also lists hooks that are off, by name or by command."""
    tables = ("hooks", "hooksConfig")
    if data.get("disableAllHooks") or any(value_at(data, (table, "enabled")) is False for table in tables):
        return True
    known_by = [entry.body.get(key) for key in ("name", "command")] if isinstance(entry.body, dict) else []
    return any(name in known_by for table in tables for name in texts_at(data, table, "disabled"))


def _files(owner: Agent, root: Path) -> dict[Path, tuple[str, ...]]:
    usual = owner.data.get("project") if "template" not in owner.entry else None
    others = {
        path: ("hooks",)
        for name in owner.data.get("adopt", {}).get("hook_files", ())
        for path in sorted(root.glob(name))
    }
    return {**({root / usual["file"]: tuple(usual["keys"])} if usual else {}), **others}


def _plugin_files(draft: Draft, plugin: Path) -> list[Path]:
    manifest = plugin / PLUGIN_MARK / "plugin.json"
    named = draft.sources.theirs.data_of(manifest).get("hooks")
    listed = [name for name in (named if isinstance(named, list) else [named]) if isinstance(name, str)]
    paths = dict.fromkeys([manifest, *(plugin / name for name in ("hooks/hooks.json", *listed))])
    return [path for path in paths if path.is_file() and draft.is_shared(path, "its hooks")]


def _from_plugin(table: dict[str, Any], folder: str) -> dict[str, Any]:
    below = "" if folder == "." else shlex.quote(f"/{folder}")
    return table | {"command": f'export CLAUDE_PLUGIN_ROOT="$CLAUDE_PROJECT_DIR"{below}; {table["command"]}'}


def _words(hook: Hook) -> list[str]:
    return [_ROOT.sub("", word) for word in words_of(hook.command)]


def _is_alike(first: Hook, second: Hook) -> bool:
    if not second.protocol or (_words(first), first.events, first.on_error) != (
        _words(second),
        second.events,
        second.on_error,
    ):
        return False
    if first.protocol == second.protocol:
        return (first.natives, first.matcher) == (second.natives, second.matcher)
    return _heard(first) == _heard(second)


def _heard(hook: Hook) -> set[str]:
    """What it listens to, in words that do not depend on its agent."""
    spoken = agent(str(hook.protocol)).dialect
    if hook.matcher is None:
        return {kind for native in hook.natives for kind in spoken.spec(native).get("kinds", ())}
    tools = {**agent(USUAL_AGENT).dialect.tools, **spoken.tools}  # several agents also take Claude Code's names
    return {tools[name]["kind"] if name in tools else name for name in hook.matcher.strip("^$").split("|")}


def _reach(draft: Draft, name: str, table: dict[str, Any], tables: list[dict[str, Any]]) -> list[str]:
    """Where several agents run one program each in its own way, each keeps its way, and the others get the first."""
    own: list[str] = table["agents"]
    twins = [one for one in tables if _program(one) == _program(table)]
    others = sorted({each for one in twins for each in one["agents"]} - set(own))
    if not others:
        return [*draft.targets, *(each for each in own if ALL not in draft.targets)]
    if twins[0]["protocol"] != table["protocol"]:
        return own
    draft.notes.append(f'Hook "{name}" differs in {", ".join(others)}, where the hook that was there runs instead.')
    hosts = {agent(each).host.id for each in others}
    return [*own, *(each.id for each in select(draft.targets).hooked() if each.host.id not in hosts)]


def _program(table: dict[str, Any]) -> object:
    hook = Hook.from_table(table)
    words = _words(hook)
    has_subcommand = (
        len(words) > 1 and words[1].isalpha() and words[0] not in ("export", "echo", "cd", "if", "uv", "npx")
    )
    return hook.events, _ROOT.sub("", hook.script or "") or (words[:2] if has_subcommand else words)


def _free_name(table: dict[str, Any], names: set[str]) -> str:
    hook = Hook.from_table(table)
    command = re.sub(r"^export CLAUDE_PLUGIN_ROOT=.*?; (?=\S)", "", hook.command).replace("${CLAUDE_PLUGIN_ROOT}", ".")
    quoted = None if script_in(command) else _SCRIPT_IN_TEXT.search(command)
    stem = (quoted[1] if quoted else default_name(command))[:40]
    event = hook.events[0]
    stem = (_title(table["command"]) or event) if stem in ("hook", "if", "cd", "echo") else stem
    choices = [stem, *[f"{stem}-{event}"] * (stem != event), *(f"{stem}-{count}" for count in range(2, len(names) + 3))]
    name = next(choice for choice in choices if choice not in names | {"guard", "log", "permissions"})
    names.add(name)
    return name


def _title(command: str) -> str:
    """The first words of the comment that opens an inline script."""
    comment = re.match(r"\s*#(?!!)(.*)", command)
    return "-".join(re.findall(r"[a-z0-9]+", comment[1].lower().replace("'", ""))[:5])[:40] if comment else ""
