"""Runs a `python3 script.py` handler in a fork of the launcher, and waits for its answer but not for its leftovers."""

import os
import sys
import time

from crosshook.runtime import fastjson
from crosshook.runtime.codec.payload import MAX_BYTES
from crosshook.runtime.deadline import Deadline, TimeUp
from crosshook.runtime.decision import Decision
from crosshook.runtime.failure import frames_in, place
from crosshook.runtime.launcher import script
from crosshook.runtime.launcher.job import Output

_SIGKILL, _SIGALRM = 9, 14
_POLL_SECONDS = 0.02
_LATE_SECONDS = 0.5  # for its own alarm to name the line that it hangs in
_TIDYING_SECONDS = 0.2  # after that, its threads and exit functions go on without us
# A script that calls `run` needs no Event on stdin, and building one is costly. So it is built only for a slow one.
_FEED_AFTER_SECONDS, _FEED_AFTER_SECONDS_A_BYTE = 0.01, 5e-8


def is_possible() -> bool:
    # After a thread has run, macOS aborts a fork that touches Objective-C, as urllib does to look for a proxy.
    if not hasattr(os, "fork") or (sys.platform == "darwin" and "threading" in sys.modules):
        return False
    if not hasattr(os, "memfd_create"):
        try:
            os.close(_scratch_file())
        except OSError:
            return False
    return True


class ForkedScript:
    """It prints and reports into files, which a child that it leaves behind can neither hold open nor die of.

    It is forked at once, and waits for its turn: a first byte on its input. The one pipe from it is a bell, which it
    closes when it is done.
    """

    def __init__(self, prepared: script.Script, payload_size: int) -> None:
        self._script, self._job = prepared, prepared.job
        self._output = Output()
        self._stdout, self._stderr, self._reports = _scratch_file(), _scratch_file(), _scratch_file()
        self._its_stdin, self._stdin = os.pipe()
        self._bell, self._its_bell = os.pipe()
        self._feed_after = _FEED_AFTER_SECONDS + payload_size * _FEED_AFTER_SECONDS_A_BYTE
        self._pid = self._bytes_read = 0
        self._gives_up_at = 0.0
        self._last_words = ""  # the stack that it printed at its alarm
        self._called_run = self._finished = self._reaped = False
        self._start()

    def _start(self) -> None:
        try:
            self._pid = os.fork()
            if not self._pid:
                try:
                    self._script.run_in_this_process(
                        self._its_stdin, self._stdout, self._stderr, self._reports, self._its_bell
                    )
                finally:
                    os._exit(1)
        except OSError:
            self._close()
            raise
        finally:
            os.close(self._its_stdin)
            os.close(self._its_bell)

    def run(self, seconds: float) -> Output:
        output = self._output
        self._gives_up_at = time.monotonic() + seconds + _LATE_SECONDS
        try:
            os.write(self._stdin, b"\n")
            try:
                with Deadline(min(self._feed_after, seconds / 4)) as armed:
                    if armed:
                        os.read(self._bell, 1)
            except TimeUp:
                pass
            self._read_reports()
            if not self._finished:
                self._attend()
            output.stdout, output.stderr = _text_of(self._stdout), _text_of(self._stderr)
        finally:
            self._close()
            if self._pid and output.status in (None, -_SIGALRM):
                self._kill()
        if output.status == -_SIGALRM:
            # It lists the main thread last, innermost frame first.
            frames = frames_in(self._last_words.rpartition("hread 0x")[2])
            output.failure = output.failure or f"passed its timeout{place(frames, self._job.folder)}"
        return output

    def reap(self) -> None:
        """Collects it if it is done, so that it is no zombie where nobody else would."""
        if self._bell >= 0:  # its turn never came
            self._close()
            self._kill()
        if self._pid and not self._reaped:
            os.waitpid(self._pid, 0 if self._finished or self._output.status is None else os.WNOHANG)

    def _close(self) -> None:
        for descriptor in (self._stdin, self._bell, self._stdout, self._stderr, self._reports):
            if descriptor >= 0:
                os.close(descriptor)
        self._stdin = self._bell = self._stdout = self._stderr = self._reports = -1

    def _attend(self) -> None:
        """Feeds it the Event, and waits until it is done, has died, or has had its time."""
        import select

        unfed = memoryview(b"")
        if not self._called_run:
            os.set_blocking(self._stdin, False)
            with Deadline(self._gives_up_at - time.monotonic()):
                unfed = memoryview(self._job.line().encode())
        rung = False
        while not self._finished and time.monotonic() < self._gives_up_at:
            pipes = [] if rung else [self._bell], [self._stdin] if unfed else []
            ringing, hungry, _ = select.select(*pipes, [], 0.001 if rung else _POLL_SECONDS)
            rung = rung or bool(ringing)
            unfed = self._feed(unfed) if hungry else unfed
            pid, status = os.waitpid(self._pid, os.WNOHANG)
            self._read_reports()
            if pid:
                self._finished = self._reaped = True
                if self._output.status is None:
                    self._output.status = os.waitstatus_to_exitcode(status)
            elif max(os.fstat(each).st_size for each in (self._stdout, self._stderr)) > MAX_BYTES:
                self._output.failure, self._output.status = "printed more than 64 MiB", None
                return

    def _feed(self, unfed: memoryview) -> memoryview:
        try:
            unfed = unfed[os.write(self._stdin, unfed) :]
        except BrokenPipeError:
            unfed = memoryview(b"")
        if not unfed:
            os.close(self._stdin)
            self._stdin = -1
        return unfed

    def _read_reports(self) -> None:
        fresh = os.pread(self._reports, os.fstat(self._reports).st_size - self._bytes_read, self._bytes_read)
        for line in fresh.split(b"\n")[:-1]:
            self._bytes_read += len(line) + 1
            self._take(line.decode("utf-8", "replace"))

    def _take(self, report: str) -> None:
        output = self._output
        word, _, rest = report.partition(" ")
        if word == script.CALLED_RUN:
            self._called_run = True
        elif word == script.ALLOWED:
            output.answers.append(Decision.allow())
        elif word == script.ANSWERED:
            output.answers.append(Decision.from_dict(fastjson.loads(rest)))
        elif word == script.FAILED:
            output.failure = output.failure or fastjson.loads(rest)
        elif word == script.ENDED:
            output.status = int(rest)
            # A script with no answer yet may still print one from a thread, or as it exits.
            if output.answers or output.status or output.failure or os.fstat(self._stdout).st_size:
                self._gives_up_at = min(self._gives_up_at, time.monotonic() + _TIDYING_SECONDS)
        elif word == script.TIDY:
            self._finished = True
        else:
            self._last_words += report + "\n"

    def _kill(self) -> None:
        """With all that it started."""
        try:
            os.killpg(self._pid, _SIGKILL)
        except OSError:
            if not self._reaped:  # it has no group of its own yet
                os.kill(self._pid, _SIGKILL)


def _scratch_file() -> int:
    if hasattr(os, "memfd_create"):
        return os.memfd_create("crosshook")
    path = os.path.join(os.environ.get("TMPDIR") or "/tmp", f"crosshook-{os.urandom(8).hex()}")
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_EXCL, 0o600)
    os.unlink(path)
    os.pwrite(descriptor, b"\n", 0)  # raises on a full disk, where a print would break the script
    os.ftruncate(descriptor, 0)
    return descriptor


def _text_of(descriptor: int) -> str:
    size = min(os.lseek(descriptor, 0, os.SEEK_END), MAX_BYTES)
    return os.pread(descriptor, size, 0).decode("utf-8-sig", "replace") if size else ""
