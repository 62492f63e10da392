import pytest

from crosshook import Event
from crosshook.runtime.builtins import context
from crosshook.runtime.engine.builtin import HookSetup


def given(project, agent, table, events=context.EVENTS):
    """The context at the start of a session, and at two prompts."""
    setup = HookSetup(table, str(project.root), events=events)
    with project.entered():
        moments = [name for name in ("session_start", "prompt_submit", "prompt_submit") if name in events]
        return [context.handle(Event(agent, name, session_id="s"), setup) for name in moments]


@pytest.mark.parametrize(
    ("agent", "table", "events", "heard"),
    [
        ("claude_code", {}, context.EVENTS, [True, False, False]),
        ("hermes", {}, context.EVENTS, [False, True, False]),
        ("claude_code", {"when": "prompt"}, context.EVENTS, [False, True, True]),
        ("claude_code", {}, ("prompt_submit",), [True, True]),
        ("cursor", {"when": "prompt"}, context.EVENTS, [True, True, True]),
    ],
)
def test_the_text_goes_where_this_agent_will_hear_it(project, agent, table, events, heard):
    project.put("notes.md", b"\xef\xbb\xbfUse\r\npnpm.\r\n")
    answers = given(project, agent, {"files": ["notes.md"], "command": "echo main", **table}, events)
    assert [answer is not None for answer in answers] == heard
    assert {answer.context for answer in answers if answer} == {"# notes.md\nUse\npnpm.\n\n# echo main\nmain"}


def test_what_is_cut_or_missing_is_said(project):
    project.put("big.md", "x" * 50_000)
    answer = given(project, "claude_code", {"files": ["gone.md", "big.md"], "max_characters": 99_999})[0]
    assert len(answer.context) == 10_000 and answer.outcome == "warn"
    assert "gone.md: No such file" in answer.reason and "cut to 10000" in answer.reason
