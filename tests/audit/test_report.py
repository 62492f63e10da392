from pathlib import Path

import pytest

from crosshook.audit import summary
from tests.support.audit import SESSION, store


def test_the_report_is_written_outside_the_repo_unless_asked(project):
    store(project, *SESSION)
    path = Path(project.cli("report").out.split(maxsplit=1)[1].strip())
    assert path.is_relative_to(project.home) and "Tool calls: 2 · Denials: 1" in path.read_text("utf-8")


def test_an_empty_log_gives_a_page_that_says_so(project):
    assert "Nothing has been logged" in project.cli("report", "--out", "-").out


def test_percentiles_are_near_the_true_ones():
    latency = summary.Latency()
    for milliseconds in range(1, 1001):
        latency.add(milliseconds)
    assert (latency.percentile(0.5), latency.percentile(0.95)) == pytest.approx((500, 950), rel=0.05)


def test_memory_is_bounded_and_the_most_touched_file_survives(monkeypatch):
    monkeypatch.setattr(summary, "MAX_KEYS", 20)
    records = ({"event": "pre_tool", "session": n, "time": f"{n:04}", "paths": ["hot", f"f{n}"]} for n in range(400))
    summed = summary.Summary(records)
    assert summed.changed["hot"] == summed.session_count == 400 and max(len(summed.changed), len(summed.sessions)) <= 40
