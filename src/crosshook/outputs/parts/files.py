"""Where each agent keeps parts, and reading them for copying: none from outside the project, and no secret."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from crosshook.adapters.registry import Agent, every_agent
from crosshook.config import Scope
from crosshook.outputs.parts.model import NOUNS, USUAL_AGENT, SourceFile, UnsupportedError
from crosshook.runtime.errors import CrosshookError
from crosshook.runtime.secrets import in_text

MAX_BYTES = 16 << 20
MAX_FILES = 2000
OUTPUT_LEDGER = ".crosshook-bundle.json"
_LITTER = (".git", ".crosshook", "__pycache__", ".DS_Store", ".venv", ".mypy_cache", ".pytest_cache", ".ruff_cache")
_SECRET_FOLDERS = (".ssh", ".aws", ".gnupg", ".kube")
_PRIVATE_KEY = rb"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:\s|\\n)+(?:[A-Za-z0-9+/]{20}|Proc-Type)"


def inside(root: Path, name: str) -> Path:
    """The path of a name that crosshook.toml gives. A cloned one must not be able to copy a private file."""
    if not name.isprintable() or not name:
        raise CrosshookError(f"{name!r} is no file name")
    path = Path(os.path.normpath(root / name))
    if name.startswith("~") or not path.is_relative_to(root) or not path.resolve().is_relative_to(root.resolve()):
        raise CrosshookError(f"{name} lies outside the project")
    if not path.exists():
        raise CrosshookError(f"{name} does not exist")
    return path


def read_file(root: Path, name: str) -> SourceFile:
    path = inside(root, name)
    file = _read(path, name)
    if _is_secret(path, root, file):
        raise CrosshookError(f"{name} looks like a secret, and those are never copied")
    return file


def sweep(root: Path, name: str, left_out: list[str]) -> dict[str, SourceFile]:
    """The files at or below `name`, by their paths from `root`. Secrets go to `left_out` instead."""
    found: dict[str, SourceFile] = {}
    for count, path in enumerate(_walk(inside(root, name), root)):
        if count == MAX_FILES:
            raise CrosshookError(f"{name} holds more than the limit of {MAX_FILES} files")
        relative = path.relative_to(root).as_posix()
        file = _read(path, relative)
        if _is_secret(path, root, file):
            left_out.append(f"{relative} looks like a secret, so it was left out.")
        else:
            found[relative] = file
    return found


def refuse_key(text: str, what: str, advice: str) -> None:
    key = next((each for each in in_text.find(text) if each.certain), None)
    if key:
        raise CrosshookError(f"{what} holds a secret ({key.kind}); {advice}")


def _walk(path: Path, root: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    inside(root, path.relative_to(root).as_posix())
    if not path.is_dir():
        yield path
    elif path.resolve() not in above and not (path / OUTPUT_LEDGER).exists():
        for child in sorted(path.iterdir()):
            if child.name not in _LITTER and child.suffix != ".pyc":
                yield from _walk(child, root, (*above, path.resolve()))


def _read(path: Path, name: str) -> SourceFile:
    try:
        if not path.is_file():
            raise CrosshookError(f"{name} is not a file")
        status = path.stat()
        if status.st_size > MAX_BYTES:
            raise CrosshookError(f"{name} is larger than the limit of {MAX_BYTES >> 20} MiB")
        return SourceFile(path.read_bytes(), bool(status.st_mode & 0o100))
    except OSError as error:
        raise CrosshookError(f"{name} cannot be read ({error.strerror})") from None


def _is_secret(path: Path, root: Path, file: SourceFile) -> bool:
    from crosshook.runtime.secrets.files import has_secret_name

    for each in (path.relative_to(root), path.resolve().relative_to(root.resolve())):
        name = each.name.lower()
        if has_secret_name(f"/{each.as_posix().lower()}") or set(each.parts) & set(_SECRET_FOLDERS):
            return True
        if name.endswith(".env") or name in (".envrc", ".npmrc", "credentials", "credentials.json"):
            return True
    return bool(re.search(_PRIVATE_KEY, file.data))


def form_of(each: Agent, kind: str) -> dict[str, Any]:
    """The agent's table for this kind of part; empty if it has no such thing."""
    form = each.facts("parts").get(kind)
    return form if isinstance(form, dict) else {}


def place_of(kind: str, name: str, each: Agent, scope: Scope) -> Path:
    """Where we write. Raises UnsupportedError."""
    form = form_of(each, kind)
    given = form.get("user" if scope.user else "project")
    if given is None:
        only_home = "user" in form
        raise UnsupportedError(
            "read only from the home folder, with --user" if only_home else f"no place for {NOUNS[kind]}s is known"
        )
    names = [one.replace("{name}", name) for one in ([given] if isinstance(given, str) else given)]
    paths = [each.home_path(one) if scope.user else scope.root / one for one in names]
    return next(filter(os.path.lexists, paths), paths[-1])


def places_read(each: Agent, kind: str) -> list[str]:
    """Every place in a project where it finds such parts. `{name}` stands for a part's own name."""
    form = form_of(each, kind)
    given = form.get("project", ())
    return [*([given] if isinstance(given, str) else given), *form.get("also", ())]


def owner_of(kind: str, name: str) -> str | None:
    """The agent in whose own folder a file lies. `name` is its path from the project's root."""
    for each in sorted(every_agent(), key=lambda each: each.id != USUAL_AGENT):
        for place in places_read(each, kind):
            if name.startswith(place.partition("{name}")[0]):
                return each.id
    return None
