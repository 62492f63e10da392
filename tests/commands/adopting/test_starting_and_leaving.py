import json
import shutil
import sys
import tomllib
from unittest import mock

import pytest

from crosshook import testing
from crosshook.cli.main import main
from tests.support.project import files_in

FORMS = {
    "as it is": lambda text: text.encode(),
    "BOM and CRLF": lambda text: b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode(),
    "one line": lambda text: json.dumps(json.loads(text), separators=(",", ":")).encode(),
    "tabs and a comment": lambda text: text.replace("  ", "\t").replace('"Stop"', '// caf\u00e9\n"Stop"').encode(),
}


@pytest.mark.parametrize("agents", [(), ("--agents", "all")])
def test_init_fits_one_screen_and_the_guard_holds(repo, agents):
    del repo.env["COLUMNS"]
    lines = repo.cli("init", *agents).out.splitlines()
    assert len(lines) < 24 and max(map(len, lines)) <= 100 and "guard" in lines[-1]
    config = tomllib.loads(repo.read("crosshook.toml"))
    assert config["agents"] == list(agents[1:] or ["claude_code"])
    assert repo.fire("claude_code", testing.shell("rm -rf ~")).outcome == "deny"
    assert not json.loads(repo.cli("init", "--json").out)["changes"]


def test_init_asks_at_a_terminal(repo, capsys):
    with (
        repo.entered(),
        mock.patch.object(sys.stdin, "isatty", return_value=True),
        mock.patch.object(sys.stdout, "isatty", return_value=True),
        mock.patch("builtins.input", return_value="cursor, droid"),
    ):
        assert main(["init"]) == 0
    assert "Agents found: claude_code." in capsys.readouterr().out
    assert tomllib.loads(repo.read("crosshook.toml"))["agents"] == ["cursor", "droid"]


def test_with_no_agent_in_sight_init_writes_nothing(project):
    assert "--agents" in project.cli("init", code=2).err and not files_in(project.root)


def test_init_for_the_user_imports_nothing(repo):
    before = files_in(repo.root)
    repo.cli("init", "--user", "--agents", "claude_code")
    assert "crosshook" in (repo.home / ".claude/settings.json").read_text() and files_in(repo.root) == before
    repo.cli("eject", "--user")
    assert not (repo.home / ".claude").exists()


@pytest.mark.parametrize("form", FORMS)
def test_eject_gives_back_every_byte(repo, form):
    repo.put(".claude/settings.json", FORMS[form](repo.read(".claude/settings.json")))
    repo.put(".cursor/hooks.json", '{"version": 1, "hooks": {"beforeShellExecution": [{"command": "./a.sh"}]}}')
    repo.put(".codex/config.toml", '# mine\n[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ntype = "command"\ncommand = "b"\n')
    repo.put(".factory/hooks.json", '{"Stop": [{"hooks": [{"type": "command", "command": "c"}]}]}')
    repo.put(".github/hooks/a.json", '{"version": 1, "hooks": {"preToolUse": [{"type": "command", "bash": "d"}]}}')
    before = files_in(repo.root)
    started = json.loads(repo.cli("init", "--json", "--agents", "claude_code,cursor,kimi_code").out)
    assert started["imported"]["hook"] == 6
    wired = files_in(repo.root)
    repo.cli("eject", "--dry-run")
    assert files_in(repo.root) == wired
    repo.cli("eject")
    assert files_in(repo.root) == before and not (repo.home / ".kimi-code").exists()
    assert "Nothing of crosshook's" in repo.cli("eject").out


def test_later_edits_and_later_imports_survive_eject(repo):
    original = json.loads(repo.read(".claude/settings.json"))
    repo.cli("init")
    settings = json.loads(repo.read(".claude/settings.json"))
    later = {"hooks": [{"type": "command", "command": "./later.sh"}]}
    settings["hooks"]["Stop"].append(later)
    repo.put(".claude/settings.json", json.dumps(settings | {"model": "opus"}))
    repo.cli("import")
    repo.put("crosshook.toml", "broken = [")
    repo.cli("eject")
    now = json.loads(repo.read(".claude/settings.json"))
    assert now["model"] == "opus" and now["hooks"]["Stop"] == [*original["hooks"]["Stop"], later]
    assert "no-push.py" in str(now["hooks"]["PreToolUse"]) and "crosshook" not in str(now)
    assert [path.read_text() for path in repo.home.rglob("*-crosshook.toml")] == ["broken = ["]


