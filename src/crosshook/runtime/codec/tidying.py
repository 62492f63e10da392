"""What an agent's file tools do to a path after the hook has seen it. Each dialect lists its steps under `tidies`."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

_ODD_SPACES = dict.fromkeys((0xA0, *range(0x2000, 0x200B), 0x202F, 0x205F, 0x3000), " ")


def tidied(path: str, steps: Iterable[str], cwd: str | None) -> str:
    """The path that the agent will open."""
    for step in steps:
        path = _STEPS[step](path, cwd or ".")
    return path


def _unquoted(path: str, cwd: str) -> str:
    inner = path.strip("\"'").strip()
    while inner.endswith(("\\n", "\\r", "\\t")) and path[0] in "\"'" and path[-1] in "\"'":
        inner = inner[:-2].rstrip()
    return inner


def _without_at_unless_there(path: str, cwd: str) -> str:
    if not path.startswith("@"):
        return path
    first, rest = path.replace("\\", "/").partition("/")[0], path[1:].lstrip("/\\")
    is_literal = os.path.exists(os.path.join(cwd, path if first == "@" else first))
    return rest if rest and not is_literal else path


def _plain_spaces_if_there(path: str, cwd: str) -> str:
    plain = path.translate(_ODD_SPACES)
    is_taken = plain != path and os.path.exists(os.path.join(cwd, plain))
    return plain if is_taken and not os.path.exists(os.path.join(cwd, path)) else path


_STEPS: dict[str, Callable[[str, str], str]] = {
    "spaces": lambda path, _: path.strip(),
    "odd-spaces": lambda path, _: path.translate(_ODD_SPACES),
    "odd-spaces-if-there": _plain_spaces_if_there,
    "nul": lambda path, _: path.replace("\0", ""),
    "quotes": _unquoted,
    "at": lambda path, _: path.removeprefix("@"),
    "at-unless-there": _without_at_unless_there,
}
