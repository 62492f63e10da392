"""Questions for git that write nothing, fetch nothing and start no program of the repo's."""

from __future__ import annotations

import os
import subprocess

_SECONDS = 15


def ask(folder: str, *words: str, stdin: bytes = b"") -> bytes | None:
    """What it printed, or None if it failed."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    quiet = ["--no-optional-locks", "--no-replace-objects", "-c", "core.fsmonitor=false", "-c", "protocol.allow=never"]
    try:
        done = subprocess.run(
            ["git", *quiet, "-C", folder, *words], input=stdin, capture_output=True, env=environment, timeout=_SECONDS
        )
    except (OSError, subprocess.SubprocessError):
        return None
    return None if done.returncode else done.stdout


def names(folder: str, *words: str, stdin: bytes = b"") -> list[str]:
    """The output of a command that was given `-z`."""
    return os.fsdecode(ask(folder, *words, stdin=stdin) or b"").split("\0")[:-1]


def is_ignored(folder: str, path: str) -> bool:
    return ask(folder, "check-ignore", "-q", "--", path) is not None


def blob_sizes(git_folder: str, ids: list[str]) -> dict[str, int]:
    """Of those that this git folder holds."""
    asked = "".join(f"{each}\n" for each in ids).encode()
    words = ("--git-dir=.", "cat-file", "--buffer", "--batch-check=%(objectname) %(objectsize)")
    answers = (ask(git_folder, *words, stdin=asked) or b"").decode().split()
    return {each: int(size) for each, size in zip(answers[::2], answers[1::2]) if size.isdigit()}


def blobs(git_folder: str, ids: list[str]) -> dict[str, bytes]:
    asked = "".join(f"{each}\n" for each in ids).encode()
    printed, found, at = ask(git_folder, "--git-dir=.", "cat-file", "--batch", stdin=asked) or b"", {}, 0
    while at < len(printed):
        start = printed.index(b"\n", at) + 1
        name, *facts = printed[at:start].split()
        size = int(facts[1]) if len(facts) == 2 else -1
        found.update({name.decode(): printed[start : start + size]} if size >= 0 else {})
        at = start + size + 1
    return found


def in_the_index(top: str) -> dict[str, tuple[str, int, int, int]]:
    """Each file that git stores as it is, with its id, and the ctime, mtime and size that it had then."""
    import re

    unfiltered = ":(attr:!filter !working-tree-encoding !ident)"
    listed = os.fsdecode(ask(top, "ls-files", "-z", "--stage", "--debug", "--", unfiltered) or b"")
    entry = r"1[02]0\d{3} (\w+) 0\t([^\0]+)\0  ctime: (\d+):(\d+)\n  mtime: (\d+):(\d+)\n.*\n.*\n  size: (\d+)"
    return {
        path: (name, int(c) * 10**9 + int(c_ns), int(m) * 10**9 + int(m_ns), int(size))
        for name, path, c, c_ns, m, m_ns, size in re.findall(entry, listed)
    }