@pytest.mark.parametrize("command", [("eject",), ("uninstall", "all")])
def test_leaving_clears_this_repos_compiled_code_and_says_what_stays(repo, command):
    other = repo.base / "cache/crosshook/code/other/start"
    repo.cli("init")
    repo.fire("claude_code", testing.shell("ls"))
    assert list((repo.base / "cache").rglob("start"))
    other.parent.mkdir()
    other.write_text("another repo's")
    said = repo.cli(*command).out
    assert [path for path in (repo.base / "cache").rglob("*") if path.is_file()] == [other]
    assert "The audit log stays" in said and "no-push" in repo.read(".claude/settings.json")


def test_a_second_init_gives_a_new_agent_the_earlier_policy_but_no_allow(repo):
    repo.cli("init")
    more = '[[rule]]\nshell = "npm *"\n[[rule]]\nname = "own"\nshell = "make *"\nagents = ["gemini_cli"]\n'
    allow = '[[permissions.group]]\nagents = ["claude_code"]\nrules = ["allow:shell:deploy *"]\n'
    repo.put("crosshook.toml", repo.read("crosshook.toml") + more + allow)
    repo.cli("sync")
    assert "skip codex_cli: rule own" in repo.cli("init", "--agents", "codex_cli").out
    assert "does not hold" not in repo.cli("sync").out
    (repo.bin / "bash").symlink_to(shutil.which("bash"))
    assert repo.fire("codex_cli", testing.shell("git push")).reason == "no pushing"
    outcomes = [repo.fire("codex_cli", testing.shell(line)).outcome for line in ("npm i", "cat .env", "make all")]
    assert outcomes == ["deny", "deny", "allow"]
    assert not any("deploy" in path.read_text() for path in (repo.root / ".codex").rglob("*.rules"))


def test_inline_scripts_are_named_by_their_comment_and_status_shows_one_line_of_each(repo):
    scripts = ["# Don't edit on main\necho refused >&2\nexit 2", "if true; then\n:\nfi", "if false; then :; fi"]
    hooks = [{"type": "command", "command": script} for script in scripts]
    repo.put(".claude/settings.json", json.dumps({"hooks": {"PreToolUse": [{"hooks": hooks}]}}))
    repo.cli("import", "--agents", "codex_cli")
    assert [
        (one["name"], one["what"]) for one in json.loads(repo.cli("status", "--json", code=None).out)["declared"]
    ] == [
        ("dont-edit-on-main", "echo refused >&2 ... at pre_tool"),
        ("pre_tool", "if true; then ... at pre_tool"),
        ("pre_tool-2", "if false; then :; fi at pre_tool"),
    ]
    assert repo.fire("codex_cli", testing.shell("ls")).reason == "refused"


def test_sync_repeats_its_advice_on_copies_only_when_one_changes(repo):
    repo.put(".claude/commands/a.md", "---\nallowed-tools: Read\n---\nGo.\n")
    repo.cli("init", "--agents", "claude_code,codex_cli,cursor")
    repo.put("crosshook.toml", repo.read("crosshook.toml") + '[[rule]]\nshell = "npm *"\n')
    said = repo.cli("sync").out
    assert 'command "a"' not in said and "notes on files that did not change: crosshook status" in said
    assert 'command "a"' in repo.cli("status", code=None).out
    for command in (("sync",), ("instructions", "--text", "Be brief."), ("install", "builtin:notify")):
        assert 'command "a"' not in repo.cli(*command).out
    repo.put(".claude/commands/a.md", "---\nallowed-tools: Read\n---\nGo on.\n")
    assert 'command "a"' in repo.cli("sync").out
