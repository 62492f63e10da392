"""The pinned agents still do what the data claims, and `witness` notices when they do not."""

import json

import pytest

from crosshook.cli.main import main
from crosshook.evidence import report
from crosshook.evidence.trials.scene import Trial, witnessable
from crosshook.evidence.witness import measuring
from crosshook.rig import Box, runnable_agents
from crosshook.runtime import grades


@pytest.mark.parametrize("agent", runnable_agents())
def test_the_matrix_claims_no_more_at_pre_tool_than_the_agent_does(agent):
    records = {agent: measuring.witness(agent, ["pre_tool"], reporter="ci", prefer_user=False)}
    assert report.is_conclusive(records[agent]["pre_tool"]), records
    assert [str(each) for each in report.contradictions(records) if each.overclaim] == [], records
    assert records[agent]["pre_tool"]["routes"] == grades.evidence(agent)["witnessed"]["pre_tool"]["routes"]
    assert set(records[agent]["pre_tool"]["spellings"].values()) <= {"tidied", "literal"}


def claimed_elsewhere(agent):
    return [
        Trial(event, outcome)
        for event in witnessable(agent)
        for outcome in report.promises(agent, event)
        if event != "pre_tool" and outcome in ("deny", "context")
    ]


@pytest.mark.parametrize("agent", list(filter(claimed_elsewhere, runnable_agents())))
def test_each_deny_and_context_that_the_dialect_claims_elsewhere_is_honoured(agent):
    claimed = claimed_elsewhere(agent)
    events = list(dict.fromkeys(trial.event for trial in claimed))
    with Box(agent) as box:
        measuring.install(box, events)
        results = measuring.hold(box, [*measuring.trials_at(events, ["allow"]), *claimed], "wired")
    assert [each for each in claimed if results[each.event].get(each.name) not in report.KEPT_BY[each.name]] == [], (
        results
    )


def test_witness_goes_red_when_the_entry_is_sabotaged(monkeypatch, capsys):
    install = measuring.install

    def sabotaged(box, *how):
        install(box, *how)
        path = box.repo / ".claude/settings.json"
        settings = json.loads(path.read_text())
        entry = settings["hooks"]["PreToolUse"][0]["hooks"][0]
        entry["command"] = f"({entry['command']}\n) >/dev/null; exit 0"
        path.write_text(json.dumps(settings))

    monkeypatch.setattr(measuring, "install", sabotaged)
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    assert main(["witness", "claude_code", "--events", "pre_tool", "--report", "--reporter", "@ci"]) == 1
    printed = capsys.readouterr().out
    made = json.loads(printed)
    record = made["agents"]["claude_code"]["pre_tool"]
    assert (record["bare"]["deny"], record["wired"]["deny"]) == ("blocked", "proceeded")
    assert "the matrix has wired enforced" in made["contradictions"][0]
    assert "/" not in printed
