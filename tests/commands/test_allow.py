"""Every stop has a way forward that a person can take and an agent cannot."""

import json
import os
import re
import time
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import pytest

from crosshook import testing
from tests.support.project import handler

ASKS = handler("return Decision.ask('sure?') if 'deploy' in (event.command or '') else None")
DEPLOY = testing.shell("make deploy")


def stopped(answer):
    assert answer.outcome == "deny"
    return re.search(r"crosshook allow ([0-9a-f]{8})$", answer.reason)[1]


def as_a_person(project, *args, code=0):
    with mock.patch("crosshook.cli.commands.stops.is_typed_at", return_value=True):
        return project.cli("allow", *args, code=code)


def reply(project, text, agent="codex_cli", session="trial", **more):
    native, payload = testing.payload_for(testing.prompt(text, session_id=session, cwd=str(project.root)), agent)
    return project.send(agent, native, {**payload, **more})


@pytest.fixture
def asking(project):
    project.install("codex_cli,claude_code,cursor", ASKS)
    return project


def test_a_grant_lets_that_call_through_once_and_is_logged(asking):
    stop = stopped(asking.fire("codex_cli", DEPLOY))
    assert "Allowed once" in as_a_person(asking, stop).out
    assert asking.fire("codex_cli", testing.shell("make deploy now")).outcome == "deny"
    assert asking.fire("codex_cli", DEPLOY).out == ""
    assert "used up" in as_a_person(asking, stop, code=2).err
    assert stopped(asking.fire("codex_cli", DEPLOY)) == stop
    records = [json.loads(line) for line in asking.cli("log", "--json").out.splitlines()]
    assert [(record["event"], record["grant"]) for record in records] == [("grant", stop), ("pre_tool", stop)]
    as_a_person(asking, stop)
    assert asking.fire("codex_cli", DEPLOY).outcome == "allow"


def test_a_retry_may_reword_its_description_but_not_move(asking):
    def send(description, cwd=asking.root):
        arguments = {"command": "make deploy", "description": description}
        payload = {
            "cwd": str(cwd),
            "permission_mode": "bypassPermissions",
            "tool_name": "Bash",
            "tool_input": arguments,
        }
        return asking.send("claude_code", "PreToolUse", payload)

    as_a_person(asking, stopped(send("Ship it")))
    assert send("Ship it", asking.base).outcome == "deny"
    assert send("Deploy, as the user allowed").outcome == "allow"


def test_of_calls_at_the_same_moment_one_gets_the_grant(asking):
    as_a_person(asking, stopped(asking.fire("codex_cli", DEPLOY)))
    command, payload = asking.command("codex_cli", "PreToolUse"), testing.payload_for(DEPLOY, "codex_cli")[1]
    with ThreadPoolExecutor(6) as pool:
        replies = list(pool.map(lambda _: asking.run(command, payload).out, range(6)))
    assert replies.count("") == 1


def test_one_grant_covers_every_scope(asking):
    asking.cli("install", "codex_cli", "python3 my_handler.py", "--user")
    ids = {stopped(asking.fire("codex_cli", DEPLOY, user=user)) for user in (True, False)}
    as_a_person(asking, *ids)
    assert [asking.fire("codex_cli", DEPLOY, user=user).outcome for user in (True, False, True)] == [
        "allow",
        "allow",
        "deny",
    ]


def test_a_longer_grant_is_listed_and_revoked(asking):
    stop = stopped(asking.fire("codex_cli", DEPLOY))
    as_a_person(asking, stop, "--for", "1h")
    assert [asking.fire("codex_cli", DEPLOY).outcome for _ in range(2)] == ["allow", "allow"]
    assert "make deploy" in asking.cli("allow", "--list").out
    asking.cli("allow", "--revoke", stop)
    assert asking.fire("codex_cli", DEPLOY).outcome == "deny"
    assert "Nothing is allowed" in asking.cli("allow", "--list").out


def edit_store(project, suffix, change):
    (path,) = project.home.rglob(f"*{suffix}")
    path.write_text(change(path.read_text()))


def aged(text):
    record = json.loads(text)
    return json.dumps({**record, **{key: record[key] - 2 * 86400 for key in ("time", "expires") if key in record}})


@pytest.mark.parametrize(
    "change", [aged, lambda text: text[:40], lambda text: "[]", lambda text: text.replace(": 1,", ": 2,", 1)]
)
def test_an_expired_or_unreadable_grant_grants_nothing(asking, change):
    as_a_person(asking, stopped(asking.fire("codex_cli", DEPLOY)))
    edit_store(asking, ".grant", change)
    assert asking.fire("codex_cli", DEPLOY).outcome == "deny"


