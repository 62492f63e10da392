import json

import pytest

from crosshook.editing import split_block
from tests.support.git import commit, git, merge_branches, start

SETTINGS = ".claude/settings.json"


def configure(project, *rules, text="One.", events='["pre_tool"]'):
    project.put(
        "crosshook.toml",
        f'version = 1\n[[hook]]\ncommand = "builtin:log"\nagents = ["claude_code", "opencode"]\nevents = {events}\n'
        f'[permissions]\nagents = ["claude_code"]\nrules = {json.dumps(rules)}\n'
        f'[[permissions.group]]\nagents = ["codex_cli"]\nrules = ["deny:shell:{text} *"]\n'
        f'[instructions]\nagents = ["codex_cli"]\ntext = "{text}"\n',
    )
    return project.cli("sync", code=None)


def change_settings(project, change):
    settings = json.loads(project.read(SETTINGS))
    change(settings)
    project.put(SETTINGS, json.dumps(settings, indent=2) + "\n")


@pytest.fixture
def team(project):
    start(project).put(SETTINGS, '{\n  "permissions": {\n    "allow": [\n      "Read",\n      "Old"\n    ]\n  }\n}\n')
    project.put("AGENTS.md", "Mine.\n")
    configure(project, "allow:shell:ls")
    return project


def diverge(team, first, second, *options):
    def branch(name, events, change):
        configure(team, "allow:shell:ls", f"allow:shell:{name} *", text=name, events=events)
        change_settings(team, change)

    return merge_branches(
        team,
        lambda: branch("aaa", '["pre_tool", "stop"]', first),
        lambda: branch("bbb", '["pre_tool", "post_tool"]', second),
        *options,
    )


@pytest.mark.parametrize("style", ["merge", "diff3", "zdiff3"])
def test_one_sync_settles_a_merge_and_keeps_both_sides_of_the_users_settings(team, style):
    def first(settings):
        settings["permissions"]["allow"].remove("Old")
        settings["permissions"]["allow"].append("First")
        settings["model"] = "opus"

    def second(settings):
        settings["permissions"]["allow"].append("Second")
        settings["env"] = {"A": "1"}

    conflicts = diverge(team, first, second, "-c", f"merge.conflictStyle={style}")
    assert {SETTINGS, "AGENTS.md", ".crosshook/ledger.json", ".codex/rules/crosshook.rules"} <= set(conflicts)
    done = configure(team, "allow:shell:bbb *", text="Both.")
    assert (done.code, "Settled the merge conflicts" in done.out) == (0, True), done.err
    assert "was edited" not in done.out
    assert not [name for name in conflicts if "<<<<<<<" in team.read(name)]
    assert split_block(team.read("AGENTS.md"), team.root / "AGENTS.md") == ("Mine.\n", "Both.")
    team.cli("sync", "--check")
    (team.root / "crosshook.toml").unlink()
    team.cli("sync")
    mine = {"permissions": {"allow": ["Read", "Second", "First"]}, "env": {"A": "1"}, "model": "opus"}
    assert json.loads(team.read(SETTINGS)) == mine


def test_every_file_that_needs_a_person_is_named_at_once(team):
    diverge(team, lambda settings: settings.update(model="a"), lambda settings: settings.update(model="b"))
    before = team.read(SETTINGS)
    said = team.cli("sync", code=2).err
    assert "crosshook.toml:" in said
    assert 'both sides changed "model"' in said.partition(f"{SETTINGS}:")[2]
    assert team.read(SETTINGS) == before


def test_markers_that_were_committed_are_settled_only_if_the_users_settings_agree(team):
    diverge(team, lambda settings: None, lambda settings: None)
    commit(team)
    assert configure(team, "allow:shell:ls").code == 0
    git(team, "checkout", "HEAD", "--", ".")
    team.put(SETTINGS, team.read(SETTINGS).replace("=======\n", '=======\n"Originals",\n', 1))
    assert configure(team, "allow:shell:ls").code == 2


def test_taking_one_side_of_the_ledger_orphans_no_entry_and_no_allow_rule_in_silence(team):
    diverge(team, lambda settings: None, lambda settings: None)
    git(team, "checkout", "--theirs", SETTINGS, ".crosshook/hooks.json")
    git(team, "checkout", "--ours", ".crosshook/ledger.json")
    done = configure(team, "allow:shell:ls")
    assert [event for event, entries in json.loads(team.read(SETTINGS))["hooks"].items() if entries] == ["PreToolUse"]
    assert f"{SETTINGS} still has allow:shell:aaa *" in done.out


@pytest.mark.parametrize("rules", [["allow:shell:ls"], []], ids=["kept", "removed by hand meanwhile"])
def test_a_lost_ledger_is_rebuilt(team, rules):
    (team.root / ".crosshook/ledger.json").unlink()
    assert "ledger.json was missing" in configure(team, *rules).out
    (team.root / "crosshook.toml").unlink()
    team.cli("sync")
    assert json.loads(team.read(SETTINGS)) == {"permissions": {"allow": ["Read", "Old"]}}
    assert not (team.root / ".crosshook").exists()


def test_changing_a_hook_leaves_the_ledger_as_it_is(project):
    project.install("claude_code")
    before = project.read(".crosshook/ledger.json")
    project.cli("install", "claude_code", "python3 my_handler.py", "--timeout", "33")
    assert project.read(".crosshook/ledger.json") == before
