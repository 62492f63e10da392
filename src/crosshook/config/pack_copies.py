"""A pack's files as the project keeps them, and the hash that pins them."""

import hashlib
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any, NamedTuple

from crosshook.editing.text import with_unix_lines
from crosshook.runtime.errors import CrosshookError

PACKS = ".crosshook/packs"
MAX_FILES, MAX_BYTES, MAX_DEPTH = 1000, 5 << 20, 8
TOO_LARGE = f"a pack may hold {MAX_FILES:,} files and {MAX_BYTES >> 20} MB; name a folder in it, as in URL//policy"
_NAME = re.compile(r"[a-z0-9][a-z0-9._-]{0,63}(?<!\.)", re.I)
# What git, Python or a file manager leaves beside the files. A pack's own .git* files would change how it is committed.
_LITTER = re.compile(
    r"\.git(ignore|attributes|modules)?|__pycache__|\.ds_store|thumbs\.db|\.crosshook-[0-9a-f]{12}\.tmp", re.I
)
_staged: ContextVar[Mapping[Path, Path]] = ContextVar("staged")


class PackDrift(CrosshookError):
    """The copy is not what the pin says."""


class PackFile(NamedTuple):
    data: bytes
    executable: bool = False


def name_of(table: Mapping[str, Any]) -> str:
    last = re.split(r"[/\\:]", table["source"].rstrip("/\\"))[-1]
    name: str = table.get("name", last.removesuffix(".git"))
    if not _NAME.fullmatch(name):
        raise CrosshookError(f'"{name}" cannot name a pack: give it a name of letters, digits, "_", "-" and "."')
    return name


def belongs(name: str) -> bool:
    """Whether a path in a pack's source is copied. Of its own .crosshook, only the packs that it uses are."""
    parts = name.split("/")
    generated = any(part.lower() == ".crosshook" and parts[at + 1 :][:1] != ["packs"] for at, part in enumerate(parts))
    return not generated and not any(_LITTER.fullmatch(part) for part in parts)


def files_in(folder: Path) -> dict[str, PackFile]:
    """A link stands for the file that it leads to, which must lie in the folder."""
    found: dict[str, PackFile] = {}
    real, size = folder.resolve(), 0
    for parent, folders, files in os.walk(folder):
        above = Path(parent).relative_to(folder)
        folders[:] = [name for name in folders if belongs((above / name / "packs").as_posix())]
        for name in [*files, *(name for name in folders if Path(parent, name).is_symlink())]:
            path, inner = Path(parent, name), (above / name).as_posix()
            if not belongs(inner):
                continue
            if not path.resolve().is_relative_to(real):
                raise CrosshookError(f"{inner} is a link that leaves the pack")
            if not path.is_file():
                raise CrosshookError(f"{inner} is neither a file nor a link to one")
            size += path.stat().st_size
            if size > MAX_BYTES or len(found) >= MAX_FILES:
                raise CrosshookError(TOO_LARGE)
            found[inner] = PackFile(with_unix_lines(path.read_bytes()), bool(path.stat().st_mode & 0o100))
    return found


def content_hash(files: Mapping[str, PackFile]) -> str:
    """Modes are left out, since Windows has none."""
    listing = "".join(f"{hashlib.sha256(files[name].data).hexdigest()}  {name}\n" for name in sorted(files))
    return f"sha256:{hashlib.sha256(os.fsencode(listing)).hexdigest()}"


@contextmanager
def staging(copies: Mapping[Path, Path]) -> Iterator[None]:
    """Within, each of these copies is read from another folder: that of a pack which was just fetched."""
    token = _staged.set(copies)
    try:
        yield
    finally:
        _staged.reset(token)


def as_staged(path: Path) -> Path:
    staged = (to / path.relative_to(copy) for copy, to in _staged.get({}).items() if path.is_relative_to(copy))
    return next(staged, path)
