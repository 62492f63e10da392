"""Runs a command line under a deadline, and never waits for what it leaves running."""

from __future__ import annotations

import os
import signal
import subprocess
import threading

from crosshook.runtime.codec.payload import MAX_BYTES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_DRAIN_SECONDS = 0.2  # a child of the command may keep its pipes open


def run_shell(
    command: str | list[str],
    seconds: float,
    *,
    stdin: str = "",
    cwd: str | None = None,
    environment: dict[str, str] | None = None,
) -> tuple[int | None, str, str]:
    """Its status, stdout and stderr. The status is None if it had to be killed. A list is run with no shell."""
    pipes: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    child = subprocess.Popen(
        command, shell=isinstance(command, str), cwd=cwd, env=environment, bufsize=0, start_new_session=True, **pipes
    )
    out, err = bytearray(), bytearray()
    _started(_feed, child.stdin, stdin.encode())
    readers = [_started(_collect, child.stdout, out), _started(_collect, child.stderr, err)]
    waiter = _started(child.wait)  # wait(timeout) would poll, and answer late
    waiter.join(seconds)
    late = waiter.is_alive()
    if late:
        if hasattr(os, "killpg"):
            os.killpg(child.pid, signal.SIGKILL)
        child.kill()
    for reader in readers:
        reader.join(_DRAIN_SECONDS)
    return None if late else child.returncode, out.decode("utf-8-sig", "replace"), err.decode("utf-8", "replace")


def _started(job: Any, *arguments: Any) -> threading.Thread:
    thread = threading.Thread(target=job, args=arguments, daemon=True)
    thread.start()
    return thread


def _feed(stream: Any, data: bytes) -> None:
    rest = memoryview(data)
    try:
        with stream:
            while rest:
                rest = rest[stream.write(rest) :]
    except OSError:
        pass  # it answered without reading it all


def _collect(stream: Any, into: bytearray) -> None:
    with stream:
        while chunk := stream.read(1 << 16):
            if len(into) < MAX_BYTES:
                into += chunk
