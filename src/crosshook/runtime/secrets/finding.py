"""Lists a project's secret files. What each folder held is remembered, so a call reads only those that have changed."""

from __future__ import annotations

import os
import time

from crosshook.runtime import fastjson
from crosshook.runtime.matching.generated import GENERATED
from crosshook.runtime.matching.spelling import on_disk
from crosshook.runtime.store.folders import replace_text, state_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    Listing = tuple[int, list[str], list[str]]  # a folder's time, its folders and its secret files

MAX_FOLDERS, VERSION = 2000, 1
_FILE = "secret-files.json"
_SETTLED_NS = 2_000_000_000  # a folder that is newer could change again and keep its time
_SKIPPED = {".git", ".crosshook", "site-packages", *GENERATED} - {"bin", "tmp", "temp"}


def secret_files(root: str, listed: Sequence[Sequence[str]], *, remembers: bool) -> list[str]:
    """The nearest folders first. `listed` has each layer's `secret_paths`."""
    listed = [lines for lines in listed if lines]
    memory, about = os.path.join(state_folder(on_disk(root)), _FILE), [list(lines) for lines in listed]
    try:
        stored = fastjson.load_file(memory)
        old: dict[str, Listing] = stored["folders"] if (stored["version"], stored["listed"]) == (VERSION, about) else {}
    except (OSError, ValueError, LookupError, TypeError):
        old = {}
    new: dict[str, Listing] = {}
    waiting, is_secret, has_news = [""], None, False
    for folder in waiting:
        try:
            changed, held = os.stat(on_disk(f"{root}/{folder}")).st_mtime_ns, old.get(folder)
            if not held or held[0] != changed:
                is_secret = is_secret or _test(root, listed)
                stamp = changed if time.time_ns() - changed > _SETTLED_NS else 0
                earlier, held = held, (stamp, *_listing(f"{root}/{folder}", is_secret))
                has_news = has_news or held != tuple(earlier or ())
        except OSError:
            continue
        new[folder] = held
        waiting += [f"{folder}{name}/" for name in held[1][: MAX_FOLDERS - len(waiting)]]
    if has_news and remembers:
        try:
            os.makedirs(os.path.dirname(memory), 0o700, exist_ok=True)
            replace_text(memory, fastjson.dumps({"version": VERSION, "listed": about, "folders": new}))
        except OSError:
            pass
    return [f"{root}/{folder}{name}" for folder, held in new.items() for name in held[2]]


def _test(root: str, listed: Sequence[Sequence[str]]) -> Callable[[str], bool]:
    from crosshook.runtime.secrets.files import may_hold_secrets

    if not listed:
        return may_hold_secrets
    from crosshook.runtime.matching.paths import PathList

    lists = [PathList(lines, root, gitignore=True) for lines in listed]
    return lambda path: may_hold_secrets(path) or any(each.lists(path, is_folder=False) for each in lists)


def _listing(folder: str, is_secret: Callable[[str], bool]) -> tuple[list[str], list[str]]:
    entries = sorted(os.scandir(on_disk(folder)), key=lambda entry: entry.name)
    if any(entry.name in ("pyvenv.cfg", "CACHEDIR.TAG") for entry in entries):
        return [], []
    folders = [entry.name for entry in entries if entry.is_dir(follow_symlinks=False) and entry.name not in _SKIPPED]
    return folders, [entry.name for entry in entries if is_secret(folder + entry.name) and not entry.is_dir()]
