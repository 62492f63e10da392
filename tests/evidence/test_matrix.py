"""The data on file, and what is drawn and printed from it."""

import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

from crosshook.evidence import matrix, report, witness
from crosshook.rig import load_recipe, runnable_agents
from crosshook.runtime import dialect, grades
from crosshook.runtime.event import EVENTS

DOCS = Path(__file__).parents[2] / "docs"


def test_the_docs_are_drawn_from_todays_data():
    for name, text in matrix.pages().items():
        assert (DOCS / name).read_text("utf-8") == text, f"docs/{name} is out of date: run scripts/fold-evidence"


def test_the_heat_map_names_each_grade():
    texts = [node.text for node in ElementTree.parse(DOCS / "matrix.svg").iter()]
    wired = [cell.wired for agent in grades.agents() for cell in matrix.row(agent)]
    assert all(texts.count(grade) == wired.count(grade) for grade in grades.MEANINGS if grade != "none")


def test_at_least_nine_agents_are_enforced_at_pre_tool():
    assert sum(grades.enforcement_level(agent, "pre_tool") == "enforced" for agent in grades.agents()) >= 9


@pytest.mark.parametrize("agent", runnable_agents())
def test_each_event_that_can_be_fired_has_a_live_record_that_bears_out_the_dialect(agent):
    records = grades.evidence(agent)["witnessed"]
    assert set(witness.witnessable(agent)) <= set(records)
    assert report.contradictions({agent: records}) == []
    pinned = report.version_order(load_recipe(agent).version)
    assert all(report.version_order(record["version"]) >= pinned for record in records.values())
    for event, record in records.items():
        # A warning may show only in a terminal interface. All else that we rely on must have been seen.
        unseen = [outcome for outcome in report.promises(agent, event) if record["wired"][outcome] == "inconclusive"]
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
    assert {tuple(cell) for cell in cells} == {("agent", "event", "native", "wired", "basis", "version", "date")}
    assert {cell["basis"] for cell in cells if "enforced" in (cell["native"], cell["wired"])} == {"live-run"}


def test_matrix_marks_what_was_not_watched_and_what_is_stale(project):
    chosen = ("--agents", "goose,vscode_copilot", "--events", "pre_tool")
    rows = [line.split() for line in project.cli("matrix", *chosen).out.splitlines()]
    assert rows[1:3] == [["goose", "enforced"], ["vscode_copilot", "best-effort", "?"]]
    stale = grades.cell("vscode_copilot", "pre_tool").is_stale()
    assert ("(stale)" in project.cli("matrix", "--evidence", *chosen).out.splitlines()[2]) == stale
    assert 'Did you mean "goose"' in project.cli("matrix", "--agents", "gose", code=2).err


def test_agents_says_which_are_installed(project):
    (project.bin / "gemini").touch(0o755)
    listed = {each["agent"]: each for each in json.loads(project.cli("agents", "--json").out)}
    assert listed["gemini_cli"]["installed"] and not listed["goose"]["installed"]
    assert listed["zed"]["config"] is None
    assert len(project.cli("agents").out.splitlines()) == len(listed) + 1