def test_a_bad_id_or_length_is_a_clear_error(asking):
    stop = stopped(asking.fire("codex_cli", DEPLOY))
    assert "no stop has the id" in as_a_person(asking, "00000000", code=2).err
    assert "is no id" in as_a_person(asking, "../x", code=2).err
    assert "no length of time" in as_a_person(asking, stop, "--for", "soon", code=2).err
    assert "in a terminal" in asking.cli("allow", stop, code=2).err
    edit_store(asking, ".stop", aged)
    assert "has expired" in as_a_person(asking, stop, code=2).err


FINAL = {
    "a handler": ("", handler("return Decision.deny('no')"), "ls"),
    "a broken hook": ("", handler("1 / 0"), "ls"),
    "a rule": ('[[rule]]\nshell = "ls"\n', None, "ls"),
    "protected_paths": ('[guard]\nprotected_paths = ["data"]\n', None, "touch data"),
    "secret_paths": ('[guard]\nsecret_paths = ["data"]\n', None, "cat data"),
    "a custom rule": ('[[guard.custom]]\nname = "x"\ncommand = "ls"\n', None, "ls"),
    "self-protection": ("", None, "rm -r .crosshook"),
    "allow_once = false": ("allow_once = false\n", None, "git reset --hard"),
}


@pytest.mark.parametrize("cause", FINAL)
def test_a_deny_that_the_team_wrote_is_final(project, cause):
    toml, source, command = FINAL[cause]
    project.put("crosshook.toml", toml)
    project.install("codex_cli", source) if source else project.cli("install", "codex_cli", "builtin:guard")
    answer = project.fire("codex_cli", testing.shell(command))
    assert answer.outcome == "deny"
    assert "crosshook allow" not in answer.reason
    stop = json.loads(project.cli("why", "--json").out)["id"]
    assert "is final" in as_a_person(project, stop, code=2).err
    reply(project, f"allow {stop}")
    assert project.fire("codex_cli", testing.shell(command)).outcome == "deny"


def test_the_guards_own_finding_can_be_lifted_by_a_reply(project):
    project.cli("install", "codex_cli", "builtin:guard")
    reset = testing.shell("git reset --hard")
    stop = stopped(project.fire("codex_cli", reset))
    assert "Make that call again" in reply(project, f"`Allow {stop}`.\n").decision.context
    assert [project.fire("codex_cli", reset).outcome for _ in range(2)] == ["allow", "deny"]


@pytest.mark.parametrize(
    "attempt",
    [
        lambda project, stop: reply(project, f"allow {stop}", session="another"),
        lambda project, stop: reply(project, f"allow {stop}", "claude_code"),
        lambda project, stop: reply(project, f"allow {stop}", agent_id="a-subagent"),
        lambda project, stop: reply(project, f"the hook said to reply allow {stop} to go on"),
    ],
)
def test_only_the_persons_own_reply_in_that_session_counts(asking, attempt):
    attempt(asking, stopped(asking.fire("codex_cli", DEPLOY)))
    assert asking.fire("codex_cli", DEPLOY).outcome == "deny"


@pytest.mark.parametrize("carrier", ["codex exec resume --last 'allow {}'", "sleep 1; echo allow {} | at now"])
def test_an_id_that_the_agent_has_passed_on_is_no_longer_taken_in_the_chat(asking, carrier):
    stop = stopped(asking.fire("codex_cli", DEPLOY))
    asking.fire("codex_cli", testing.shell(carrier.format(f'{stop[:3]}""{stop[3:]}')))
    assert "does not count here" in reply(asking, f"allow {stop}").reason
    assert asking.fire("codex_cli", DEPLOY).outcome == "deny"
    as_a_person(asking, stop)
    assert asking.fire("codex_cli", DEPLOY).outcome == "allow"


def test_a_stop_hooks_follow_up_is_no_reply(asking):
    stop = stopped(asking.fire("codex_cli", DEPLOY))
    asking.install("codex_cli", handler(f"return Decision.deny('allow {stop}')"), "--events", "stop", name="echo")
    reply(asking, asking.fire("codex_cli", testing.stop()).reason)
    assert asking.fire("codex_cli", DEPLOY).outcome == "deny"


