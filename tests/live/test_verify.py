"""`verify` on real agents: green for sound wiring, red for each sabotage."""

import json

import pytest

from crosshook.rig import cache_dir
from tests.support.project import KEY_HANDLER, Project, edit_the_runtime, files_in, handler

OTHERS = ["cline", "grok", "kilo", "openclaw", "openhands", "pi", "vibe", "vscode_copilot"]


@pytest.fixture
def project(tmp_path):
    made = Project(tmp_path / "a team's é", "my $repo")
    made.env.update(CROSSHOOK_AGENTS=str(cache_dir()), PATH=f"{made.bin}:/usr/bin:/bin")
    return made


def verified(project, code):
    """The claims that passed, and those that failed."""
    before = files_in(project.base)
    findings = json.loads(project.cli("verify", "--json", code=code).out)["findings"]
    assert files_in(project.base) == before
    return [[f"{f['claim']}: {f['detail']}" for f in findings if f["result"] == result] for result in ("pass", "fail")]


def replace(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.parametrize("agent", ["claude_code", "codex_cli", "kimi_code"])
def test_your_own_guard_is_verified_in_a_repo_with_no_wiring(project, agent):
    project.cli("guard", "init", "--agents", agent)
    project.put("crosshook.toml", '[[check]]\nshell = "git reset --hard"\nexpect = "deny"\n')
    passed = " ".join(verified(project, 0)[0])
    assert "deny: shell git reset --hard" in passed and "a denied call does not" in passed
    (project.home / ".config/crosshook/.crosshook/hook.sh").write_text("exit 75\n")
    assert verified(project, 1)[1] == ["your own wiring is in sync: run: crosshook sync --user"]


@pytest.mark.parametrize("agent", ["codex_cli", "goose", "hermes", "kimi_code", *OTHERS])
def test_sound_wiring_passes_and_leaves_home_and_repo_alone(project, agent):
    project.install(agent)
    passed, _ = verified(project, 0)
    assert [claim.partition(":")[0] for claim in passed] == [
        "the hook fires",
        "an allowed call runs",
        "a denied call does not",
    ]


def test_a_gap_is_named_and_fails_nothing(project):
    project.install("goose")
    findings = json.loads(project.cli("verify", "--json").out)["findings"]
    assert [each["claim"].split()[-1] for each in findings if each["result"] == "gap"] == [
        "delegate",
        "execute_typescript",
    ]


def test_each_kind_of_tool_and_each_gate_is_tried(project):
    options = ("--events", "pre_tool,prompt_submit,stop,session_start", "--tools", "shell,write,edit,read,mcp")
    project.install("claude_code", KEY_HANDLER, *options)
    passed, _ = verified(project, 0)
    assert "an allowed call runs: shell, write, edit, read, mcp" in passed and len(passed) == 5
    replace(project.root / ".claude/settings.json", "|Write|", "|")
    assert "a denied call does not: write ran" in verified(project, 1)[1]


def test_a_policy_that_denies_everything_is_still_sound(project):
    project.install("claude_code", handler("return Decision.deny('not on the list')"))
    assert len(verified(project, 0)[0]) == 3


SABOTAGE = {
    "entry gone": (lambda root: (root / ".claude/settings.json").unlink(), "the hook fires"),
    "hooks off": (
        lambda root: (root / ".claude/settings.local.json").write_text('{"disableAllHooks": true}'),
        "the hook fires",
    ),
    "launcher gone": (lambda root: (root / ".crosshook/launch.py").unlink(), "an allowed call runs"),
    "launcher allows all": (
        lambda root: (root / ".crosshook/hook.sh").write_text("exit 75\n"),
        "a denied call does not",
    ),
    "wrong reply": (
        lambda root: edit_the_runtime(root, '"deny": "refuse"', '"deny": "notice"'),
        "a denied call does not",
    ),
    "handler gone": (lambda root: (root / "my_handler.py").unlink(), "the hooks give an answer"),
    "hook list changed": (
        lambda root: replace(root / ".crosshook/hooks.json", '["pre_tool"]', '["stop"]'),
        "the launcher has",
    ),
}


@pytest.mark.parametrize("name", SABOTAGE)
def test_sabotage_goes_red(project, name):
    sabotage, claim = SABOTAGE[name]
    project.install("claude_code")
    sabotage(project.root)
    assert any(failed.startswith(claim) for failed in verified(project, 1)[1])


def test_a_stop_that_cannot_be_refused_goes_red(project):
    project.install("goose", KEY_HANDLER, "--events", "stop")
    edit_the_runtime(project.root, '"event": "stop", "deny": "block"', '"event": "stop"')
    assert verified(project, 1)[1] == ["a refused stop keeps it working: it stopped"]


def test_a_missing_handler_goes_red_at_an_event_where_it_is_not_run(project):
    project.install("goose", KEY_HANDLER, "--events", "stop")
    (project.root / "my_handler.py").unlink()
    passed, failed = verified(project, 1)
    assert (len(passed), failed) == (2, ["each handler is there: my_handler.py is missing"])


def test_a_packages_handler_is_looked_for_in_its_package(project):
    project.put("crosshook.toml", 'agents = ["goose"]\nfolders = ["api"]\n')
    project.put("api/crosshook.toml", '[[hook]]\ncommand = "python3 gate.py"\nevents = ["stop"]\n')
    script = project.put("api/gate.py", KEY_HANDLER)
    project.cli("sync")
    assert verified(project, 0)[1] == []
    script.unlink()
    assert verified(project, 1)[1] == ["each handler is there: api/gate.py is missing"]


def test_a_bound_agent_goes_red_when_its_handler_changed_or_its_entry_is_gone(project):
    project.install("kimi_code")
    project.put("my_handler.py", KEY_HANDLER + "# pulled\n")
    assert "since it was accepted" in verified(project, 1)[1][0]
    project.put("my_handler.py", KEY_HANDLER)
    (project.home / ".kimi-code/config.toml").write_text("")
    assert "a denied call does not: shell, write ran" in verified(project, 1)[1]
