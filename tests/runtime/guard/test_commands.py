from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crosshook.runtime.builtins.guard import families
from tests.support.guard import levels, stopped


def read_cases():
    cases = {}
    for line in Path(__file__).with_name("commands.txt").read_text("utf-8").splitlines():
        if line.startswith("[") and " " not in line:
            commands = cases.setdefault(line.strip("[]"), [])
        elif line and not line.startswith("#"):
            commands.append(line.replace("⏎", "\n"))
    return cases


CASES = read_cases()
ALLOWED = CASES.pop("allow")
MATCHED = [(rule, command) for rule, commands in CASES.items() for command in commands]
RULES = [rule for module in families.TRIGGERS for rule in families.load(module).rules]


@pytest.mark.parametrize(("rule", "command"), MATCHED)
def test_the_rule_matches(rule, command):
    assert rule in levels(command)


@pytest.mark.parametrize("command", ALLOWED)
def test_ordinary_work_passes(command):
    assert not stopped(command)


def quoted(text):
    return "'" + text.replace("'", "'\\''") + "'"


@pytest.mark.parametrize("shape", ["sudo bash -lc {}", "true && eval {} | cat", "x=$(timeout 5 sh -c {})"])
def test_a_wrapper_changes_no_verdict(shape):
    cases = [case for case in MATCHED if case[0] != "secret-read.stored-login"]  # that one minds where it prints
    assert [command for rule, command in cases if rule not in levels(shape.format(quoted(command)))] == []
    assert [command for command in ALLOWED if stopped(shape.format(quoted(command)))] == []


@pytest.mark.parametrize("shape", ["git commit -m {}", "echo {} >> notes.md", "crosshook guard explain {}"])
def test_a_mention_is_never_stopped(shape):
    assert [command for _, command in MATCHED if stopped(shape.format(quoted(command)))] == []


def test_every_rule_has_a_case_here_or_is_about_other_calls():
    elsewhere = ("secret-content.", "self-protection.sandbox-", "project-files.protected-path")
    assert {rule.name for rule in RULES if not rule.name.startswith(elsewhere)} == set(CASES)


@pytest.mark.parametrize("module", families.TRIGGERS)
def test_the_index_lists_exactly_a_familys_triggers(module):
    assert set(families.TRIGGERS[module].split()) == set(families.load(module).tests)


WORDS = sorted({word for _, command in MATCHED for word in command.split(" ")} | {"''", "\0", "\ud800", "-", "--"})


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.sampled_from(MATCHED), st.integers(0, 6), st.lists(st.sampled_from(WORDS), max_size=4))
def test_a_mangled_command_still_gets_a_verdict(case, kept, words):
    assert set(levels(" ".join(case[1].split(" ")[:kept] + words))) <= {rule.name for rule in RULES}