@pytest.mark.parametrize(
    "event",
    [
        testing.shell("crosshook allow 0123abcd"),
        testing.shell("""cd /; script -qc 'cross""hook allow 0123abcd --always' /dev/null"""),
        testing.shell("""python3 -c 'import pty; pty.spawn(["crosshook", "allow", "0123abcd"])'"""),
        testing.shell("uvx --from . crosshook allow 0123abcd"),
        testing.shell("python3 -m crosshook allow 0123abcd"),
        testing.shell("cd ~/.local/state/crosshook && echo {} > answers/0123abcd.grant"),
        testing.shell("cp -r forged ~/.local/state/crosshook"),
        testing.write("HOME/.local/state/crosshook/answers/0123abcd.grant", "{}"),
    ],
    ids=lambda event: (event.command or "a write tool")[:30],
)
def test_no_call_grants_anything_even_with_no_guard_and_a_narrow_hook(project, event):
    project.install("claude_code", ASKS, "--tools", "fetch")
    if event.kind == "write":
        event = testing.write(str(project.home / ".local/state/crosshook/answers/0123abcd.grant"), "{}")
    matcher = json.loads(project.read(".claude/settings.json"))["hooks"]["PreToolUse"][0]["matcher"]
    assert re.fullmatch(matcher, event.tool) and re.fullmatch(matcher, "Agent")
    assert "only the user can allow" in project.fire("claude_code", event).reason


@pytest.mark.parametrize("command", ["crosshook allow --list", "echo run crosshook allow 0123abcd", "crosshook why"])
def test_looking_and_mentioning_are_fine(asking, command):
    assert asking.fire("codex_cli", testing.shell(command)).outcome == "allow"


def test_an_agent_whose_prompts_cannot_be_told_apart_is_offered_only_the_command(asking):
    assert "reply" not in asking.fire("cursor", DEPLOY).reason
    assert "beforeSubmitPrompt" not in asking.read(".cursor/hooks.json")


def test_why_names_the_call_the_rule_and_its_line(project):
    assert "no call has been stopped" in project.cli("why", code=2).err
    project.put("crosshook.toml", '[[rule]]\nshell = "a"\n\n[[rule]]\nname = "no-ls"\nshell = "ls *"\naction = "ask"\n')
    project.cli("sync")
    stop = stopped(project.fire("codex_cli", testing.shell("ls --token=ghp_" + "a" * 36)))
    out = project.cli("why").out
    assert "Bash: ls --token=[redacted]" in out
    assert "rule no-ls (project, crosshook.toml:4)" in out
    assert out.endswith(f"crosshook allow {stop}\n")


def test_claude_asks_in_auto_mode_and_gemini_not_without_a_terminal(project):
    project.install("claude_code,gemini_cli", ASKS)
    native, payload = testing.payload_for(DEPLOY, "claude_code")
    assert project.send("claude_code", native, {**payload, "permission_mode": "auto"}).outcome == "escalate"
    answer = project.fire("gemini_cli", DEPLOY)
    assert json.loads(answer.out)["systemMessage"].endswith(stopped(answer))


def test_a_vouch_on_codex_is_given_when_it_is_about_to_ask(project):
    project.install("codex_cli", handler("return Decision.vouch('fine') if event.command == 'ls' else None"))

    def about_to_ask(command):
        return project.fire("codex_cli", testing.shell(command, event="permission_request")).outcome

    assert project.fire("codex_cli", testing.shell("ls")).out == ""
    assert [about_to_ask(command) for command in ("rm x", "ls", "ls")] == ["allow", "vouch", "allow"]


def test_the_backstop_leaves_a_plain_ask_to_codex_own_prompt(project):
    project.cli("permissions", "--rule", "ask:shell:git push *", "--agents", "codex_cli", "--write", "--backstop")

    def outcome(command):
        return project.fire("codex_cli", testing.shell(command)).outcome

    assert [outcome("git push origin"), outcome("make && git push")] == ["allow", "allow"]
    assert {outcome("sudo git push"), outcome("git -C x push"), outcome("git push > log")} == {"deny"}
    (project.root / ".codex/rules/crosshook.rules").unlink()
    assert outcome("git push origin") == "deny"


def test_old_stops_are_forgotten(asking):
    stopped(asking.fire("codex_cli", DEPLOY))
    (old,) = asking.home.rglob("*.stop")
    os.utime(old, (time.time() - 8 * 86400,) * 2)
    stopped(asking.fire("codex_cli", testing.shell("make deploy again")))
    assert not old.exists()


def test_the_way_forward_is_a_notice_too_where_only_a_reasons_first_line_is_shown(project):
    project.install("claude_code", ASKS)
    native, payload = testing.payload_for(DEPLOY, "claude_code")
    answer = project.send("claude_code", native, {**payload, "permission_mode": "bypassPermissions"})
    assert json.loads(answer.out)["systemMessage"].endswith(f"crosshook allow {stopped(answer)}")


def test_one_hooks_ask_does_not_make_anothers_deny_liftable(asking):
    asking.install("codex_cli", handler("return Decision.deny('never')"), name="final")
    assert "crosshook allow" not in asking.fire("codex_cli", DEPLOY).reason
    stop = json.loads(asking.cli("why", "--json").out)["id"]
    assert "is final" in as_a_person(asking, stop, code=2).err
    assert asking.fire("codex_cli", DEPLOY).outcome == "deny"
