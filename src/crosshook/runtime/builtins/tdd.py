"""Objects to an edit of source code until the session has edited a test, or seen one fail."""

from __future__ import annotations

import re

from crosshook.runtime.decision import Decision
from crosshook.runtime.effects.call_effects import effects_of
from crosshook.runtime.effects.shell.options import names
from crosshook.runtime.engine.builtin import HookSetup
from crosshook.runtime.engine.trace import Trace
from crosshook.runtime.event import Event
from crosshook.runtime.matching.globs import alternatives, matches
from crosshook.runtime.matching.spelling import anchored, portable, real
from crosshook.runtime.rules.evaluating import file_meets
from crosshook.runtime.rules.records import of_paths
from crosshook.runtime.store.sessions import Tally

EVENTS = ("pre_tool", "post_tool", "tool_failure")
TOOLS = ("shell", "write", "edit")
TABLE = "tdd"

_SUFFIXES = "py js jsx mjs cjs ts tsx go rs java kt scala rb php c h cc cpp hpp cs swift ex exs dart lua vue svelte"
DEFAULT_SOURCES = [f"*.{suffix}" for suffix in _SUFFIXES.split()]
DEFAULT_TESTS = ["test/*", "tests/*", "spec/*", "__tests__/*", "test_*", "conftest.py", "*_test.*", "*_spec.*"]
DEFAULT_TESTS += ["*.test.*", "*.spec.*", "*Test.*", "*Tests.*"]
_RUNNERS = names("pytest unittest tox nox jest vitest mocha rspec phpunit ctest")
_WITH_TEST_WORD = names("npm pnpm yarn bun deno go cargo make mvn gradle gradlew dotnet mix")
_FAILED = (
    r"""\b[1-9]\d* (failed|failing|failures?|errors?)\b|\bFAIL(ED|URE)?\b|(?i:exit(ed with)?[ _]code)\W{1,3}[1-9]"""
)


def handle(event: Event, setup: HookSetup) -> Decision | None:
    if event.event != "pre_tool":
        return None
    tests, sources = _edited(event, setup)
    if tests or not sources or _earned(event, setup).count():
        return None
    if not (setup.trial or _earned(event, setup).can_be_kept()):
        return Decision.warn(f"tdd: it cannot keep its state in {setup.state_folder}, so it lets every edit through.")
    reason = f"Test first: write or change a test, or run one that fails, before you edit {sources[0]}."
    return Decision(setup.table.get("outcome", "deny"), reason, evidence={"rule": "tdd"})


def record(trace: Trace, setup: HookSetup) -> None:
    event = trace.event
    if setup.trial or _earned(event, setup).count():
        return
    edits_test = event.event != "tool_failure" and trace.decision.outcome != "deny" and _edited(event, setup)[0]
    failed = event.event == "tool_failure" or re.search(_FAILED, (event.output or "")[-20_000:])
    if edits_test or (failed and event.kind == "shell" and _runs_tests(event, setup)):
        _earned(event, setup).add()


def _earned(event: Event, setup: HookSetup) -> Tally:
    return Tally(setup.root, "tdd", event.agent, event.session_id)


def _edited(event: Event, setup: HookSetup) -> tuple[list[str], list[str]]:
    """The tests and the source files that the call writes, from the project's root."""
    root, twin = real(portable(setup.root)) + "/", effects_of(event, setup.root).checkouts.twin
    written = (real(portable(f.new_path or f.path)) for f in event.files if f.action not in ("read", "delete"))
    paths = (real(twin(path) or path) for path in written)
    inside = [path[len(root) :] for path in paths if path.startswith(root)]
    tests = [name for name in inside if _is_among("tests", DEFAULT_TESTS, name, event, setup)]
    return tests, [n for n in inside if n not in tests and _is_among("sources", DEFAULT_SOURCES, n, event, setup)]


def _is_among(key: str, default: list[str], name: str, event: Event, setup: HookSetup) -> bool:
    """Here a pattern also counts from any folder, with a `*` that crosses folders."""
    patterns = [each for pattern in setup.table.get(key, default) for each in (pattern, *alternatives(pattern))]
    if any(matches(each, name) or matches(f"*/{each}", name) for each in patterns):
        return True
    path = anchored(name, setup.root)
    return key in setup.table and file_meets(
        of_paths(setup.table[key]), path, setup.root, effects_of(event, setup.root)
    )


def _runs_tests(event: Event, setup: HookSetup) -> bool:
    own = setup.table.get("command")
    if own and own in (event.command or ""):
        return True
    for command in effects_of(event, setup.root).commands:
        module = command.args[1] if command.args[:1] == ["-m"] and command.args[1:] else None
        if {command.name, module} & _RUNNERS or (command.name in _WITH_TEST_WORD and "test" in command.args[:2]):
            return True
    return False
