import io
import itertools
import json
import os
import subprocess
import sys

import pytest

import crosshook
from crosshook import OUTCOMES, Decision, Event, Hooks, degrade, handle, parse, run, testing
from crosshook.runtime.decision import combine

BASH = {
    "hook_event_name": "PreToolUse",
    "cwd": "/p",
    "tool_name": "Bash",
    "tool_input": {"command": "ls", "timeout": 5},
}


def decision_of(outcome):
    return Decision(outcome, outcome, {"command": "x"} if outcome == "transform" else None, context=f"{outcome}!")


@pytest.mark.parametrize(("stricter", "weaker"), list(itertools.combinations(OUTCOMES, 2)))
def test_the_stricter_decision_wins_in_either_order(stricter, weaker):
    for order in ((stricter, weaker), (weaker, stricter)):
        combined = combine(map(decision_of, order))
        assert combined.outcome == stricter and combined.reason.startswith(stricter)
        assert combined.context == "!\n".join(order) + "!"


def test_the_order_of_outcomes_is_the_documented_one():
    assert OUTCOMES == ("deny", "escalate", "transform", "warn", "vouch", "allow")


@pytest.mark.parametrize(
    ("agent", "given", "becomes"),
    [
        ("claude_code", "transform", "transform"),
        ("qwen_code", "transform", "escalate"),
        ("goose", "transform", "deny"),
        ("codex_cli", "escalate", "deny"),
        ("codex_cli", "vouch", "allow"),
    ],
)
def test_what_an_agent_lacks_is_degraded_aloud(agent, given, becomes):
    decision = Decision(given, "why", command="ls -l" if given == "transform" else None)
    for event in (testing.shell("ls", agent=agent), Event(agent, "pre_tool", command="ls")):
        result = degrade(decision, event)
        assert result.outcome == becomes and ("crosshook:" in result.reason) == (given != becomes)
        assert (result.updated_input is not None) == (becomes == "transform")


@pytest.mark.parametrize(("mode", "becomes"), [("default", "ask"), ("bypassPermissions", "deny"), ("novel", "deny")])
def test_escalate_is_a_deny_where_nobody_would_be_asked(mode, becomes):
    reply = handle({**BASH, "permission_mode": mode}, lambda event: Decision.ask("sure?"))
    assert json.loads(reply.stdout)["hookSpecificOutput"]["permissionDecision"] == becomes


def test_a_deny_where_the_agent_can_only_watch_is_a_warning():
    reply = handle({"hook_event_name": "SessionStart"}, lambda event: Decision.deny("stale"), "claude_code")
    said = json.loads(reply.stdout)
    assert "can only watch" in said["systemMessage"] and said["hookSpecificOutput"]["additionalContext"] == "stale"


def test_allow_never_approves_and_vouch_does():
    assert handle(BASH, lambda event: Decision.allow()).stdout == handle(BASH, lambda event: None).stdout == ""
    assert handle(BASH, lambda event: Decision.allow("fine")).stdout == '{"systemMessage": "fine"}'
    assert '"permissionDecision": "allow"' in handle(BASH, lambda event: Decision.vouch()).stdout


def test_a_rewrite_keeps_the_other_arguments_and_approves_nothing():
    for decision in (Decision.transform(command="ls -l"), Decision.rewrite({"command": "ls -l"})):
        said = json.loads(handle(BASH, lambda event, decision=decision: decision).stdout)["hookSpecificOutput"]
        assert said == {"hookEventName": "PreToolUse", "updatedInput": {"command": "ls -l", "timeout": 5}}


@pytest.mark.parametrize(
    ("event", "decision"),
    [
        (testing.shell("echo a > f"), Decision.transform(content="b")),
        (testing.write("f", "a", agent="codex_cli"), Decision.transform(content="b")),
        (testing.write("f", "a", agent="copilot_cli"), Decision.transform({"content": "b"})),
    ],
)
def test_a_rewrite_that_the_tool_would_ignore_is_not_reported_as_applied(event, decision):
    result = degrade(decision, event)
    assert result.outcome in ("escalate", "deny") and result.updated_input is None


def test_context_past_the_agents_cap_is_warned_of():
    said = json.loads(handle(BASH, lambda event: Decision.allow(context="x" * 12_000)).stdout)
    assert "cuts context at 10000" in said["systemMessage"]


def test_a_deny_always_has_a_reason_that_fits():
    for reason in ("", "x" * 100_000):
        said = json.loads(handle(BASH, lambda event, reason=reason: Decision.deny(reason)).stdout)
        assert 0 < len(said["hookSpecificOutput"]["permissionDecisionReason"]) < 6000


@pytest.mark.parametrize(
    "bad", [{"outcome": "block"}, {"outcome": "transform"}, {"outcome": "transform", "command": 1}]
)
def test_a_decision_that_makes_no_sense_cannot_be_built(bad):
    with pytest.raises((TypeError, ValueError)):
        Decision(**bad)


def test_handle_keeps_a_gate_shut_and_an_observer_out_of_the_way():
    def broken(event):
        raise KeyError("hunter2")

    assert handle(BASH, broken).decision.outcome == "deny" and "hunter2" not in handle(BASH, broken).stdout
    assert handle({"hook_event_name": "Stop"}, broken).decision.outcome == "allow"
    assert handle(b"{", lambda event: None, "gemini_cli").decision.outcome == "deny"
    assert handle({"what": 1}, lambda event: None).exit_code == 2


