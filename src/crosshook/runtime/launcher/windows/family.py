"""Processes and all that they start, held in a job object so that they can be ended together."""

from __future__ import annotations

import ctypes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

SUSPENDED = 0x4  # so that it starts nothing before it is in the job


class Family:
    def __init__(self) -> None:
        self._system: Any = vars(ctypes)["windll"]
        self._job = ctypes.c_void_p(self._system.kernel32.CreateJobObjectW(None, None))

    def take(self, child: Any) -> None:
        """A process that was started SUSPENDED, which then runs."""
        process = ctypes.c_void_p(int(child._handle))
        self._system.kernel32.AssignProcessToJobObject(self._job, process)
        self._system.ntdll.NtResumeProcess(process)

    def end(self) -> None:
        self._system.kernel32.TerminateJobObject(self._job, 1)
