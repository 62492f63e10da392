"""Carries out a plan: every new file is staged first, and only then moved into place."""

import errno
import os
import re
import stat
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from crosshook.editing.claims import Change
from crosshook.editing.locking import locked
from crosshook.editing.planning import Plan
from crosshook.editing.text import read_bytes, refusal, shown
from crosshook.runtime.errors import CrosshookError

# Lists the staged files while they exist, so that the run after a kill can clear them away.
_MANIFEST = ".crosshook-staged.tmp"
_STAGED = re.compile(r"\.crosshook-[0-9a-f]{12}\.tmp")


class _Step(NamedTuple):
    change: Change
    target: Path
    #: The nearest folder that exists. Staging there means that a failure leaves no new folder behind.
    folder: Path
    staged: Path


def apply(plan: Plan) -> None:
    """Each file is whole at every moment, and after a kill the next plan finishes the job."""
    with locked(plan.root):
        _clear_staged(plan.root)
        steps = [_step(change) for change in _in_order(plan)]
        try:
            _stage_all(plan, steps)
            for change in plan.changes:
                if read_bytes(change.path) != change.before:
                    raise refusal(change.path, "the file changed while we were working", "Let that edit finish")
            _commit_all(plan, steps)
        finally:
            _clear_staged(plan.root, [step.staged for step in steps])
        _prune(plan.spent_folders)


def _in_order(plan: Plan) -> list[Change]:
    changes = list(plan.changes)
    if plan.interim is not None:
        if changes and changes[-1].after == plan.interim:
            changes.pop()
        changes.insert(plan.ready_made, Change(plan.ledger, read_bytes(plan.ledger), plan.interim))
    return changes


def _step(change: Change) -> _Step:
    target = Path(os.path.realpath(change.path))
    folder = next(parent for parent in target.parents if os.path.lexists(parent))
    return _Step(change, target, folder, folder / f".crosshook-{os.urandom(6).hex()}.tmp")


def _clear_staged(root: Path, staged: list[Path] | None = None) -> None:
    manifest = root / _MANIFEST
    if staged is None:
        listed = os.fsdecode(read_bytes(manifest) or b"").split("\0")
        staged = [path for path in map(Path, listed) if _STAGED.fullmatch(path.name)]
    for path in [*staged, manifest]:
        if os.path.lexists(path):
            with suppress(OSError):
                os.unlink(path)


def _stage_all(plan: Plan, steps: list[_Step]) -> None:
    if steps:
        with suppress(OSError), open(plan.root / _MANIFEST, "xb") as manifest:
            manifest.write(b"\0".join(os.fsencode(step.staged) for step in steps))
    for step in steps:
        try:
            _stage(step, plan.withheld.get(step.change.path, 0))
        except OSError as error:
            raise refusal(step.change.path, f"cannot be written ({error.strerror})", "Mend that") from None


def _stage(step: _Step, withheld: int) -> None:
    """A deletion stages an empty file, which proves that the folder can be written."""
    old = step.target.stat() if step.target.exists() else None
    if old and not os.access(step.target, os.W_OK):
        raise PermissionError(errno.EACCES, "the file is read-only")
    fresh_mode = (0o777 if step.change.executable else 0o666) & ~withheld
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
    with open(os.open(step.staged, flags, 0o600 if old else fresh_mode), "wb") as file:
        if step.change.after is None:
            return
        file.write(step.change.after)
        file.flush()
        os.fsync(file.fileno())
    if old:
        if hasattr(os, "chown"):
            with suppress(OSError):
                os.chown(step.staged, old.st_uid, old.st_gid)
        mode = stat.S_IMODE(old.st_mode) & ~withheld
        os.chmod(step.staged, mode | (mode & 0o444) >> 2 if step.change.executable else mode)


def _commit_all(plan: Plan, steps: list[_Step]) -> None:
    for step in steps:
        if step is steps[-1] and step.change.path == plan.ledger:
            _prune(plan.spent_folders)  # while the ledger still names them
        try:
            _commit(step)
        except OSError as error:
            raise CrosshookError(
                f"{shown(step.change.path)}: cannot be written ({error.strerror}). Every file is whole, but some are "
                "not yet updated. Mend that, then run: crosshook sync"
            ) from None


def _commit(step: _Step) -> None:
    after = step.change.after
    if after is None:
        os.unlink(step.target)
    elif step.target.exists() and step.target.stat().st_nlink > 1 and not step.change.executable:
        # A rename would part the file from its other names. One padded write keeps it whole until it is cut to size.
        with open(step.target, "r+b", buffering=0) as file:
            file.write(after.ljust(len(step.change.before or b""), b"\n"))
            file.truncate(len(after))
            os.fsync(file.fileno())
    else:
        step.target.parent.mkdir(parents=True, exist_ok=True)
        os.replace(step.staged, step.target)
        return
    os.unlink(step.staged)


def _prune(folders: Iterable[Path]) -> None:
    """Removes each folder that holds nothing but the bytecode of files now gone."""
    for folder in folders:
        cache = folder / "__pycache__"
        with suppress(OSError):
            if not folder.is_symlink() and not cache.is_symlink() and os.listdir(folder) == [cache.name]:
                for compiled in cache.glob("*.pyc*"):
                    compiled.unlink()
                cache.rmdir()
            folder.rmdir()
