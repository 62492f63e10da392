"""Compares claims with the disk and the ledger. Reads only."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from crosshook.editing import blocks
from crosshook.editing import ledger as ledgers
from crosshook.editing.blocks import split_block
from crosshook.editing.claims import Block, Change, Claim, Item, Member, OwnedFile
from crosshook.editing.ledger import OURS, Ledger, Record, fingerprint
from crosshook.editing.meaning import GENERATED, has_layout, meaning
from crosshook.editing.shared_file import SharedFile
from crosshook.editing.sides import is_conflicted, sides
from crosshook.editing.text import decode, read_bytes, refusal, with_unix_lines

OnEdit = Literal["refuse", "leave", "replace"]


class EditedFile(NamedTuple):
    """A generated file that someone has changed. `source` is None when it is no longer generated."""

    path: Path
    data: bytes
    source: str | None
    sure: bool = True  # an earlier release kept no fingerprint of a block


class Plan(NamedTuple):
    """`changes` is in the order of writing, and empty when everything is in sync."""

    root: Path
    ledger: Path
    changes: list[Change]
    #: How many of the changes came ready-made. They lead the list.
    ready_made: int = 0
    #: The ledger to hold while writing: old and new claims together, so that a kill loses track of neither.
    interim: bytes | None = None
    #: Folders of ours to remove if they end up empty, deepest first.
    spent_folders: Sequence[Path] = ()
    edited: Sequence[EditedFile] = ()
    #: The permission bits that a file must lack, as it holds what was copied from one that lacks them.
    withheld: Mapping[Path, int] = {}

    def diff(self) -> str:
        from crosshook.editing.diffing import unified

        return "".join(unified(change, _name(change.path, self.root)) for change in self.changes)


class _File:
    """One file on disk, by whatever names it is claimed or recorded."""

    def __init__(self, path: Path) -> None:
        self.path, self.old, self.known = path, Record(), False
        self.claims: list[Claim] = []


def _name(path: Path, root: Path) -> str:
    text, prefix = str(path), os.path.join(root, "")
    return text.removeprefix(prefix).replace(os.sep, "/")


def identity(path: Path) -> object:
    """Equal for all names of one file, whether it exists yet or not."""
    try:
        status = os.stat(path)
    except OSError:
        return os.path.realpath(path)
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(path)


def _inside(path: Path, folder: Path) -> bool:
    return os.path.realpath(path).startswith(os.path.join(os.path.realpath(folder), ""))


def _with_parents(folders: set[Path]) -> set[Path]:
    found: set[Path] = set()
    for folder in folders:
        while folder not in found:
            found.add(folder)
            folder = folder.parent
    return found


def _check_names(old: Ledger, ledger: Path, confine: bool) -> None:
    for name in [*old.files, *old.folders]:
        parts = name.replace("\\", "/").lower().split("/")
        anchored = not parts[0] or name[1:2] == ":"
        escapes = anchored or ".." in parts or ".git" in parts
        if not name or "\0" in name or (confine and escapes):
            raise refusal(ledger, f"{name!r} is not a file of this project", "Delete that entry or the whole file", 1)


def _as_record(claim: Claim) -> Record:
    """For a claim that is taken to be ours without the ledger's word."""
    if isinstance(claim, OwnedFile):
        return Record(owned=[fingerprint(claim.data)])
    if isinstance(claim, Item) and claim.marker:
        return Record(items=[{"keys": list(claim.keys), "marker": claim.marker}])
    if isinstance(claim, Block):
        return Record(block=True, meaning=[blocks.mark_of(claim.text)])
    entry = {"keys": list(claim.keys), "value": claim.value}
    if isinstance(claim, Item):
        return Record(items=[entry])
    return Record(members=[] if claim.keep_theirs else [entry])


