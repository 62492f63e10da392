"""Where our state is kept, outside every repo, and the file by which a person has broken hooks skipped."""

import os
import time

from crosshook.runtime.checksum import checksum

PAUSE_FILE = "~/.crosshook-pause"
PAUSE_LINE = f"echo 1 >> {PAUSE_FILE}"  # PowerShell has no touch
IN_CMD = ' (in cmd.exe, put "%USERPROFILE%" for ~)' if os.name == "nt" else ""
_REPLACING_TRIES = 200
USUAL_BASES = {"config": "~/.config", "state": "~/.local/state", "cache": "~/.cache"}
SANDBOXES = "sandboxes-1"  # holds, for each project, what `run` shows in place of the state folder
REFUSALS = "refusals"  # beside the walls: what the person is told when the run ends
KEPT_SECONDS = 30 * 24 * 3600
PAUSE_SECONDS = 3600


def repo_key(root: str) -> str:
    """A folder name that stands for one repo on this machine."""
    real = os.path.realpath(root)
    name = "".join(c if c.isascii() and c.isalnum() else "-" for c in os.path.basename(real))[:40]
    return f"{name}-{checksum(os.fsencode(real))[-12:]}"


def own_folder(kind: str) -> str:
    """Ours below the user's `config`, `state` or `cache` folder."""
    base = os.environ.get(f"XDG_{kind.upper()}_HOME", "")
    base = base if os.path.isabs(base) else os.path.expanduser(USUAL_BASES[kind])
    # With no home folder this is a path at which nothing can be made, where `~` would be one in the repo.
    return os.path.join(base if os.path.isabs(base) else os.path.join(os.path.abspath(os.devnull), "home"), "crosshook")


def state_home() -> str:
    return own_folder("state")


def state_folder(root: str) -> str:
    """One repo's own folder for logs and counters. It may not exist yet."""
    return os.path.join(state_home(), repo_key(root))


def walls_file() -> str:
    """It exists only inside `crosshook run`."""
    return os.path.join(state_home(), "run", "walls.json")


def make_private_folder(folder: str) -> None:
    """A folder inside a repo's state folder. `makedirs` gives its mode to the last step alone."""
    os.makedirs(os.path.dirname(folder), 0o700, exist_ok=True)
    os.makedirs(folder, 0o700, exist_ok=True)


def not_through_a_link(path: str, flags: int) -> int:
    """An `opener`. What ran in a sandbox may have left a link in its state folder."""
    return os.open(path, flags | getattr(os, "O_NOFOLLOW", 0), 0o666)


def replace_text(path: str, text: str) -> None:
    """Another call that reads the file meanwhile gets all of the old text or all of the new."""
    with open(f"{path}.{os.getpid()}", "w", encoding="utf-8", opener=not_through_a_link) as file:
        file.write(text)
    for _ in range(_REPLACING_TRIES if os.name == "nt" else 0):  # Windows replaces no file that is being read
        try:
            return os.replace(file.name, path)
        except PermissionError:
            time.sleep(0.005)
    return os.replace(file.name, path)


def forget_old_files(folder: str) -> None:
    """Those that sessions long over have left."""
    for entry in os.scandir(folder):
        try:
            if time.time() - entry.stat().st_mtime > KEPT_SECONDS:
                os.unlink(entry.path)
        except FileNotFoundError:
            continue


def pause_seconds_left() -> float:
    try:
        age = time.time() - os.stat(os.path.expanduser(PAUSE_FILE)).st_mtime
    except OSError:
        return 0.0
    # A file dated in the future would never expire.
    return min(PAUSE_SECONDS - age, PAUSE_SECONDS) if -60 < age < PAUSE_SECONDS else 0.0
