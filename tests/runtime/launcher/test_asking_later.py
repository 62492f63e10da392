"""Cursor judges a shell call at preToolUse, and can ask only at beforeShellExecution."""

import json

import pytest

from tests.support.project import handler

GATE = handler(
    "open('calls', 'a').write('x')\n"
    "word = (event.command or '').split()[:1]\n"
    "if word == ['npm']: return Decision.transform(command='deploy' + event.command[3:])\n"
    "return Decision.escalate('sure?') if word != ['ls'] else None"
)


@pytest.fixture
def cursor(project):
    project.install("cursor", GATE)
    return project


def send(project, native, **fields):
    payload = {"hook_event_name": native, "conversation_id": "c1", "cursor_version": "3", **fields}
    done = project.run(project.command("cursor", native), payload | {"workspace_roots": [str(project.root)]})
    return json.loads(done.out)


def first(project, command, cwd=""):
    return send(project, "preToolUse", tool_name="Shell", tool_input={"command": command, "cwd": cwd}, cwd=cwd)


def second(project, command, cwd=""):
    return send(project, "beforeShellExecution", command=command, cwd=cwd)


@pytest.mark.parametrize(("command", "answer"), [("deploy", "ask"), ("ls", "allow")])
def test_a_call_is_judged_and_logged_once_and_an_ask_is_a_prompt(cursor, command, answer):
    cursor.cli("install", "cursor", "builtin:log")
    assert first(cursor, command) == {"permission": "allow"}
    said = second(cursor, command, str(cursor.root))
    assert (said["permission"], said.get("user_message", "sure?")) == (answer, "sure?")
    assert cursor.read("calls") == "x" and len(cursor.cli("log", "--json").out.splitlines()) == 1
    cursor.cli("try", "--shell", command, "--expect", answer)


def test_a_verdict_serves_its_own_call_alone(cursor):
    (cursor.root / "sub").mkdir()
    first(cursor, "ls")
    assert second(cursor, "deploy")["permission"] == "ask"
    second(cursor, "ls", str(cursor.root / "sub"))
    second(cursor, "ls")
    second(cursor, "ls")
    assert cursor.read("calls") == "xxxx"


def test_the_person_is_asked_about_the_rewritten_command(project):
    project.put(
        "crosshook.toml",
        '[[rule]]\nshell = "npm *"\nrewrite = "pnpm {args}"\n[[rule]]\nshell = "pnpm *"\naction = "ask"\n',
    )
    project.cli("sync")
    assert first(project, "npm i")["updated_input"]["command"] == "pnpm i"
    assert second(project, "pnpm i")["permission"] == "ask"


def test_where_no_prompt_can_follow_an_ask_is_a_deny(cursor):
    assert send(cursor, "preToolUse", tool_name="Write", tool_input={"file_path": "a"})["permission"] == "deny"
    hooks = json.loads(cursor.read(".cursor/hooks.json"))
    cursor.put(".cursor/hooks.json", json.dumps(hooks | {"hooks": {"preToolUse": hooks["hooks"]["preToolUse"]}}))
    assert first(cursor, "deploy")["permission"] == "deny"
    cursor.cli("sync")
    cursor.env["XDG_STATE_HOME"] = str(cursor.put("a file", ""))
    assert [first(cursor, command)["permission"] for command in ("deploy", "ls")] == ["deny", "allow"]


def test_a_script_for_cursor_gets_the_conversations_id(project):
    project.put("hook.sh", 'read -r line; echo "$line" > heard\n')
    project.cli("install", "all", "sh hook.sh", "--protocol", "cursor", "--events", "beforeShellExecution")
    first(project, "ls")
    assert json.loads(project.read("heard"))["conversation_id"] == "c1"
