"""A repo that 0.2.0 imported gets its entries back."""

import json
import os
from unittest import mock

import pytest

from crosshook import testing
from tests.support.project import files_in
from tests.support.releases import NATIVE, unpack
from tests.support.windows import needs

SETTINGS, RECORD = ".claude/settings.json", ".crosshook/imported.json"


@pytest.fixture
def repo(project):
    needs("bash")  # for the hooks that 0.2.0's runtime starts
    project.env["PATH"] += os.pathsep + os.defpath
    return unpack(project, "imported", "0.2.0")


def own(repo, file=SETTINGS):
    groups = json.loads(repo.read(file))["hooks"]["PreToolUse"]
    return [hook for group in groups for hook in group["hooks"] if "crosshook" not in hook["command"]]


def edit(repo, old, new):
    assert old in repo.read("crosshook.toml")
    repo.put("crosshook.toml", repo.read("crosshook.toml").replace(old, new, 1))


def outcome(repo, agent, line, session="s1"):
    return repo.fire(agent, testing.shell(line, session_id=session)).outcome


def start(repo, agent, session, source="startup"):
    repo.send(agent, "SessionStart", {"hook_event_name": "SessionStart", "session_id": session, "source": source})


def test_the_entries_go_back_and_no_gate_opens(repo):
    codex = json.loads(repo.read(".codex/hooks.json"))["hooks"]["PreToolUse"][0]
    assert "has changed" not in repo.cli("status", code=None).out
    assert "go back to" in repo.cli("sync").out
    assert own(repo) == json.loads(NATIVE[SETTINGS])["hooks"]["PreToolUse"][0]["hooks"]
    assert json.loads(repo.read(".codex/hooks.json"))["hooks"]["PreToolUse"][0] == codex  # so it is still trusted
    assert "[[hook]]" not in repo.read("crosshook.toml") and "allow:" not in repo.read("crosshook.toml")
    assert not (repo.root / RECORD).exists() and "Bash(make:*)" in repo.read(SETTINGS)
    repo.cli("sync", "--check")
    for agent in ("claude_code", "codex_cli", "gemini_cli"):
        assert [outcome(repo, agent, word) for word in ("push", "deploy", "erase", "ls")] == ["deny"] * 3 + ["allow"]
    repo.cli("eject")
    assert [len(own(repo, file)) for file in (SETTINGS, ".codex/hooks.json")] == [2, 1]


def test_we_stop_running_one_only_in_a_session_that_has_loaded_and_trusts_it(repo):
    repo.cli("sync")
    start(repo, "claude_code", "new")
    start(repo, "claude_code", "old", "compact")
    start(repo, "codex_cli", "new")
    assert [outcome(repo, "claude_code", "push", session) for session in ("new", "old")] == ["allow", "deny"]
    assert outcome(repo, "claude_code", "erase", "new") == outcome(repo, "codex_cli", "erase", "new") == "deny"


def test_what_was_changed_in_the_config_is_kept(repo):
    edit(repo, 'pushing.sh push"', 'pushing.sh publish"')
    edit(repo, "timeout = 7", "timeout = 20")
    edit(repo, 'on_error = "allow"', 'on_error = "deny"')
    edit(repo, 'name = "deploying"', 'name = "no-deploy"\nagents = ["claude_code", "codex_cli"]')
    repo.cli("sync")
    assert [(hook["command"].split()[-1], hook["timeout"]) for hook in own(repo)] == [("publish", 20), ("deploy", 7)]
    assert [outcome(repo, "gemini_cli", word) for word in ("push", "publish", "deploy")] == ["allow", "deny", "allow"]
    repo.put("hooks/pushing.sh", "exit 1")
    start(repo, "claude_code", "s1")
    assert outcome(repo, "claude_code", "ls") == "deny" and "no-deploy" in repo.cli("status", code=None).out


