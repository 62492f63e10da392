"""Runs a command line or a handler as a new program, under a deadline, and never waits for what it leaves running."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import threading

from crosshook.runtime import fastjson
from crosshook.runtime.codec.payload import MAX_BYTES
from crosshook.runtime.launcher import bytecode
from crosshook.runtime.launcher.job import Job, Output

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_DRAIN_SECONDS = 0.2  # a child of the command may keep its pipes open
_NOT_A_HANDLERS_OWN = ("node_modules", "site-packages")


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


def spawn(job: Job) -> Output:
    hook = job.hook
    command = [sys.executable, hook["file"], *hook["arguments"]] if "arguments" in hook else hook["command"]
    stdin = fastjson.dumps(job.event.to_dict()) + "\n"
    return Output(*run_shell(command, job.seconds, stdin=stdin, cwd=job.folder, environment=environment_of(job)))


def environment_of(job: Job) -> dict[str, str]:
    return {
        **os.environ,
        **job.variables,
        **_bytecode_variables(job.folder, job.hook.get("file")),
        "PYTHONPATH": os.pathsep.join([job.runtime, *job.import_path]),
    }


def _bytecode_variables(folder: str, script: str | None) -> dict[str, str]:
    """It may be Python: where it keeps its bytecode, once that is known to be fresh."""
    cache = getattr(bytecode.LOADER, "cache", None)
    if not cache or not os.access(cache, os.W_OK):
        return {"PYTHONDONTWRITEBYTECODE": "1"}
    prefix = os.path.join(cache, "python")
    _drop_stale(prefix, os.path.realpath(folder))
    if script and os.path.isabs(script):
        _drop_stale(prefix, os.path.dirname(os.path.realpath(script)))
    return {"PYTHONPYCACHEPREFIX": prefix, "CROSSHOOK_CODE": os.path.dirname(cache)}


def _drop_stale(prefix: str, folder: str) -> None:
    mirror = os.path.join(prefix, os.path.splitdrive(folder)[1].lstrip("\\/"))
    for here, folders, names in os.walk(mirror):
        folders[:] = [name for name in folders if name not in _NOT_A_HANDLERS_OWN]
        for name in names:
            kept, source = os.path.join(here, name), f"{folder}{here[len(mirror) :]}/{name.partition('.')[0]}.py"
            try:
                status = os.stat(source)
                if max(status.st_ctime_ns, status.st_mtime_ns) >= os.stat(kept).st_mtime_ns:
                    os.unlink(kept)
            except OSError:
                continue
