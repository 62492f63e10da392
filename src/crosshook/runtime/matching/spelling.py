"""The one form in which paths are compared: absolute, normalised, with forward slashes and no drive letter.

An Event spells a Windows path `C:/x` or `//server/share/x`, for handlers to open.
`portable` and `anchored` bring it to this form.
"""

from __future__ import annotations

import os
import posixpath
import sys

WINDOWS = os.name == "nt"
_FOLDER = os.environ.get("PWD", "")
_IN_WSL_ON_A_DRIVE = "WSL_DISTRO_NAME" in os.environ and _FOLDER[:5] == "/mnt/" and _FOLDER[6:7] in ("", "/")
IGNORES_CASE = sys.platform in ("darwin", "win32") or _IN_WSL_ON_A_DRIVE
if WINDOWS:
    from crosshook.runtime.matching.windows_paths import SHARES, is_in_use, plainly, share_of


def portable(path: str) -> str:
    """The path with forward slashes. A Windows drive becomes a top folder, as Git Bash writes it: /c/Users."""
    if WINDOWS:
        path = plainly(path)
        path = SHARES + path[2:] if share_of(path) else path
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
    if WINDOWS and path.startswith(SHARES) and is_in_use(path.split("/")[2]):
        return "//" + path[len(SHARES) :]
    return f"{path[1]}:/{path[3:]}" if WINDOWS and _starts_at_a_letter(path) else path


def _starts_at_a_letter(path: str) -> bool:
    return path[:1] == "/" and path[1:2].isalpha() and path[2:3] in ("", "/")


def real(path: str) -> str:
    """Where the path's symlinks lead. On Windows that also spells out a short name, and a mapped drive."""
    opened = on_disk(portable(path) if WINDOWS else path)
    if WINDOWS and opened.startswith("/") and not opened.startswith("//"):  # such as /tmp, which is Git Bash's own
        return opened
    try:
        return portable(os.path.realpath(opened))
    except (OSError, ValueError):
        return path


def respelt(path: str, folder: str) -> str:
    """With the folder's own letter case and accents as far as the two go together, if the disk takes them for one."""
    count = min(path.count("/"), folder.count("/")) + 1
    start, known = ("/".join(each.split("/")[:count]) for each in (path, folder))
    if start == known or caseless(start) != caseless(known):
        return path
    try:
        return known + path[len(start) :] if os.path.samefile(on_disk(start), on_disk(known)) else path
    except (OSError, ValueError):
        return path


def on_the_drive(path: str, cwd: str) -> str:
    r"""A path such as `\Users`, which starts at the top of the working folder's drive. `cwd` is portable."""
    is_from_the_top = path[:1] == "\\" and path[1:2] not in ("\\", "/", "?") and _starts_at_a_letter(cwd)
    return f"{cwd[1].upper()}:{path}" if is_from_the_top else path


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
    if WINDOWS:
        path = plainly(on_the_drive(path, portable(cwd or "")))
        is_from_the_top = path[:1] == "/" and not (_drive(path) or _starts_at_a_letter(path) or path.startswith(SHARES))
        path = _drive(plainly(cwd or "")) + path if is_from_the_top else path
    elif _drive(path) or (cwd and _drive(cwd)):
        path = path.replace("\\", "/")
    if cwd and not path.startswith("/") and not _drive(path):
        path = f"{absolute(cwd, None)}/{path}"
    drive = _drive(path)
    return drive + _normalised(path[path.index(drive) + len(drive) :] or "/" * bool(drive))


def _drive(path: str) -> str:
    if WINDOWS and path.startswith("//"):
        return share_of(path)
    head = path[1:4] if path.startswith("/") else path[:3]  # Cursor spells C:/x as /C:/x
    return head[:2] if head[1:] in (":/", ":\\") and head[0].isalpha() else ""


def _normalised(path: str) -> str:
    """`normpath` keeps two leading slashes."""
    return posixpath.normpath("/" + path.lstrip("/") if path.startswith("/") else path)
