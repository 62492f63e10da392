import ast
from pathlib import Path

import pytest

from crosshook import Decision, testing
from crosshook.runtime import engine
from crosshook.runtime.codec import dialect
from crosshook.runtime.codec.call import Call
from crosshook.runtime.engine.circumstances import Circumstances
from crosshook.runtime.engine.deciding import decide
from crosshook.runtime.engine.trace import HookRun

BROKEN = None
PURE = ("deciding", "judging", "degrading", "trace")


def decided(answers, agent="claude_code", event=None, paused=False, **keys):
    """`answers` are by hook; `keys` give a hook's name the further keys of its table."""
    native, payload = testing.payload_for(event or testing.shell("ls"), agent)
    hooks = [{"name": name, "command": name, "on_error": "deny", **keys.get(name, {})} for name in answers]

    def run_hook(hook, call):
        said = answers[hook["name"]]
        return HookRun(hook["name"], said, None if said else "raised KeyError")

    given = Circumstances()
    given.paused = paused
    return decide(Call(dialect.load(agent), payload, native), hooks, run_hook, given)


def test_the_trace_holds_what_was_asked_and_what_the_agent_is_told():
    trace = decided({"a": Decision.warn("hm"), "b": Decision.ask("sure?")}, "codex_cli")
    assert [run.name for run in trace.runs] == ["a", "b"]
    assert (trace.asked.outcome, trace.decision.outcome) == ("escalate", "deny")
    assert trace.summary()["degraded"] == ["Codex CLI would ask nobody here, so the answer is no"]


@pytest.mark.parametrize(
    ("options", "outcome"),
    [
        ({}, "deny"),
        ({"paused": True}, "allow"),
        ({"a": {"on_error": "allow"}}, "allow"),
        ({"event": testing.stop()}, "allow"),
    ],
)
def test_a_broken_hook_blocks_only_as_a_gate(options, outcome):
    trace = decided({"a": BROKEN}, **options)
    assert trace.decision.outcome == outcome
    assert trace.summary()["failures"] == {"a": "raised KeyError"}
    assert bool(trace.notices) == (outcome == "allow")


@pytest.mark.parametrize("said", [Decision.deny("no", context="psst"), Decision.transform(command="x"), BROKEN])
def test_a_hook_that_only_observes_changes_nothing(said):
    trace = decided({"a": said, "b": Decision.allow()}, a={"mode": "observe"})
    assert (trace.decision, trace.notices) == (Decision.allow(), [])
    assert trace.would == said


def test_what_combines_the_answers_imports_nothing_that_reaches_the_process():
    sources = [Path(engine.__file__).with_name(f"{name}.py").read_text("utf-8") for name in PURE]
    nodes = [node for source in sources for node in ast.walk(ast.parse(source))]
    imported = {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    imported |= {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    assert {name for name in imported if not name.startswith("crosshook.")} == {
        "__future__",
        "collections.abc",
        "typing",
    }
