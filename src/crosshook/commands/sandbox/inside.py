"""A script: `inside.py CHANNEL COMMAND...` is the first process in the sandbox. It says so, and once
every cover is in place, it becomes COMMAND.
"""

import os
import signal
import sys

CLONE_NEWUSER, PR_CAPBSET_DROP, CAP_DAC_OVERRIDE, CAP_DAC_READ_SEARCH = 0x10000000, 24, 1, 2


def be_root_of_nothing() -> None:
    """An agent's own sandbox expects root to have its powers. In a further namespace they reach none of our mounts."""
    import ctypes

    libc = ctypes.CDLL(None)
    group = os.getgid()
    if libc.unshare(CLONE_NEWUSER) == 0:
        for name, text in (("setgroups", "deny"), ("uid_map", "0 0 1"), ("gid_map", f"{group} {group} 1")):
            with open(f"/proc/self/{name}", "w") as file:
                file.write(text)
        for capability in (CAP_DAC_OVERRIDE, CAP_DAC_READ_SEARCH):  # with which a hidden folder would seem empty
            libc.prctl(PR_CAPBSET_DROP, capability, 0, 0, 0)


if __name__ == "__main__":
    if os.getuid() == 0:
        be_root_of_nothing()
    channel = int(sys.argv[1])
    os.write(channel, b"%d" % os.getpid())
    if not os.read(channel, 1):
        sys.exit(1)
    os.close(channel)
    for number in (signal.SIGPIPE, signal.SIGXFSZ, signal.SIGINT):  # Python's own handling is not to be inherited
        signal.signal(number, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    try:
        os.execvp(sys.argv[2], sys.argv[2:])
    except OSError as error:
        print(f"crosshook: {sys.argv[2]}: {error.strerror}", file=sys.stderr)
        sys.exit(127 if isinstance(error, FileNotFoundError) else 126)
