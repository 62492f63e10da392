"""Questions for the user's own git. With no git, or outside a repo, each has no answer."""

import os
from pathlib import Path


def ask(folder: Path, *words: str, stdin: bytes = b"") -> bytes | None:
    """What the command printed, or None if it failed."""
    import subprocess

    try:
        done = subprocess.run(["git", *words], cwd=folder, input=stdin, capture_output=True, timeout=60)
    except (OSError, subprocess.TimeoutExpired):
        return None
    return None if done.returncode else done.stdout


def names(folder: Path, *words: str, stdin: bytes = b"") -> list[str]:
    """The output of a command that was given `-z`."""
    return os.fsdecode(ask(folder, *words, stdin=stdin) or b"").split("\0")[:-1]


def unignored(folder: Path, *patterns: str) -> list[str] | None:
    """The files that are tracked or could be added. None where git cannot say."""
    listed = ask(folder, "ls-files", "-z", "--cached", "--others", "--exclude-standard", *patterns)
    return None if listed is None else os.fsdecode(listed).split("\0")[:-1]


def stored(path: Path, revision: str) -> bytes | None:
    """A file as `revision` has it: HEAD, or :1 for the ancestor in a conflict."""
    return ask(path.parent, "cat-file", "blob", f"{revision}:./{path.name}")
