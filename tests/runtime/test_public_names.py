import inspect
import runpy
import sys
import typing

import pytest

import crosshook
from crosshook import Decision, Event, Hooks, degrade, testing

PUBLIC = [getattr(module, name) for module in (crosshook, testing) for name in module.__all__]


def test_dir_lists_every_public_name():
    assert set(crosshook.__all__) <= set(dir(crosshook))


@pytest.mark.skipif(sys.version_info < (3, 10), reason="3.9 cannot evaluate `X | None`")
@pytest.mark.parametrize("public", [each for each in PUBLIC if inspect.isclass(each) or inspect.isfunction(each)])
def test_type_hints_evaluate(public):
    members = [getattr(member, "__func__", member) for member in vars(public).values()]
    for each in (public, *filter(inspect.isfunction, members)):
        assert typing.get_type_hints(each).keys() >= getattr(each, "__annotations__", {}).keys()


def test_a_deny_at_a_mistyped_event_is_no_allow():
    with pytest.raises(ValueError, match="pre_tool"):
        degrade(Decision.deny("no"), Event("claude_code", "pretool"))


def test_outcomes_raises_the_handlers_own_exception():
    with pytest.raises(ZeroDivisionError):
        testing.outcomes(lambda event: 1 / 0, testing.shell("ls"))


@pytest.mark.parametrize(
    ("kind", "event"), [("write", testing.write("/a", "x")), ("edit", testing.edit("/a", "x", "y"))]
)
def test_a_function_for_a_kind_hears_of_it_however_the_agent_spells_it(kind, event):
    hooks = Hooks()
    hooks.before_execution(kind=kind)(lambda event: Decision.deny("no"))
    testing.assert_outcome(hooks, event, "deny")


def test_a_copy_of_a_built_in_of_the_first_release_still_imports(tmp_path):
    (tmp_path / "copy.py").write_text(
        """
from crosshook.runtime import dialect, event, fastjson, logfiles, results, secrets, state, testrun, tools
from crosshook.runtime.decision import Decision
from crosshook.runtime.dispatch import Run, Trace
from crosshook.runtime.event import Event
from crosshook.runtime.process import run_shell
from crosshook.runtime.secrets import redact
from crosshook.runtime.setting import Setting
from crosshook.runtime.shell.model import Command, Walk
from crosshook.runtime.shell.options import GIT_OPTIONS, Options
from crosshook.runtime.shell.walk import walk
from crosshook.runtime.state import is_inside
from crosshook.runtime.tally import Tally

USED = [
    dialect.Dialect, dialect.load, logfiles.DEFAULT_FILE_MEGABYTES, logfiles.DEFAULT_KEEP_FILES, logfiles.VERSION,
    logfiles.append, logfiles.log_folder, results.TEXT_KEYS, secrets.find, state.checksum, state.make_private_folder,
    state.state_folder, state.state_home, testrun.NO_COMMAND, testrun.TIMEOUT, testrun.command_for, testrun.failure,
    tools.USUAL_KEYS,
]
PROGRAMS = [command.name for command in walk("sudo git push", "/").commands if isinstance(command, Command)]
"""
    )
    assert runpy.run_path(str(tmp_path / "copy.py"))["PROGRAMS"] == ["sudo", "git"]
