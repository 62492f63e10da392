"""`eject`: takes out all that is ours, and says what stays."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from crosshook.config import ConfigEditor, Scope, load
from crosshook.config.scope import ledger_root
from crosshook.editing import Change, Plan, apply, locked, read_bytes
from crosshook.editing.ledger import fingerprint
from crosshook.outputs.sync import SyncResult, edits, sync, taken_entries
from crosshook.runtime.errors import CrosshookError
from crosshook.runtime.quoting import as_typed
from crosshook.runtime.store.bindings import bound_folder, refusal_file
from crosshook.runtime.store.folders import make_private_folder, own_folder, state_folder
from crosshook.runtime.store.logfiles import file_numbers, log_folder
from crosshook.runtime.undo import places


def eject(scope: Scope, *, dry_run: bool = False) -> SyncResult:
    with locked(ledger_root(scope)), locked(Path.home()):
        raw = read_bytes(scope.source)
        given = [] if _loads(scope) else [Change(scope.source, raw, None)]
        refusal = Path(refusal_file(str(scope.root)))
        given += [Change(refusal, read_bytes(refusal), None)] if refusal.exists() else []
        synced = sync(scope, ConfigEditor.clear, dry_run=True, given=given, upgrading=False)
        synced.plans[0] = _with_their_hooks(scope, synced.plans[0])
        if raw and taken_entries.takeovers(scope):
            synced.notes.append("The entries that 0.2.0 took come back as they were then, without any later change.")
        if raw:
            copy = Path(state_folder(str(scope.root)), "ejected", f"{fingerprint(raw)[:8]}-crosshook.toml")
            synced.notes.append(
                f"A copy of crosshook.toml {'would be' if dry_run else 'is'} kept as {scope.shown(copy)}."
            )
        if not dry_run:
            if raw:
                make_private_folder(str(copy.parent))
                copy.write_bytes(raw)
            edits.keep_copies(scope, synced.plans[0])
            for plan in synced.plans:
                apply(plan)
            with suppress(OSError):
                scope.folder.rmdir()
            clear_compiled_code(scope)
            if scope.folder.exists():
                synced.notes.append(f"{scope.shown(scope.folder)} stays, for it holds files that are not crosshook's.")
    notes = [note if dry_run else note.replace("text would be kept", "text is kept") for note in synced.notes]
    return synced._replace(notes=[*notes, *log_note(scope)])


def _loads(scope: Scope) -> bool:
    try:
        load(scope)
    except CrosshookError:
        return False
    return True


def _with_their_hooks(scope: Scope, planned: Plan) -> Plan:
    """The entries that 0.2.0 took come back before ours go, so that a kill in between leaves no call unguarded."""
    changes = {change.path: change for change in planned.changes}
    returned: dict[Path, Change] = {}
    for record in reversed(taken_entries.takeovers(scope)):
        path = scope.root / record["file"]
        twin = next((other for other in changes if other.resolve() == path.resolve()), path)
        change = returned.get(path) or changes.pop(twin, Change(path, read_bytes(path), read_bytes(path)))
        returned[path] = change._replace(after=taken_entries.give_back(record, path, change.after))
    record_file = taken_entries.record_file(scope)
    spent = [Change(record_file, read_bytes(record_file), None)] if record_file.exists() else []
    first = [*(change for change in returned.values() if change.before != change.after), *spent]
    return planned._replace(changes=[*first, *changes.values()], ready_made=planned.ready_made + len(first))


def what_remains(synced: SyncResult) -> list[str]:
    """After `uninstall all`."""
    config, notes = synced.config, []
    tables = [name for name, value in config.data.items() if value and name not in ("version", "hook")]
    if tables:
        notes.append(f"crosshook.toml still has {', '.join(tables)}. To take out all that is ours: crosshook eject")
    if count := sum(len(record["taken"]) for record in taken_entries.takeovers(config.scope)):
        notes.append(f"The hooks that 0.2.0 imported ({count}) now run nowhere. To get them back: crosshook eject")
    return [*notes, *log_note(config.scope)]


def clear_compiled_code(scope: Scope) -> None:
    """That of every Python which has run this scope's launcher, or that of the bindings once it is gone."""
    cache = Path(own_folder("cache"))
    gone = [scope.folder, *([] if os.path.exists(bound_folder()) else [Path(bound_folder())])]
    runtimes = [os.fsencode(folder / "crosshook.py") for folder in gone]
    for folder in cache.glob("code/*/"):
        # A folder's name is a hash that includes the Python's version, but what it keeps names the runtime's path.
        kept = (folder / name for name in ("start", "names"))
        with suppress(OSError):
            if any(path.is_file() and runtime in path.read_bytes() for path in kept for runtime in runtimes):
                shutil.rmtree(folder)


def log_note(scope: Scope) -> list[str]:
    """What stays in the state folder."""
    stores = (
        places.every_store()
        if scope.user
        else [each for each in [places.folder_of(str(scope.root))] if os.path.isdir(each)]
    )
    kept = "Undo's copies stay, and may hold secrets. To delete them:\nrm -r "
    notes = [kept + as_typed(*stores)] if stores else []
    if scope.user:
        return [*notes, "Each project's audit log stays. To read one: crosshook log"]
    folder = log_folder(str(scope.root))
    return [*notes, f"The audit log stays, in {scope.shown(Path(folder))}."] if file_numbers(folder) else notes
