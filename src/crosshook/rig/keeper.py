"""A script: `keeper.py COMMAND...` runs COMMAND, and lets nothing that it starts outlive it.

A daemon leaves its parent, its group and its session. On Linux the keeper adopts such orphans, so it can end them all
when COMMAND exits or the keeper is told to stop. Elsewhere it ends COMMAND's process group.
"""

import contextlib
import ctypes
import os
import signal
import sys

PR_SET_PDEATHSIG, PR_SET_CHILD_SUBREAPER = 1, 36


def children() -> list[int]:
    found = []
    for name in filter(str.isdigit, os.listdir("/proc") if sys.platform == "linux" else ()):
        with contextlib.suppress(OSError, IndexError), open(f"/proc/{name}/stat", "rb") as file:
            if int(file.read().rpartition(b")")[2].split()[1]) == os.getpid():
                found.append(int(name))
    return found


def end_all(group: int) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal.SIGKILL)
    end_children()


def end_children() -> None:
    while pids := children():  # Each round orphans the next generation, which is then ours.
        for pid in pids:
            os.kill(pid, signal.SIGKILL)
        for pid in pids:
            os.waitpid(pid, 0)


def main(command: list[str]) -> int:
    if sys.platform == "linux":
        prctl = ctypes.CDLL(None).prctl
        prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        prctl(PR_SET_PDEATHSIG, signal.SIGTERM, 0, 0, 0)
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
    ignored_by_python = [signal.SIGPIPE, signal.SIGXFSZ]
    agent = os.posix_spawnp(command[0], command, os.environ, setsid=True, setsigmask=[], setsigdef=ignored_by_python)
    signal.signal(signal.SIGTERM, lambda *_: os.kill(agent, signal.SIGKILL))
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGTERM])
    os.closerange(0, 3)  # The caller must see the end of a pipe when the agent closes it.
    while (ended := os.wait())[0] != agent:
        pass
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    end_all(agent)
    code = os.waitstatus_to_exitcode(ended[1])
    return code if code >= 0 else 128 - code


if __name__ == "__main__":
    try:
        os._exit(main(sys.argv[1:]))
    except OSError as error:
        sys.exit(str(error))
