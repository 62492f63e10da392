"""Objects to an edit of source code until the session has edited a test, or seen one fail."""

from __future__ import annotations

import os
import re
from fnmatch import fnmatchcase

from crosshook.runtime.decision import Decision
from crosshook.runtime.tally import Tally

TYPE_CHECKING = False
if TYPE_CHECKING:
    from crosshook.runtime.dispatch import Trace
    from crosshook.runtime.event import Event
    from crosshook.runtime.setting import Setting

EVENTS = ("pre_tool", "post_tool", "tool_failure")
TOOLS = ("shell", "write", "edit")
TABLE = "tdd"

_SUFFIXES = "py js jsx mjs cjs ts tsx go rs java kt scala rb php c h cc cpp hpp cs swift ex exs dart lua vue svelte"
DEFAULT_SOURCES = [f"*.{suffix}" for suffix in _SUFFIXES.split()]
DEFAULT_TESTS = ["test/*", "tests/*", "spec/*", "__tests__/*", "test_*", "conftest.py", "*_test.*", "*_spec.*"]
DEFAULT_TESTS += ["*.test.*", "*.spec.*", "*Test.*", "*Tests.*"]
_RUNNERS = {"pytest", "unittest", "tox", "nox", "jest", "vitest", "mocha", "rspec", "phpunit", "ctest"}
_WITH_TEST_WORD = {
    "npm",
    "pnpm",
    "yarn",
    "bun",
    "deno",
    "go",
    "cargo",
    "make",
    "mvn",
    "gradle",
    "gradlew",
    "dotnet",
    "mix",
}
_FAILED = (
    r"""\b[1-9]\d* (failed|failing|failures?|errors?)\b|\bFAIL(ED|URE)?\b|(?i:exit(ed with)?[ _]code)\W{1,3}[1-9]"""
)


def handle(event: Event, setting: Setting) -> Decision | None:
    if event.event != "pre_tool":
        return None
    tests, sources = _edited(event, setting)
    if tests or not sources or _earned(event, setting).count():
        return None
    reason = f"Test first: write or change a test, or run one that fails, before you edit {sources[0]}."
    return Decision(setting.table.get("outcome", "deny"), reason, evidence={"rule": "tdd"})


def record(trace: Trace, setting: Setting) -> None:
    event = trace.event
    if setting.trial or _earned(event, setting).count():
        return
    edits_test = event.event != "tool_failure" and trace.decision.outcome != "deny" and _edited(event, setting)[0]
    failed = event.event == "tool_failure" or re.search(_FAILED, (event.output or "")[-20_000:])
    if edits_test or (failed and event.kind == "shell" and _runs_tests(event, setting)):
        _earned(event, setting).add()


def _earned(event: Event, setting: Setting) -> Tally:
    return Tally(setting.root, "tdd", event.agent, event.session_id)


def _edited(event: Event, setting: Setting) -> tuple[list[str], list[str]]:
    """The tests and the source files that the call writes, from the project's root."""
    root = os.path.join(os.path.realpath(setting.root), "")
    paths = (
        os.path.realpath(file.new_path or file.path) for file in event.files if file.action not in ("read", "delete")
    )
    names = [path[len(root) :].replace(os.sep, "/") for path in paths if path.startswith(root)]
    tests = [name for name in names if _matches(name, setting.table.get("tests", DEFAULT_TESTS))]
    return tests, [n for n in names if n not in tests and _matches(n, setting.table.get("sources", DEFAULT_SOURCES))]


def _matches(name: str, patterns: list[str]) -> bool:
    return any(fnmatchcase(name, pattern) or fnmatchcase(name, f"*/{pattern}") for pattern in patterns)


def _runs_tests(event: Event, setting: Setting) -> bool:
    from crosshook.runtime.shell.walk import walk

    own = setting.table.get("command")
    if own and own in (event.command or ""):
        return True
    for command in walk(event.command or "", event.cwd).commands:
        module = command.args[1] if command.args[:1] == ["-m"] and command.args[1:] else None
        if {command.name, module} & _RUNNERS or (command.name in _WITH_TEST_WORD and "test" in command.args[:2]):
            return True
    return False
