import inspect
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