def test_an_async_handler_is_awaited():
    async def handler(event):
        return Decision.deny("later")

    assert handle(BASH, handler).decision.reason == "later"


def test_a_payload_is_a_dict_text_or_bytes():
    assert {parse(form).command for form in (BASH, json.dumps(BASH), json.dumps(BASH).encode())} == {"ls"}
    with pytest.raises(crosshook.PayloadError):
        parse("[]")
    with pytest.raises(ValueError, match='Did you mean "cursor"'):
        parse(BASH, "cursr")


def test_a_script_in_agentseams_style_runs():
    def handler(event):
        assert event.event == crosshook.PRE_TOOL and event.content is None and event.prompt is None
        assert crosshook.can_rewrite(event.agent, event.event) and Decision.warn().reason is None
        return Decision.deny("no", {"rule": 1}, "use git ls-files")

    out = io.StringIO()
    assert run(handler, "claude_code", io.StringIO(json.dumps(BASH)), out, exit=False) == 0
    assert json.loads(out.getvalue())["hookSpecificOutput"]["permissionDecisionReason"] == "no\nuse git ls-files"


def test_run_works_wired_by_hand():
    script = "import os\nfrom crosshook import *\n"
    script += "run(lambda e: (print('a'), os.system('echo b'), Decision.deny(e.agent))[2])"
    environment = {**os.environ, "PYTHONPATH": os.path.dirname(crosshook.__path__[0]), "CROSSHOOK_AGENT": "devin"}
    done = subprocess.run(
        [sys.executable, "-c", script], input=json.dumps(BASH).encode(), env=environment, capture_output=True
    )
    assert json.loads(done.stdout) == {"decision": "block", "reason": "devin"} and done.stderr.split() == [b"a", b"b"]


def test_the_router_sends_each_event_to_its_functions():
    hooks = Hooks()
    hooks.before_execution(kind="shell")(lambda event: Decision.deny("shell"))
    hooks.before_execution(lambda event: Decision.warn("any"))
    hooks.prompt_submit(lambda event: Decision.deny("prompt"))
    hooks.stop(lambda event: Decision.deny("stop"))
    events = [
        testing.shell("ls"),
        testing.read("a"),
        testing.prompt("p"),
        testing.stop(),
        testing.stop(stop_active=True),
    ]
    assert [hooks(event).reason for event in events] == ["shell\nany", "any", "prompt", "stop", None]
    with pytest.raises(ValueError, match='Did you mean "pre_tool"'):
        hooks.on("pretool")


def test_the_routers_functions_judge_each_others_rewrites():
    hooks = Hooks()
    hooks.before_execution(lambda event: Decision.deny("no") if "-f" in event.command else None)
    hooks.before_execution(lambda event: Decision.transform(command=event.command + " -f"))
    assert hooks(testing.shell("rm a")).outcome == "deny"


def test_after_file_edit_is_called_for_each_file_and_each_end_of_a_rename():
    hooks, seen = Hooks(), []
    hooks.after_file_edit(lambda event, change: seen.append((change.path, change.new_path)))
    patch = "*** Begin Patch\n*** Add File: a\n+1\n*** Update File: b\n*** Move to: c\n@@\n-1\n+2\n*** End Patch"
    payload = {
        "hook_event_name": "PostToolUse",
        "cwd": "/p",
        "tool_name": "apply_patch",
        "tool_input": {"command": patch},
    }
    handle(payload, hooks, "codex_cli")
    assert seen == [("/p/a", None), ("/p/b", "/p/c"), ("/p/c", "/p/c")]


@pytest.mark.parametrize(("count", "active"), [(0, False), (2, False), (3, True)])
def test_cursors_stop_is_active_after_three_loops(count, active):
    event = parse({"hook_event_name": "stop", "loop_count": count}, "cursor")
    assert (event.loop_count, event.stop_active) == (count, active)


def test_assert_outcome_names_the_agents_that_a_policy_misses():
    def claude_only(event):
        return Decision.deny("no") if event.tool == "Bash" else None

    with pytest.raises(AssertionError, match="gemini_cli: Decision"):
        testing.assert_outcome(claude_only, testing.shell("ls"), "deny")
    assert testing.outcomes(claude_only, testing.shell("ls"))["codex_cli"].outcome == "deny"


def replacing(old, new):
    return lambda event: Decision.transform(command=event.command.replace(old, new)) if old in event.command else None


@pytest.mark.parametrize(
    ("handlers", "command"),
    [
        ([replacing(" -f", ""), replacing("gp", "push -f")], "rm; push"),
        ([lambda e: Decision.transform(command=f"nice {e.command}"), replacing("gp", "push")], "nice rm -f; push"),
        ([replacing("-f", "-i"), replacing("-i", "-f")], None),
    ],
    ids=["cleaned again", "prefixed once", "at odds"],
)
def test_rewrites_settle_or_deny(handlers, command):
    hooks = Hooks()
    for each in handlers:
        hooks.before_execution(each)
    decision = hooks(testing.shell("rm -f; gp"))
    assert (decision.outcome, decision.updated_input) == (
        ("transform", {"command": command}) if command else ("deny", None)
    )
