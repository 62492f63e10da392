"""People's regular expressions, under a deadline. One that gives no answer counts as a match, and opens no gate."""

from __future__ import annotations

import re
import signal
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

SECONDS = 2  # for all the expressions of one call
_COUNTER = (
    "import json, re, sys; pattern, text = json.load(sys.stdin); "
    "print(sum(1 for _ in re.finditer(pattern, text, re.MULTILINE)))"
)


def new_match(expression: str, text: str, old: str, memo: dict[object, Any]) -> str | None:
    """Words for the match, if `text` has more of them than `old`. The matched text is never quoted: it may be a key."""
    try:
        count = _count(expression, text, memo)
        return (
            f"text that matches /{expression}/" if count and count > _count(expression, old, memo) * bool(old) else None
        )
    except TimeoutError:
        return f"text on which /{expression}/ takes over {SECONDS} seconds"
    except re.error:
        return f"text that this Python cannot try /{expression}/ on"


def is_found(expression: str, text: str, memo: dict[object, Any]) -> bool:
    """For an exception, which must be sure."""
    try:
        return _count(expression, text, memo) > 0
    except (TimeoutError, re.error):
        return False


def _count(expression: str, text: str, memo: dict[object, Any]) -> int:
    pattern = re.compile(expression, re.MULTILINE)
    began, left = time.monotonic(), memo.get("seconds for expressions", SECONDS)
    if left <= 0:
        raise TimeoutError
    try:
        return _count_within(pattern, text, left)
    finally:
        memo["seconds for expressions"] = left - (time.monotonic() - began)


def _count_within(pattern: re.Pattern[str], text: str, left: float) -> int:
    # A search holds the interpreter's lock, so the launcher's watchdog thread could not end it. A signal can.
    try:
        former = signal.signal(signal.SIGALRM, _time_is_up)
    except (AttributeError, ValueError):  # Windows, or not the main thread
        return _count_apart(pattern.pattern, text, left)
    timer = signal.setitimer(signal.ITIMER_REAL, left)
    try:
        return sum(1 for _ in pattern.finditer(text))
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, former or signal.SIG_DFL)
        signal.setitimer(signal.ITIMER_REAL, *timer)


def _time_is_up(*_: object) -> None:
    raise TimeoutError


def _count_apart(expression: str, text: str, seconds: float) -> int:
    import json
    import subprocess

    argv, given = [sys.executable, "-I", "-S", "-c", _COUNTER], json.dumps([expression, text]).encode()
    try:
        return int(subprocess.run(argv, input=given, capture_output=True, timeout=seconds, check=True).stdout)
    except (subprocess.SubprocessError, OSError):
        raise TimeoutError from None
