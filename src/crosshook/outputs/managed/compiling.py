"""Puts compiled code into a tree. Only root can write it there, which is not true of a user's cache.

Its bytes depend on the Python, so it is in neither the plan nor the manifest. A Python with none runs the source.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from crosshook.outputs.managed.installed import COMPILED, below
from crosshook.runtime.errors import CrosshookError

_SYSTEM_PYTHONS = ("/usr/bin/python3", "/usr/local/bin/python3") if sys.platform == "linux" else ()
_TOO_OLD = 78


def compile_into(root: Path, folder: str) -> None:
    """For this Python and this machine's own. `folder` is the managed one, as the target machine has it."""
    built = below(root, f"{folder}/.crosshook")
    shutil.rmtree(built / COMPILED, ignore_errors=True)
    for python in filter(os.path.isfile, (sys.executable, *_SYSTEM_PYTHONS)):
        command = [python, "-BEsS", str(built / "launch.py"), "--compile", f"{folder}/.crosshook"]
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
        if done.returncode not in (0, _TOO_OLD) and python == sys.executable:
            raise CrosshookError(f"the runtime could not be compiled into {built / COMPILED}: {done.stderr[-300:]}")
