"""The one form in which paths are compared: absolute, normalised, with forward slashes and no drive letter.

An Event spells a Windows path `C:/x`, for handlers to open. `portable` and `anchored` bring it to this form.
"""

from __future__ import annotations

import os
import posixpath


def portable(path: str) -> str:
    """The path with forward slashes. A Windows drive becomes a top folder, as Git Bash writes it: /c/Users."""
    if path[1:3] in (":/", ":\\"):
        path = f"/{path[0].lower()}{path[2:]}".replace("\\", "/")
    return path.rstrip("/") or "/"


def anchored(path: str, cwd: str) -> str:
    """A path as a tool was given it, which may be relative, start at `~` or be a file: URL."""
    return portable(absolute(path, cwd))


def caseless(text: str) -> str:
    """To macOS, names that differ in letter case, or in how an accent is encoded, are one file."""
    if text.isascii():
        return text.lower()
    from unicodedata import normalize

    return normalize("NFC", normalize("NFD", text).casefold())


def on_disk(path: str) -> str:
    """The spelling that this system opens."""
    path = path.replace("\0", "")
    has_drive = os.name == "nt" and path[:1] == "/" and path[1:2].isalpha() and path[2:3] in ("", "/")
    return f"{path[1]}:/{path[3:]}" if has_drive else path


def real(path: str) -> str:
    """Where the path's symlinks lead."""
    try:
        return portable(os.path.realpath(on_disk(path)))
    except (OSError, ValueError):
        return path


def home_folder() -> str:
    return portable(os.path.expanduser("~"))


def segments(path: str) -> list[str]:
    return [part for part in path.split("/") if part not in ("", ".")]


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def absolute(path: str, cwd: str | None) -> str:
    """`path` anchored at `cwd` and normalised, by its text alone. Windows paths get forward slashes."""
    if path.startswith("file://"):
        from urllib.parse import unquote

        path = "/" + unquote(path[len("file://") :].partition("/")[2])
    if path == "~" or path.startswith(("~/", "~\\")):
        path = os.path.expanduser("~") + path[1:]
    if _drive(path) or (cwd and _drive(cwd)):
        path = path.replace("\\", "/")
    if cwd and not path.startswith("/") and not _drive(path):
        path = f"{absolute(cwd, None)}/{path}"
    drive = _drive(path)
    if drive:
        path = path[path.index(":") + 1 :]
    return drive + _normalised(path)


def _drive(path: str) -> str:
    head = path[1:4] if path.startswith("/") else path[:3]  # Cursor spells C:/x as /C:/x
    return head[:2] if head[1:] in (":/", ":\\") and head[0].isalpha() else ""


def _normalised(path: str) -> str:
    """`normpath` keeps two leading slashes."""
    return posixpath.normpath("/" + path.lstrip("/") if path.startswith("/") else path)
