"""Where things are kept outside the repo, and the pause."""

from __future__ import annotations

import os
import time

PAUSE_FILE = "~/.crosshook-pause"
PAUSE_LINE = f"touch {PAUSE_FILE}"
PAUSE_SECONDS = 3600
_MODULUS = 0x1A2B3C4D5E6F708192A3B4D  # odd, and with no pattern in its bits


def checksum(data: bytes) -> str:
    """Tells texts apart without importing hashlib. It is no defence against forgery."""
    return f"{int.from_bytes(data + bytes(12), 'big') % _MODULUS:023x}"


def source_checksum(toml: bytes) -> str:
    """The same for every checkout of crosshook.toml, whatever git does to line ends."""
    return checksum(toml.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n"))


def repo_key(root: str) -> str:
    """A folder name that stands for one repo on this machine."""
    real = os.path.realpath(root)
    name = "".join(c if c.isascii() and c.isalnum() else "-" for c in os.path.basename(real))[:40]
    return f"{name}-{checksum(os.fsencode(real))[-12:]}"


def state_home() -> str:
    base = os.environ.get("XDG_STATE_HOME", "")
    return os.path.join(base if os.path.isabs(base) else os.path.expanduser("~/.local/state"), "crosshook")


def state_folder(root: str) -> str:
    """One repo's own folder for logs and counters. It may not exist yet."""
    return os.path.join(state_home(), repo_key(root))


def enclosing_repo(folder: str) -> str:
    """The nearest folder upwards that holds `.git` or `crosshook.toml`, or else `folder` itself."""
    here = folder
    while not any(os.path.exists(os.path.join(here, name)) for name in (".git", "crosshook.toml")):
        if here == os.path.dirname(here):
            return folder
        here = os.path.dirname(here)
    return here


def is_inside(path: str, folder: str) -> bool:
    return os.path.join(os.path.realpath(path), "").startswith(os.path.join(os.path.realpath(folder), ""))


def pause_seconds_left() -> float:
    try:
        age = time.time() - os.stat(os.path.expanduser(PAUSE_FILE)).st_mtime
    except OSError:
        return 0.0
    # A file dated in the future would never expire.
    return min(PAUSE_SECONDS - age, PAUSE_SECONDS) if -60 < age < PAUSE_SECONDS else 0.0


def make_private_folder(folder: str) -> None:
    """A folder inside a repo's state folder. `makedirs` gives its mode to the last step alone."""
    os.makedirs(os.path.dirname(folder), 0o700, exist_ok=True)
    os.makedirs(folder, 0o700, exist_ok=True)
