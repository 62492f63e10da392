"""Some sandboxes put device files into the project while a command runs, and `git add -A` fails on those.

Git ignores the names only during a turn, and only while no real file has them, so none of the user's is missed.
"""

from __future__ import annotations

import os

from crosshook.runtime.store.repos import git_folder, top_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

_BEGIN, _END = b"\n# crosshook: the agent's sandbox holds these names for this turn\n", b"# crosshook: end\n"


def ignore(names: Sequence[str], *folders: str) -> None:
    """In place of those that were ignored before."""
    top, common = top_of(folders[-1]), git_folder(folders[-1])
    if not (top and common):
        return
    paths = sorted({os.path.join(folder, name) for folder in folders for name in names})
    free = [os.path.relpath(path, top) for path in paths if _is_free(path)]
    lines = ignoring(free)
    file = os.path.join(common, "info", "exclude")
    old = b""
    if os.path.exists(file):
        with open(file, "rb") as stored:
            old = stored.read()
    theirs, _, rest = old.partition(_BEGIN)
    new = theirs + rest.rpartition(_END)[2] + (_BEGIN + lines + _END if lines else b"")
    if new != old:
        os.makedirs(os.path.dirname(file), exist_ok=True)
        with open(f"{file}.{os.getpid()}", "xb") as fresh:
            fresh.write(new)
        os.replace(fresh.name, os.path.realpath(file))


def ignoring(names: Sequence[str]) -> bytes:
    """Lines for an ignore file. The names start at the top of the checkout."""
    return b"".join(
        b"/%s\n" % os.fsencode(_literal(each)) for each in names if each.isprintable() and each[:3] != "../"
    )


def _is_free(path: str) -> bool:
    """Another command's device file is, from outside, an empty one."""
    return not os.path.lexists(path) or not (os.path.isdir(path) or os.lstat(path).st_size)


def _literal(name: str) -> str:
    return "".join(f"\\{each}" if each in "\\*?[" else each for each in name)
