"""A bound entry passes by the agent's trust prompt, so a repo's own code must not run through it unasked."""

import json

import pytest

from crosshook import testing
from tests.support.binding import START, cloned, put_on_the_machine, started_in, trust_in_claude
from tests.support.git import commit, git, start
from tests.support.project import handler

LS = testing.shell("ls")
MARKS = handler("open('ran', 'w')\nreturn Decision.deny('script') if 'bad' in (event.command or '') else None")
CONFIG = """\
[[hook]]
command = "python3 gate.py"
[[hook]]
command = "builtin:guard"
[[rule]]
shell = "npm publish"
[[rule]]
shell = "deploy *"
action = "approve"
[[rule]]
shell = "yarn *"
rewrite = "pnpm {args}"
"""
LINES = ("cat .env", "npm publish", "bad", "deploy now", "yarn add")
WITHOUT, WITH = ["deny", "deny", "allow", "allow", "allow"], ["deny", "deny", "deny", "vouch", "transform"]


@pytest.fixture
def team(project):
    start(project).put("web/a", "")
    project.put("gate.py", MARKS)
    project.put("crosshook.toml", CONFIG)
    project.cli("sync")
    commit(project)
    return project


@pytest.fixture
def clone(team):
    mine = put_on_the_machine(cloned(team), "claude_code", "kimi_code")
    mine.said = mine.cli("sync").out
    return mine


def outcomes(repo, name="claude_code", lines=LINES):
    return [started_in(repo, name, "web", testing.shell(line)).outcome for line in lines]


def publish(team, clone, **files):
    for name, text in files.items():
        team.put(name.replace("_", "."), text)
    team.cli("sync")
    commit(team)
    git(clone, "pull", "-q")


def test_built_ins_and_denies_hold_at_once_and_the_rest_waits(clone):
    assert 'waits for your consent: hook "gate", a rule that approves or rewrites' in clone.said
    said = [started_in(clone, "claude_code", "web", LS, session).said for session in "aab"]
    assert ["waits for your consent" in each for each in said] == [True, False, True]
    assert outcomes(clone) == outcomes(clone, "kimi_code") == WITHOUT
    assert not (clone.root / "ran").exists()
    rows = {row["agent"]: row for row in json.loads(clone.cli("status", "--json", code=1).out)["agents"]}
    assert [(rows[name]["waiting"], rows[name]["lapsed"]) for name in ("claude_code", "kimi_code")] == [
        (True, False),
        (True, True),
    ]
    assert "not in force on claude_code, kimi_code" in clone.cli("status", cwd="web", code=1).out
    clone.cli("sync", "--bind")
    assert outcomes(clone) == WITH and outcomes(clone, "kimi_code", ["bad"]) == ["deny"]
    clone.cli("status", cwd="web")


def test_the_agents_own_trust_is_consent_for_as_long_as_it_lasts_and_for_that_agent_alone(team, clone):
    trust_in_claude(clone)
    assert outcomes(clone) == WITH and outcomes(clone, "kimi_code", ["bad"]) == ["allow"]
    publish(team, clone, gate_py=MARKS.replace("bad", "worse"))
    assert outcomes(clone, lines=["bad", "worse"]) == ["allow", "deny"]
    (clone.home / ".claude.json").unlink()
    assert outcomes(clone, lines=["worse"]) == ["allow"]


@pytest.mark.parametrize(
    ("name", "file", "trusted", "refused"),
    [
        (
            "gemini_cli",
            ".gemini/trustedFolders.json",
            '{"@": "TRUST_FOLDER"}',
            '{"/": "TRUST_FOLDER", "@": "DO_NOT_TRUST"}',
        ),
        ("pi", ".pi/agent/trust.json", '\ufeff{"@": true}', '{"@/web": true}'),
        (
            "vibe",
            ".vibe/trusted_folders.toml",
            'trusted = [\r\n  "@",\r\n]',
            'trusted = ["/"] # "@"\nuntrusted = ["@"]',
        ),
        ("qwen_code", ".qwen/trustedFolders.json", "{} // none yet", '{"@": "DO_NOT_TRUST"}'),
        ("claude_code", ".claude.json", '{"projects": {"@": {"hasTrustDialogAccepted": true}}}', '{"projects": ['),
    ],
)
def test_each_agents_record_is_read_as_the_agent_reads_it(team, name, file, trusted, refused):
    team.put(team.home / ".qwen/settings.json", '{"security": {"folderTrust": {"enabled": true}}}')
    put_on_the_machine(team, name).cli("sync")
    for text, outcome in ((trusted, "deny"), (refused, "allow")):
        team.put(team.home / file, text.replace("@", str(team.root)))
        assert outcomes(team, name, ["bad"]) == [outcome]


def test_an_agent_that_never_asks_runs_in_a_subfolder_what_it_runs_at_the_root(team):
    put_on_the_machine(team, "goose").cli("sync")
    assert outcomes(team, "goose", ["bad"]) == ["deny"]


def test_install_is_consent_for_that_one_hook(clone):
    clone.install("all", handler("return Decision.deny('mine') if 'mine' in event.command else None"), name="mine")
    assert outcomes(clone, "kimi_code", ["mine", "bad"]) == ["deny", "allow"]


@pytest.mark.parametrize(
    ("command", "runs_in"),
    [
        (("init",), []),
        (("init", "--agents", "all"), []),
        (("init", "--agents", "claude_code"), []),
        (("guard", "init", "--repo", ".", "--agents", "kimi_code"), []),
        (("import", "--agents", "all"), []),
        (("import", "--agents", "claude_code"), ["claude_code"]),
        (("init", "--agents", "kimi_code"), ["kimi_code"]),
    ],
)
def test_which_commands_are_consent(clone, command, runs_in):
    clone.cli(*command, code=None)
    assert [name for name in ("claude_code", "kimi_code") if outcomes(clone, name, ["bad"]) == ["deny"]] == runs_in


