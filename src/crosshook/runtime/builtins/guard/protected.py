"""The files that keep the hooks in place: the agents' own, crosshook's, and the wired scripts."""

from __future__ import annotations

import os

from crosshook.runtime.codec import dialect
from crosshook.runtime.matching.globs import is_glob, matches, matches_name, reaches
from crosshook.runtime.matching.spelling import anchored, is_within, on_disk, portable, real
from crosshook.runtime.store.memory import guarded_folders

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Literal

    from crosshook.runtime.builtins.guard.judge import Judge
    from crosshook.runtime.codec.specs import Safeguards
    from crosshook.runtime.effects.survey import Access

    Layout = tuple[dict[str, list[list[str]]], dict[str, list[list[str]]], list[str]]

_OWN = (".crosshook/", "crosshook.toml", "crosshook.local.toml", "~/.config/crosshook/", "~/.crosshook-pause")
_HEADS = (".cupcake/", ".tirith/", "~/.config/cupcake/", "~/.config/tirith/")
# Folders that many programs share.
_NOT_AN_AGENTS = (".config", ".local", "library", ".github", ".vscode", "application support", "appdata", "roaming")


class Protected:
    """Entries are kept as lower-case parts, since macOS and Windows ignore case. A folder covers all below it."""

    def __init__(self, judge: Judge, agents_files: Sequence[str]) -> None:
        self._places = places = judge.places
        memo, key = judge.setup.memo, ("protected", places.root, *agents_files)
        if key not in memo:
            memo[key] = _layout(judge, agents_files)
        layout: Layout = memo[key]
        self._relative, self._in_home, self._exact = layout

    def touched_by(self, access: Access) -> bool:
        follows = access.action not in ("delete", "delete-tree", "move")
        return any(self._covers(path, access) for path in self._places.spellings(access.target, follows))

    def _covers(self, path: str, access: Access) -> bool:
        places, lowered = self._places, path.lower()
        is_checkout = is_within(places.root, path) or path in places.checkouts.others
        takes_folder = access.action in ("delete-tree", "move") and not is_checkout
        for exact in self._exact:
            if reaches(exact, lowered) or (takes_folder and is_within(exact, lowered)):
                return True
            if (
                is_glob(path)
                and not access.listed
                and lowered.count("/") == exact.count("/")
                and matches(lowered, exact)
            ):
                return True
        parts = path.split("/")[:64]
        for index in range(1, len(parts)):
            if parts[index][:1] != "." and index < len(parts) - 1 and parts[index].lower() not in self._in_home:
                continue
            anchor = "/".join(parts[:index])
            for table in self._tables_at(anchor):
                if _matches(parts[index:], table, anchor, access):
                    return True
        return False

    def _tables_at(self, anchor: str) -> list[dict[str, list[list[str]]]]:
        """Settings count in the home, the project and other projects, but not in test fixtures or scratch space."""
        places = self._places
        if anchor == places.home or anchor == "/root" or not anchor.startswith("/"):
            return [self._in_home, self._relative]
        if is_within(places.cwd, anchor) or anchor == places.checkouts.holding(anchor):
            return [self._relative]
        return [] if is_within(anchor, places.root) or places.is_scratch(anchor + "/x") else [self._relative]


def _layout(judge: Judge, agents_files: Sequence[str]) -> Layout:
    """The entries that are relative to a project, those in the home, and whole paths."""
    places = judge.places
    entries = _where_they_are([*_OWN, *_HEADS, *agents_files], places.home)
    # Hook scripts and plugins usually live beside the settings that name them.
    folders = {entry.rpartition("/")[0] for entry in entries if "/" in entry and not entry.endswith("/")}
    folders = {each for each in folders if each.rpartition("/")[2].lower() not in ("~", *_NOT_AN_AGENTS)}
    entries += [f"{folder}/{name}/" for folder in folders for name in ("hooks", "plugins")]
    relative = _by_first_part([entry for entry in entries if not entry.startswith(("~/", "/"))])
    in_home = _by_first_part([entry[2:] for entry in entries if entry.startswith("~/")])
    exact = [entry for entry in entries if entry.startswith("/")] + [portable(s) for s in judge.setup.scripts]
    exact += [anchored(name, places.root) for name in judge.settings.ignore_files]
    own = [path[len(top) :] for path in exact if (top := places.checkouts.holding(path))]
    exact += [top + path for top in (places.root, *places.checkouts.others) for path in own]
    exact += map(portable, guarded_folders(on_disk(places.root)))
    if judge.setup.scope != "project":
        exact.append(portable(judge.setup.base))
    return (
        relative,
        in_home,
        [path.rstrip("/").lower() for path in exact + _link_targets(entries, places.root, places.home)],
    )


