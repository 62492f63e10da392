"""Runs a script as `python3 script.py` would, inside a fork, and reports to the launcher.

Each page of memory that the fork touches is copied, which is most of its cost. So what can be is made before it.
"""

from __future__ import annotations

import _io
import builtins
import faulthandler
import gc
import os
import sys

from crosshook.runtime import api, fastjson
from crosshook.runtime.deadline import alarm_after
from crosshook.runtime.failure import Failure, consult, from_exception, traceback_of
from crosshook.runtime.launcher import bytecode
from crosshook.runtime.launcher.pipes import write_all
from crosshook.runtime.launcher.run_state import CLEAN_MODULES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

    from crosshook.runtime.decision import Handler
    from crosshook.runtime.launcher.job import Job

# The fork's reports to the launcher are lines that begin with one of these. Any other line is its stack at its alarm.
CALLED_RUN = "@run"
ALLOWED = "@allow"  # with nothing to add
ANSWERED = "@answer"  # then the Decision, as JSON
FAILED = "@failure"  # then why, as JSON
ENDED = "@end"  # the script's last line has run; then its status
TIDY = "@tidy"  # so have its threads and exit functions

_SIGALRM = 14
_MAX_DESCRIPTORS = 1024
_BUFFERING = (_io.TextIOWrapper, _io.BufferedWriter, _io.BufferedRandom)
_PLAIN_ALLOW = {"outcome": "allow"}
_running: list[Script] = []  # in a fork, its own
_clean_modules = {*CLEAN_MODULES}  # and those that setting up installed packages loads


class Script:
    def __init__(self, job: Job) -> None:
        """In the launcher. Raises what compiling the script does."""
        self.job = job
        self._reports: int | None = None
        self._bell = -1
        self._replaced = sys.modules["__main__"], sys.argv, sys.path, sys.stderr  # held, as freeing touches memory
        path = os.path.join(job.folder, job.hook["file"])
        self._code = bytecode.compiled(path)
        self._main = type(sys)("__main__")
        vars(self._main).update(__file__=path, __builtins__=builtins)  # the runtime has built-ins of its own
        if "site" not in sys.modules:  # the launcher starts without it, since only scripts need installed packages
            before = set(sys.modules)
            __import__("site").main()
            _clean_modules.update(sys.modules.keys() - before)
        own_folder = os.path.dirname(os.path.realpath(path) if os.path.islink(path) else os.path.normpath(path))
        # The runtime's folder is for the Pythons that `multiprocessing` starts.
        self._import_path = [own_folder, *job.import_path, *sys.path, job.runtime]
        self._argv = [job.hook["file"], *job.hook["arguments"]]
        self._variables = {name: value for name, value in job.variables.items() if os.environ.get(name) != value}
        self._to_hide: dict[str, object] = {}

    def note_modules_to_hide(self) -> None:
        """What the launcher has imported by now would hide the script's own modules of those names."""
        loaded = sys.modules.keys() - _clean_modules
        self._to_hide = {name: sys.modules[name] for name in loaded if not name.startswith("crosshook")}

    def run_in_this_process(self, stdin: int, stdout: int, stderr: int, reports: int, bell: int) -> NoReturn:
        _running.append(self)
        self._reports, self._bell = reports, bell
        os.setpgid(0, 0)  # so that a timeout ends what it started too
        os.dup2(stdin, 0)
        os.dup2(stdout, 1)
        os.dup2(stderr, 2)
        first, second = (reports, bell) if reports < bell else (bell, reports)
        os.closerange(3, first)
        os.closerange(first + 1, second)
        os.closerange(second + 1, second + _MAX_DESCRIPTORS)
        # At its alarm it prints its stack and dies, even inside C code, and even if the launcher is gone by then.
        faulthandler.register(_SIGALRM, reports, True, True)
        gc.freeze()  # what the launcher holds is not the script's to collect or flush
        self._enter()
        if not os.read(0, 1):  # it waits for its turn, and the launcher has gone
            os._exit(0)
        alarm_after(max(self.job.seconds, 0.001))
        status = self._execute()
        _flush_open_files()
        self._report(f"{ENDED} {status}")
        self._tidy_up()
        self._report(TIDY)
        self.fall_silent()
        os._exit(status)

    def _enter(self) -> None:
        os.chdir(self.job.folder)
        for name, value in self._variables.items():
            os.environ[name] = value
        for name in self._to_hide:
            del sys.modules[name]
        sys.modules["__main__"] = self._main
        sys.argv, sys.path = self._argv, self._import_path
        sys.stdin, sys.stdout, sys.stderr = sys.__stdin__, sys.__stdout__, sys.__stderr__
        sys.dont_write_bytecode = self.job.trial
        bytecode.compile_helpers_from_source()
        api.host = self._answer

    def _execute(self) -> int:
        try:
            exec(self._code, self._main.__dict__)
        except SystemExit as leaving:
            if leaving.code is None or isinstance(leaving.code, int):
                return (leaving.code or 0) & 0xFF
            print(leaving.code, file=sys.stderr)
            return 1
        except BaseException as error:
            self._fail(from_exception(error))
            return 1
        return 0

    def _tidy_up(self) -> None:
        """What the interpreter does at exit, less the freeing of memory."""
        for module, function in (("threading", "_shutdown"), ("atexit", "_run_exitfuncs")):
            if module in sys.modules:
                getattr(sys.modules[module], function)()
                _flush_open_files()
        for own in (self._main, *map(sys.modules.get, reversed(bytecode.helpers))):
            getattr(own, "__dict__", {}).clear()  # closes what it left open, such as a gzip file

    def _answer(self, handler: Handler) -> None:
        self._report(CALLED_RUN)
        try:
            answer = consult(handler, self.job.event).to_dict()
            self._report(ALLOWED if answer == _PLAIN_ALLOW else f"{ANSWERED} {fastjson.dumps(answer)}")
        except Failure as failure:
            if self._reports is None:  # the handler's own fork is leaving
                raise failure.__cause__ or failure from None
            self._fail(failure)  # reported here, since the script's own `except` must not swallow it

    def _fail(self, failure: Failure) -> None:
        self._report(f"{FAILED} {fastjson.dumps(str(failure))}")
        if self.job.trial:
            write_all(2, traceback_of(failure))

    def _report(self, report: str) -> None:
        if self._reports is not None:
            write_all(self._reports, report + "\n")

    def fall_silent(self) -> None:
        """Also in a fork of the script's own, which does not speak for it."""
        if self._reports is not None:
            os.close(self._bell)
            self._reports = None


def _silence_a_scripts_fork() -> None:
    if _running:
        _running[0].fall_silent()


def _flush_open_files() -> None:
    files = [each for each in gc.get_objects() if type(each) in _BUFFERING]
    # The standard streams are older than the freeze, so the collector does not list them.
    for file in filter(None, (*files, sys.__stdout__, sys.__stderr__)):
        try:
            file.flush()
        except (OSError, ValueError, RuntimeError):
            continue


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_silence_a_scripts_fork)
