"""The audit log on disk: numbered JSONL files, of which only the last grows. Nothing is ever renamed."""

import os

from crosshook.runtime.store.appending import opened_to_append
from crosshook.runtime.store.folders import make_private_folder, state_folder
from crosshook.runtime.store.repos import main_checkout

VERSION = 1
DEFAULT_FILE_MEGABYTES = 50
DEFAULT_KEEP_FILES = 20


def log_folder(root: str) -> str:
    """A repo's worktrees share one."""
    return checkouts_own_log(main_checkout(root))


def checkouts_own_log(root: str) -> str:
    """Where 0.1.0 kept a worktree's log."""
    return os.path.join(state_folder(root), "log")


def file_name(number: int) -> str:
    return f"audit-{number:06}.jsonl"


def file_numbers(folder: str) -> list[int]:
    """Oldest first."""
    try:
        names = os.listdir(folder)
    except (FileNotFoundError, NotADirectoryError):
        return []
    stems = (
        name[len("audit-") : -len(".jsonl")] for name in names if name.startswith("audit-") and name.endswith(".jsonl")
    )
    return sorted(int(stem) for stem in stems if stem.isdigit())


def append(folder: str, line: bytes, max_bytes: float, keep_files: int) -> None:
    """One write in append mode, so that lines from many processes never mix."""
    numbers = file_numbers(folder)
    if not numbers:
        make_private_folder(folder)
    number = numbers[-1] if numbers else 1
    if _append(os.path.join(folder, file_name(number)), line, max_bytes):
        return
    _append(os.path.join(folder, file_name(number + 1)), line, float("inf"))
    for old in numbers[: max(len(numbers) + 1 - keep_files, 0)]:
        try:
            os.unlink(os.path.join(folder, file_name(old)))
        except (FileNotFoundError, PermissionError):  # on Windows, one that is being read stays until next time
            continue


def _append(path: str, line: bytes, max_bytes: float) -> bool:
    descriptor = opened_to_append(path)
    try:
        size = os.lseek(descriptor, 0, os.SEEK_END)
        if size >= max_bytes:
            return False
        if size:
            os.lseek(descriptor, size - 1, os.SEEK_SET)
            if os.read(descriptor, 1) != b"\n":  # a torn line must not take this one with it
                line = b"\n" + line
        os.write(descriptor, line)
        return True
    finally:
        os.close(descriptor)
