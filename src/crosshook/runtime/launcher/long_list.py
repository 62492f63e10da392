"""Reads the hook list of a repo with many packages, leaving each package's rules as text until a call needs them.

`sync` writes one hook a line, with its package last. A list that is laid out in any other way is read whole.
"""

from __future__ import annotations

from crosshook.runtime import fastjson

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.engine.compiled import CompiledHook, CompiledList

    Unread = tuple[int, str, str]  # how many of the hooks that were read come before it, its package, and its line

_START, _RULES, _PACKAGE, _END = '    {"name": ', ', "builtin": "rules", ', ', "within": "', '"},'


def partly_read(text: str) -> tuple[CompiledList, list[Unread]]:
    """The last hook has no comma after it, so it is always read."""
    kept, unread, hooks_kept = [], [], 0
    for line in text.split("\n"):
        if line.startswith(_START):
            if line.endswith(_END) and _RULES in line:
                package = line[line.rfind(_PACKAGE) + len(_PACKAGE) : -len(_END)]
                if '"' not in package and "\\" not in package and line.count(_START.lstrip()) == 1:
                    unread.append((hooks_kept, package, line))
                    continue
            hooks_kept += 1
        kept.append(line)
    try:
        listed = fastjson.loads("\n".join(kept))
        if len(listed["hooks"]) == hooks_kept:
            return listed, unread
    except ValueError:
        pass
    return fastjson.loads(text), []


def with_unread(hooks: list[CompiledHook], unread: list[Unread]) -> list[CompiledHook]:
    """In the order of the file."""
    merged = list(hooks)
    for place, _, line in reversed(unread):
        merged.insert(place, fastjson.loads(line[:-1]))
    return merged
