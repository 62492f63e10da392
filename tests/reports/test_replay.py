import json
import re
import sqlite3
from pathlib import Path

import pytest

from crosshook.config import Scope
from crosshook.reports.replay import guard_lately

GUARD = '[[hook]]\ncommand = "builtin:guard"\n'
KEY = "ghp_" + "a1B2" * 9
HANDLER = """
from crosshook import Decision, run
run(lambda event: Decision.deny("use pnpm") if "npm" in (event.command or "") else None)
"""


def jsonl(project, name, lines):
    project.put(project.home / name, "".join(f"{json.dumps(line)}\n" for line in lines))


def said(project, number, tool, arguments, **more):
    block = {"type": "tool_use", "id": f"toolu_{number}", "name": tool, "input": arguments}
    stamp = f"2026-01-0{number % 9 + 1}T00:00:00Z"
    return {"cwd": str(project.root), "timestamp": stamp, "message": {"content": [block]}, **more}


def session(project, *commands, name="s", **more):
    lines = [said(project, n, "Bash", {"command": command}, **more) for n, command in enumerate(commands)]
    jsonl(project, f".claude/projects/p/{name}.jsonl", lines)


def replayed(project, *flags):
    return [json.loads(line) for line in project.cli("replay", "--json", *flags).out.splitlines()]


def files(project):
    return {path for top in (project.root, project.home) for path in top.rglob("*") if ".cache" not in path.parts}


def test_stops_are_grouped_by_rule_with_redacted_examples_and_nothing_is_run_or_stored(project):
    noisy = "".join(f'[[hook]]\ncommand = "builtin:{name}"\n' for name in ("log", "notify", "tests-before-push"))
    project.put("crosshook.toml", f'{GUARD}{noisy}[tests]\ncommand = "touch tested"\n')
    session(project, "touch ran", f"T={KEY} git reset --hard", "git reset --hard \x1b[2J", "git push")
    before = files(project)
    printed = project.cli("replay")
    assert printed.out.split()[:4] == ["2", "deny", "guard:", "git-worktree.reset-hard"]
    assert "4 calls in 1 session of claude_code. Under today's policy: 2 denied." in printed.out
    assert KEY not in printed.out + json.dumps(replayed(project))
    assert "\x1b" not in printed.out
    assert "tests-before-push" in printed.err
    assert files(project) == before


def test_each_call_is_an_audit_record_of_its_own_time_and_the_filters_pick(project):
    project.put("crosshook.toml", GUARD)
    session(project, "ls", "git reset --hard", "pwd")
    first = replayed(project)[0]
    assert [first[key] for key in ("v", "time", "agent", "session", "event", "command", "outcome")] == [
        *(1, "2026-01-01T00:00:00.000Z", "claude_code", "s", "pre_tool", "ls", "allow")
    ]
    assert [each["command"] for each in replayed(project, "--outcome", "deny")] == ["git reset --hard"]
    assert [each["command"] for each in replayed(project, "--since", "2026-01-02T12:00Z")] == ["pwd"]
    assert replayed(project, "--agent", "goose") == replayed(project, "--session", "t") == []
    assert "cannot be read" in project.cli("replay", "--agent", "zed", code=2).err


def test_handlers_run_unwired_and_a_broken_one_is_named(project):
    project.put("h.py", HANDLER)
    project.put("crosshook.toml", '[[hook]]\ncommand = "python3 h.py"\n')
    session(project, "npm i", "ls")
    assert [each["outcome"] for each in replayed(project)] == ["deny", "allow"]
    assert "see the disk as it is today: h." in project.cli("replay").err
    project.put("h.py", "import os; os._exit(3)")
    assert project.cli("replay").out.split()[:3] == ["2", "broken", "h:"]


def test_the_users_own_hooks_judge_too_and_a_hook_keeps_to_its_agents(project):
    project.put("h.py", HANDLER)
    project.put("crosshook.toml", '[[hook]]\ncommand = "python3 h.py"\nagents = ["goose"]\n')
    project.put(project.home / ".config/crosshook/crosshook.toml", GUARD)
    session(project, "npm i", "git reset --hard")
    assert [each["outcome"] for each in replayed(project)] == ["allow", "deny"]


def test_a_forks_copied_calls_count_once_and_another_repos_not_at_all(project):
    session(project, "a", "b", name="parent")
    session(project, "a", "b", "c", name="successor")
    session(project, "d", name="elsewhere", cwd=f"{project.root}-2")
    assert [(each["session"], each["command"]) for each in replayed(project)] == [
        *(("parent", "a"), ("parent", "b"), ("successor", "c"))
    ]


@pytest.mark.parametrize("odd", [None, 7, "", "\ud800\0", [[]], {"a": None}])
def test_an_odd_line_loses_no_other_call(project, odd):
    project.put("crosshook.toml", GUARD)
    good = said(project, 0, "Bash", {"command": "ls"})
    block = {"type": "tool_use", "id": odd, "name": "Write", "input": {"file_path": odd, "content": odd}}
    odd_lines = [said(project, 1, odd, {}), said(project, 2, "Bash", odd), {**good, "cwd": odd, "timestamp": odd}]
    odd_lines += [{"tool_use": 1, "message": {"content": content}} for content in (odd, [odd], [block])]
    jsonl(project, ".claude/projects/p/s.jsonl", [good, *odd_lines, said(project, 3, "Bash", {"command": "pwd"})])
    assert replayed(project)[-1]["command"] == "pwd"
    assert "calls in 1 session" in project.cli("replay").out