class _Planner:
    def __init__(self, root: Path, ledger: Path, confine: bool, on_edit: OnEdit) -> None:
        self.root, self.ledger, self.confine, self.on_edit = root, ledger, confine, on_edit
        self.edited: list[EditedFile] = []
        self.bodies: set[str] = set()  # of all our blocks, now and formerly

    def gather(self, claims: Iterable[Claim], old: Ledger, former: Iterable[Claim]) -> list[_File]:
        files: dict[object, _File] = {}
        by_path: dict[Path, _File] = {}

        def file_at(path: Path) -> _File:
            if path not in by_path:
                by_path[path] = files.setdefault(identity(path), _File(path))
            return by_path[path]

        for claim in claims:
            self.bodies.update([claim.text] if isinstance(claim, Block) else [])
            file = file_at(claim.path)
            file.claims.append(claim)
            if claim.path != file.path:
                file.path = min(file.path, claim.path, key=lambda path: (path.is_symlink(), path))
        for name, record in old.files.items():
            file = file_at(self.root / name)
            file.old, file.known = file.old.merged(record) if file.known else record, True
        presumed: dict[_File, list[Record]] = {}
        for claim in former:
            self.bodies.update([claim.text] if isinstance(claim, Block) else [])
            presumed.setdefault(file_at(claim.path), []).append(_as_record(claim))
        for file, records in presumed.items():
            if not file.old.owned:  # where the ledger has a fingerprint, that alone tells an edit
                file.old = file.old.merged(*records)
        return [file for file in files.values() if file.claims or file.old.holds_claims()]

    def reconcile(self, file: _File) -> tuple[Change | None, Record]:
        before = read_bytes(file.path)
        kinds = {Item if isinstance(claim, Member) else type(claim) for claim in file.claims}
        owned = [claim for claim in file.claims if isinstance(claim, OwnedFile)]
        if len(kinds) > 1 or len({claim.data for claim in owned}) > 1:
            raise refusal(file.path, "this one file is meant to hold two different things", "Check its links")
        if owned:
            return self._write_owned(file, owned[0], before), self._record_owned(file, owned[0])
        current = None if file.old.owned and before is not None and self._may_go(file, before) else before
        after, record = current, Record()
        if file.claims or not file.old.owned:
            after, record = SharedFile(file.path, current, file.old, known=file.known).reconcile(file.claims)
        if current and after != current and self._keeps_an_edit_of_our_block(file, current, record):
            return None, record
        return (None if after == before else Change(file.path, before, after)), record

    def _keeps_an_edit_of_our_block(self, file: _File, data: bytes, record: Record) -> bool:
        """An edit is noted, whether it stays or not. With no fingerprint, any text that would be lost may be one."""
        claimed = [claim for claim in file.claims if isinstance(claim, Block)]
        if not (claimed or file.old.block):
            return False
        held = split_block(decode(data, file.path, strict=False).text, file.path)[1] or ""
        if blocks.mark_of(held) in (*file.old.meaning, *record.meaning):
            return False
        if not blocks.has_more_than(held, [claim.text for claim in claimed] if file.old.meaning else self.bodies):
            return False
        self.edited.append(EditedFile(file.path, data, claimed[0].source if claimed else None, bool(file.old.meaning)))
        return self.on_edit == "leave" and bool(claimed) and record.meaning == file.old.meaning

    def _record_owned(self, file: _File, claim: OwnedFile) -> Record:
        if self._in_our_folder(file):
            return Record(owned=[OURS])
        record = _as_record(claim)
        if has_layout(file.path):  # parsing is slow, so the ledger's answer stands while the bytes do
            known = file.old.owned == record.owned and len(file.old.meaning) == 1
            record.meaning = file.old.meaning if known else [meaning(claim.data, file.path)]
        return record

    def _write_owned(self, file: _File, claim: OwnedFile, before: bytes | None) -> Change | None:
        if before is not None and self._says(file, before, claim):
            runnable = not claim.executable or os.name == "nt" or os.stat(file.path).st_mode & 0o100
            return None if runnable else Change(file.path, before, before, executable=True)
        if before is not None and not claim.adopt and not self._is_as_we_wrote_it(file, before):
            if not (file.old.owned or GENERATED.encode() in before) or not self._within_bounds(file):
                raise refusal(file.path, "this file is in the way, and we did not write it", "Move or delete it")
            if self.on_edit == "refuse" and b"crosshook" not in before:
                raise refusal(file.path, "this generated file was edited, and is in the way", "Move or delete it")
            self.edited.append(EditedFile(file.path, before, claim.source))
            if self.on_edit == "leave" and fingerprint(claim.data) in file.old.owned:
                return None
        return Change(file.path, before, claim.data, claim.executable)

    def _may_go(self, file: _File, data: bytes) -> bool:
        """A ledger may come with a clone, so its word alone never costs anyone a file."""
        if self._is_as_we_wrote_it(file, data):
            return True
        if not self._within_bounds(file):
            return False
        self.edited.append(EditedFile(file.path, data, None))
        return b"crosshook" in data

    def _says(self, file: _File, data: bytes, claim: OwnedFile) -> bool:
        wanted = claim.data
        if claim.exact:  # git may still have checked it out with CRLF
            return wanted in (data, with_unix_lines(data))
        if data == wanted or fingerprint(data) == fingerprint(wanted):
            return True
        ordered = self._in_our_folder(file)
        return meaning(data, file.path, ordered=ordered) == meaning(wanted, file.path, ordered=ordered)

    def _is_as_we_wrote_it(self, file: _File, data: bytes) -> bool:
        """But for a formatter, or git's conflict markers."""
        if fingerprint(data) in file.old.owned or self._in_our_folder(file):
            return True
        if not file.old.owned or not self._within_bounds(file):
            return False
        if is_conflicted(data):
            both = sides(data.decode(errors="replace"))[:2]
            return b"crosshook" in data or all(fingerprint(str(side).encode()) in file.old.owned for side in both)
        return meaning(data, file.path) in file.old.meaning

    def _within_bounds(self, file: _File) -> bool:
        return not self.confine or _inside(file.path, self.root)

    def _in_our_folder(self, file: _File) -> bool:
        folder = self.ledger.parent
        near = folder != self.root and file.path.is_relative_to(folder)
        return near and _inside(file.path, folder) and self._within_bounds(file)

    def folders(self, old: Ledger, kept: Iterable[str], changes: list[Change]) -> tuple[set[str], list[Path]]:
        """The folders of our making that are still needed, and those that no longer are."""
        ours = {self.root / name for name in old.folders}
        for change in changes:
            if change.before is None:
                ours.update(folder for folder in change.path.parents if not os.path.lexists(folder))
        home = self.ledger.parent  # it and all within are ours, so they need no record
        touched = {self.root / name for name in set(map(os.path.dirname, old.files))}
        touched |= {change.path.parent for change in changes}
        ours.update(folder for folder in _with_parents(touched | {home}) if folder.is_relative_to(home))
        needed = _with_parents({self.root / name for name in set(map(os.path.dirname, kept))})
        ours -= {self.root, *self.root.parents}
        names = {_name(folder, self.root) for folder in ours & needed if not folder.is_relative_to(home)}
        spent = (folder for folder in ours - needed if not self.confine or _inside(folder, self.root))
        return names, sorted(spent, reverse=True)


