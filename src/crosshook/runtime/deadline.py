"""Time limits on the launcher's own work. Where there is a timer signal no thread is used, so forking stays safe."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]  # `signal` would import `enum`

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType

_HAS_TIMER = hasattr(_signal, "setitimer")
_AGAIN_SECONDS = 0.1  # in case some `except` swallows the first


class TimeUp(BaseException):
    pass


class Deadline:
    """Raises TimeUp in the main thread after `seconds`. Where there is no timer signal, `end_process_after` is all."""

    def __init__(self, seconds: float) -> None:
        self._seconds = max(seconds, 0.001)
        self._armed = False

    def __enter__(self) -> bool:
        """Whether it could be set."""
        if _HAS_TIMER:
            try:
                self._before = _signal.signal(_signal.SIGALRM, self._ring)
            except ValueError:  # a program that embeds us, in a thread of its own
                return False
            self._armed = True
            _signal.setitimer(_signal.ITIMER_REAL, self._seconds, _AGAIN_SECONDS)
        return self._armed

    def __exit__(self, *_: object) -> None:
        if self._armed:
            self._armed = False
            _signal.setitimer(_signal.ITIMER_REAL, 0)
            _signal.signal(_signal.SIGALRM, self._before or _signal.SIG_DFL)

    def _ring(self, _: int, frame: FrameType | None) -> None:
        if self._armed and frame and frame.f_code is not Deadline.__exit__.__code__:
            raise TimeUp


def end_process_after(seconds: float) -> None:
    """The last resort against a hang inside C code. The entry then denies, before the agent gives up on it."""
    if _HAS_TIMER:
        _signal.setitimer(_signal.ITIMER_PROF, seconds)  # a hang that waits is woken by Deadline's signal
    else:
        import faulthandler

        faulthandler.dump_traceback_later(seconds, exit=True, file=2)


def alarm_after(seconds: float) -> None:
    _signal.setitimer(_signal.ITIMER_REAL, seconds)


def take_default_signals() -> None:
    """An agent may start us with these ignored or blocked. Then every child would seem to exit 0, and no timer ring."""
    if _HAS_TIMER:
        for number in (_signal.SIGCHLD, _signal.SIGALRM, _signal.SIGPROF):
            _signal.signal(number, _signal.SIG_DFL)
        _signal.pthread_sigmask(_signal.SIG_UNBLOCK, (_signal.SIGALRM, _signal.SIGPROF))
