"""What becomes of a person's edit to a generated file."""

from pathlib import Path

from crosshook.config import Scope
from crosshook.editing import Plan
from crosshook.editing.ledger import fingerprint
from crosshook.editing.planning import EditedFile
from crosshook.runtime.store.folders import make_private_folder, state_folder


def notes(scope: Scope, planned: Plan, *, dry_run: bool) -> list[str]:
    changing = {change.path for change in planned.changes}
    said = []
    for edited in planned.edited:
        name = scope.shown(edited.path)
        was = f"{name} {'was' if edited.sure else 'may have been'} edited"
        what = f"{was}, but it is generated from {edited.source or scope.source.name}: make the change there."
        if edited.source is None:
            what = f"{was}, and is no longer generated."
        if edited.path not in changing:
            then = "It was left as it is" + ("" if edited.source is None else "; crosshook sync writes it afresh")
        else:
            then = f"The edited text {'would be' if dry_run else 'is'} kept in {scope.shown(_copy(scope, edited))}"
        said.append(f"{what} {then}.")
    return said


def keep_copies(scope: Scope, planned: Plan) -> None:
    changing = {change.path for change in planned.changes}
    for edited in planned.edited:
        if edited.path in changing:
            copy = _copy(scope, edited)
            make_private_folder(str(copy.parent))
            copy.write_bytes(edited.data)


def _copy(scope: Scope, edited: EditedFile) -> Path:
    return Path(state_folder(str(scope.root)), "edited", f"{fingerprint(edited.data)[:8]}-{edited.path.name}")
