"""Whether `builtin:notify` can reach its webhook. Nothing is sent to find out."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from crosshook.config import Config
from crosshook.config.layers import resolve_with_local
from crosshook.doctor.diagnosis import NOTE, PROBLEM, Diagnosis
from crosshook.editing import read_data
from crosshook.runtime.builtins._webhook import failure_note


def failures(config: Config) -> Iterator[Diagnosis]:
    layers = (layer.config for layer in resolve_with_local(config).layers)
    wired = [each.data.get("notify", {}) for each in layers if any(hook.builtin == "notify" for hook in each.hooks)]
    tables = [table for table in wired if table.keys() & {"webhook", "webhook_env"}]
    if not tables:
        return
    for variable in (table["webhook_env"] for table in tables if "webhook" not in table):
        if not os.environ.get(variable, "").startswith(("http://", "https://")):
            yield Diagnosis(NOTE, f"{variable} holds no webhook address here", "Set it where the agent is started")
    if note := read_data(Path(failure_note(str(config.scope.project_in_use().root)))):
        what = f"the webhook's last message failed, at {note.get('time')}: {note.get('cause')}"
        yield Diagnosis(PROBLEM, what, "Check its address under [notify]. The next message that arrives clears this")
