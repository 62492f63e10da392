import hashlib
import json
from datetime import datetime
from pathlib import Path

import genai_prices
import pytest

from crosshook import testing
from crosshook.reports import cost as pricing
from crosshook.runtime.builtins import budget as carried
from crosshook.runtime.transcripts import Usage
from tests.support.audit import store
from tests.support.project import Project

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


@pytest.mark.parametrize("by", ["agent,model", "agent", "model,session,day"])
def test_sessions_with_no_usage_get_a_sentence_and_no_row(project, by):
    store(project, {"agent": "windsurf", "session": "w"}, {"agent": "windsurf", "session": "x"})
    alone = project.cli("cost", "--by", by).out
    assert "unknown" not in alone and "not counted: 2 of windsurf." in alone
    save(project, ".claude/projects/p/s.jsonl", claude(project, "a", 5))
    lines = project.cli("cost", "--by", by).out.splitlines()
    assert [line.split()[0] for line in lines if "unknown" in line] == ["total"]
    assert lines[-1].endswith("not counted: 2 of windsurf.")


@pytest.mark.parametrize("model", ["claude-sonnet-4-5-20250929", "openai/gpt-5", "claude-opus-5-6"])
@pytest.mark.parametrize("size", [1, 100])
def test_the_prices_that_the_budget_carries_agree_with_the_library(model, size):
    extract = json.loads(Path(carried.__file__).with_name("prices.json").read_text())
    usage = Usage("s", datetime.fromisoformat(extract["date"]).timestamp(), model, 9000 * size, 700, 4000, 3000, 1000)
    names = ("input", "output", "cache_read", "cache_write", "cache_write_1h")
    used = genai_prices.Usage(**{f"{name}_tokens": getattr(usage, name) for name in names})
    expected = float(genai_prices.calc_price(used, model.rpartition("/")[2]).total_price)
    assert [carried.dollars(usage, {}), pricing.dollars(usage, {})] == pytest.approx([expected] * 2)


@pytest.mark.parametrize(
    "model",
    [
        "us.anthropic.claude-sonnet-4-5-20250929-v1:0",
        "global.anthropic.claude-sonnet-4-5-20250929-v1:0[1m]",
        "arn:aws:bedrock:eu-west-1:1:inference-profile/eu.anthropic.claude-sonnet-4-5-20250929-v1:0",
        "claude-sonnet-4-5@20250929",
    ],
)
def test_a_clouds_name_for_a_model_has_its_price(model):
    usage = Usage("s", 1.77e9, model, 1000, 0)
    assert [carried.dollars(usage, {}), pricing.dollars(usage, {})] == pytest.approx([0.003] * 2)


def test_an_advisors_tokens_count_under_its_own_model(project):
    steps = [
        {"type": "message", "input_tokens": 1000, "output_tokens": 5},
        {"type": "advisor_message", "model": "claude-opus-4-5", "input_tokens": 9000, "output_tokens": 1},
    ]
    save(project, ".claude/projects/p/s.jsonl", *[claude(project, "a", 5, iterations=steps)] * 2)
    rows = {row["model"]: row["tokens"] for row in cost(project)["rows"]}
    assert rows == {"claude-sonnet-4-5": 1005, "claude-opus-4-5": 9001}


def test_fast_mode_is_a_part_of_the_cost_until_it_has_a_price(project):
    save(project, ".claude/projects/p/s.jsonl", claude(project, "a", 0, speed="fast"))
    assert "$0.0030 + unknown" in project.cli("cost").out
    project.put("crosshook.toml", '[budget.prices]\n"claude-sonnet-4-5:fast" = { input = 18, output = 0 }')
    total = cost(project)["total"]
    assert (total["dollars"], total["partial"]) == (0.018, False)


def test_an_older_gemini_session_is_read(project):
    chat = {"sessionId": "g", "messages": [{"id": "m", "timestamp": TIME, "tokens": {"input": 500, "output": 100}}]}
    folder = hashlib.sha256(str(project.root).encode()).hexdigest()
    project.put(project.home / f".gemini/tmp/{folder}/chats/session-1.json", json.dumps(chat, indent=2))
    assert cost(project)["total"]["tokens"] == 600


@pytest.mark.parametrize("path", ["/a/\ud800", "/a/\0", "/"])
def test_a_transcript_that_cannot_be_a_file_leaves_the_session_unknown(project, path):
    for agent in ("claude_code", "codex_cli", "droid", "gemini_cli"):
        store(project, {"agent": agent, "session": "s", "transcript": path})
    assert cost(project)["total"]["partial"]


def test_a_budget_says_once_that_it_cannot_hold_without_a_record(project):
    assert "Set max_tokens" in project.cli("install", "claude_code", "builtin:budget").out
    outcomes = [project.fire("claude_code", testing.shell("ls")).outcome for _ in range(4)]
    assert outcomes == ["allow", "allow", "warn", "allow"]


def test_install_names_the_agents_on_which_a_budget_is_weaker(project):
    said = project.cli("install", "claude_code,cursor,openhands", "builtin:budget").out
    assert "no record of usage to read: cursor." in said and "when a turn ends: openhands." in said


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


def test_a_line_that_cannot_be_read_is_counted_once_and_costs_no_other(project):
    call = {"type": "tool_use", "id": "t", "name": "Bash", "input": {"command": "ls"}}
    good = claude(project, "m1", 7)
    good["message"]["content"] = [call]
    torn = ['{"cwd": "/', '{"message": {"usage": {"inp}', "\0\0"]
    project.put(project.home / ".claude/projects/p/s.jsonl", "\n".join([*torn, "", json.dumps(good), ""]))
    save(project, ".claude/projects/q/t.jsonl", {**good, "cwd": f"{project.root}-2"}, end=torn[1])
    assert (cost(project)["unreadable_lines"], cost(project)["total"]["output"]) == (3, 7)
    assert "3 lines of the agents' transcripts could not be read" in project.cli("cost").out
    assert "3 lines of the agents" in project.cli("report", "--out", "-").out
    assert "3 lines of the agents" in project.cli("replay").err


def test_all_repos_counts_a_session_once_in_the_innermost_repo(project):
    inner = Project(project.base, "project/inner")
    for each in (project, inner):
        each.install("claude_code")
        each.fire("claude_code", testing.shell("ls"))
        save(
            each, f".claude/projects/p/{each.root.name}.jsonl", claude(each, each.root.name, 5, session=each.root.name)
        )
    inner.put("crosshook.toml", "broken = [")
    found = cost(project, "--all-repos")
    assert {row["repo"]: row["output"] for row in found["rows"]} == {str(project.root): 5, str(inner.root): 5}
    assert found["total"]["output"] == 10
