"""Finds what is ours where the ledger does not say so: it was lost, or a merge kept only one side of it."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

from crosshook.adapters.registry import Agent, every_agent
from crosshook.config import Config
from crosshook.config.scope import last_compiled
from crosshook.config.tables import table_for
from crosshook.editing import Claim, Item, Member, OwnedFile, Plan, parse_data, read_bytes, read_data, value_at
from crosshook.editing.document import hashable, same
from crosshook.outputs.wiring.claims import Wiring
from crosshook.outputs.wiring.entries import SCRIPTS
from crosshook.runtime.errors import CrosshookError
from crosshook.runtime.store.repos import is_inside

# What any release has put into `.crosshook/`. A file of another name there may be the user's.
_OUR_FILES = (
    "hook.*", "hooks.json", "launch.py", "crosshook.py", "README.md", ".git*", ".prettierrc", "entries/*", "open/*",
    "runtime-?.txt", "warmstart.py", "crosshook/**/*",
)  # fmt: skip


def marked_entries(wiring: Wiring) -> Iterator[Claim]:
    """Every entry that bears this scope's tag, in any agent's hook file."""
    scope, tag = wiring.config.scope, wiring.location.tag
    for each in every_agent():
        file = each.config_file(scope) if each.host is each else None
        data = file and _readable(file.path)
        marker = next((mark for mark in (tag, SCRIPTS) if data and mark.encode() in data), None)
        if file and data and marker and (scope.user or is_inside(str(file.path), str(scope.root))):
            yield from _entries(each, file.path, data, file.keys, marker)


def _readable(path: Path) -> bytes | None:
    try:
        return read_bytes(path)
    except CrosshookError:
        return None


def _entries(each: Agent, path: Path, data: bytes, keys: tuple[str, ...], marker: str) -> list[Claim]:
    if "template" in each.entry:
        return [OwnedFile(path, data)]
    return [Item(path, at, None, marker) for at in {each.list_keys(keys, native) for native in each.dialect.events}]


def launcher_files(config: Config) -> Iterator[Claim]:
    for path in (path for pattern in _OUR_FILES for path in config.scope.folder.glob(pattern)):
        if path.is_file() and "__pycache__" not in path.parts:
            yield OwnedFile(path, read_bytes(path) or b"")


def earlier_rules(config: Config) -> Config | None:
    """A config with the permission rules of the last sync, if they were others."""
    table = last_compiled(config.scope).get("tables", {}).get("permissions")
    if not table or table in (config.data.get("permissions"), table_for(config, "permissions")):
        return None
    return Config(config.scope, b"", {"permissions": table})


def allow_rules_that_stay(earlier: Config, config: Config, claims: list[Claim], planned: Plan) -> Iterator[str]:
    """An allow rule that leaves crosshook.toml goes on approving calls if the ledger does not call it ours."""
    from crosshook.outputs.permissions.claims import configured

    def known_by(claim: Item | Member) -> object:
        return claim.path, claim.keys, hashable(claim.value)

    @cache
    def kept() -> set[object]:
        return {(each.agent, one.rule) for each in configured(config) for one in each.placements}

    wanted = {known_by(claim) for claim in claims if isinstance(claim, Item | Member)}
    after = {change.path: change.after for change in planned.changes}
    for each in configured(earlier):
        if each.file is None or not any(one.entries and one.entries[0].keys for one in each.placements):
            continue
        data = parse_data(after[each.file] or b"", each.file) if each.file in after else read_data(each.file)
        for placement in (one for one in each.placements if one.rule.action == "allow"):
            for entry in placement.entries:
                held = value_at(data, entry.keys)
                stays = any(same(entry.value, one) for one in (held if isinstance(held, list) else [held]))
                is_stray = stays and (each.file, entry.keys, hashable(entry.value)) not in wanted
                if is_stray and (each.agent, placement.rule) not in kept():
                    yield (
                        f"{earlier.scope.shown(each.file)} still has {placement.rule}: the ledger does not say that "
                        "crosshook put it there. If it is not your own, take it out by hand."
                    )
                    break
