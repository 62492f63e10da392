"""The launcher's line to the shell that started it.

A handler can end the process at any moment, so each step is written here before it is taken. The shell keeps the
lines. If the last one is not a reply, it starts a new launcher with them, which knows the payload, the answers so
far and the hook that died, and carries on from there.
"""

from __future__ import annotations

import faulthandler
import os
import sys

from crosshook.runtime import fastjson

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from crosshook.runtime.reply import Reply

STEP = "crosshook-step:"  # hook.sh and hook.ps1 know these two
REPLY = "crosshook-reply-"


class Journal:
    """Takes over the standard streams, so that nothing a handler prints or starts can write to them or hold them."""

    def __init__(self, *, share_stderr: bool) -> None:
        self.stdin, self._lines, self.stderr = os.dup(0), os.dup(1), os.dup(2)
        self._held = [self._lines, self.stderr]
        nowhere = os.open(os.devnull, os.O_RDWR)
        for descriptor in (0, 1, 2):
            os.dup2(self.stderr if share_stderr and descriptor else nowhere, descriptor)
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=lambda: [os.dup2(nowhere, held) for held in self._held])

    def renew_streams(self) -> None:
        """Prints go to the agent's stderr. The stream is new each time, since the last handler may have closed it."""
        stream = open(self._copy_of_stderr(), "w", 1, "utf-8", "replace", closefd=False)  # noqa: SIM115
        sys.stdout = sys.stderr = stream

    def _copy_of_stderr(self) -> int:
        self._held.append(os.dup(self.stderr))
        return self._held[-1]

    def note(self, **step: Any) -> None:
        _write(self._lines, f"\n{STEP}{fastjson.dumps(step)}\n")

    def deadline(self, seconds: float) -> None:
        """Ends the process then. The watchdog is a C thread: it stops a hang inside C code, and uses no signal."""
        faulthandler.dump_traceback_later(max(seconds, 0.001), exit=True, file=self._lines)

    def finish(self, reply: Reply) -> None:
        if reply.stderr:
            try:
                _write(self.stderr, reply.stderr + "\n")
            except OSError:
                pass
        _write(self._lines, f"\n{REPLY}{reply.exit_code}:{reply.stdout}\n")


def read_steps(descriptor: int) -> tuple[list[dict[str, Any]], str]:
    """The steps that a dead launcher wrote, and what followed the last of them."""
    with open(descriptor, "rb", closefd=False) as stream:
        lines = stream.read().decode("utf-8", "replace").lstrip("\ufeff").splitlines()
    steps = []
    after: list[str] = []
    for line in lines:
        try:
            if line.startswith(STEP):
                steps.append(fastjson.loads(line[len(STEP) :]))
                after.clear()
            else:
                after.append(line)
        except ValueError:
            continue  # torn by the death
    return steps, "\n".join(after)


def cause_of_death(status: int, last_words: str, base: str) -> str:
    from crosshook.runtime.failure import frames_in, place

    if "Timeout (" in last_words:
        # The watchdog lists the main thread last, innermost frame first.
        return f"passed its timeout{place(frames_in(last_words.rpartition('Thread 0x')[2]), base)}"
    if status > 128 or status < 0:
        return f"was killed by signal {status - 128 if status > 0 else -status}"
    return f"exited with status {status} and no answer"


def _write(descriptor: int, text: str) -> None:
    rest = memoryview(text.encode("utf-8", "replace"))
    while rest:
        rest = rest[os.write(descriptor, rest) :]
