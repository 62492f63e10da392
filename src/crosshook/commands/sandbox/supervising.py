"""Runs one command in its sandbox, and stays beside it."""

import ctypes
import os
import signal
import socket
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress

from crosshook.commands.sandbox import bubblewrap
from crosshook.commands.sandbox.covers import Covers, script
from crosshook.commands.sandbox.mounts import Mounts
from crosshook.rig import keeper
from crosshook.runtime.errors import CrosshookError

_HANDED_ON = {
    signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM, signal.SIGUSR1, signal.SIGUSR2, signal.SIGWINCH,
}  # fmt: skip
_SI_KERNEL = 0x80
_LOOK_SECONDS = 0.1


def supervise(program: str, mounts: Mounts, command: Sequence[str], environment: Mapping[str, str]) -> int:
    """Gives its exit status, once all that it started has ended too."""
    ctypes.CDLL(None).prctl(keeper.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    # bubblewrap inherits this. It would die of a Ctrl-C that the agent means to survive.
    signal.pthread_sigmask(signal.SIG_BLOCK, [*_HANDED_ON, signal.SIGCHLD])
    channel, theirs = socket.socketpair()
    told = theirs.detach()
    with tempfile.TemporaryFile() as words, tempfile.TemporaryFile() as rules:
        words.write(b"".join(os.fsencode(word) + b"\0" for word in bubblewrap.arguments(mounts)))
        rules.write(bubblewrap.no_typing())
        for file in (words, rules):
            file.seek(0)
            os.set_inheritable(file.fileno(), True)
        os.set_inheritable(told, True)
        argv = [program, "--args", str(words.fileno()), "--seccomp", str(rules.fileno()), "--chdir", os.getcwd()]
        child = os.posix_spawn(program, [*argv, *script("inside.py"), str(told), *command], environment)
    os.close(told)
    try:
        with channel:
            if not (inner := channel.recv(32)):
                raise CrosshookError("nothing was run, since bubblewrap could not build the sandbox")
            covers = Covers(int(inner), mounts)
            covers.mend()
            channel.send(b".")
        return _wait(child, int(inner), covers)
    finally:
        keeper.end_children()


def _wait(child: int, inner: int, covers: Covers) -> int:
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
        covers.mend()