def test_cursors_transcripts_are_found_by_their_folders_name(project):
    project.put("crosshook.toml", GUARD)
    blocks = [
        {"type": "tool_use", "name": "Shell", "input": {"command": "git reset --hard"}},
        {"type": "tool_use", "name": "Write", "input": {"path": str(project.root / "a.txt"), "contents": "a"}},
    ]
    for name in (str(project.root), f"{project.root}-2"):
        folder = f".cursor/projects/{re.sub('[^A-Za-z0-9]+', '-', name).strip('-')}/agent-transcripts"
        jsonl(project, f"{folder}/c/c.jsonl", [{"role": "assistant", "message": {"content": blocks}}])
    assert [(each["session"], each["outcome"], each["paths"]) for each in replayed(project)] == [
        *(("c", "deny", []), ("c", "allow", [(project.root / "a.txt").as_posix()]))
    ]


def test_a_codex_fork_leaves_its_parents_calls_to_the_parent(project):
    for name, commands, meta in (("old", "a", {}), ("new", "ab", {"forked_from_id": "old"})):
        call = {"type": "function_call", "name": "shell"}
        calls = [{**call, "call_id": c, "arguments": json.dumps({"command": ["bash", "-lc", c]})} for c in commands]
        head = {"type": "session_meta", "payload": {"id": name, "cwd": str(project.root), **meta}}
        jsonl(project, f".codex/sessions/1/rollout-{name}.jsonl", [head, *({"payload": each} for each in calls)])
    assert sorted((each["session"], each["command"]) for each in replayed(project)) == [("new", "b"), ("old", "a")]


def test_hermes_stays_where_a_cd_left_it(project):
    (project.home / ".hermes").mkdir()
    with sqlite3.connect(project.home / ".hermes/state.db") as db:
        db.execute("CREATE TABLE sessions AS SELECT 's' id, ? cwd, NULL parent_session_id", [str(project.root)])
        db.execute("CREATE TABLE messages (id, session_id, tool_calls, timestamp)")
        for n, command in enumerate(["cd a && ls", "(cd b)", "cd $UNKNOWN", "cd ..", "ls"]):
            call = {"id": n, "function": {"name": "terminal", "arguments": json.dumps({"command": command})}}
            db.execute("INSERT INTO messages VALUES (?, 's', ?, 1)", [n, json.dumps([call])])
    db.close()
    assert [Path(each["cwd"]) for each in replayed(project)] == [project.root / n for n in ("", "a", "a", "a", "")]


def test_the_guards_recent_stops_need_no_config_and_run_no_handler(project, monkeypatch):
    monkeypatch.setattr("os.environ", project.env)
    project.put("crosshook.toml", '[[hook]]\ncommand = "touch handled"\n')
    session(project, "git reset --hard", "ls", timestamp=None)
    session(project, "git reset --hard", name="old")
    summary = guard_lately(Scope.project(project.root))
    assert (summary.calls, summary.stops, (project.root / "handled").exists()) == (2, 1, False)


def test_rules_judge_an_observed_one_stops_nothing_and_none_runs_after_a_write(project):
    rules = [
        'shell = "npm *"',
        'name = "trial"\nshell = "yarn *"\nmode = "observe"',
        'after_write = "*"\nrun = "touch {}"',
    ]
    project.put(
        "crosshook.toml", "".join(f"[[rule]]\n{rule}\n" for rule in rules).format(project.home.as_posix() + "/ran")
    )
    session(project, "cd . && npm i", "yarn add a", "echo a > crosshook.toml")
    assert [each["outcome"] for each in replayed(project)] == ["deny", "allow", "allow"]
    assert "rules: trial (only observes)" in project.cli("replay").out
    assert "What only observes would stop 1: crosshook replay --would" in project.cli("replay").out
    assert [each["command"] for each in replayed(project, "--would", "deny", "escalate")] == ["yarn add a"]
    assert not (project.home / "ran").exists()


def test_a_script_for_the_agent_itself_gets_the_whole_payload_and_its_matcher_holds(project):
    project.put(
        "h.py",
        "import json, sys\nsaid = json.load(sys.stdin)\n"
        "print(said['hook_event_name'], said['cwd'], said['tool_input']['file_path'], file=sys.stderr)\nsys.exit(2)",
    )
    project.put("crosshook.toml", '[[hook]]\ncommand = "python3 h.py"\nprotocol = "claude_code"\nmatcher = "Write"\n')
    calls = [said(project, 0, "Bash", {"command": "ls"}), said(project, 1, "Write", {"file_path": "a", "content": ""})]
    jsonl(project, ".claude/projects/p/s.jsonl", calls)
    assert [(each["outcome"], each.get("reason")) for each in replayed(project)] == [
        ("allow", None),
        ("deny", f"PreToolUse {project.root} a"),
    ]
