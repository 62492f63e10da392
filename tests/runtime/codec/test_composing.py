"""The builders of `crosshook.testing`, judged by the payloads that were recorded and not by our own dialects."""

from pathlib import Path

import pytest

from crosshook import parse, testing

RECORDED = [parse(path.read_bytes()) for path in sorted((Path(__file__).parents[2] / "payloads").glob("*/*.json"))]
BUILT = {
    "shell": testing.shell("ls"),
    "write": testing.write("/p/a", "x"),
    "edit": testing.edit("/p/a", "old", "new"),
    "read": testing.read("/p/a"),
    "fetch": testing.fetch("https://example.com"),
    "mcp": testing.mcp("server", "tool"),
    "prompt": testing.prompt("go"),
}


def keys_in(value, above=""):
    if isinstance(value, list):
        return {key for item in value for key in keys_in(item, above)}
    members = value.items() if isinstance(value, dict) else ()
    return {path for key, item in members for path in (above + key, *keys_in(item, f"{above}{key}."))}


def pairs():
    for agent in sorted({event.agent for event in RECORDED}):
        for name, built in BUILT.items():
            said = testing.payload_for(built, agent)
            event = said and parse(said[1], agent)
            alike = [r for r in RECORDED if event and (r.agent, r.event, r.kind) == (agent, event.event, event.kind)]
            alike = [r for r in alike if r.tool == event.tool or name == "mcp"]
            if alike:
                yield pytest.param(said[1], alike, id=f"{agent}-{name}")


@pytest.mark.parametrize(("payload", "recordings"), list(pairs()))
def test_a_built_payload_has_no_key_that_the_recordings_lack(payload, recordings):
    # Our own JavaScript plugins add the folder, which a bare recording lacks.
    assert min((keys_in(payload) - keys_in(each.raw) - {"directory"} for each in recordings), key=len) == set()


@pytest.mark.parametrize("agent", ["claude_code", "codex_cli", "copilot_cli", "cursor", "gemini_cli", "opencode"])
@pytest.mark.parametrize("name", ["shell", "write", "edit"])
def test_a_builder_uses_a_tool_that_the_agent_was_seen_to_use(agent, name):
    tool = parse(testing.payload_for(BUILT[name], agent)[1], agent).tool
    assert tool in {event.tool for event in RECORDED if event.agent == agent}
