"""Finishes a git merge, as far as the files that we write go."""

from collections.abc import Sequence
from pathlib import Path

from crosshook.config import Scope
from crosshook.editing import Change, Plan, git, read_bytes, split_block
from crosshook.editing.ledger import Ledger
from crosshook.editing.sides import first_marker, is_conflicted, sides
from crosshook.editing.text import Flaw, shown
from crosshook.runtime.errors import Refusal


def settle(scope: Scope, root: Path, ledger: Ledger) -> list[Change]:
    """The shared files that hold conflict markers, without them. Names at once all that need a person."""
    changes, unsettled = [], []
    source = read_bytes(scope.source)
    if source and is_conflicted(source):
        unsettled.append(f"{shown(scope.source)}:{first_marker(source.decode(errors='replace'))} (settle this first)")
    for name, record in ledger.files.items():
        path = root / name
        data = None if record.owned else read_bytes(path)
        if not data or not is_conflicted(data):
            continue
        from crosshook.editing.conflicts import Ancestor, settled

        unmerged = git.stored(path, ":2") is not None
        if record.block and not unmerged and _only_shows_markers(path, data):
            continue
        ancestor = Ancestor(git.stored(path, ":1") or b"") if unmerged else None
        try:
            changes.append(Change(path, data, settled(path, data, record, ancestor)))
        except Flaw as flaw:
            unsettled.append(f"{shown(path)}:{flaw.line} ({flaw.what})")
    if unsettled:
        advice = "Settle those; in an agent's file keep either side of crosshook's entries, which sync corrects"
        raise Refusal(f"merge conflicts that need a person: {'; '.join(unsettled)}", advice)
    return changes


def _only_shows_markers(path: Path, data: bytes) -> bool:
    """Prose may quote a conflict. One that git does not know of, and that is clear of our block, is taken for that."""
    split = sides(data.decode("utf-8-sig", "replace"))
    return split_block(split.here, path)[1] == split_block(split.there, path)[1]


def including(planned: Plan, settled: list[Change]) -> Plan:
    """A plan that was made as if the files were settled, made true of the files as they are."""
    real = {change.path: change for change in settled}
    changes = [
        change._replace(before=real.pop(change.path).before) if change.path in real else change
        for change in planned.changes
    ]
    return planned._replace(changes=[*real.values(), *changes], ready_made=planned.ready_made + len(real))


def joined(first: list[Change], then: Sequence[Change]) -> list[Change]:
    """One change for each file. The later were made as if the first had been written."""
    whole = {change.path: change for change in first}
    for change in then:
        whole[change.path] = change._replace(before=whole.get(change.path, change).before)
    return list(whole.values())
