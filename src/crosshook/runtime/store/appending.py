"""Adding to a file that other calls add to at the same moment."""

from __future__ import annotations

import os
import sys
import time

_PAST_ANY_END = 0x7FFFFFF0  # the byte that is locked, as no reader is then held up
_WAIT_SECONDS = 3
_AS_IT_IS = getattr(os, "O_BINARY", 0) | getattr(os, "O_NOFOLLOW", 0)  # a sandbox may have left a link there


def opened_to_append(path: str) -> int:
    """Its descriptor. On Windows an append is a seek and then a write, so there it is ours alone until closed."""
    descriptor = os.open(path, os.O_RDWR | os.O_APPEND | os.O_CREAT | _AS_IT_IS, 0o600)
    if sys.platform == "win32":
        import msvcrt

        os.lseek(descriptor, _PAST_ANY_END, os.SEEK_SET)
        ends = time.monotonic() + _WAIT_SECONDS
        while time.monotonic() < ends:  # LK_LOCK would sleep a second between tries
            try:
                msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
                break
            except OSError:
                time.sleep(0.001)
    return descriptor
