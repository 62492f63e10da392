"""Runs a `python3 script.py` handler inside the launcher's process."""

from __future__ import annotations

import os
import sys

from crosshook.runtime import api
from crosshook.runtime.decision import combine
from crosshook.runtime.failure import Failure, consult, from_exception

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType, ModuleType

    from crosshook.runtime.decision import Decision, Handler
    from crosshook.runtime.event import Event

_finished: list[ModuleType] = []


def _compile(source: bytes, path: str) -> CodeType:
    return compile(source, path, "exec", dont_inherit=True)


compiler: Callable[[bytes, str], CodeType] = _compile  # launch.py brings one with a cache


def compiled(path: str) -> CodeType | None:
    """None for a script that does not import crosshook: it may speak the JSON protocol, so it is spawned."""
    try:
        with open(path, "rb") as file:
            source = file.read()
    except OSError as error:
        raise Failure(f"cannot be read ({type(error).__name__})") from None
    try:
        code = compiler(source, path)
    except Exception as error:
        raise from_exception(error) from error
    return code if b"from crosshook" in source or b"import crosshook" in source else None


def run_script(code: CodeType, arguments: list[str], event: Event) -> Decision:
    answers: list[Decision] = []
    failures: list[Failure] = []

    def take(handler: Handler) -> None:
        try:
            answers.append(consult(handler, event))
        except Failure as failure:
            failures.append(failure)  # kept from the script, whose own `except` must not swallow it

    api.host = take
    try:
        _execute(code, arguments)
    except BaseException as error:
        if not (answers and isinstance(error, SystemExit) and not error.code):
            failures.append(from_exception(error))
    finally:
        api.host = None
    if failures:
        raise failures[0]
    if not answers:
        raise Failure("never called run()")
    return combine(answers)


def _execute(code: CodeType, arguments: list[str]) -> None:
    """As `python3 script.py` would, and leaving nothing behind that the next handler could trip on."""
    module = type(sys)("__main__")
    module.__file__ = code.co_filename
    _finished.append(module)
    folder = os.path.dirname(
        os.path.realpath(code.co_filename) if os.path.islink(code.co_filename) else code.co_filename
    )
    before = (sys.argv, sys.path[:], sys.stdout, sys.stderr, sys.modules["__main__"])
    loaded = set(sys.modules)
    sys.argv, sys.modules["__main__"] = [code.co_filename, *arguments], module
    sys.path.insert(0, folder)
    try:
        exec(code, module.__dict__)
    finally:
        sys.argv, sys.path[:], sys.stdout, sys.stderr, sys.modules["__main__"] = before
        for name in set(sys.modules) - loaded:
            top = os.path.join(folder, name.partition(".")[0])
            if (getattr(sys.modules[name], "__file__", None) or "").startswith((top + ".py", top + os.sep)):
                _finished.append(sys.modules.pop(name))  # another handler may have a `helpers.py` of its own


def wind_up() -> None:
    """What the interpreter would do for these scripts at exit; the launcher skips the rest to save time."""
    if "threading" in sys.modules:
        threading = sys.modules["threading"]
        for thread in threading.enumerate():
            if not thread.daemon and thread is not threading.current_thread():
                thread.join(1)
    if "atexit" in sys.modules:
        sys.modules["atexit"]._run_exitfuncs()
    for module in _finished:
        module.__dict__.clear()  # closes, and so flushes, the files that a script left open
