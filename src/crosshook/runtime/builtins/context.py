"""Gives the model files, or a command's output, when a session starts or with each prompt."""

from __future__ import annotations

import os

from crosshook.runtime.codec import dialect
from crosshook.runtime.decision import Decision
from crosshook.runtime.store.sessions import Tally
from crosshook.runtime.values import saved_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from crosshook.runtime.engine.builtin import HookSetup
    from crosshook.runtime.event import Event

EVENTS = ("session_start", "prompt_submit")
ON_ERROR = "allow"
TABLE = "context"

DEFAULT_COMMAND = "git status --short --branch"
DEFAULT_MAX_CHARACTERS = 10_000
_CUT = "\n[cut]"


def handle(event: Event, setup: HookSetup) -> Decision | None:
    spoken = dialect.load(event.agent)
    if not _is_due(event, setup, spoken):
        return None
    wanted = setup.table.get("max_characters", DEFAULT_MAX_CHARACTERS)
    limit = min(wanted, spoken.data.get("context_limit", wanted))
    problems: list[str] = []
    text = "\n\n".join(_sections(setup, limit, problems))
    if len(text) > limit:
        text = text[: limit - len(_CUT)] + _CUT
        problems.append(f"the text was cut to {limit} characters")
    if problems:
        return Decision.warn(f"crosshook context: {'; '.join(problems)}", context=text or None)
    return Decision.allow(context=text or None)


def _is_due(event: Event, setup: HookSetup, spoken: dialect.Dialect) -> bool:
    def heard_at(name: str) -> bool:
        return name in setup.events and spoken.honours(name, "context")

    once = setup.table.get("when", "session_start" if "session_start" in setup.events else "prompt") != "prompt"
    if event.event == "session_start":
        return not heard_at("prompt_submit") or (once and heard_at("session_start"))
    if event.event != "prompt_submit" or not once:
        return True
    if heard_at("session_start") or not heard_at("prompt_submit"):
        return False
    # This agent takes no context when a session starts, so the first prompt carries it.
    given = Tally(setup.root, "context", event.agent, event.session_id)
    first = not given.count()
    if first and not setup.trial:
        given.add()
    return first


def _sections(setup: HookSetup, limit: int, problems: list[str]) -> Iterator[str]:
    table = setup.table
    for name in table.get("files", ()):
        try:
            with open(os.path.join(setup.base, os.path.expanduser(name)), "rb") as file:
                data = file.read(4 * limit + 4)
        except OSError as error:
            problems.append(f"{name}: {error.strerror}")
            continue
        text = saved_text(data)
        yield f"# {name}\n" + text.replace("\r\n", "\n").strip()
    command = table.get("command", None if "files" in table else DEFAULT_COMMAND)
    if command:
        from crosshook.runtime.launcher.process import run_shell

        status, output, _ = run_shell(command, setup.seconds * 0.8, cwd=setup.root)
        if status != 0:
            problems.append(f"`{command}` {'took too long' if status is None else f'exited with status {status}'}")
        if output.strip():
            yield f"# {command}\n{output.strip()}"
