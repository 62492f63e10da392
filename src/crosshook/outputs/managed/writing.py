"""Puts a managed tree into a folder, and nothing anywhere else."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from crosshook.editing import Claim, Item, Member, OwnedFile, Plan, apply, locked, plan
from crosshook.outputs.bundles.building import output_folder
from crosshook.outputs.managed.building import Tree
from crosshook.outputs.managed.installed import below
from crosshook.runtime.errors import CrosshookError

_LEDGER = ".crosshook/tree-ledger.json"


def write(tree: Tree, out: str | Path, *, dry_run: bool = False) -> Plan:
    """Makes `out` hold the tree. Other settings there stay, and what an earlier build no longer needs goes."""
    root = output_folder(out, "tree", "dist/managed")
    claims, ledger = list(_claims(tree, root)), below(root, f"{tree.folder}/{_LEDGER}")
    with locked(root):
        _refuse_links(root, [ledger, *(claim.path for claim in claims)])
        planned = plan(claims, root=root, ledger=ledger, confine=True)
        _refuse_links(root, [*(change.path for change in planned.changes), *planned.spent_folders])
        if not dry_run:
            # Every user must be able to read the files, and some agents skip one that a group can write.
            mask = os.umask(0o022)
            try:
                apply(planned)
            finally:
                os.umask(mask)
    return planned


def _claims(tree: Tree, root: Path) -> Iterator[Claim]:
    for name, file in tree.files.items():
        yield OwnedFile(below(root, name), file.data, file.executable)
    for setting in (each for settings in tree.settings.values() for each in settings):
        path, keys, value = below(root, setting["file"]), tuple(setting["keys"]), setting["value"]
        yield Item(path, keys, value, setting["marker"]) if "marker" in setting else Member(path, keys, value)


def _refuse_links(root: Path, paths: Iterable[Path]) -> None:
    for path in paths:
        if not Path(os.path.realpath(path)).is_relative_to(root):
            raise CrosshookError(f"{path} leads out of {root} through a link. Nothing was written.")
        if path.is_file() and path.stat().st_nlink > 1:
            raise CrosshookError(f"{path} is a hard link, so another file would change with it. Nothing was written.")
