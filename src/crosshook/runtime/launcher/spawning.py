"""Runs a handler as a new program, with the Event on its stdin. Where there is no fork, Python scripts run so too."""

from __future__ import annotations

import os
import sys

from crosshook.runtime import fastjson
from crosshook.runtime.launcher import bytecode
from crosshook.runtime.launcher.job import Job, Output
from crosshook.runtime.launcher.process import run_shell

_NOT_A_HANDLERS_OWN = ("node_modules", "site-packages")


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
