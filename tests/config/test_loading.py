import pytest
from jsonschema import Draft202012Validator

from crosshook.config import Scope
from crosshook.config.checking import schema
from crosshook.config.loading import parse
from crosshook.runtime.errors import CrosshookError

HOOK = 'version = 1\n\n[[hook]]\ncommand = "python3 tools/gate.py"\n'


def load(tmp_path, text):
    return parse(Scope(tmp_path), text.encode())


def test_a_hook_needs_only_its_command(tmp_path):
    (hook,) = load(tmp_path, HOOK).hooks
    assert (hook.name, hook.agents, hook.events, hook.timeout, hook.on_error) == (
        "gate",
        ("all",),
        ("pre_tool",),
        10,
        "deny",
    )


def test_names_are_read_as_people_type_them(tmp_path):
    (hook,) = load(tmp_path, HOOK + 'agents = "Claude-Code, CURSOR"\nevents = ["Pre_Tool"]\non_error = "Allow"').hooks
    assert (hook.agents, hook.events, hook.on_error) == (("claude_code", "cursor"), ("pre_tool",), "allow")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (HOOK + "timout = 3", ':5: unknown key "timout". Did you mean "timeout"?'),
        (HOOK.replace("command", "comand"), ':4: unknown key "comand". Did you mean "command"?'),
        (HOOK.replace("hook]", "hooks]"), ':3: unknown key "hooks". Did you mean "hook"?'),
        (HOOK + 'agents = ["claude"]', ':5: unknown agent "claude". Did you mean "claude_code"?'),
        (HOOK + 'events = ["pretool"]', ':5: unknown event "pretool". Did you mean "pre_tool"?'),
        (HOOK + "events = []", ':5: "events" needs at least one'),
        (HOOK + 'timeout = "10"', ':5: "timeout" must be a number'),
        (HOOK + "timeout = nan", ":5: a timeout is in seconds"),
        (HOOK + 'name = "a b"', ':5: "a b" cannot name a hook'),
        (HOOK + '[[hook]]\ncommand = "sh gate.sh"', ':5: two hooks are named "gate"'),
        (HOOK.replace("[[hook]]", "[hook]"), "Write [[hook]]"),
        (HOOK.replace("python3 tools/gate.py", "builtin:nope"), ':4: unknown built-in "nope"'),
        (HOOK.replace("python3 ", "python3 '"), ":4: the command cannot be read"),
        (HOOK.replace("= 1", "= 2"), ":1: this crosshook reads version 1"),
        (HOOK.replace("= 1", '= "1"'), ':1: "version" must be 1'),
        (HOOK.replace("python3 ", "python3\xa0"), ":4: the command holds the character"),
        (HOOK + "oops", ":5: not valid TOML"),
    ],
)
def test_a_mistake_is_named_with_its_line(tmp_path, text, said):
    with pytest.raises(CrosshookError) as caught:
        load(tmp_path, text)
    assert said in str(caught.value)


@pytest.mark.parametrize(
    ("command", "name", "in_process"),
    [
        ("python3 'my dir/a.py' --x 1", "a", True),
        ("python3 a.py | tee log", "a", False),
        ("python3 a.py $HOME", "a", False),
        ("python3 'costs $5/a.py' -c x", "a", True),
        ("bash -lc 'python3 a.py'", "bash", False),
        ("uv run a.py", "a", False),
        (".venv/bin/python -m pkg.gate", "pkg", False),
        ("./bin/gate", "gate", False),
    ],
)
def test_a_command_gives_its_name_and_how_it_runs(tmp_path, command, name, in_process):
    (hook,) = load(tmp_path, f'[[hook]]\ncommand = "{command}"').hooks
    assert (hook.name, hook.python_arguments is not None) == (name, in_process)


def test_the_schema_is_a_valid_one():
    Draft202012Validator.check_schema(schema())
