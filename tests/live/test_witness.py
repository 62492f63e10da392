"""The pinned agents still do what the data claims, and `witness` notices when they do not."""

import json

import pytest

from crosshook.cli.main import main
from crosshook.evidence import report, witness
from crosshook.evidence.scene import Trial
from crosshook.rig import Box, runnable_agents


@pytest.mark.parametrize("agent", runnable_agents())
def test_the_matrix_claims_no_more_at_pre_tool_than_the_agent_does(agent):
    records = {agent: witness.witness(agent, ["pre_tool"], reporter="ci", prefer_user=False)}
    assert report.is_conclusive(records[agent]["pre_tool"]), records
    assert [str(each) for each in report.contradictions(records) if each.overclaim] == [], records


@pytest.mark.parametrize("agent", runnable_agents())
def test_each_deny_and_context_that_the_dialect_claims_elsewhere_is_honoured(agent):
    claimed = [
        Trial(event, outcome)
        for event in witness.witnessable(agent)
        for outcome in report.promises(agent, event)
        if event != "pre_tool" and outcome in ("deny", "context")
    ]
    events = list(dict.fromkeys(trial.event for trial in claimed))
    with Box(agent) as box:
        witness.install(box, events)
        results = witness.hold(box, [*witness.trials_at(events, ["allow"]), *claimed], "wired")
    assert [each for each in claimed if results[each.event].get(each.name) not in report.KEPT_BY[each.name]] == [], (
        results
    )


def test_witness_goes_red_when_the_entry_is_sabotaged(monkeypatch, capsys):
    install = witness.install

    def sabotaged(box, events):
        install(box, events)
        path = box.repo / ".claude/settings.json"
        settings = json.loads(path.read_text())
        entry = settings["hooks"]["PreToolUse"][0]["hooks"][0]
        entry["command"] = f"({entry['command']}\n) >/dev/null; exit 0"
        path.write_text(json.dumps(settings))

    monkeypatch.setattr(witness, "install", sabotaged)
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    assert main(["witness", "claude_code", "--events", "pre_tool", "--report", "--reporter", "@ci"]) == 1
    printed = capsys.readouterr().out
    made = json.loads(printed)
    record = made["agents"]["claude_code"]["pre_tool"]
    assert (record["bare"]["deny"], record["wired"]["deny"]) == ("blocked", "proceeded")
    assert "the matrix has wired enforced" in made["contradictions"][0]
    assert "/" not in printed
