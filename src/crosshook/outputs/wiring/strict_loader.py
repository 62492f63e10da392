"""What makes Cursor's loader drop a hook file, beyond what would trouble any agent."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from crosshook.adapters.registry import Agent
from crosshook.config import Scope
from crosshook.editing import read_text

_MEND = "mend that entry, or take it out"


def refusals(each: Agent, scope: Scope, path: Path, data: Any) -> Iterator[tuple[str, str]]:
    """Each is what the file has, and the fix. `data` is the file as people mean it."""
    saved = read_text(path)
    if saved is None or not isinstance(data, dict):
        return
    inside = [] if scope.user else [step for step in (path, *path.parents) if scope.root in step.parents]
    for link in (step for step in inside if step.is_symlink()):
        yield f"lies behind the link {scope.shown(link)}", "put a real file or folder in the link's place"
    read = _as_it_is_read(saved.text)
    if read is None or _ours_in(read) != _ours_in(data):
        yield "has // or /* inside a text, where it is cut out as a comment", r"write those slashes as \/ or \u002f"
    if not _is_a_count(data.get("version")):
        yield 'has no whole number for "version"', "set it to 1"
    events = data.get("hooks")
    for native, entries in events.items() if isinstance(events, dict) else ():
        if native not in (*each.dialect.events, *each.data["loader"]["other_events"]):
            yield f"has the unknown event {json.dumps(native)}", "mend its name, or take it out"
        elif native not in each.dialect.events and not isinstance(entries, list):
            yield f"has no list at {native}", _MEND
        for entry in entries if isinstance(entries, list) else ():
            yield from ((f"has {what} at {native}", _MEND) for what in _in_entry(entry))


def _as_it_is_read(text: str) -> Any:
    try:
        return json.loads(re.sub(r"/\*.*?\*/", "", re.sub(r"//[^\r\n]*", "", text), flags=re.S))
    except ValueError:
        return None


def _ours_in(data: Any) -> list[str]:
    """A cut that leaves the file whole may still take our entries with it."""
    return re.findall(r'"[^\n]*crosshook:[^\n]*"', json.dumps(data, indent=0))


def _in_entry(entry: Any) -> Iterator[str]:
    if not isinstance(entry, dict):
        return
    kind, matcher, timeout = entry.get("type", "command"), entry.get("matcher", ""), entry.get("timeout", 1)
    if kind not in ("command", "prompt"):
        yield "an unknown type of hook"
    if kind == "prompt" and not all(map(_is_worded, (entry.get("prompt"), entry.get("model", "its own")))):
        yield "a prompt hook with an empty prompt or model"
    if not isinstance(matcher, str) or (matcher != "*" and not _is_an_expression(matcher)):
        yield f"a matcher that is no regular expression ({json.dumps(matcher)})"
    if isinstance(timeout, bool) or (isinstance(timeout, int | float) and timeout <= 0):
        yield "a timeout that is not above 0"
    if entry.get("loop_limit") is not None and not _is_a_count(entry["loop_limit"]):
        yield "a loop_limit that is no whole number above 0"
    if not isinstance(entry.get("failClosed", False), bool):
        yield "a failClosed that is neither true nor false"


def _is_worded(value: Any) -> bool:
    return isinstance(value, str) and bool(value.strip())


def _is_a_count(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and value >= 1 and value % 1 == 0


def _is_an_expression(text: str) -> bool:
    """To JavaScript, which takes any escape, names a group its own way, and has no flags within a pattern."""
    plain = re.sub(r"\(\?<(?:[!=]|\w+>)", "(", re.sub(r"\\.", "x", text, flags=re.S))
    plain = re.sub(r"\[\^?\]", "x", plain)
    try:
        re.compile(plain)
    except (re.error, OverflowError, RecursionError):
        return False
    return not re.search(r"\(\?(?:[aiLmsux]+\)|[P#>(])|[*+?}]\+", re.sub(r"\[.*?\]", "x", plain))
