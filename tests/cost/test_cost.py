import json
from datetime import datetime
from pathlib import Path

import pytest

from crosshook import testing
from crosshook.cost import pricing
from crosshook.runtime.builtins.budget import pricing as carried
from crosshook.runtime.usage import Usage
from tests.support.audit import store

TIME = "2026-01-02T03:04:05Z"


def save(project, name, *lines, end=""):
    return project.put(project.home / name, "".join(json.dumps(line) + "\n" for line in lines) + end)


def claude(project, request, output, model="claude-sonnet-4-5", session="s", **usage):
    message = {"id": request, "model": model, "usage": {"input_tokens": 1000, "output_tokens": output, **usage}}
    return {"cwd": str(project.root), "sessionId": session, "timestamp": TIME, "message": message}


def codex(project, name, *totals, **meta):
    lines = [{"type": "session_meta", "timestamp": TIME, "payload": {"id": name, "cwd": str(project.root), **meta}}]
    lines.append({"type": "turn_context", "payload": {"model": "gpt-5"}})
    for time, used in totals:
        lines.append({"timestamp": time, "payload": {"type": "token_count", "info": {"total_token_usage": used}}})
    return save(project, f".codex/sessions/2026/rollout-{name}.jsonl", *lines)


def cost(project, *flags):
    return json.loads(project.cli("cost", "--json", *flags).out)


def test_a_request_is_counted_once_with_its_largest_output(project):
    blocks = [claude(project, "m1", output, cache_read_input_tokens=500) for output in (7, 7, 217)]
    save(project, ".claude/projects/p/s.jsonl", *blocks, end='{"message": {"usage": {"inp')
    save(project, ".claude/projects/p/s2.jsonl", *({**line, "sessionId": "fork"} for line in blocks))
    save(project, ".claude/projects/q/t.jsonl", {**claude(project, "m2", 1), "cwd": f"{project.root}-2"})
    (row,) = cost(project)["rows"]
    assert (row["session"], row["day"], row["input"], row["cache_read"], row["output"]) == (
        "s",
        "2026-01-02",
        1500,
        500,
        217,
    )
    assert row["dollars"] == pytest.approx((1000 * 3 + 500 * 0.3 + 217 * 15) / 1e6)


def test_running_totals_are_not_summed_and_subsets_are_not_added(project):
    last = {"input_tokens": 1000, "cached_input_tokens": 800, "output_tokens": 50, "reasoning_output_tokens": 30}
    codex(project, "a", *((TIME, used) for used in ({"input_tokens": 100}, {"input_tokens": 250}, last, last)))
    assert cost(project)["total"]["tokens"] == 1050


@pytest.mark.parametrize("parent_kept", [True, False])
def test_a_fork_is_not_charged_for_its_parents_history(project, parent_kept):
    history = [(TIME, {"input_tokens": 100}), (TIME, {"input_tokens": 250})]
    if parent_kept:
        codex(project, "parent", *history)
    codex(project, "fork", *history, ("2026-01-02T03:05:00Z", {"input_tokens": 400}), forked_from_id="parent")
    assert cost(project, "--session", "fork")["total"]["tokens"] == 150


def test_what_is_not_known_shows_as_unknown_never_as_zero(project):
    save(project, ".claude/projects/p/s.jsonl", claude(project, "a", 5, "claude-novel"), claude(project, "b", 5))
    store(project, {"agent": "windsurf", "session": "w"})
    rows = {(row["agent"], row["model"]): (row["tokens"], row["dollars"]) for row in cost(project)["rows"]}
    assert rows[("claude_code", "claude-novel")] == (1005, None) and rows[("windsurf", None)] == (None, None)
    assert "$0.0031 + unknown" in project.cli("cost", "--by", "day").out
    project.put("crosshook.toml", "[budget.prices]\nclaude-novel = { input = 1000, output = 0 }")
    assert cost(project, "--agent", "claude_code")["total"]["dollars"] == pytest.approx(1.003075)


@pytest.mark.parametrize("model", ["claude-sonnet-4-5-20250929", "openai/gpt-5", "claude-haiku-4-5"])
@pytest.mark.parametrize("size", [1, 100])
def test_the_prices_that_the_budget_carries_agree_with_the_library(model, size):
    extract = json.loads(Path(carried.__file__).with_name("prices.json").read_text())
    usage = Usage("s", datetime.fromisoformat(extract["date"]).timestamp(), model, 9000 * size, 700, 4000, 3000, 1000)
    assert carried.dollars(usage, {}) == pytest.approx(pricing.dollars(usage, {}))


def test_a_budget_warns_once_and_then_stops_the_session(project):
    project.put("crosshook.toml", "[budget]\nmax_dollars = 0.01")
    project.cli("install", "claude_code,cursor", "builtin:budget")
    outcomes = []
    for requests in (1, 3, 3, 4):
        path = save(project, "anywhere/trial.jsonl", *(claude(project, f"m{n}", 1) for n in range(requests)))
        payload = {**testing.payload_for(testing.shell("ls"), "claude_code")[1], "transcript_path": str(path)}
        outcomes.append(project.send("claude_code", "PreToolUse", payload).outcome)
    assert outcomes == ["allow", "warn", "allow", "deny"]
    assert "is unknown, so no limit holds" in project.fire("cursor", testing.shell("ls")).err
