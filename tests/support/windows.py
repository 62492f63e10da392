"""What the suite needs on Windows. A test is skipped where it uses something that the system lacks, and says what."""

import functools
import os
import shutil
import sys
import tempfile

import pytest

WINDOWS = os.name == "nt"
_POSIX_PROGRAMS = ("git", "sh", "bash", "dash", "zsh", "find", "make", "cp", "tar", "true", "script")
_SYSTEM_VARIABLES = ("SYSTEMROOT", "WINDIR", "COMSPEC", "PATHEXT", "OS", "COMPUTERNAME", "PYTHONPYCACHEPREFIX")
_TESTS = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
_REAL_PATH = os.environ.get("PATH", "")

has_modes = pytest.mark.skipif(WINDOWS, reason="Windows has no file modes")
has_signals = pytest.mark.skipif(WINDOWS, reason="Windows has no fork, signals or process groups")
starts_scripts = pytest.mark.skipif(WINDOWS, reason="its stand-in is a script that only POSIX starts by its first line")
has_its_own_python = pytest.mark.skipif(WINDOWS, reason="it needs a Python of its own, which is made of links")
runs_the_rig = pytest.mark.skipif(WINDOWS, reason="the rig runs agents on Linux and macOS")


def needs(*programs):
    """For a test in which crosshook, and not the test itself, starts them."""
    for name in programs:
        if WINDOWS and not shutil.which(name, path=_REAL_PATH):
            pytest.skip(f"there is no {name} here")


def read_as_on_posix(monkeypatch):
    """For tests that only read text, in made-up POSIX folders: to Windows, /p is a drive, and the shell PowerShell."""
    for module in ("matching.spelling", "effects.shell.model", "effects.shell.walk", "effects.shell.writes"):
        monkeypatch.setattr(f"crosshook.runtime.{module}.WINDOWS", False)


def skip_what_is_lacking():
    links_work = _makes_links()

    def heard(event, arguments):
        if event == "os.symlink" and not links_work and _is_called_by_a_test():
            pytest.skip("symbolic links cannot be made here")
        if event == "subprocess.Popen" and _is_called_by_a_test():
            program = os.path.basename(str(arguments[1]).split()[0].strip('"'))
            needs(*[program] * (program in _POSIX_PROGRAMS))

    sys.addaudithook(heard)


def _is_called_by_a_test():
    frame = sys._getframe(2)
    while frame.f_code.co_filename.endswith(("subprocess.py", "pathlib.py")):
        frame = frame.f_back
    return os.path.normcase(frame.f_code.co_filename).startswith(os.path.normcase(_TESTS))


def _makes_links():
    """Wine says that it has made one, and has not."""
    with tempfile.TemporaryDirectory() as folder:
        try:
            os.symlink("target", os.path.join(folder, "link"))
        except OSError:
            return False
        return os.path.islink(os.path.join(folder, "link"))


def environment(home, temporary):
    """Python, PowerShell and the system's own programs, and no others."""
    folders = [sys.base_prefix, f"{sys.base_prefix}\\Library\\bin", folder_of("pwsh"), folder_of("cmd")]
    system = {name: os.environ[name] for name in _SYSTEM_VARIABLES if name in os.environ}
    temporary.mkdir(exist_ok=True)
    own = {"USERPROFILE": str(home), "TEMP": str(temporary), "TMP": str(temporary), "POWERSHELL_TELEMETRY_OPTOUT": "1"}
    return {**system, **own, "PATH": os.pathsep.join(folders)}


@functools.cache
def folder_of(program):
    return os.path.dirname(shutil.which(program, path=_REAL_PATH) or pytest.skip(f"there is no {program} here"))
