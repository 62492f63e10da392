"""Reports: what they contradict, what is refused, and what folding does."""

import copy
import json
import shutil

import pytest

from crosshook.errors import CrosshookError
from crosshook.evidence import report
from crosshook.evidence.layout import laid_out
from crosshook.runtime import grades

AGENT = "claude_code"


@pytest.fixture
def record(tmp_path, monkeypatch):
    """The record on file, with the file moved to where it may be changed."""
    moved = shutil.copy(grades.evidence_file(AGENT), tmp_path)
    monkeypatch.setattr(grades, "evidence_file", lambda agent: moved)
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
        ('"version": 1', '"version": 2', "format 2"),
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