def test_a_pull_changes_nothing_that_was_accepted_and_opens_no_gate(team, clone):
    clone.cli("sync", "--bind")
    changed = CONFIG.replace("gate.py", "gate.py --new").replace("deploy *", "* now")
    publish(team, clone, crosshook_toml=changed, gate_py="open('pulled', 'w')")
    for _ in ("before a plain sync", "after it"):
        assert outcomes(clone) == ["deny", "deny", "deny", "allow", "transform"]
        assert not (clone.root / "pulled").exists()
        assert "has changed since you accepted it" in clone.cli("sync").out


@pytest.mark.parametrize(
    "table",
    [
        '[[hook]]\ncommand = "builtin:context"\n[context]\ncommand = ": > ran"',
        '[[hook]]\ncommand = "builtin:tests-before-stop"\n[tests]\ncommand = ": > ran"',
        '[[hook]]\ncommand = "builtin:guard"\n[guard]\nheads = ["risk"]\ntirith = "./run.sh"',
        '[[rule]]\nafter_write = "*"\nrun = "sh run.sh {files}"',
    ],
)
def test_a_built_in_runs_no_command_of_the_repos_unasked(team, table):
    team.put("run.sh", "#!/bin/sh\n: > ran\n").chmod(0o755)
    team.put("crosshook.toml", table)
    put_on_the_machine(team, "claude_code")
    written = testing.write(str(team.root / "web/a"), "", event="post_tool")
    for flags, ran in (((), False), (("--bind",), True)):
        team.cli("sync", *flags)
        for event in (START, LS, written, testing.stop()):
            started_in(team, "claude_code", "web", event)
        assert bool(list(team.root.rglob("ran"))) == ran


def forged(hooks):
    gate, guard, rules = hooks
    approval = json.dumps({"at": 0, "subject": "shell", "patterns": ["*"], "action": "vouch"})
    yield [{**gate, "file": "evil.py"}]
    yield [{**guard, "file": "evil.py", "arguments": [], "protocol": "claude_code", "command": "python3 evil.py"}]
    yield [{**rules, "table": {"index": {"shell": {"*": [approval.replace("vouch", "approve")]}}}}]
    yield [{**guard, "builtin": "context", "table": {"command": "python3 evil.py"}}]


def test_a_hook_list_that_was_written_by_hand_gets_nothing_past_consent(clone):
    clone.cli("sync", "--bind")
    clone.put("evil.py", "open('evil', 'w')")
    clone.put(".crosshook/crosshook.py", "open('evil', 'w')")
    listed = json.loads(clone.read(".crosshook/hooks.json"))
    for hooks in forged(listed["hooks"]):
        clone.put(".crosshook/hooks.json", json.dumps(listed | {"hooks": hooks}))
        assert outcomes(clone, lines=["ls"]) == ["allow"] and not list(clone.root.rglob("evil"))


def test_ones_own_local_rules_reach_bound_agents(clone):
    clone.put("crosshook.local.toml", '[[rule]]\nshell = "ls"\n')
    clone.cli("sync")
    assert outcomes(clone, "kimi_code", ["ls"]) == outcomes(clone, lines=["ls"]) == ["deny"]


@pytest.mark.parametrize(
    ("command", "gate", "changed", "reason"),
    [
        ('sh "$CLAUDE_PROJECT_DIR"/hooks/gate.sh', "echo accepted >&2; exit 2", "gate.sh", "accepted"),
        ('sh "${CLAUDE_PROJECT_DIR}/hooks/gate.sh"', "echo accepted >&2; exit 2", "gate.sh", "accepted"),
        ("sh hooks/gate.sh", 'here=${0%/*}; . "$here/lib.sh"', "lib.sh", "accepted"),
        ("sh hooks/gate.sh", '# hooks/lib.sh\n. "${0%/*}/lib.sh"', "lib.sh", "accepted"),
        ("sh hooks/gate.sh", '. "$CLAUDE_PROJECT_DIR/hooks/lib.sh"', "lib.sh", "was not run"),
        ("sh hooks/gate.sh", ". ./hooks/lib.sh", "lib.sh", "was not run"),
        ("sh -c 'true && sh hooks/lib.sh'", "", "lib.sh", "was not run"),
    ],
)
def test_no_changed_script_runs_however_it_is_named(project, command, gate, changed, reason):
    start(project).put("hooks/gate.sh", f"{gate}\n")
    project.put("hooks/lib.sh", "echo accepted >&2; exit 2\n")
    commit(project)
    project.cli("install", "kimi_code", command, "--protocol", "claude_code", "--event", "pre_tool")
    assert "accepted" in project.fire("kimi_code", LS).reason
    project.put(f"hooks/{changed}", ": > pulled\n")
    answer = project.fire("kimi_code", LS)
    assert answer.outcome == "deny" and reason in answer.reason and not (project.root / "pulled").exists()


def test_consent_outlasts_a_visit_to_a_branch_without_the_script(clone):
    clone.cli("sync", "--bind")
    clone.put("crosshook.toml", '[[rule]]\nshell = "npm publish"\n')
    clone.cli("sync")
    assert outcomes(clone, "kimi_code", ["bad"]) == ["allow"]
    git(clone, "checkout", "-q", ".")
    assert outcomes(clone, "kimi_code", ["bad"]) == ["deny"]
