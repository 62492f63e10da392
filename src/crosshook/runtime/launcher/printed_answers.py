"""Reads what a handler in any language answered: one JSON object, or exit 2."""

from __future__ import annotations

import os
import re

from crosshook.runtime import fastjson
from crosshook.runtime.decision import Decision
from crosshook.runtime.event import PROTOCOL_VERSION
from crosshook.runtime.failure import Failure, frames_in, place

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_SILENT = "ended with no answer: it never called run() or printed one. A hook written for one agent needs its protocol"


def printed_answer(status: int, stdout: str, stderr: str, script: str | None) -> Decision:
    if status == 2 and not _is_a_crash(stderr, script):
        return Decision.deny(stderr.strip())
    said = _object_in(stdout)
    if said and said.get("v") == PROTOCOL_VERSION and "failure" in said:
        raise Failure(str(said["failure"]))
    if status != 0:
        raise Failure(_crash(status, stderr))
    if said is None:
        raise Failure("printed something other than one JSON object" if stdout.strip() else _SILENT)
    try:
        return Decision.from_dict(said)
    except (TypeError, ValueError):
        raise Failure('printed an object with no valid "outcome"') from None


def answer_of_run(stdout: str) -> Decision:
    """What `run` printed in a script that did not then end well."""
    said = _object_in(stdout)
    try:
        return Decision.from_dict(said) if said and said.get("v") == PROTOCOL_VERSION else Decision.allow()
    except (TypeError, ValueError):
        return Decision.allow()


def _is_a_crash(stderr: str, script: str | None) -> bool:
    """Shells, Python and argparse also exit 2 when the script is broken, which must not pass for a deny at stop."""
    speakers = "|".join(["(?:ba|da|z)?sh", *([re.escape(script.rpartition("/")[2])] if script else [])])
    own_words = (
        rf"^(\S*/)?({speakers}): (-c: )?(line )?\d+: |^\S*python[\d.]*: can't open file|^usage: (?s:.*): error: "
    )
    return bool(re.search(own_words, stderr[-4000:], re.M))


def _object_in(stdout: str) -> dict[str, Any] | None:
    marked = f'{{"v": {PROTOCOL_VERSION}, '  # how `run` begins its line, whatever else the script printed
    lines = [line for line in stdout.splitlines() if line.startswith(marked)]
    try:
        value = fastjson.loads(lines[0] if len(lines) == 1 else stdout)
    except ValueError:
        return None
    return value if isinstance(value, dict) else None


def _crash(status: int, stderr: str) -> str:
    frames = frames_in(stderr)
    raised = re.search(r"^([A-Za-z_][\w.]*)(:|$)", stderr.rpartition('  File "')[2].partition("\n")[2], re.M)
    if frames and raised:
        return f"raised {raised[1]}{place(reversed(frames))}"
    if status in (126, 127, 9009):  # the last is from cmd.exe
        return "could not be started: its program is missing or not executable"
    killed = status < 0 or (128 < status < 256 and os.name != "nt")
    return f"was killed by signal {abs(status) % 128}" if killed else f"exited with status {status} and no answer"
