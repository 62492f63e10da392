"""Reports: what they contradict, what is refused, and what folding does."""

import copy
import json
import shutil
from pathlib import Path

import pytest

from crosshook.evidence import report
from crosshook.evidence.report import laid_out
from crosshook.runtime import grades
from crosshook.runtime.errors import CrosshookError
from crosshook.runtime.grades import with_gaps

AGENT = "claude_code"


@pytest.fixture
def record(tmp_path, monkeypatch):
    """The record on file, with the file moved to where it may be changed."""
    moved = shutil.copy(grades.evidence_file(AGENT), tmp_path)
    monkeypatch.setattr(grades, "evidence_file", lambda agent: moved)
    monkeypatch.setattr(grades, "evidence", lambda agent: json.loads(Path(moved).read_text("utf-8")))
    return copy.deepcopy(grades.evidence(AGENT)["witnessed"]["pre_tool"])


def only(record):
    return {AGENT: {"pre_tool": record}}


def report_text(record):
    return laid_out(report.make_report(only(record), isolated=True))


@pytest.mark.parametrize(
    ("trial", "result", "said"),
    [
        ("crash", "proceeded", "the matrix has wired enforced"),
        ("transform", "ignored", "a rewrite was not applied"),
        ("context", "ignored", "has a form for context"),
    ],
)
def test_a_weaker_result_is_named_as_an_overclaim(record, trial, result, said):
    assert report.contradictions(only(record)) == []
    record["wired"][trial] = result
    assert any(said in str(each) and each.overclaim for each in report.contradictions(only(record)))
    assert said in " ".join(json.loads(report_text(record))["contradictions"])


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"routes": {"Agent": "unhooked"}}, "Agent is a gap that the matrix lacks: its calls fire no hook"),
        ({"routes": {"Agent": "proceeded"}}, "Agent is a gap that the matrix lacks: its calls go on after a deny"),
        (
            {"person": {"ask": "prompt", "no": "ran"}},
            "at a terminal, no is on file as blocked, and the result was: ran",
        ),
        ({"default_mode": {"deny": "proceeded"}}, "headless in its default mode, the call ran in spite of deny"),
        ({"tools": ["Bash", "RunAnything"]}, "it offers tools that its dialect has not classed: RunAnything"),
    ],
)
def test_a_new_gap_or_tool_is_an_overclaim(record, change, said):
    assert [(each.what, each.overclaim) for each in report.contradictions(only(record | change))] == [(said, True)]


def test_a_folded_gap_is_shown_beside_the_grade(record):
    list(report.fold(only(record | {"routes": {"Agent": "unhooked", "Monitor": "blocked"}})))
    assert with_gaps("enforced", AGENT) == "enforced (gap: Agent)"
    assert with_gaps("detect", AGENT, "post_tool") == "detect"


def test_a_route_that_can_no_longer_be_tried_is_a_finding_and_erases_no_gap(record):
    list(report.fold(only(record | {"routes": {"Agent": "unhooked"}})))
    broken = only(record | {"routes": {"Agent": "inconclusive"}})
    assert report.findings(broken) == [f"Inconclusive: {AGENT} at pre_tool: no command ran by way of Agent"]
    assert "left out" in next(report.fold(broken))


def test_a_report_of_the_first_release_opens_and_erases_no_later_trial(record):
    list(report.fold(only(record | {"routes": {}})))
    records = report.read_report(Path(__file__).with_name("report-0.1.0.json"))["agents"]
    assert report.contradictions(records) == []
    for each in records[AGENT].values():
        each["version"] = "999.0.0"
    assert list(report.fold(records)) == [
        f"{AGENT} at pre_tool: left out, as the record on file has trials that this one lacks",
        f"{AGENT}: took 1 of 2 records",
    ]


def test_a_stronger_result_contradicts_and_is_no_overclaim(record):
    record["bare"].update(crash="blocked", timeout="blocked")
    assert [each.overclaim for each in report.contradictions(only(record))] == [False]


def test_folding_changes_the_grade_and_keeps_the_rest(record):
    before = grades.evidence(AGENT)
    record["version"], record["wired"]["timeout"] = "999.0.0", "proceeded"
    assert list(report.fold(only(record))) == [f"{AGENT}: took 1 of 1 records"]
    assert grades.enforcement_level(AGENT, "pre_tool") == "best-effort"
    assert grades.evidence(AGENT) == {**before, "witnessed": {**before["witnessed"], "pre_tool": record}}


@pytest.mark.parametrize(
    ("change", "why"), [({"version": "0.9.0"}, "newer"), ({"wired": {"fires": "inconclusive"}}, "inconclusive")]
)
def test_an_older_or_inconclusive_record_is_not_folded(record, change, why):
    before = grades.evidence(AGENT)
    assert why in next(report.fold(only({**record, **change})))
    assert grades.evidence(AGENT) == before


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_report_is_read_out_of_an_issue_however_it_was_saved(record, tmp_path, encoding):
    path = tmp_path / "issue.md"
    path.write_text(f"### Report {{mine}}\n```json\n{report_text(record)}\n```\n", encoding, newline="\r\n")
    assert report.read_report(path)["agents"] == only(record)


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('"version": 2', '"version": 3', "format 3"),
        ('"claude_code"', '"../claude_code"', "unknown agent"),
        ('"pre_tool"', '"pretool"', "pretool"),
        ('"live-run"', '"vendor-docs"', "live-run"),
        ('"blocked"', '"/home/me"', "is not one of"),
        ('"reporter": "', '"reporter": "<b>', "reporter"),
        ('"date": "2', '"date": "3', "future"),
        ('"date": "', '"date": "x', "date"),
        ("}\n}", "", "no whole evidence report"),
        ("crosshook-evidence", "other", "no evidence report"),
        ('"linux"', f'"{"x" * report.MAX_BYTES}"', "over"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_report_is_refused(record, tmp_path, monkeypatch, old, new, said):
    monkeypatch.setattr("sys.platform", "linux")
    path = tmp_path / "report.json"
    path.write_text(report_text(record).replace(old, new))
    with pytest.raises(CrosshookError, match=said):
        report.read_report(path)


@pytest.mark.parametrize(
    ("args", "said"),
    [
        (["cursor"], "crosshook capture"),
        (["goose"], "not installed"),
        (["all"], "name an installed agent"),
        (["goose", "--reporter", "me@example.com"], "like @octocat"),
        (["goose", "--agent-version", "/opt/goose"], "like 1.2.3"),
    ],
)
def test_witness_refuses_before_running_anything(project, args, said):
    assert said in project.cli("witness", *args, code=2).err


@pytest.mark.parametrize("run", ["person", "default_mode"])
def test_a_record_without_a_further_run_does_not_replace_one_with_it(record, run):
    unsettled = record | {run: dict.fromkeys(record[run], "inconclusive")}
    assert "did not get to its end" in " ".join(report.findings(only(unsettled)))
    for lesser in (unsettled, {key: value for key, value in record.items() if key != run}):
        assert "has trials that this one lacks" in next(report.fold(only(lesser)))
