"""The contract that every agent's folder must meet. A new folder is picked up with no change here."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crosshook import OUTCOMES, Decision, handle, parse, testing
from crosshook.runtime.codec import dialect
from crosshook.runtime.codec.call import Call
from crosshook.runtime.codec.reply import encode
from crosshook.runtime.engine.degrading import degraded

PAYLOADS = Path(__file__).parents[2] / "payloads"
EXPECTED = json.loads((PAYLOADS / "expected.json").read_text())
SAMPLES = sorted(f"{path.parent.name}/{path.stem}" for path in PAYLOADS.glob("*/*.json"))
HOOKED = [agent for agent in dialect.agent_ids() if dialect.load(agent).events]
CHECKED = ["event", "tool_use_id", "cwd", "kind", "command", "content", "url", "prompt", "status"]
CHECKED += ["mcp_server", "mcp_tool", "mcp_url", "mcp_command"]


@pytest.mark.parametrize("sample", SAMPLES)
@pytest.mark.usefixtures("made_up_folders")
def test_a_sample_normalises_and_is_recognised(sample):
    payload = (PAYLOADS / f"{sample}.json").read_bytes()
    event, expected = parse(payload), EXPECTED[sample]
    assert event.agent == sample.partition("/")[0] and event.raw == json.loads(payload)
    assert {name: getattr(event, name) for name in CHECKED} == {name: expected.get(name) for name in CHECKED}
    assert (event.output and event.output[:40]) == expected.get("output")
    files = [
        [file.action, file.path.replace(Path.cwd().as_posix(), "."), *filter(None, [file.new_path])]
        for file in event.files
    ]
    assert files == expected.get("files", [])


@pytest.mark.parametrize("agent", HOOKED)
def test_an_agent_has_a_sample_of_its_gate(agent):
    assert any(name.startswith(f"{agent}/") and fields["event"] == "pre_tool" for name, fields in EXPECTED.items())


@pytest.mark.parametrize(
    ("event", "holds"),
    [
        (testing.write("/p/a.txt", "KEY\n"), lambda event: event.content == "KEY\n" and event.paths == ["/p/a.txt"]),
        (
            testing.edit("/p/a.txt", "OLD", "KEY"),
            lambda event: event.content.strip() == "KEY" and event.path == "/p/a.txt",
        ),
        (testing.shell("cat > /p/a <<E\nKEY\nE"), lambda event: event.content == "KEY\n" and event.kind == "shell"),
        (testing.mcp("db", "query", {"q": 1}), lambda event: (event.kind, event.mcp_tool) == ("mcp", "query")),
    ],
    ids=["write", "edit", "heredoc", "mcp"],
)
@pytest.mark.usefixtures("made_up_folders")
def test_one_policy_holds_in_every_dialect(event, holds):
    answers = testing.outcomes(lambda event: Decision.deny("no") if holds(event) else None, event)
    assert {agent: decision.outcome for agent, decision in answers.items()} == dict.fromkeys(HOOKED, "deny")


@pytest.mark.parametrize("agent", HOOKED)
def test_every_outcome_at_every_event_is_sent_as_it_is_or_degraded_aloud(agent):
    spoken = dialect.load(agent)
    shell = testing.payload_for(testing.shell("ls"), agent)[1]
    for native, spec in spoken.events.items():
        call = Call(spoken, shell if spec["event"] == "pre_tool" else {}, native)
        for outcome in OUTCOMES:
            result = degraded(Decision(outcome, "why", command="ls -l" if outcome == "transform" else None), call)
            reply = encode(result, call)
            heard = testing.read_reply(agent, native, reply.stdout, reply.stderr, reply.exit_code)
            assert (result.outcome == outcome) != bool(result.degraded), (native, outcome)
            if result.outcome in ("deny", "escalate", "transform", "vouch"):
                assert heard.outcome == result.outcome or heard.context, (native, outcome)
            else:
                assert heard.outcome in ("allow", "warn") or heard.context, (native, outcome)
            assert "why" in reply.stdout + reply.stderr or outcome in ("allow", "vouch"), (native, outcome)
            if native in spoken.natives("pre_tool") and outcome in ("deny", "escalate", "transform"):
                assert result.outcome in ("deny", "escalate", "transform"), (native, outcome)


def json_values(words):
    text = st.sampled_from(words) | st.text(max_size=8)
    leaves = st.none() | st.booleans() | st.integers() | text
    return st.recursive(
        leaves, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(text, inner, max_size=4), max_leaves=8
    )


WORDS = [
    "command",
    "content",
    "file_path",
    "path",
    "edits",
    "new_string",
    "input",
    "patch",
    "url",
    "text",
    "stdout",
    "output",
    "args",
]


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.sampled_from(SAMPLES), st.data())
def test_no_value_in_any_field_makes_the_codec_raise(sample, data):
    holder = payload = json.loads((PAYLOADS / f"{sample}.json").read_text())
    key = data.draw(st.sampled_from(sorted(holder)))
    while isinstance(holder[key], dict) and holder[key] and data.draw(st.booleans()):
        holder = holder[key]
        key = data.draw(st.sampled_from(sorted(holder)))
    holder[key] = data.draw(json_values(WORDS))
    agent = sample.partition("/")[0]
    assert parse(payload, agent).to_dict()["agent"] == agent
    assert handle(payload, lambda event: Decision.transform(command="ls")).exit_code in (0, 2)
