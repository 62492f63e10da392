"""The data on file, and what is drawn and printed from it."""

import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

from crosshook.evidence import matrix, report
from crosshook.evidence.trials.scene import witnessable
from crosshook.rig import load_recipe, runnable_agents
from crosshook.runtime import grades
from crosshook.runtime.codec import dialect
from crosshook.runtime.event import EVENTS
from tests.support.binding import put_on_the_machine

DOCS = Path(__file__).parents[2] / "docs"


def test_the_docs_are_drawn_from_todays_data():
    for name, text in matrix.pages().items():
        assert (DOCS / name).read_text("utf-8") == text, f"docs/{name} is out of date: run scripts/fold-evidence"


def test_the_heat_map_names_each_grade():
    texts = [node.text for node in ElementTree.parse(DOCS / "matrix.svg").iter()]
    wired = [cell.wired for agent in grades.agents() for cell in matrix.row(agent)]
    assert all(texts.count(grade) == wired.count(grade) for grade in grades.MEANINGS if grade != "none")


def test_at_least_seventeen_agents_are_enforced_at_pre_tool():
    assert sum(grades.enforcement_level(agent, "pre_tool") == "enforced" for agent in grades.agents()) >= 17


@pytest.mark.parametrize("agent", runnable_agents())
def test_each_event_that_can_be_fired_has_a_live_record_that_bears_out_the_dialect(agent):
    records = grades.evidence(agent)["witnessed"]
    # A slow agent's other events rest on its source, at the grades that this allows, until a report comes.
    assert set(witnessable(agent, ["pre_tool", "post_tool"] if load_recipe(agent).slow else EVENTS)) <= set(records)
    assert report.contradictions({agent: records}) == []
    assert {*grades.LINGERING_TRIALS, "routes", "tools"} <= {*records["pre_tool"], *records["pre_tool"]["wired"]}
    pinned = report.version_order(load_recipe(agent).version)
    assert all(report.version_order(record["version"]) >= pinned for record in records.values())
    for event, record in records.items():
        # A warning may show only in a terminal interface. All else that we rely on must have been seen.
        unseen = [outcome for outcome in report.promises(agent, event) if record["wired"][outcome] == "inconclusive"]
        if load_recipe(agent).slow:  # The same form from a bare hook will do.
            unseen = [outcome for outcome in unseen if record["bare"][outcome] != "honoured"]
        assert unseen in ([], ["warn"]), event


@pytest.mark.parametrize("agent", grades.agents())
def test_each_wired_event_has_a_record(agent):
    data = grades.evidence(agent)
    wired = {event for event in EVENTS if dialect.load(agent).natives(event)}
    assert wired <= {*data["documented"]["events"], *data.get("witnessed", ())}
    if wired and "witnessed" not in data:
        assert "composed from" in data["documented"]["samples"]


def test_matrix_as_json_has_every_cell(project):
    cells = json.loads(project.cli("matrix", "--json").out)
    assert len(cells) == len(grades.agents()) * len(EVENTS)
    assert {tuple(cell) for cell in cells} == {
        ("agent", "event", "native", "wired", "basis", "version", "date", "gaps")
    }
    assert {cell["basis"] for cell in cells if "enforced" in (cell["native"], cell["wired"])} == {"live-run"}


def test_matrix_marks_what_was_not_watched_and_what_is_stale(project):
    chosen = ("--agents", "goose,windsurf", "--events", "pre_tool")
    rows = [line.split() for line in project.cli("matrix", *chosen).out.splitlines()]
    assert rows[1:3] == [["goose", "enforced", "*"], ["windsurf", "best-effort", "?"]]
    stale = grades.cell("windsurf", "pre_tool").is_stale()
    assert ("(stale)" in project.cli("matrix", "--evidence", *chosen).out.splitlines()[2]) == stale
    assert 'Did you mean "goose"' in project.cli("matrix", "--agents", "gose", code=2).err


def test_agents_says_which_are_installed(project):
    put_on_the_machine(project, "gemini_cli")
    listed = {each["agent"]: each for each in json.loads(project.cli("agents", "--json").out)}
    assert listed["gemini_cli"]["installed"] and not listed["goose"]["installed"]
    assert listed["zed"]["config"] is None
    assert len(project.cli("agents").out.splitlines()) == len(listed) + 1


def test_a_gap_stands_beside_the_grade(project):
    cells = json.loads(project.cli("matrix", "--json", "--agents", "goose", "--events", "pre_tool", "stop").out)
    assert [[gap["tool"] for gap in cell["gaps"]] for cell in cells] == [["delegate", "execute_typescript"], []]
    for command in (["agents"], ["matrix", "--evidence"]):
        assert "enforced (gaps: delegate, execute_typescript)" in project.cli(*command).out
    assert "its subagent's calls fire no hook" in project.cli("matrix").out
