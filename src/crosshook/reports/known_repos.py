"""Every repo that has run a hook on this machine."""

import contextlib
import itertools
import os
from collections.abc import Iterator
from pathlib import Path

from crosshook.runtime.store import logfiles
from crosshook.runtime.store.folders import repo_key, state_home
from crosshook.runtime.store.repos import main_checkout
from crosshook.runtime.store.roots import ROOT_FILE
from crosshook.runtime.transcripts import lines

_RECORDS_TRIED = 200


def known_repos() -> list[Path]:
    """The roots of those that are still there, in order. A repo's worktrees count as one, by the main checkout."""
    found: dict[str, Path] = {}
    for root in filter(None, map(root_behind, sorted(Path(state_home()).glob("*/")))):
        main = Path(main_checkout(str(root)))
        is_bare = not any(os.path.exists(main / name) for name in (".git", "crosshook.toml"))
        found.setdefault(str(main), root if is_bare else main)
    return sorted(found.values())


def root_behind(state: Path) -> Path | None:
    """The project whose state folder this is, if it is still there."""
    for folder in _named_in(state):
        for root in (folder, *folder.parents):
            if os.path.isdir(root) and state.name in map(repo_key, (str(root), main_checkout(str(root)))):
                return root
    return None


def _named_in(state: Path) -> Iterator[Path]:
    """A runtime that notes no root has still logged where the agent was."""
    with contextlib.suppress(OSError):
        yield Path(os.fsdecode((state / ROOT_FILE).read_bytes()))
        return
    log = state / "log"
    files = (log / logfiles.file_name(number) for number in reversed(logfiles.file_numbers(str(log))))
    records = itertools.islice((record for file in files for record in lines(file, b'"cwd"')), _RECORDS_TRIED)
    yield from map(Path, dict.fromkeys(record["cwd"] for record in records if isinstance(record.get("cwd"), str)))
