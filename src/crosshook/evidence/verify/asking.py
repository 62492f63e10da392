"""Puts calls to the installed commands of a sandbox's copy, as `try` does. No agent sees them.

It runs as a process of its own in the sandbox, because the commands take their HOME from the environment.
"""

import dataclasses
import json
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypedDict

from crosshook import Event
from crosshook.config import Scope
from crosshook.evidence.trying import Answer, scopes_in_force, trial_session, try_event
from crosshook.evidence.verify.fresh_copy import FreshCopy, put
from crosshook.rig import Sandbox
from crosshook.runtime import testing
from crosshook.runtime.builtins.guard.live_git import TRIAL_WORK
from crosshook.runtime.decision import DENY
from crosshook.runtime.event import POST_TOOL
from crosshook.runtime.store.memory import TRIAL_RUNS

# A builder of `crosshook.testing`, its arguments, and the agents in whose dialects to ask.
Question = tuple[str, Sequence[Any], Sequence[str]]


class Circumstances(TypedDict, total=False):
    after: bool  # the tool has finished
    branch: str
    files: dict[str, str]
    before: list[tuple[str, list[str]]]  # earlier calls of the session
    with_work: bool  # the guard takes it that there is uncommitted work to lose


def ask(
    sandbox: Sandbox, questions: Sequence[Question], circumstances: Sequence[Circumstances] = ()
) -> list[list[Answer]]:
    asked = list(zip(questions, circumstances or [Circumstances()] * len(questions), strict=True))
    printed = sandbox.run_module(__name__, stdin=json.dumps(asked)).stdout
    return [[Answer(**answer) for answer in answers] for answers in json.loads(printed)]


def event_of(kind: str, arguments: Sequence[Any], after: bool = False) -> Event:
    event: Event = getattr(testing, kind)(*arguments, **({"event": POST_TOOL} if after else {}))
    return event


@contextmanager
def _on_branch(branch: str | None) -> Iterator[None]:
    """The copy's own HEAD moves, so a handler that asks git gets the same answer as a rule."""
    head = Path(".git/HEAD")
    if branch is None:
        yield
        return
    former = head.read_bytes()
    head.write_text(f"ref: refs/heads/{branch}\n", "utf-8")
    try:
        yield
    finally:
        head.write_bytes(former)


def _tell_the_story(given: Circumstances, agents: Sequence[str], scopes: list[Scope]) -> list[str]:
    """Gives the calls that were denied, and so did not happen."""
    denied = []
    for name, text in given.get("files", {}).items():
        put(name, text)
    for kind, arguments in given.get("before", ()):
        answers = try_event(event_of(kind, arguments), agents, *scopes)
        is_denied = any((each.asked or each.outcome) == DENY for each in answers)
        denied += [f"the earlier {kind} of {arguments[0]} was denied"] * is_denied
        if kind == "prompt" or is_denied:
            continue
        if kind == "write":
            put(*arguments)
        elif kind == "edit":
            name, old, new = arguments
            put(name, Path(name).read_text("utf-8").replace(old, new, 1) if os.path.isfile(name) else new)
        try_event(event_of(kind, arguments, after=True), agents, *scopes)
    return denied


def main() -> None:
    scopes, copy = scopes_in_force(Scope.project(".")), FreshCopy()
    replies = []
    for (kind, arguments, agents), given in json.load(sys.stdin):
        os.environ.pop(TRIAL_WORK, None)
        os.environ.update({TRIAL_WORK: "1"} if given.get("with_work") else {})
        with copy.changed(), _on_branch(given.get("branch")), trial_session():
            denied = _tell_the_story(given, agents, scopes)
            for run in filter(Path.is_file, Path(os.environ[TRIAL_RUNS]).iterdir()):
                run.unlink()  # the files may have changed since
            answers = try_event(event_of(kind, arguments, given.get("after", False)), agents, *scopes)
        replies.append([dataclasses.replace(each, reason=each.reason or "; ".join(denied) or None) for each in answers])
    json.dump(replies, sys.stdout, default=dataclasses.asdict)


if __name__ == "__main__":
    main()
