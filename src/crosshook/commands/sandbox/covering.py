"""A script: `covering.py PID` makes mounts in the sandbox that holds that process.

Its input is `hide` or `keep` and then a path, any number of times, each ended by a NUL.

Linux drops a mount when its file is replaced from outside, as every `git config` and many an editor does.
"""

import ctypes
import fcntl
import os
import sys

NS_GET_USERNS = 0xB701
MS_RDONLY, MS_NOSUID, MS_NODEV, MS_NOEXEC, MS_REMOUNT, MS_BIND, MS_REC = 1, 2, 4, 8, 32, 4096, 16384
CLOSED = MS_RDONLY | MS_NOSUID | MS_NODEV


def checked(result: int) -> None:
    if result:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def main(pid: str) -> None:
    wanted = sys.stdin.buffer.read().split(b"\0")[:-1]
    libc = ctypes.CDLL(None, use_errno=True)
    mounts = os.open(f"/proc/{pid}/ns/mnt", os.O_RDONLY)
    checked(libc.setns(fcntl.ioctl(mounts, NS_GET_USERNS), 0))
    checked(libc.setns(mounts, 0))
    for how, path in zip(wanted[::2], wanted[1::2], strict=True):
        try:
            if how == b"hide" and os.path.isdir(path):
                checked(libc.mount(b"tmpfs", path, b"tmpfs", CLOSED, b"mode=0"))
                continue
            checked(libc.mount(b"/dev/null" if how == b"hide" else path, path, None, MS_BIND | MS_REC, None))
            no_exec = MS_NOEXEC if os.statvfs(path).f_flag & os.ST_NOEXEC else 0  # which cannot be taken off
            checked(libc.mount(None, path, None, MS_REMOUNT | MS_BIND | CLOSED | no_exec, None))
        except FileNotFoundError:  # gone again
            continue


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except OSError as error:
        sys.exit(str(error))
