"""Shows a change as a unified diff."""

import difflib
import re

from crosshook.editing.claims import Change
from crosshook.editing.text import decode
from crosshook.runtime.errors import CrosshookError

_CONTEXT = 3
_HUNK = re.compile(r"(?<=[-+])\d+")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def _lines(change: Change, data: bytes | None) -> list[str]:
    text = decode(data or b"", change.path, strict=False).text
    return re.findall(r".*\n|.+", _CONTROL.sub("\ufffd", text.replace("\r\n", "\n")))


def _shared_lead(before: list[str], after: list[str]) -> int:
    differing = (index for index, (old, new) in enumerate(zip(before, after, strict=False)) if old != new)
    return next(differing, min(len(before), len(after)))


def unified(change: Change, name: str) -> str:
    old_name = "/dev/null" if change.before is None else "a/" + name.lstrip("/")
    new_name = "/dev/null" if change.after is None else "b/" + name.lstrip("/")
    shown = [f"--- {old_name}\n+++ {new_name}\n"]
    try:
        before, after = _lines(change, change.before), _lines(change, change.after)
    except CrosshookError:
        return f"Binary files {old_name} and {new_name} differ\n"
    # difflib is quadratic, and most of a large file is untouched.
    head = max(_shared_lead(before, after) - _CONTEXT, 0)
    tail = max(_shared_lead(before[head:][::-1], after[head:][::-1]) - 2 * _CONTEXT, 0)
    lines = difflib.unified_diff(before[head : len(before) - tail], after[head : len(after) - tail], n=_CONTEXT)
    for line in list(lines)[2:]:
        if line.startswith("@@"):
            shown.append(_HUNK.sub(lambda number: str(int(number[0]) + head), line))
        else:
            shown.append(line if line.endswith("\n") else line + "\n\\ No newline at end of file\n")
    return "".join(shown)
