"""The log, the context and the process gates, on the real agents."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from crosshook import testing
from crosshook.rig import Box, runnable_agents
from crosshook.runtime.codec import dialect
from tests.support.project import KEY_HANDLER, files_in

KEY = "AKIAIOSFODNN7EXAMPLE"
GIT = ["git", "-c", "user.name=t", "-c", "user.email=t@example.com"]


def hears_context(agent):
    spoken = dialect.load(agent)
    return any(
        "context" in spec and spec["event"] in ("session_start", "prompt_submit") for spec in spoken.events.values()
    )


def test_one_log_holds_real_runs_of_several_agents():
    agents = ["claude_code", "codex_cli", "opencode"]
    with Box(agents[0]) as shared:
        shared.put("my_handler.py", KEY_HANDLER)
        shared.crosshook("install", "all", "python3 my_handler.py")
        shared.crosshook("install", "all", "builtin:log")
        for agent in agents:
            with Box(agent) as box:
                box.repo, box.home, box.env["HOME"] = shared.repo, shared.home, str(shared.home)
                assert box.run([box.recipe.shell("echo fine"), box.recipe.shell(f"echo {KEY} > a")]).finished
        text = shared.crosshook("log", "--json").stdout
    records = [json.loads(line) for line in text.splitlines()]
    calls = [(record["agent"], record["outcome"]) for record in records if record["event"] == "pre_tool"]
    assert calls == [(agent, outcome) for agent in agents for outcome in ("allow", "deny")] and KEY not in text
    assert {record["agent"] for record in records if record["event"] == "stop"} == set(agents)


@pytest.mark.parametrize("agent", list(filter(hears_context, runnable_agents())))
def test_context_reaches_the_model_once(agent):
    with Box(agent) as box:
        box.put("notes.md", "The release word is marzipan.")
        box.put("crosshook.toml", '[context]\nfiles = ["notes.md"]\n')
        box.crosshook("install", agent, "builtin:context")
        assert box.run([box.recipe.shell("true")]).times_seen("marzipan") == 1


@pytest.mark.parametrize("agent", ["claude_code", "gemini_cli", "goose"])
def test_the_push_gate_and_the_stop_gate(agent):
    from crosshook.rig.script import Say

    with Box(agent) as box:
        box.put("crosshook.toml", '[tests]\ncommand = "test -e fixed || { echo the-tests-are-red; exit 1; }"\n')
        for gate in ("tests-before-push", "tests-before-stop"):
            box.crosshook("install", agent, f"builtin:{gate}")
        box.execute(["git", "init", "-q", "--bare", "../remote"], check=True)
        box.execute([*GIT, "commit", "-q", "--allow-empty", "-m", "first"], check=True)
        shell = box.recipe.shell
        steps = [shell("git push ../remote HEAD:refs/heads/red"), Say(), shell("touch fixed")]
        run = box.run([*steps, shell("git push ../remote HEAD:refs/heads/green")])
        assert run.finished and run.saw("must pass before a push") and run.saw("pass before you finish"), run.output
        assert box.execute(["git", "-C", "../remote", "branch"]).stdout.split() == ["green"]


def test_400_calls_16_at_a_time_give_400_whole_records_and_no_key(project):
    project.cli("install", "claude_code", "builtin:log")
    command = project.command("claude_code", "PreToolUse")
    events = (testing.shell(f"deploy {n} {KEY} {'x' * 9000} {KEY}") for n in range(400))
    with ThreadPoolExecutor(16) as pool:
        list(pool.map(lambda event: project.run(command, testing.payload_for(event, "claude_code")[1]), events))
    done = project.cli("log", "--json")
    assert sorted(int(json.loads(line)["command"].split()[1]) for line in done.out.splitlines()) == list(range(400))
    assert not done.err and not any(KEY.encode() in (data or b"") for data, *_ in files_in(project.base).values())
