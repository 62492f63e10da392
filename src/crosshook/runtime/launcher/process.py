"""Runs a command line or a handler as a new program, under a deadline, and never waits for what it leaves running."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import threading
import time

from crosshook.runtime.codec.payload import MAX_BYTES
from crosshook.runtime.launcher import bytecode
from crosshook.runtime.launcher.job import Job, Output
from crosshook.runtime.quoting import with_forward_slashes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Ended = tuple[int | None, bytes, bytes]

_PIPES: dict[str, Any] = {**dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE), "bufsize": 0}
_USUAL_FOLDERS = (
    "/opt/homebrew/bin", "/usr/local/bin", "~/.local/bin", "~/.volta/bin", "~/.bun/bin", "~/.cargo/bin",
    "~/.local/share/mise/shims", "~/.asdf/shims",
)  # fmt: skip
_DRAIN_SECONDS = 0.2  # a child of the command may keep its pipes open
_NOT_A_HANDLERS_OWN = ("node_modules", "site-packages")


class _Late(Exception):
    pass


def run_shell(
    command: str | list[str],
    seconds: float,
    *,
    stdin: str = "",
    cwd: str | None = None,
    environment: dict[str, str] | None = None,
) -> tuple[int | None, str, str]:
    """Its status, stdout and stderr. The status is None if it had to be killed.

    A text is read as sh reads it, on every system, and a list is run with no shell. On Windows it may raise NeedsBash.
    """
    command = with_forward_slashes(command) if isinstance(command, str) else command
    given = _with_usual_folders(dict(os.environ if environment is None else environment))
    run = _on_windows if os.name == "nt" else _run
    status, out, err = run(command, stdin.encode(), cwd or os.getcwd(), given, time.monotonic() + seconds)
    return status, out.decode("utf-8-sig", "replace").replace(os.linesep, "\n"), err.decode("utf-8", "replace")


def _with_usual_folders(environment: dict[str, str]) -> dict[str, str]:
    """An app that is started from the Dock has only the system's folders on PATH. A managed hook's PATH is fixed."""
    if sys.platform == "darwin" and not sys.flags.no_user_site:
        usual = map(os.path.expanduser, _USUAL_FOLDERS)
        environment["PATH"] = os.pathsep.join([environment.get("PATH", os.defpath), *usual])
    return environment


def _run(command: str | list[str], stdin: bytes, cwd: str, environment: dict[str, str], ends: float) -> Ended:
    shell = isinstance(command, str)
    child = subprocess.Popen(command, shell=shell, cwd=cwd, env=environment, start_new_session=True, **_PIPES)
    return _attend(child, stdin, ends, lambda: os.killpg(child.pid, signal.SIGKILL))


def _on_windows(command: str | list[str], stdin: bytes, cwd: str, environment: dict[str, str], ends: float) -> Ended:
    from crosshook.runtime.launcher.windows import family, plain_sh, programs

    started_ones = family.Family()

    def start(argv: list[str], stdin: bytes, cwd: str, environment: dict[str, str]) -> tuple[int, bytes, bytes]:
        try:
            started = programs.startable(argv, cwd, environment)
            child = subprocess.Popen(started, cwd=cwd, env=environment, creationflags=family.SUSPENDED, **_PIPES)
        except OSError:
            return 127, b"", f"sh: 1: {argv[0]}: not found\n".encode(errors="replace")
        started_ones.take(child)
        status, out, err = _attend(child, stdin, ends, started_ones.end)
        if status is None:
            raise _Late(out, err)
        return status, out, err

    environment = {"PYTHONUTF8": "1", **environment, "PYTHONIOENCODING": "utf-8"}  # as on other systems
    try:
        if isinstance(command, list):
            return start(command, stdin, cwd, environment)
        if (statements := plain_sh.plain_statements(command)) is None:
            return start(programs.in_bash(command, environment), stdin, cwd, environment)
        shell = plain_sh.PlainShell(start, cwd, environment)
        return shell.run(statements, stdin), bytes(shell.stdout), bytes(shell.stderr)
    except _Late as late:
        return None, late.args[0], late.args[1]


def _attend(child: subprocess.Popen[bytes], stdin: bytes, ends: float, end_them_all: Callable[[], object]) -> Ended:
    out, err = bytearray(), bytearray()
    _started(_feed, child.stdin, stdin)
    readers = [_started(_collect, child.stdout, out), _started(_collect, child.stderr, err)]
    waiter = _started(child.wait)  # wait(timeout) would poll, and answer late
    waiter.join(ends - time.monotonic())
    late = waiter.is_alive()
    if late:
        end_them_all()
        child.kill()
    for reader in readers:
        reader.join(_DRAIN_SECONDS)
    return None if late else child.returncode, bytes(out), bytes(err)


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
    command = [sys.executable, hook["file"], *hook["arguments"]] if "arguments" in hook else _line_of(job)
    stdin = job.line()
    environment, ends = environment_of(job), time.monotonic() + job.seconds
    output = Output(*run_shell(command, job.seconds, stdin=stdin, cwd=job.folder, environment=environment))
    met_cut_bytecode = output.status and "_compile_bytecode" in output.stderr
    if met_cut_bytecode and (prefix := _bytecode_variables(job.folder, None).get("PYTHONPYCACHEPREFIX")):
        import shutil

        shutil.rmtree(prefix, ignore_errors=True)  # Python never mends cut bytecode
        seconds = ends - time.monotonic()
        return Output(*run_shell(command, seconds, stdin=stdin, cwd=job.folder, environment=environment_of(job)))
    return output


def _line_of(job: Job) -> str:
    """A script that was committed from Windows has no executable bit."""
    line, script = job.hook["command"], job.hook.get("file", "")
    path = os.path.join(job.folder, script)
    if "/" not in script or not line.lstrip("'\"").startswith(script) or os.access(path, os.X_OK):
        return line
    from crosshook.runtime.launcher.windows.programs import shebang

    return " ".join([*shebang(path), line])


def environment_of(job: Job) -> dict[str, str]:
    """Where hook.sh has had to find another Python, that is a handler's `python3` too."""
    found = os.environ.get("CROSSHOOK_FOUND_PYTHON")
    return {
        **os.environ,
        **({"PATH": os.pathsep.join([found, os.environ.get("PATH", os.defpath)])} if found else {}),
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
                # Windows keeps no time of change that a tool cannot set back.
                if os.name == "nt" or max(status.st_ctime_ns, status.st_mtime_ns) >= os.stat(kept).st_mtime_ns:
                    os.unlink(kept)
            except OSError:
                continue
