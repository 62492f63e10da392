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

_LIBRARY = os.path.dirname(os.__file__)
_finished: list[ModuleType] = []
_before_the_last: list[tuple[set[str], dict[str, str]]] = []  # the modules and the environment


def _compile(source: bytes, path: str) -> CodeType:
    return compile(source, path, "exec", dont_inherit=True)


compiler: Callable[[bytes, str], CodeType] = _compile  # launch.py brings one with a cache


def compiled(path: str) -> CodeType | None:
    """None for a script that does not look like a caller of `run`: it may speak the JSON protocol, so it is spawned."""
    try:
        with open(path, "rb") as file:
            source = file.read()
    except OSError as error:
        raise Failure(f"cannot be read ({type(error).__name__})") from None
    try:
        code = compiler(source, path)
    except Exception as error:
        raise from_exception(error) from error
    if _may_need_site(source):
        set_up_site()
    reads_stdin_itself = b"stdin" in source and b"run(" not in source
    return code if (b"from crosshook" in source or b"import crosshook" in source) and not reads_stdin_itself else None


def _may_need_site(source: bytes) -> bool:
    """False only for a script that imports nothing but crosshook, and uses no name that `site` adds."""
    imports = (line for line in source.replace(b";", b"\n").splitlines() if b"import" in line)
    ours = all(line.startswith((b"from crosshook import ", b"from __future__ import ")) for line in imports)
    return not ours or any(name in source for name in (b"exit", b"quit", b"exec(", b"eval("))


def set_up_site() -> None:
    """What `python3 -S` left undone. Installed .pth files can take longer than all the rest of a call."""
    if sys.flags.no_site and "site" not in sys.modules:
        import site

        site.main()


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
    """As `python3 script.py` would."""
    path = code.co_filename
    module = type(sys)("__main__")
    module.__file__ = path
    _finished.append(module)
    _before_the_last.append((set(sys.modules), os.environ.copy()))
    before = (sys.argv, sys.path[:], sys.modules["__main__"])
    sys.argv, sys.modules["__main__"] = [path, *arguments], module
    sys.path.insert(0, os.path.dirname(os.path.realpath(path) if os.path.islink(path) else path))
    try:
        exec(code, module.__dict__)
    finally:
        sys.argv, sys.path[:], sys.modules["__main__"] = before


def forget_the_last() -> None:
    """Takes back what the last script left in the process, so that the next hook runs as it would alone."""
    if not _before_the_last:
        return
    loaded, environment = _before_the_last.pop()
    for name in set(sys.modules) - loaded:
        if _is_the_authors(name):  # another handler may have a `rules.py` of its own
            _finished.append(sys.modules.pop(name))
    if os.environ != environment:
        os.environ.clear()
        os.environ.update(environment)
    if "logging" in sys.modules:
        logging = sys.modules["logging"]
        for handler in logging.root.handlers:
            handler.flush()
        logging.root.handlers, logging.root.level = [], logging.WARNING
        logging.root.manager.loggerDict.pop("__main__", None)
        logging.root.manager._clear_cache()


def _is_the_authors(name: str) -> bool:
    known = getattr(sys.modules[name], "__dict__", {})
    file = known.get("__file__")
    if name.partition(".")[0] == "crosshook":
        return False
    file = file or next((f"{folder}/__init__.py" for folder in known.get("__path__", ())), None)  # a namespace package
    return bool(file and file.endswith(".py") and not file.startswith(_LIBRARY) and "-packages" not in file)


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