def changes_compiled_code(access: Access, judge: Judge) -> bool:
    """The launcher runs what is in its cache. Losing that does no harm."""
    if access.action in ("delete", "delete-tree") or "crosshook" not in access.target:
        return False
    caches = [f"{judge.home}/.cache", *filter(None, [os.environ.get("XDG_CACHE_HOME")])]
    folders = [portable(f"{cache}/crosshook") for cache in caches]
    folders += [f"{folder}/crosshook-{getattr(os, 'getuid', int)()}" for folder in judge.places.temporary]
    return any(is_within(path, folder) for path in judge.places.spellings(access.target) for folder in folders)


def _where_they_are(entries: list[str], home: str) -> list[str]:
    """An entry that starts at `$NAME/` counts where that variable is set. The usual place stays protected too."""
    moved = ["$XDG_CONFIG_HOME" + entry[len("~/.config") :] for entry in entries if entry.startswith("~/.config/")]
    found = []
    for entry in (*entries, *moved):
        variable, _, rest = entry.partition("/")
        if not entry.startswith("$"):
            found.append(entry)
        elif folder := os.environ.get(variable[1:]):
            found.append(f"{anchored(home + folder[1:] if folder[0] == '~' else folder, home)}/{rest}")
    return found


def _by_first_part(entries: list[str]) -> dict[str, list[list[str]]]:
    table: dict[str, list[list[str]]] = {}
    for entry in entries:
        parts = entry.rstrip("/").lower().split("/")
        table.setdefault(parts[0], []).append(parts)
    return table


def _matches(parts: list[str], table: dict[str, list[list[str]]], anchor: str, access: Access) -> bool:
    first = parts[0].lower()
    if access.listed and len(parts) == 1 and "." in first[1:] and first not in table:  # `find -name`, at any depth
        return any(entry[-1] == first for entries in table.values() for entry in entries)
    firsts = [first]
    if is_glob(first):  # `*.json` is a threat only if such a file is there
        firsts = [] if access.listed else [name for name in table if matches_name(first, name)]
        firsts = [name for name in firsts if os.path.lexists(on_disk(f"{anchor}/{name}"))]
    for entry in (entry for name in firsts for entry in table.get(name, ())):
        pairs = [(part.lower(), wanted) for part, wanted in zip(parts, entry)]
        if not all(matches_name(part, wanted) or matches(wanted, part) for part, wanted in pairs):
            continue
        if len(parts) >= len(entry):
            return True
        shared = parts[-1].lower() in _NOT_AN_AGENTS  # these hold much else, so only losing them counts
        if access.action in ("delete-tree", "move") or not (shared or access.action == "create"):
            return True
    return False


def _link_targets(entries: list[str], root: str, home: str) -> list[str]:
    """Where settings that are symlinks lead, as with a dotfiles folder."""
    by_top: dict[str, list[str]] = {}
    for entry in (each.rstrip("/") for each in entries):
        base, relative = (home, entry[2:]) if entry.startswith("~/") else (root, entry)
        if entry.startswith("/"):
            by_top.setdefault(os.path.dirname(entry), []).append(entry)
        else:
            by_top.setdefault(f"{base}/{relative.partition('/')[0]}", []).append(f"{base}/{relative}")
    present = ((top, path) for top, paths in by_top.items() if os.path.lexists(on_disk(top)) for path in paths)
    return [
        real(path)
        for top, path in present
        if any(os.path.islink(on_disk(each)) for each in {top, os.path.dirname(path), path})
    ]


def of_every_agent() -> list[Safeguards]:
    return [dialect.load(agent).data.get("safeguards", {}) for agent in dialect.agent_ids()]


def words(key: Literal["flags", "values"]) -> tuple[str, ...]:
    return tuple(word for each in of_every_agent() for word in each.get(key, ()))


def only_an_editors(text: str) -> set[str]:
    """The files that an editor shares with its agent, if this text says nothing of the agent."""
    quiet = (each for each in of_every_agent() if not any(key in text.lower() for key in each.get("own_keys", ())))
    return {file for each in quiet for file in each.get("shared_files", ())}
