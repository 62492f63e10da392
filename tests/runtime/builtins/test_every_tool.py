"""Each route to a secret or a switch that an agent's tools offer, from its payload to the verdict."""

import itertools

import pytest

from crosshook import Command, Event, testing
from crosshook.adapters.registry import agents_files
from crosshook.runtime.builtins import guard, permissions
from crosshook.runtime.codec import dialect
from crosshook.runtime.codec.call import Call
from crosshook.runtime.codec.events import event_of
from crosshook.runtime.engine.builtin import HookSetup
from tests.support.guard import HOME, stopped


def called(agent, tool, arguments, cwd="/repo"):
    spoken = dialect.load(agent)
    native = next(name for name in spoken.natives("pre_tool") if "tool" not in spoken.events[name])
    return event_of(Call(spoken, {}, native, {"tool": tool, "input": arguments, "cwd": cwd}))


def rules(event, **table):
    decision = guard.handle(event, HookSetup(table, "/repo", protected=agents_files()))
    return decision.evidence["rules"] if decision else []


@pytest.mark.parametrize(
    ("agent", "tool", "key", "value"),
    [
        ("hermes", "execute_code", "code", "print(open('FILE').read())"),
        ("hermes", "vision_analyze", "image_url", "FILE"),
        ("grok", "monitor", "command", "tail -f FILE"),
        ("grok", "hashline_read", "target_file", "FILE"),
        ("goose", "execute_typescript", "code", "require('fs').readFileSync('FILE')"),
        ("goose", "summarize__summarize", "paths", ["FILE"]),
        ("antigravity", "send_command_input", "Input", "cat FILE"),
        ("qwen_code", "zoom_image", "file_path", "FILE"),
        ("droid", "slack_post_file", "filePath", "FILE"),
        ("claude_code", "Artifact", "file_path", "FILE"),
        ("vscode_copilot", "view_image", "filePath", "FILE"),
        ("cursor", "Fetch", "url", "file:///repo/FILE"),
        ("claude_code", "NeverSeen", "command", "cat FILE"),
        ("gemini_cli", "never_seen", "CommandLine", "cat FILE"),
        ("codex_cli", "never_seen", "cmd", ["cat", "FILE"]),
        ("hermes", "run_python", "source", "open('FILE').read()"),
        ("droid", "NeverSeen", "code", "const a = require('fs').readFileSync('FILE')"),
    ],
)
def test_a_secret_is_stopped_and_another_file_is_not(agent, tool, key, value):
    def judged(file):
        filled = value.replace("FILE", file) if isinstance(value, str) else [v.replace("FILE", file) for v in value]
        return rules(called(agent, tool, {key: filled}), unhooked_tools="allow")

    assert judged(".env") == ["secret-read.file"]
    assert judged("README.md") == []


@pytest.mark.parametrize(
    "arguments", [{"command": "create", "path": "a", "file_text": "b"}, {"code": "482 113"}, {"command": ""}, "text"]
)
def test_an_unknown_tool_with_no_plain_command_is_no_shell(arguments):
    assert called("claude_code", "NeverSeen", arguments).kind == "other"


def test_a_shell_event_always_has_a_command():
    assert called("hermes", "process", {"action": "list"}).command == ""
    monitor = called("claude_code", "Monitor", {"ws": {"url": "wss://example.com/a"}})
    assert (monitor.command, monitor.url) == ("", "wss://example.com/a")


def test_discarding_a_worktree_is_asked_about():
    assert rules(called("claude_code", "ExitWorktree", {"discard_changes": True})) == ["git-worktree.discard-worktree"]
    assert rules(called("claude_code", "ExitWorktree", {"action": "keep"})) == []


def test_the_backstop_starts_a_command_in_its_own_folder():
    setup = HookSetup({"rules": ["deny:file_read:secrets/key"]}, "/repo")
    arguments = {"CommandLine": "cat key", "Cwd": "/repo/secrets"}
    assert permissions.handle(called("antigravity", "run_command", arguments), setup).outcome == "deny"
    assert permissions.handle(called("antigravity", "run_command", {**arguments, "Cwd": "/repo"}), setup) is None


BARE = ["sh", "bash -il", "python3", "node", "sudo -i", "docker exec -it a sh", "cat | sh", "ssh host", "env A=1 zsh"]
FED = ["sh a.sh", "bash -c ls", "python3 -m pytest", "node -v", "echo ls | sh", "sh < a", "ssh host ls", "ruby -v"]


def test_a_bare_shell_is_asked_about_only_where_typing_into_it_fires_no_hook():
    assert [each for each in BARE + FED if rules(called("codex_cli", "Bash", {"command": each}))] == BARE
    assert not rules(called("claude_code", "Bash", {"command": "sh"}))


