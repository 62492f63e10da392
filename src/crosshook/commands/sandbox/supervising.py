"""Runs one command in its sandbox, and stays beside it."""

import ctypes
import os
import re
import signal
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from crosshook.commands.sandbox import bubblewrap
from crosshook.commands.sandbox.mounts import How, Mounts
from crosshook.rig import keeper
from crosshook.runtime.errors import CrosshookError

_HANDED_ON = {
    signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM, signal.SIGUSR1, signal.SIGUSR2, signal.SIGWINCH,
}  # fmt: skip
_SI_KERNEL = 0x80
_LOOK_SECONDS = 0.1


def _script(name: str) -> list[str]:
    return [sys.executable, "-I", "-S", str(Path(__file__).with_name(name))]


def supervise(program: str, mounts: Mounts, command: Sequence[str], environment: Mapping[str, str]) -> int:
    """Gives its exit status, once all that it started has ended too."""
    ctypes.CDLL(None).prctl(keeper.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    # bubblewrap inherits this. It would die of a Ctrl-C that the agent means to survive.
    signal.pthread_sigmask(signal.SIG_BLOCK, [*_HANDED_ON, signal.SIGCHLD])
    heard, told = os.pipe()
    with tempfile.TemporaryFile() as words, tempfile.TemporaryFile() as rules:
        words.write(b"".join(os.fsencode(word) + b"\0" for word in bubblewrap.arguments(mounts)))
        rules.write(bubblewrap.no_typing())
        for file in (words, rules):
            file.seek(0)
            os.set_inheritable(file.fileno(), True)
        os.set_inheritable(told, True)
        argv = [program, "--args", str(words.fileno()), "--seccomp", str(rules.fileno()), "--chdir", os.getcwd()]
        child = os.posix_spawn(program, [*argv, *_script("inside.py"), str(told), *command], environment)
    os.close(told)
    try:
        with open(heard, "rb", 0) as channel:
            inner = channel.read(32)
        if not inner:
            raise CrosshookError("nothing was run, since bubblewrap could not build the sandbox")
        return _wait(child, int(inner), mounts)
    finally:
        keeper.end_children()


def _wait(child: int, inner: int, mounts: Mounts) -> int:
    while True:
        got = signal.sigtimedwait([*_HANDED_ON, signal.SIGCHLD], _LOOK_SECONDS)
        # A terminal's keys reach the whole group by themselves.
        if got and got.si_signo in _HANDED_ON and (got.si_code != _SI_KERNEL or got.si_signo == signal.SIGHUP):
            with suppress(ProcessLookupError):
                os.kill(inner, got.si_signo)
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            if ended[0] == child:
                code = os.waitstatus_to_exitcode(ended[1])
                return code if code >= 0 else 128 - code
        if lost := _uncovered(inner, mounts):
            wanted = [word for path in lost for word in ("hide" if mounts[path].how.hides else "keep", str(path))]
            done = subprocess.run([*_script("covering.py"), str(inner), *wanted], capture_output=True, text=True)
            if done.returncode and _uncovered(inner, mounts):
                raise CrosshookError(f"the run was ended: {lost[0]} could not be covered again ({done.stderr.strip()})")


def _uncovered(inner: int, mounts: Mounts) -> list[Path]:
    """What was replaced from outside, or has come to exist."""
    try:
        listed = Path(f"/proc/{inner}/mountinfo").read_bytes().splitlines()
    except OSError:  # it is ending
        return []
    points = {re.sub(rb"\\(\d{3})", lambda code: bytes([int(code[1], 8)]), line.split()[4]) for line in listed}
    closed = (path for path, mount in mounts.items() if mount.how not in (How.OPEN, How.OUTSIDE))
    lacking = (path for path in closed if bytes(path) not in points and not os.path.islink(path))
    return [path for path in lacking if points and os.path.exists(path) and os.path.exists(f"/proc/{inner}/root{path}")]
