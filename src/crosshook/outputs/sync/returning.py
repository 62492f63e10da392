"""Upgrades a repo that 0.2.0 imported: its entries go back to their files, and `[[import]]` carries them on."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from crosshook.adapters.registry import Agent, agent, every_agent, select
from crosshook.adapters.trusting import WiredEntries
from crosshook.config import Config, ConfigEditor, Hook
from crosshook.config.hooks import MAX_TIMEOUT, default_name
from crosshook.config.imports import sources_of
from crosshook.config.imports.entries import Entry, entries_in, table_of, timeout_key, usual_timeout
from crosshook.config.imports.rules import own_rules
from crosshook.config.imports.twins import footprint
from crosshook.config.loading import parse
from crosshook.config.sources import originals_in
from crosshook.editing import Change, Plan, read_bytes, read_data
from crosshook.editing.ledger import Ledger
from crosshook.editing.text import supposing
from crosshook.outputs.permissions.own_rules import rule_files
from crosshook.outputs.sync import taken_entries
from crosshook.outputs.sync.taken_entries import Taken, Takeover
from crosshook.outputs.wiring.claims import Wiring
from crosshook.runtime.codec.translating import portable_event
from crosshook.runtime.engine.own_entries import trusted
from crosshook.runtime.errors import CrosshookError
from crosshook.runtime.rules.permissions import parse_rule


class Upgrade(NamedTuple):
    config: Config
    files: Sequence[Change] = ()  # the agents' own
    record: Sequence[Change] = ()
    notes: Sequence[str] = ()


class _Returning(NamedTuple):
    file: str
    entry: Entry
    taken: Taken  # with the user's changes
    table: int | None  # its [[hook]], unless a killed run has already taken that out


def upgraded(config: Config, ledger: Ledger) -> Upgrade:
    scope, first_sync = config.scope, ledger.release == "0.2.0"
    records, returning, kept = taken_entries.takeovers(scope), [], []
    if scope.user or config.raw is None or not (records or first_sync):
        return Upgrade(config)
    editor = ConfigEditor(config)
    for record in records:
        found = [(one, _returning(config, record["file"], one)) for one in record["taken"]]
        returning += [back for _, back in found if back]
        staying = [one for one, back in found if not back]
        whole = len(staying) == len(found)
        kept += [record if whole else Takeover(**{**record, "cuts": [], "taken": staying})] * bool(staying)
    files = [_with_its_entries(scope.root / file, file, returning) for file in dict.fromkeys(b.file for b in returning)]
    with supposing({change.path: change.after for change in files}):
        _follow_the_files(editor, returning)
        notes = _drop_copied_allows(editor) if first_sync else []
        after = config if editor.data == config.data else parse(scope, editor.result())
    if not returning:
        return Upgrade(after, [], [], notes)
    notes.append(
        f"Imported hooks go back to {', '.join(dict.fromkeys(back.file for back in returning))}, "
        "their source from now on. Until an agent is known to have loaded its own, crosshook runs them too."
    )
    if kept:
        names = ", ".join(str(_entry(each["file"], one) or each["file"]) for each in kept for one in each["taken"])
        notes.append(f"You have since narrowed or removed these, so they go back only with `eject`: {names}.")
    path = taken_entries.record_file(scope)
    changing = [change for change in files if change.before != change.after]
    return Upgrade(after, changing, [Change(path, read_bytes(path), taken_entries.record_of(kept))], notes)


def in_a_safe_order(planned: Plan, upgrade: Upgrade) -> Plan:
    """The entries are back before their tables go, and the record goes after both. So a rerun mends a kill."""
    if not upgrade.record:
        return planned
    paths = {change.path for change in upgrade.files}
    first = [change for change in planned.changes if change.path in paths]
    ready = [change for change in planned.changes[: planned.ready_made] if change.path not in paths]
    rest = [change for change in planned.changes[planned.ready_made :] if change.path not in paths]
    ready = [*first, *ready, *upgrade.record]
    return planned._replace(changes=[*ready, *rest], ready_made=len(ready))


def _returning(config: Config, file: str, taken: Taken) -> _Returning | None:
    """None if the entry would bring back what the user has taken away."""
    entry = _entry(file, taken)
    index = entry and _table_of(config, entry)
    if entry is None or index is None:
        is_back = entry and taken_entries.is_in(read_data(config.scope.root / file), taken)
        return _Returning(file, entry, taken, None) if entry and is_back else None
    hook, was = config.hooks[index], Hook.from_table(table_of(entry))
    is_own = hook.protocol == entry.owner
    is_narrower = hook.paths or hook.tools or hook.mode != was.mode or entry.owner not in select(hook.agents)
    if is_narrower or (is_own and entry.native not in hook.natives):
        return None
    return _Returning(file, entry, _changed(taken, entry, hook, was) if is_own else taken, index)


def _entry(file: str, taken: Taken) -> Entry | None:
    def is_its_own(each: Agent) -> bool:
        names = [each.data.get("project", {}).get("file"), *each.data.get("adopt", {}).get("hook_files", ())]
        return any(name and Path(file).match(name) for name in names)

    for owner in filter(is_its_own, every_agent()):
        for entry in entries_in(owner.id, Path(file), {taken["keys"][-1]: [taken["item"]]}, ()):
            try:
                table_of(entry)
            except CrosshookError:
                continue
            return entry
    return None


def _table_of(config: Config, entry: Entry) -> int | None:
    """Its own, or that which several agents' entries became. One whose command was edited is known by its name, or by
    being the only one that no entry accounts for.
    """
    was, event = Hook.from_table(table_of(entry)), portable_event(agent(entry.owner).dialect, entry.native)
    hooks = [(at, hook) for at, hook in enumerate(config.hooks) if hook.protocol and event in hook.events]
    words = footprint(was.command, entry.native).words
    own = [(at, hook) for at, hook in hooks if hook.protocol == entry.owner]
    tiers = (
        [at for at, hook in own if (hook.command, hook.matcher) == (was.command, was.matcher)],
        [at for at, hook in own if hook.command == was.command],
        [at for at, hook in hooks if entry.owner in hook.approve_in and footprint(hook.command, "").words == words],
        [at for at, hook in own if hook.name == default_name(was.command)],
    )
    records = taken_entries.takeovers(config.scope)
    every = [found for each in records for one in each["taken"] if (found := _entry(each["file"], one))]
    commands = {hook.command for hook in config.hooks}
    strays = [at for at, hook in own if all(hook.command != each.command.strip() for each in every)]
    lost = [each for each in every if each[:1] == entry[:1] and each.command.strip() not in commands]
    return next((tier[0] for tier in (*tiers, strays * (len(strays) == len(lost) == 1)) if tier), None)


def _changed(taken: Taken, entry: Entry, hook: Hook, was: Hook) -> Taken:
    """With the command, matcher and timeout that crosshook.toml has now."""
    body, group = dict(entry.body), dict(entry.group or {})
    key, unit = timeout_key(entry.owner)
    if hook.command != was.command:
        body["bash" if "bash" in body else "command"] = hook.command
    if hook.matcher != was.matcher:
        (body if entry.group is None else group)["matcher"] = hook.matcher or ""
    if hook.on_error == "allow" and body.get("failClosed"):
        del body["failClosed"]
    as_imported = min(body[key] / unit, MAX_TIMEOUT) if body.get(key) else usual_timeout(entry.owner)
    if hook.timeout not in (was.timeout, as_imported):
        body[key] = hook.timeout * unit
    return Taken(keys=taken["keys"], item=body if entry.group is None else {**group, "hooks": [body]})


def _with_its_entries(path: Path, file: str, returning: list[_Returning]) -> Change:
    before = read_bytes(path)
    return Change(path, before, taken_entries.appended([b.taken for b in returning if b.file == file], path, before))


def _follow_the_files(editor: ConfigEditor, returning: list[_Returning]) -> None:
    config, tables = editor.config, list(editor.data.get("hook", ()))
    returning = [back for back in returning if back.table is not None]
    for index in sorted({back.table or 0 for back in returning}, reverse=True):
        backs = [back.entry for back in returning if back.table == index]
        hook = config.hooks[index]
        own = [entry.native for entry in backs if entry.owner == hook.protocol] or hook.natives
        if added := [native for native in hook.natives if native not in own]:  # it stays for the events that it gained
            editor.set(("hook", index, "events"), added)
            tables[index] = {key: value for key, value in tables[index].items() if key != "name"}
        else:
            editor.remove_but_for_comments(("hook", index))
    followed = [table.get("hooks") for table in editor.data.get("import", ())]
    new = {back.file: back.entry.owner for back in returning if back.file not in followed}
    for file, owner in new.items():
        editor.append(("import",), {"hooks": file, "from": owner})
    for source in sources_of(parse(config.scope, editor.result())) if returning else ():
        mine = [back for back in returning if back.file == source.file and source.kind == "hooks"]
        names = {name: back for name, entry in source.names.items() for back in mine if _is_it(entry, back)}
        if names:
            editor.set((*source.route, "returned"), list(names))
        if source.file in new and (others := [name for name in source.names if name not in names]):
            editor.set((*source.route, "skip"), others)
        settings = {name: _settings(tables[back.table or 0], name, back) for name, back in names.items()}
        reach = [each.get("agents") for each in settings.values()]
        if reach and reach[0] and reach.count(reach[0]) == len(reach) and source.file in new:
            editor.set((*source.route, "agents"), reach[0])
            settings = {name: {k: v for k, v in each.items() if k != "agents"} for name, each in settings.items()}
        for name, changed in settings.items():
            if changed:
                editor.set((*source.route, "hook", name), changed)


def _is_it(entry: Entry, back: _Returning) -> bool:
    item = entry.body if entry.group is None else {**entry.group, "hooks": [entry.body]}
    return bool((entry.native, item) == (back.entry.native, back.taken["item"]))


def _settings(table: dict[str, Any], name: str, back: _Returning) -> dict[str, Any]:
    """What its table said that its entry cannot."""
    is_own = table["protocol"] == back.entry.owner
    kept: dict[str, Any] = {key: table[key] for key in ("agents", "approve_in") if key in table}
    kept |= {"name": table["name"]} if is_own and table.get("name", name) != name else {}
    is_stricter = Hook.from_table(table).on_error == "deny" != table_of(back.entry)["on_error"]
    return kept | ({"on_error": "deny"} if is_stricter else {})


def _drop_copied_allows(editor: ConfigEditor) -> list[str]:
    """An allow that its one agent's own file has too would come back once it was taken out there."""
    scope, dropped = editor.config.scope, 0
    for index, group in reversed(list(enumerate(editor.get(("permissions", "group"), ())))):
        agents, rules = list(select(editor.agents_of(group))), list(map(parse_rule, group["rules"]))
        if not all(rule.action == "allow" for rule in rules):
            continue
        theirs = originals_in(scope)
        said = [
            {
                one.rule
                for path in rule_files(agent(each), scope.root)
                for one in own_rules(each, path, theirs)
                if one.exact
            }
            for each in agents
        ]
        copies = [at for at, rule in enumerate(rules) if all(rule in own for own in said)]
        dropped += len(copies)
        route = ("permissions", "group", index)
        if len(copies) == len(rules):
            editor.remove_but_for_comments(route)
        else:
            editor.remove_items((*route, "rules"), copies)
    return ["The copies of allow rules leave crosshook.toml. The rules stay in their agents' own files."] * bool(
        dropped
    )


def note_what_is_trusted(wiring: Wiring) -> None:
    """For the launcher, which cannot ask the agent."""
    scope = wiring.config.scope
    for hook in (hook for hook in wiring.hooks if "imported" in hook and hook["imported"]["returned"]):
        owner = agent(hook["imported"]["owner"])
        module, known = owner.code("trust"), trusted(hook, str(scope.root))
        if module and owner.dialect.data.get("trusts_each_hook") and owner.program():
            wired = WiredEntries(scope, scope.root / hook["imported"]["file"], {hook["natives"][0]: hook["command"]})
            try:
                known.clear() if module.missing(owner, wired) else known.add()
            except CrosshookError:
                known.clear()
