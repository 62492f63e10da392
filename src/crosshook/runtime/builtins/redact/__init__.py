"""Hides secrets from what a tool gives the model.

writing_back   keeps our marker from taking the place of a real value
failed_output  hides them in the shell itself, where an agent lets no hook replace a failed command's output
"""

from __future__ import annotations

import os

from crosshook.runtime.decision import Decision
from crosshook.runtime.secrets import REDACTED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.engine.builtin import HookSetup
    from crosshook.runtime.event import Event

# Being a gate at pre_tool, it also keeps the tool from running when the launcher cannot.
EVENTS = ("session_start", "pre_tool", "post_tool", "tool_failure")
TABLE = "guard"  # for `secret_paths`
TIMEOUT = 30
WITHHOLDS = True


def handle(event: Event, setup: HookSetup) -> Decision | None:
    if event.event == "session_start":
        _prepare_the_shell(event, setup)
        return None
    if event.event == "pre_tool":
        if REDACTED not in str(event.input):
            return None
        from crosshook.runtime.builtins.redact.writing_back import refusal

        return refusal(event, setup)
    if not (output := event.output):
        return None
    from crosshook.runtime.secrets.hiding import hidden

    shown = hidden(output, setup.secrets)
    if shown == output:
        return None
    from crosshook.runtime.builtins.redact.writing_back import markers_seen

    if not setup.trial:
        markers_seen(event, setup).add()
    return Decision.transform(
        output=shown, reason="Secrets in this output were to be hidden.", evidence={"rule": "redact"}
    )


def _prepare_the_shell(event: Event, setup: HookSetup) -> None:
    from crosshook.runtime.codec import dialect

    spoken = dialect.find(event.agent)
    file = spoken and os.environ.get(spoken.data.get("shell_start_variable", ""))
    if file and not (setup.trial or setup.observing):
        from crosshook.runtime.builtins.redact.failed_output import trap

        with open(file, "a", encoding="utf-8", errors="surrogateescape", newline="\n") as script:
            script.write(trap(setup))
