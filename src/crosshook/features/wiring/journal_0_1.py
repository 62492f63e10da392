"""Gets a trace out of the launcher of 0.1.0, in a repo that nobody has synced since.

That launcher writes none, but it prints a journal of each hook's answer to hook.sh. A stand-in python3 keeps a copy.
"""

from __future__ import annotations

import json
import os
import shlex
import shutil
from pathlib import Path

from crosshook.runtime.codec.call import Call
from crosshook.runtime.decision import Decision, combine
from crosshook.runtime.engine.compiled import TraceSummary
from crosshook.runtime.engine.degrading import degraded

_STEP, _REPLY = "crosshook-step:", "crosshook-reply-"
_STAND_IN = """#!/bin/sh
PATH={path}
said=$({python} "$@")
status=$?
printf '%s\\n' "$said" >> {journal}
printf '%s\\n' "$said"
exit $status
"""


def wrote(folder: Path) -> bool:
    return (folder / "warmstart.py").exists()


def listening_path(scratch: Path) -> str:
    """The PATH under which its journal is copied into `scratch`."""
    path, python = os.environ.get("PATH", os.defpath), shutil.which("python3")
    if python:
        words = {"path": path, "python": python, "journal": str(scratch / "journal")}
        (scratch / "python3").write_text(_STAND_IN.format_map({key: shlex.quote(word) for key, word in words.items()}))
        (scratch / "python3").chmod(0o700)
    return f"{scratch}{os.pathsep}{path}"


def summary(scratch: Path, call: Call) -> TraceSummary | None:
    """None if the launcher gave no reply."""
    journal = scratch / "journal"
    lines = journal.read_text("utf-8", "replace").splitlines() if journal.exists() else []
    if not any(line.startswith(_REPLY) for line in lines):
        return None
    steps = [json.loads(line.removeprefix(_STEP)) for line in lines if line.startswith(_STEP)]
    runs = {step["ran"]: step for step in steps if "ran" in step}
    asked = combine(Decision.from_dict(run["said"]) for run in runs.values() if run["said"])
    told = degraded(asked, call)
    failures = {name: run["failure"] for name, run in runs.items() if run["failure"]}
    if not runs and any("winding_up" in step for step in steps) and (call.fault() or not call.payload):
        failures["all"] = "could not read the payload"
    return {
        "asked": asked.outcome,
        "told": told.outcome,
        "degraded": list(told.degraded),
        "would": None,
        "failures": failures,
        "notices": [],
    }
