"""Keeps each protected path covered while a run lasts: one may be replaced from outside, or come to exist."""

import os
import re
import select
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from crosshook.commands.sandbox.mounts import How, Mounts
from crosshook.runtime.errors import CrosshookError


def script(name: str) -> list[str]:
    return [sys.executable, "-I", "-S", str(Path(__file__).with_name(name))]


class Covers:
    """Of the sandbox that holds the process `inner`."""

    def __init__(self, inner: int, mounts: Mounts) -> None:
        self._inner = inner
        self._closed = {path: mount.how for path, mount in mounts.items() if mount.how not in (How.OPEN, How.OUTSIDE)}
        self._listing = Path(f"/proc/{inner}/mountinfo").open("rb", 0)  # noqa: SIM115
        self._unmounted = self._read()

    def mend(self) -> None:
        if lost := self._lost():
            words = (word for path in lost for word in ("hide" if self._closed[path].hides else "keep", path))
            wanted = b"".join(os.fsencode(word) + b"\0" for word in words)
            done = subprocess.run([*script("covering.py"), str(self._inner)], input=wanted, capture_output=True)
            if done.returncode and (lost := self._lost()):
                cause = os.fsdecode(done.stderr).strip()
                raise CrosshookError(f"the run was ended, since {lost[0]} could not be covered ({cause})")

    def _lost(self) -> list[Path]:
        if any(select.select([], [], [self._listing], 0)):  # Linux says when the list has changed
            self._unmounted = self._read()
        there = (path for path in self._unmounted if os.path.exists(path) and not os.path.islink(path))
        return [path for path in there if os.path.exists(f"/proc/{self._inner}/root{path}")]

    def _read(self) -> list[Path]:
        with suppress(OSError):  # it is ending
            self._listing.seek(0)
            escaped = (line.split()[4] for line in self._listing.readall().splitlines())
            points = {re.sub(rb"\\(\d{3})", lambda code: bytes([int(code[1], 8)]), each) for each in escaped}
            return [path for path in self._closed if bytes(path) not in points]
        return []
