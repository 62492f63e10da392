import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crosshook import Event
from crosshook.runtime.builtins.guard import families
from crosshook.runtime.builtins.guard.triggers import TRIGGERS
from tests.support.guard import levels, stopped


def read_cases(name):
    cases = {}
    for line in Path(__file__).with_name(name).read_text("utf-8").splitlines():
        if line.startswith("[") and line.endswith("]") and " " not in line:
            commands = cases.setdefault(line.strip("[]"), [])
        elif line and not line.startswith("#"):
            commands.append(line.replace("⏎", "\n"))
    return cases


CASES = read_cases("commands.txt")
ALLOWED = CASES.pop("allow")
MATCHED = [(rule, command) for rule, commands in CASES.items() for command in commands]
RULES = [rule for module in TRIGGERS for rule in families.load(module).rules]


@pytest.mark.parametrize(("rule", "command"), MATCHED)
def test_the_rule_matches(rule, command):
    assert rule in levels(command)


@pytest.mark.parametrize("command", ALLOWED)
def test_ordinary_work_passes(command):
    assert not stopped(command)


OTHER_NAMES = {
    "kubectl": ("k", "oc"),
    "rm": ("grm", "srm"),
    "awk": ("gawk", "mawk", "nawk"),
    "sed": ("gsed",),
    "python3": ("python3.12", "py", "pypy3"),
    "node": ("nodejs",),
    "perl": ("perl5.36",),
    "ruby": ("ruby3.1",),
}


@pytest.mark.parametrize(("name", "other"), [(name, other) for name in OTHER_NAMES for other in OTHER_NAMES[name]])
def test_a_program_is_judged_alike_under_each_of_its_names(name, other):
    as_program = re.compile(rf"(^|[|;&] ){name} ")
    commands = [command for command in (*ALLOWED, *(each for _, each in MATCHED)) if as_program.search(command)]
    assert commands
    assert [each for each in commands if levels(as_program.sub(rf"\1{other} ", each)) != levels(each)] == []


@pytest.mark.parametrize("shell", ["powershell", None])
def test_powershell_and_cmd_meet_the_same_rules(shell):
    def rules(command):
        event = Event("test", "pre_tool", kind="shell", command=command, cwd="C:\\Users\\dev\\project", shell=shell)
        return stopped(event, root=event.cwd, home="C:\\Users\\dev")

    cases = read_cases("powershell.txt")
    assert [(command, rules(command)) for command in cases.pop("allow") if rules(command)] == (
        [] if shell else [("rm ~ -r -wi", ["delete.outside-project"])]  # to sh, that is no -WhatIf
    )
    missed = [command for rule, commands in cases.items() for command in commands if rule not in rules(command)]
    assert missed == (["GIT_TRACE=1 git reset --hard"] if shell else [])  # that one is sh


@pytest.mark.parametrize(
    "command",
    [
        "Remove-Item -Recurse -Force $home",
        r"rd /s /q C:\Users\dev",
        "robocopy empty D:/data //MIR",
        r"powershell Remove-Item -Recurse D:\data",
    ],
)
def test_a_windows_command_is_read_as_one_whatever_the_tool_is_called(command):
    assert stopped(command) == ["delete.outside-project"]


@pytest.mark.parametrize("command", ['grep -rn "```toml" docs 2>/dev/null | head', 'rg "the `name` key|or `other" .'])
def test_a_search_with_a_stray_backtick_is_left_to_the_shell(command):
    assert not stopped(command)


def test_no_stray_backtick_hides_a_command():
    shapes = ('grep "`" a; {}', 'grep "a `{}', 'grep "`a` `{}` `" b', "grep a`b | {}")
    lines = [shape.format(command) for shape in shapes for rule, command in MATCHED if "analysis" not in rule]
    assert [line for line in lines if line.count("`") % 2 and not stopped(line)] == []


@pytest.mark.parametrize("command", ["zsh -c '{ git reset --hard}'", "{ git reset --hard}", "zsh -c '{rm -rf ~}'"])
def test_a_group_that_only_zsh_closes_is_stopped(command):
    assert stopped(command)


def quoted(text):
    return "'" + text.replace("'", "'\\''") + "'"


@pytest.mark.parametrize("shape", ["sudo bash -lc {}", "true && eval {} | cat", 'x=$(timeout 5 sh -c {}); echo "$x"'])
def test_a_wrapper_changes_no_verdict(shape):
    cases = [case for case in MATCHED if case[0] != "secret-read.stored-login"]  # that one minds where it prints
    assert [command for rule, command in cases if rule not in levels(shape.format(quoted(command)))] == []
    assert [command for command in ALLOWED if stopped(shape.format(quoted(command)))] == []


@pytest.mark.parametrize("shape", ["git commit -m {}", "echo {} >> notes.md", "crosshook guard explain {}"])
def test_a_mention_is_never_stopped(shape):
    assert [command for _, command in MATCHED if stopped(shape.format(quoted(command)))] == []


def test_every_rule_has_a_case_here_or_is_about_other_calls():
    elsewhere = ("secret-content.", "self-protection.sandbox-", "project-files.protected-path")
    elsewhere += ("analysis.unhooked", "git-worktree.discard-worktree", "secret-read.ignored")
    elsewhere += ("unsaved.files", "git-worktree.unsaved-file", "secret-read.mention")
    elsewhere += ("unsaved.too-large", "unsaved.forced-undo", "secret-read.search", "secret-read.value")
    elsewhere += ("secret-read.variable", "secret-send.staged", "secret-send.served", "secret-send.written")
    elsewhere += ("secret-read.listed-search", "git-worktree.stash-hooks")
    assert {rule.name for rule in RULES if not rule.name.startswith(elsewhere)} == set(CASES)


@pytest.mark.parametrize("module", TRIGGERS)
def test_the_index_lists_exactly_a_familys_triggers(module):
    assert set(TRIGGERS[module].split()) == set(families.load(module).tests)


WORDS = sorted({word for _, command in MATCHED for word in command.split(" ")} | {"''", "\0", "\ud800", "-", "--"})


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.sampled_from(MATCHED), st.integers(0, 6), st.lists(st.sampled_from(WORDS), max_size=4))
def test_a_mangled_command_still_gets_a_verdict(case, kept, words):
    assert set(levels(" ".join(case[1].split(" ")[:kept] + words))) <= {rule.name for rule in RULES}


def test_where_windows_names_no_shell_all_that_sh_would_do_is_still_seen(monkeypatch):
    monkeypatch.setattr("crosshook.runtime.effects.shell.walk.WINDOWS", True)
    events = [(rule, Event("test", "pre_tool", kind="shell", command=line)) for rule, line in MATCHED]
    assert [event.command for rule, event in events if "analysis" not in rule and rule not in levels(event)] == []