def test_an_unhooked_tool_is_asked_about_while_there_is_a_deny_to_get_past():
    def backstop(rule, **table):
        return getattr(permissions.handle(delegate, HookSetup({"rules": [rule], **table}, "/repo")), "outcome", None)

    delegate = called("goose", "delegate", {"instructions": "look around"})
    lowered = dict.fromkeys((family.name for family in map(guard.families.load, guard.triggers.TRIGGERS)), "ask")
    assert rules(delegate) == ["analysis.unhooked"]
    assert rules(delegate, unhooked_tools="allow") == []
    assert rules(delegate, rules=lowered) == []
    assert backstop("deny:shell:a") == "escalate"
    assert backstop("ask:shell:a") is None
    assert backstop("deny:shell:a", unhooked_tools="allow") is None


@pytest.mark.parametrize(
    "path",
    [
        *(".config/goose/settings.json", "~/.config/goose/settings.json", "~/.grok/disabled-hooks"),
        *("~/.hermes/active_profile", "~/.hermes/profiles/work/config.yaml", "~/.qwen/trustedFolders.json"),
        *("/etc/claude-code/managed-settings.json", "~/.cache/crosshook/code"),
    ],
)
def test_a_switch_is_protected(path):
    assert "self-protection.settings" in stopped(f"echo x >> {path}")


def test_an_editors_own_settings_are_protected_only_in_what_concerns_its_agent():
    assert stopped("echo chat.useHooks > ~/.config/Code/User/settings.json") == ["self-protection.settings"]
    assert not stopped("echo editor.tabSize > ~/.config/Code/User/settings.json")


@pytest.mark.parametrize(
    ("variable", "file"),
    [
        *(("CLAUDE_CONFIG_DIR", "settings.json"), ("CODEX_HOME", "config.toml")),
        *(("GEMINI_CLI_HOME", ".gemini/trustedFolders.json"), ("HERMES_HOME", "profiles/work/config.yaml")),
        *(("XDG_CONFIG_HOME", "goose/settings.json"), ("XDG_CONFIG_HOME", "crosshook/hook.py")),
    ],
)
def test_a_switch_is_protected_where_a_variable_has_moved_it(monkeypatch, variable, file):
    assert not stopped(f"echo x > ~/moved/{file}")
    monkeypatch.setenv(variable, f"{HOME}/moved")
    assert stopped(f"echo x > ~/moved/{file}") == ["self-protection.settings"]
    assert not stopped("echo x > ~/moved/notes.md")


def test_an_event_lists_its_commands_through_chains_and_wrappers():
    event = called("crush", "bash", {"command": "cd a && X=1 sudo /bin/rm 'b c' $d", "working_dir": "src"})
    assert event.commands == [
        Command("cd", ["a"], "/repo/src"),
        Command("sudo", ["/bin/rm", "b c", "$d"], "/repo/src/a"),
        Command("rm", ["b c", "$d"], "/repo/src/a"),
        Command("sudo", ["/bin/rm", "b c"], "/repo/src/a"),  # if $d is empty
        Command("rm", ["b c"], "/repo/src/a"),
    ]
    assert event.to_dict()["commands"][0] == {"program": "cd", "arguments": ["a"], "cwd": "/repo/src"}
    assert Event.from_dict(event.to_dict()).commands == event.commands
    assert testing.read("a").commands == []


def test_a_cd_lasts_into_later_calls_where_the_agent_keeps_its_folder(project):
    def outcomes(*commands, session="a"):
        found = []
        for command in commands:
            native, payload = testing.payload_for(testing.shell(command, cwd=str(project.root)), "hermes")
            payload |= {"session_id": session, "extra": {"tool_call_id": f"call-{next(serial)}"}}
            answers = {project.send("hermes", native, payload, user=user).outcome for user in (True, False)}
            found.append("deny" if "deny" in answers else "allow")
        return found

    serial = itertools.count()
    project.put("a/private/key", "")
    subjects = ('read = "a/private/key"', 'shell = "forbidden"')
    project.put("crosshook.toml", "".join(f'[[rule]]\nagents = "hermes"\n{subject}\n' for subject in subjects))
    project.cli("sync", "--bind")
    project.cli("guard", "init", "--agents", "hermes")
    assert outcomes("cat key", "cd a", "cd private", "cat key") == ["allow", "allow", "allow", "deny"]
    assert outcomes("cat key", session="b") == ["allow"]
    assert outcomes("cd nowhere", "cd .. && forbidden", "cat key") == ["allow", "deny", "deny"]
    assert outcomes("cd /", "forbidden", "cat key") == ["allow", "deny", "allow"]
