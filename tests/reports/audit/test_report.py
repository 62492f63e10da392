import tracemalloc
from itertools import chain
from pathlib import Path

import pytest

from crosshook.reports.audit import rendering, summary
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
    monkeypatch.setattr(summary, "MAX_SESSIONS", 40)
    monkeypatch.setattr(summary, "RECORDS_KEPT", 30)
    records = ({"event": "post_tool", "session": n, "time": f"{n:04}", "paths": ["hot", f"f{n}"]} for n in range(400))
    summed = summary.Summary(records)
    assert summed.changed["hot"] == summed.session_count == 400 and max(len(summed.changed), len(summed.sessions)) <= 40
    assert 20 <= len(summed.latest) <= 30


def test_blocks_feedback_and_observations_are_grouped_apart_by_rule(project):
    def record(event, outcome, command, **hook):
        hooks = [{"name": "guard", "outcome": outcome, "reason": f"no {command}", "ms": 1, **hook}]
        said = {"event": event, "outcome": outcome, "command": command, "hooks": hooks, "would": hook.get("would")}
        return {"v": 1, "time": "2026-03-20T10:00:00.000Z", "agent": "claude_code", "session": "s1", **said}

    records = [
        record("pre_tool", "deny", "one", evidence={"rules": ["delete.project-root"]}),
        record("pre_tool", "deny", "two", evidence={"rules": ["delete.project-root"]}),
        record("post_tool", "deny", "lint"),
        record("pre_tool", "allow", "<watched>", would="deny", evidence={"rules": ["new"]}),
        record("pre_tool", "allow", "plain"),
    ]
    summed = summary.Summary(records)
    assert {(each.effect, each.rule): each.count for each in summed.denials.values()} == {
        ("blocked", "delete.project-root"): 2,
        ("feedback", "no lint"): 1,
        ("observed", "new"): 1,
    }
    html = rendering.render(summed, project.root, {})
    calls = html.partition('id="session-1"')[2].partition("</article>")[0]
    assert all(text in calls for text in ("one", "plain", "&lt;watched&gt;", "would deny", "feedback"))


def test_without_undo_a_file_counts_as_changed_once_a_call_that_names_it_has_gone_well():
    def call(path, verdict, end):
        return [{"event": "pre_tool", "outcome": verdict, "paths": [path]}, {"event": end, "paths": [path]}]

    records = [*call("a", "deny", "post_tool"), *call("b", "allow", "tool_failure"), *call("a", "allow", "post_tool")]
    assert summary.Summary(records).changed == {"a": 1}


def test_only_an_earlier_report_or_an_empty_file_is_replaced(project):
    project.put("page.html", "")
    project.cli("report", "-o", "page.html")
    store(project, *SESSION)
    project.cli("report", "-o", "page.html")
    assert "Tool calls: 2" in project.read("page.html")
    for name, held in ((".env", "A=1\n"), ("index.html", "<!doctype html>\n<title>Agents in history</title>")):
        project.put(name, held)
        for flags in ([], ["--dry-run"]):
            assert "not an earlier report" in project.cli("report", "-o", name, *flags, code=2).err
        assert project.read(name) == held


def test_undo_is_given_no_latency_since_its_work_is_not_timed(project):
    store(project, {"hooks": [{"name": name, "outcome": "allow", "ms": 0.01} for name in ("guard", "undo")]})
    table = project.cli("report", "-o", "-").out.partition('id="latency"')[2].partition("</table>")[0]
    assert "<td>guard" in table and "<td>undo" not in table


def test_memory_does_not_grow_with_the_sessions_and_one_that_comes_back_is_whole(monkeypatch):
    monkeypatch.setattr(summary, "RECORDS_KEPT", 30)

    def summed(count):
        names = chain(range(count), [0])
        records = (
            {"event": "pre_tool", "outcome": "deny", "session": f"s{name}", "time": f"{at:06}"}
            for at, name in enumerate(names)
        )
        tracemalloc.start()
        try:
            return summary.Summary(records), tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    (_, small), (found, large) = summed(4000), summed(16_000)
    back = max(found.sessions.values(), key=lambda each: each.last)
    assert large < 1.3 * small and found.session_count == 16_000
    assert (back.id, back.calls, back.denied_at) == ("s0", 2, ["000000", "016000"])
