"""Whether `builtin:notify` can reach its webhook. Nothing is sent to find out."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from crosshook.config import Config
from crosshook.doctor.diagnosis import NOTE, PROBLEM, Diagnosis
from crosshook.editing import read_data
from crosshook.runtime.builtins._webhook import failure_note


def failures(config: Config) -> Iterator[Diagnosis]:
    table = config.data.get("notify", {})
    if not any(hook.builtin == "notify" for hook in config.hooks) or table.keys().isdisjoint(
        ("webhook", "webhook_env")
    ):
        return
    variable = table.get("webhook_env")
    if "webhook" not in table and not os.environ.get(variable, "").startswith(("http://", "https://")):
        yield Diagnosis(NOTE, f"{variable} holds no webhook address here", "Set it where the agent is started")
    if note := read_data(Path(failure_note(str(config.scope.project_in_use().root)))):
        what = f"the webhook's last message failed, at {note.get('time')}: {note.get('cause')}"
        yield Diagnosis(PROBLEM, what, "Check its address under [notify]. The next message that arrives clears this")
