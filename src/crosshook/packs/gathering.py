"""A pack together with the packs that it uses."""

from __future__ import annotations

from pathlib import Path

from crosshook.config import Scope
from crosshook.config.loading import checked
from crosshook.config.pack_copies import MAX_BYTES, MAX_DEPTH, MAX_FILES, PACKS, TOO_LARGE, name_of
from crosshook.errors import CrosshookError
from crosshook.packs.fetching import Fetched, fetch, is_remote, split


def gathered(source: str, rev: str | None, base: Path, chain: tuple[str, ...] = ()) -> Fetched:
    """`chain` holds the sources of the packs that led here. A pack's own copy of another is taken as it is."""
    identity = _identity(source, base)
    if identity in chain or len(chain) >= MAX_DEPTH:
        raise CrosshookError(f"these packs form a cycle, or lie too deep: {' uses '.join((*chain, identity))}")
    pack = fetch(source, rev, base)
    files = dict(pack.files)
    for table in checked(Scope(Path(source)), files["crosshook.toml"].data).data.get("pack", ()):
        folder, inner = f"{PACKS}/{name_of(table)}", table["source"]
        if _identity(inner, Path(identity)) in (*chain, identity) or f"{folder}/crosshook.toml" not in files:
            # Or a pack from elsewhere could have any folder of this machine committed.
            if is_remote(identity) and not is_remote(inner.removeprefix("file://")):
                raise CrosshookError(f"{source} uses the folder {inner}, and has no copy of it. Run add in that pack")
            used = gathered(inner, table.get("commit", table.get("rev")), Path(identity), (*chain, identity))
            files |= {f"{folder}/{name}": file for name, file in used.files.items()}
    if len(files) > MAX_FILES or sum(len(file.data) for file in files.values()) > MAX_BYTES:
        raise CrosshookError(TOO_LARGE)
    return pack._replace(files=files)


def _identity(source: str, base: Path) -> str:
    repo, folder = split(source.removeprefix("file://"))
    if is_remote(repo):
        return repo.rstrip("/").removesuffix(".git") + f"//{folder}" * bool(folder)
    return str((base / Path(repo).expanduser() / folder).resolve())
