"""A script: `enclose.py CHANNEL PORT COMMAND...` runs COMMAND in a new network namespace with loopback alone.

It first opens PORT in there and hands the listening socket back over the descriptor CHANNEL. The caller
serves the model on that socket, and so never has to leave its own namespace.
"""

import ctypes
import fcntl
import os
import socket
import struct
import sys

CLONE_NEWUSER, CLONE_NEWNET = 0x10000000, 0x40000000
SIOCSIFFLAGS, IFF_UP = 0x8914, 0x1


def leave_network() -> None:
    libc = ctypes.CDLL(None, use_errno=True)
    if libc.unshare(CLONE_NEWNET) == 0:
        return
    user, group = os.getuid(), os.getgid()
    if libc.unshare(CLONE_NEWUSER | CLONE_NEWNET) != 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    # The ids map to themselves, so the agent does not take itself for root.
    for name, text in (("setgroups", "deny"), ("uid_map", f"{user} {user} 1"), ("gid_map", f"{group} {group} 1")):
        with open(f"/proc/self/{name}", "w") as file:
            file.write(text)


def main(channel: str, port: str, *command: str) -> None:
    leave_network()
    with socket.socket() as listener, socket.socket(fileno=int(channel)) as caller:
        fcntl.ioctl(listener, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
        listener.bind(("127.0.0.1", int(port)))
        listener.listen(64)
        socket.send_fds(caller, [b"."], [listener.fileno()])
    if command:
        os.execvp(command[0], command)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except OSError as error:
        sys.exit(str(error))