def sketch(claims: Sequence[Claim]) -> str:
    """The text of a new file that holds these claims, all of one path, and nothing else."""
    if not claims:
        return ""
    if isinstance(claims[0], OwnedFile):
        return claims[0].data.decode()
    data, _ = SharedFile(claims[0].path, None, Record(), known=True).reconcile(claims)
    return (data or b"").decode()


def _turn(change: Change, file: _File, ledger: Path) -> int:
    """The launcher appears before any entry that calls it, and goes after the last."""
    if not file.old.owned and not any(isinstance(claim, OwnedFile) for claim in file.claims):
        return 0
    distance = 2 if change.path.is_relative_to(ledger.parent) else 1
    return distance if change.after is None else -distance


def read_ledger(path: Path, *, confine: bool) -> Ledger:
    found = ledgers.load(read_bytes(path), path)
    _check_names(found, path, confine)
    return found


def plan(
    claims: Iterable[Claim],
    *,
    root: Path,
    ledger: Path,
    extra: Sequence[Change] = (),
    confine: bool = False,
    former: Iterable[Claim] = (),
    on_edit: OnEdit = "refuse",
    sibling: Path | None = None,
) -> Plan:
    """The changes that add what is claimed, and take out what the ledger says is no longer claimed.

    `extra` is written first, as it is. `confine` refuses a ledger that names paths outside `root`. `former` are
    taken to be ours whatever the ledger says. `on_edit` is for a file of ours that someone has changed; "leave" still
    replaces one whose claim has changed too. `sibling` is another ledger of the same root: what either made for a file
    that both write in goes with the last to leave.
    """
    planner = _Planner(root, ledger, confine, on_edit)
    stored, old = read_bytes(ledger), read_ledger(ledger, confine=confine)
    records: dict[str, Record] = {}
    turns: list[tuple[int, Change]] = []
    theirs = read_ledger(sibling, confine=confine) if sibling else Ledger({}, set())
    for file in planner.gather(claims, old, former):
        if shared := theirs.files.get(_name(file.path, root)):
            file.old = shared.made().merged(file.old)
        change, record = planner.reconcile(file)
        if record.holds_claims():
            records[_name(file.path, root)] = record
        if change:
            turns.append((_turn(change, file, ledger), change))
    ready_made = [change for change in extra if change.before != change.after]
    changes = ready_made + [change for _, change in sorted(turns, key=lambda turn: turn[0])]
    kept = [*records, str(ledger)] if records else []
    first_ledger = [Change(ledger, None, b"")] if records and stored is None else []
    folders, spent = planner.folders(old._replace(folders=old.folders | theirs.folders), kept, changes + first_ledger)
    new = Ledger(records, folders)
    final = new.to_bytes()
    if not changes and final == stored:
        return Plan(root, ledger, [], spent_folders=spent, edited=planner.edited)
    both = old.merged(new).to_bytes()
    interim = None if both == old.to_bytes() else both
    if final != old.to_bytes() or (final is None and stored is not None) or is_conflicted(stored):
        changes.append(Change(ledger, stored, final))
    return Plan(root, ledger, changes, len(ready_made), interim, spent, planner.edited)