def test_comments_on_what_leaves_the_config_stay(repo):
    edit(repo, "[[hook]]", "# above\n[[hook]]  # on the header")
    edit(repo, "timeout = 7", "# between\ntimeout = 7  # it's slow")
    edit(repo, '["PreToolUse"]', '[\n  "PreToolUse",  # in a list\n]')
    edit(repo, 'pushing.sh push"', 'pushing.sh push # in a string"')
    edit(repo, '"allow:shell:make *"', '"allow:shell:make *",  # on an allow\n')
    repo.cli("sync")
    comments = [line for line in repo.read("crosshook.toml").splitlines()[1:] if "#" in line]
    assert sorted(comments) == [
        "# above",
        "# between",
        "# in a list",
        "# it's slow",
        "# on an allow",
        "# on the header",
    ]


@pytest.mark.parametrize("change", ['mode = "observe"', 'agents = ["gemini_cli"]', 'paths = ["api/**"]', None])
def test_a_hook_that_was_narrowed_or_removed_does_not_come_back_until_eject(repo, change):
    if change:
        edit(repo, 'name = "pushing"', f'name = "pushing"\n{change}')
        repo.cli("sync")
    else:
        repo.cli("uninstall", "all", "--name", "pushing")
    assert [hook["command"].split()[-1] for hook in own(repo)] == ["deploy"]
    assert outcome(repo, "claude_code", "push") == "allow"
    repo.cli("sync", "--check")
    repo.cli("eject")
    assert [hook["command"].split()[-1] for hook in own(repo)] == ["deploy", "push"]


def test_a_hook_with_a_new_name_and_command_goes_back_and_one_with_more_events_keeps_them(repo):
    edit(
        repo,
        'name = "erasing"\ncommand = "sh hooks/erasing.sh erase"',
        'name = "b"\ncommand = "sh hooks/erasing.sh wipe"',
    )
    edit(repo, '["PreToolUse"]', '["PreToolUse", "UserPromptSubmit"]')
    assert "still has" not in repo.cli("sync").out and not (repo.root / RECORD).exists()
    assert [hook["command"].split()[-1] for hook in (*own(repo), *own(repo, ".codex/hooks.json"))] == [
        "push",
        "deploy",
        "wipe",
    ]
    assert outcome(repo, "gemini_cli", "push") == repo.fire("gemini_cli", testing.prompt("push")).outcome == "deny"


def test_an_entry_that_was_added_since_is_not_carried_unasked(repo):
    settings = json.loads(repo.read(SETTINGS))
    settings["hooks"]["PreToolUse"].append({"hooks": [{"type": "command", "command": "exit 2"}]})
    repo.put(SETTINGS, json.dumps(settings))
    repo.cli("sync")
    assert outcome(repo, "codex_cli", "ls") == "allow"


@pytest.mark.parametrize("step", range(1, 7))
def test_a_kill_at_any_step_leaves_the_gate_shut_and_a_rerun_finishes(repo, step):
    real, count = os.replace, iter(range(99))

    def replace(*paths):
        if next(count) == step:
            raise KeyboardInterrupt
        real(*paths)

    with mock.patch("os.replace", replace):
        assert repo.cli("sync", code=None).code
    assert outcome(repo, "claude_code", "push") == outcome(repo, "codex_cli", "erase") == "deny"
    repo.cli("sync")
    assert len(own(repo)) == 2 and not (repo.root / RECORD).exists() and outcome(repo, "gemini_cli", "push") == "deny"


def test_eject_before_any_sync_gives_back_every_byte(repo):
    repo.cli("eject")
    assert {name: repo.read(name) for name in NATIVE} == NATIVE


@pytest.mark.parametrize("file", ["../outside.json", ".git/config.json", "run.sh"])
def test_a_record_that_names_another_file_is_refused(repo, file):
    repo.put(RECORD, repo.read(RECORD).replace(SETTINGS, file))
    before = files_in(repo.base)
    for command in ("sync", "eject"):
        assert "damaged" in repo.cli(command, code=2).err and files_in(repo.base) == before
