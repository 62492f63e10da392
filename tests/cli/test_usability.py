"""What every command owes its reader: help, examples that parse, and output that fits."""

import argparse
import json
import re
import shlex
import subprocess

import pytest

from crosshook import testing
from crosshook.cli.catalog import LISTINGS
from crosshook.cli.main import build_parser
from crosshook.cli.output import print_command
from tests.support.windows import needs


def actions_of(parser):
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for inner in action.choices.values():
                yield from actions_of(inner)
        else:
            yield action


@pytest.mark.parametrize("name", LISTINGS)
def test_every_flag_has_help_and_the_example_parses(project, name):
    parser, example = build_parser([name]), LISTINGS[name].example
    assert [action.dest for action in actions_of(parser) if not action.help] == []
    assert parser.parse_args(shlex.split(example)[1:])._run
    assert example in project.cli("--help").out
    assert [line for line in project.cli(name, "--help").out.splitlines() if len(line) > 100] == []


def test_output_fits_100_columns(project):
    del project.env["COLUMNS"]
    printed = project.install("all").out
    for command in ("--help", "status", "agents", "matrix", "matrix --evidence", "permissions", "bundle --list"):
        printed += project.cli(*command.split()).out
    printed += project.cli("permissions", "--rule", "deny:shell:curl *", "--write", "--backstop", code=1).out
    printed += project.cli("sync", code=1).out
    assert [line for line in printed.splitlines() if len(line) > 100] == []
    assert "trust the folder, then accept the hook in /hooks" in printed


def test_sync_lists_only_the_agents_whose_file_changed(project):
    project.install("claude_code,gemini_cli")
    assert project.cli("sync").out == "Everything is in sync.\n"
    (project.root / ".gemini/settings.json").unlink()
    printed = project.cli("sync").out
    assert "gemini_cli" in printed
    assert "claude_code" not in printed
    assert len(json.loads(project.cli("sync", "--json").out)["agents"]) == 2


@pytest.mark.parametrize("agents", ["claude_code goose", "claude_code,goose", "claude_code, goose"])
def test_agents_take_spaces_or_commas(project, agents):
    project.put("h.py", "")
    project.cli("install", *agents.split(), "python3 h.py")
    assert 'agents = ["claude_code", "goose"]' in project.read("crosshook.toml")
    project.cli("verify", *agents.split(), "--checks-only")
    project.cli("uninstall", *agents.split())
    assert not (project.root / ".claude").exists()


def test_an_agent_is_not_taken_for_the_command(project):
    assert "COMMAND" in project.cli("install", "claude_code", "goose", "cursor", code=2).err


def test_try_gives_one_row_to_agents_that_agree(project):
    project.install("claude_code,goose")
    assert project.cli("try", "--shell", "ls").out.splitlines()[1:] == ["claude_code, goose  allow"]


def test_permission_models_and_plugin_formats_are_listed(project):
    models = {each["agent"]: each for each in json.loads(project.cli("permissions", "--json").out)}
    assert (models["codex_cli"]["can"], models["goose"]["model"]) == ({"shell": ["deny", "ask"]}, "none")
    [plugin] = json.loads(project.cli("bundle", "--list", "--agents", "claude_code", "--json").out)
    assert (plugin["manifest"], plugin["carries"][0]) == (".claude-plugin/plugin.json", "hooks")


def test_errors_steps_and_the_log_fit_100_columns(project):
    del project.env["COLUMNS"]
    project.cli("init", "--agents", "all")
    project.fire("claude_code", testing.shell(f"git push --force origin main # {'a long remark ' * 12}"))
    log, steps = project.cli("log").out, project.cli("bundle", "--out", "dist", code=None).out
    project.put("crosshook.toml", f"{project.read('crosshook.toml')}[guard]\n[guard]\n")
    error = project.cli("sync", code=2).err
    needs("sh")  # only there can a long command be continued
    unbreakable = str(project.root)
    assert [line for line in (log + steps + error).splitlines() if len(line) > 100 and unbreakable not in line] == []
    assert " ".join(log.split()).count("a long remark") == 12
    assert "[guard] is already declared above" in error


def test_a_long_command_can_still_be_pasted(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "30")
    words = ["printf", "%s\\n", "a folder/with spaces", "it's", "x" * 40, "last"]
    needs("sh")
    print_command(shlex.join(words), "  ")
    printed = capsys.readouterr().out
    assert printed.count("\n") > 2
    assert subprocess.run(["sh", "-c", printed], capture_output=True, text=True).stdout.splitlines() == words[2:]


def test_the_log_does_not_crowd_the_grade_and_sync_is_quiet_about_what_stays(project):
    project.cli("init", "--agents", "claude_code", "gemini_cli", "cursor")
    rows = {line.split()[0]: " ".join(line.split()[2:]) for line in project.cli("status").out.splitlines() if line}
    assert rows["claude_code"] == "enforced trust the folder when it asks"
    assert "lacks" not in rows["gemini_cli"]
    project.put("crosshook.toml", f'{project.read("crosshook.toml")}[[rule]]\nshell = "npm *"\n')
    assert project.cli("status", code=1).out.count("has changed since the last sync") == 1
    assert "claude_code" not in project.cli("sync").out
    project.put(
        "crosshook.toml", f'{project.read("crosshook.toml")}[[hook]]\ncommand = "true"\nevents = ["pre_compact"]\n'
    )
    assert "claude_code" in project.cli("sync").out


@pytest.mark.parametrize("action", ["init", "health", "explain"])
def test_each_action_of_guard_has_an_example_that_parses(project, action):
    example = project.cli("guard", action, "--help").out.partition("example:")[2]
    assert build_parser(["guard"]).parse_args(shlex.split(example)[1:]).action == action


def test_rules_that_miss_the_same_agents_share_a_sentence(project):
    rules = [f"deny:shell:tool{number} *" for number in range(7)]
    project.put("crosshook.toml", f'[permissions]\nagents = ["goose"]\nrules = {rules}\n')
    said = " ".join(project.cli("sync", code=1).out.split())
    assert f"{', '.join(rules[:5])} and 2 more do not hold on goose." in said and said.count("not hold") == 1


@pytest.mark.parametrize("header", ["[permissions]", "[[permissions.group]]"])
def test_many_rules_are_added_and_removed_at_once(project, header):
    rules = [f"deny:shell:tool{number} *" for number in range(6)]
    before = f'{header}\nagents = ["claude_code"]\nrules = [\n  "{rules[0]}",  # mine\n]\n'
    project.put("crosshook.toml", before)

    def change(how, some):
        project.cli("permissions", how, "--agents", "claude_code", *(f"--rule={rule}" for rule in some))
        return re.findall(r"deny:[^\"]+", project.read("crosshook.toml"))

    assert change("--write", rules) == rules
    assert change("--remove", rules[1::2]) == rules[::2]
    assert change("--remove", rules[2::2]) == rules[:1] and project.read("crosshook.toml") == before
