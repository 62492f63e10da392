"""`add`, `update` and `remove`."""

import os
import tempfile
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from crosshook.commands.packs import review
from crosshook.commands.packs.fetching import Fetched, gathered
from crosshook.commands.packs.switching import switch_over
from crosshook.config import Config, ConfigEditor, Scope, load, resolve
from crosshook.config.model import PACK
from crosshook.config.pack_copies import PACKS, PackDrift, belongs, content_hash, name_of, staging
from crosshook.config.pack_pins import seal_of, was_edited
from crosshook.config.pack_sources import is_remote
from crosshook.editing import Change, read_bytes
from crosshook.outputs.sync import SyncResult, sync
from crosshook.runtime.errors import CrosshookError, unknown


class PackChange(NamedTuple):
    """`packs` holds the `[[pack]]` table of each that was added, moved or removed."""

    packs: list[dict[str, Any]]
    differences: list[review.Difference]
    synced: SyncResult


def add(
    source: str, scope: Scope, *, rev: str | None = None, name: str | None = None, dry_run: bool = False
) -> PackChange:
    """A relative `source` starts at the working folder."""
    pack = gathered(source, rev, Path.cwd())
    source = _as_stored(source, scope)
    name = name_of({"source": source, **({"name": name} if name else {})})
    table = {"name": name, "source": source, **({"rev": rev} if rev else {}), **_pin(pack)}
    table["seal"] = seal_of(table, is_tag=pack.is_tag)

    def edit(editor: ConfigEditor) -> None:
        if name.lower() in _places(editor.config):
            raise CrosshookError(f'there is already a pack "{name}". Move it with update, or give this one a --name')
        editor.append(("pack",), table)

    return _carried_out(scope, edit, {name: pack}, [table], dry_run)


def update(name: str | None, scope: Scope, *, rev: str | None = None, dry_run: bool = False) -> PackChange:
    """Fetches one pack again, or all. A branch is followed; a tag must still be where it was."""
    config = load(scope)
    chosen = [place_of_pack(config, name)] if name else list(_places(config).values())
    if not chosen:
        raise CrosshookError(f"{scope.shown(scope.source)} has no pack. To take one: crosshook add SOURCE")
    if rev and len(chosen) > 1:
        raise CrosshookError("--rev is for one pack; name it")
    fetched, tables = {}, {}
    for index in chosen:
        table = config.data["pack"][index]
        wanted = table.get("rev") if rev is None else rev
        pack = fetched[name_of(table)] = gathered(table["source"], wanted, scope.root)
        was_fetched_at_it = wanted == table.get("rev") and not was_edited(table)
        if pack.is_tag and was_fetched_at_it and pack.commit != table.get("commit", pack.commit):
            raise CrosshookError(
                f'the tag {wanted} of the pack "{name_of(table)}" has moved from {table["commit"]} to {pack.commit}. '
                f"Nothing was written. If you trust that: crosshook update {name_of(table)} --rev {pack.commit}"
            )
        is_a_repair = rev is not None and rev == table.get("commit")  # which goes on following what it followed
        tables[index] = {**table, **({"rev": rev} if rev and not is_a_repair else {}), **_pin(pack)}
        if not pack.commit:  # its source has become a plain folder
            tables[index].pop("commit", None)
        if not is_a_repair or rev == table.get("rev"):  # or nothing was learnt of where the table's rev leads
            tables[index]["seal"] = seal_of(tables[index], is_tag=pack.is_tag)

    def edit(editor: ConfigEditor) -> None:
        if editor.config.raw != config.raw:
            raise CrosshookError("crosshook.toml changed while the packs were fetched; run this again")
        for index, table in tables.items():
            for key, value in table.items():
                editor.set(("pack", index, key), value)
            for key in config.data["pack"][index].keys() - table.keys():
                editor.remove(("pack", index, key))

    return _carried_out(scope, edit, fetched, [{"name": name_of(each), **each} for each in tables.values()], dry_run)


def remove(name: str, scope: Scope, *, dry_run: bool = False) -> PackChange:
    config = load(scope)
    place = place_of_pack(config, name)
    table = config.data["pack"][place]

    def edit(editor: ConfigEditor) -> None:
        editor.remove(("pack", place_of_pack(editor.config, name)))
        if editor.get(("pack",)) == []:
            editor.remove(("pack",))

    return _carried_out(scope, edit, {name_of(table): Fetched({})}, [{"name": name_of(table), **table}], dry_run)


def _places(config: Config) -> dict[str, int]:
    return {name_of(table).lower(): index for index, table in enumerate(config.data.get("pack", ()))}


def place_of_pack(config: Config, name: str) -> int:
    if name.lower() not in _places(config):
        raise unknown("pack", name, _places(config))
    return _places(config)[name.lower()]


def _pin(pack: Fetched) -> dict[str, str]:
    return {**({"commit": pack.commit} if pack.commit else {}), "content": content_hash(pack.files)}


def _as_stored(source: str, scope: Scope) -> str:
    """A relative folder is kept from the root, so that it means the same in a teammate's clone."""
    if is_remote(source) or source.startswith(("/", "~")) or os.path.isabs(source):
        return source
    path, separator, folder = source.partition("//")
    whole = Path(path).resolve()
    if whole == scope.root and not folder:
        raise CrosshookError("a project cannot be its own pack: that is a cycle")
    return (whole if scope.user else Path(os.path.relpath(whole, scope.root))).as_posix() + separator + folder


def _carried_out(
    scope: Scope,
    edit: Callable[[ConfigEditor], None],
    packs: Mapping[str, Fetched],
    tables: list[dict[str, Any]],
    dry_run: bool,
) -> PackChange:
    try:
        before = _statements(load(scope))
    except PackDrift:
        before = {}
    with tempfile.TemporaryDirectory(prefix="crosshook-pack-") as scratch:
        copies = {scope.root / PACKS / name: Path(scratch, name).resolve() for name in packs}
        strays = []
        for (copy, staged), pack in zip(copies.items(), packs.values(), strict=True):
            for name, file in pack.files.items():
                (staged / name).parent.mkdir(parents=True, exist_ok=True)
                (staged / name).write_bytes(file.data)
                (staged / name).chmod(0o755 if file.executable else 0o644)
            strays += _strays(copy, pack)
        with staging(copies):
            try:
                synced = sync(scope, edit, dry_run=dry_run, given=strays, write=partial(switch_over, scope, packs))
            except CrosshookError as error:
                raise CrosshookError(str(error).replace(str(Path(scratch).resolve()), PACKS)) from None
            return PackChange(tables, review.differences(before, _statements(synced.config)), synced)


def _statements(config: Config) -> dict[tuple[str, str], bool]:
    return review.statements([layer for layer in resolve(config).layers if layer.kind == PACK])


def _strays(copy: Path, pack: Fetched) -> list[Change]:
    """What the old copy has and the new one lacks, whoever put it there."""
    if copy.resolve() != copy.parents[2].resolve() / PACKS / copy.name:
        raise CrosshookError(f"{copy} is reached through a link; delete that link")
    paths = (path for path in sorted(copy.rglob("*")) if path.is_file() and not path.is_symlink())
    names = {path.relative_to(copy).as_posix(): path for path in paths}
    return [
        Change(path, read_bytes(path), None) for name, path in names.items() if name not in pack.files and belongs(name)
    ]
