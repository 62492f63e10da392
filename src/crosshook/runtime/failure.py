"""How a broken hook is described. An exception's message is never repeated: it may quote the secret."""

from __future__ import annotations

import os
import sys

from crosshook.runtime.decision import Decision

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from crosshook.runtime.decision import Handler
    from crosshook.runtime.event import Event

NEEDS_BASH = "needs bash, which comes with Git for Windows (winget install Git.Git)"
_PACKAGE = os.path.dirname(os.path.dirname(__file__))


class Failure(Exception):
    """A hook gave no answer. The text completes "hook NAME ..."."""


class NeedsBash(Failure):
    def __init__(self) -> None:
        super().__init__(NEEDS_BASH)


def consult(handler: Handler, event: Event) -> Decision:
    """Calls a handler. Whatever it raises, `sys.exit` included, becomes a Failure."""
    try:
        answer: object = handler(event)
        if hasattr(answer, "__await__"):
            import asyncio

            answer = asyncio.run(answer)  # type: ignore[arg-type]
    except Failure:
        raise
    except BaseException as error:
        raise from_exception(error) from error
    if answer is None:
        return Decision.allow()
    if not isinstance(answer, Decision):
        raise Failure(f"returned {type(answer).__name__}, not a Decision or None")
    return answer


def from_exception(error: BaseException) -> Failure:
    frames = []
    step = error.__traceback__
    while step is not None:
        frames.append((step.tb_frame.f_code.co_filename, step.tb_lineno))
        step = step.tb_next
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        frames.append((error.filename, error.lineno))
    version = ", under Python {}.{}".format(*sys.version_info) if isinstance(error, (ImportError, SyntaxError)) else ""
    failure = Failure(f"raised {type(error).__name__}{place(reversed(frames))}{version}")
    failure.__cause__ = error
    return failure


def frames_in(traceback: str) -> list[tuple[str, int]]:
    """The files and lines in a printed traceback, in the order printed."""
    import re

    return [(file, int(line)) for file, line in re.findall(r'^  File "(.+?)", line (\d+)', traceback, re.M)]


def place(innermost_first: Iterable[tuple[str, int]], base: str | None = None) -> str:
    """Names the innermost line that is the hook author's own, if any is."""
    frames = list(innermost_first)
    libraries = (os.path.join(_PACKAGE, ""), f"{_PACKAGE}.py", os.path.dirname(os.__file__), "<")
    launcher = os.path.join(os.path.dirname(_PACKAGE), "launch.py")
    own = (f for f in frames if not f[0].startswith((*libraries, launcher)) and f"-packages{os.sep}" not in f[0])
    file, line = next(own, frames[0] if frames else ("", 0))
    here = os.path.join(base or os.getcwd(), "")
    return f" at {file[len(here) :] if file.startswith(here) else file} line {line}" if file else ""


def traceback_of(failure: Failure) -> str:
    import traceback

    error = failure.__cause__
    return "".join(traceback.format_exception(type(error), error, error.__traceback__)) if error else ""
