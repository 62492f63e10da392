"""A program or a script written against an earlier release keeps working."""

import importlib
import json
import re
from pathlib import Path

import pytest

from tests.support import surface
from tests.support.releases import RELEASES

RECORDS = [json.loads(path.read_text()) for path in sorted(RELEASES.glob("*.json"))]
CHANGELOG = (Path(__file__).parents[2] / "CHANGELOG.md").read_text("utf-8")
# A name may go only with an upgrade step: a row of the changelog that starts with it.
REMOVED = tuple(re.findall(r"^ *\| `(crosshook\.[\w.]+)` \|", CHANGELOG, re.M))
NAMES = [
    (name, was)
    for record in RECORDS
    for name, was in record["names"].items()
    if name not in REMOVED and name.rpartition(".")[0] not in REMOVED
]


def lost_parameters(old, new):
    """What a call that was right for `old` could now trip over."""

    def split(listed):
        end = next((index for index, word in enumerate(listed) if word.startswith("*")), len(listed))
        return [word.rstrip("=") for word in listed[:end]]

    lost = [] if split(new)[: len(split(old))] == split(old) else ["the order"]
    lost += [word for word in old if word != "*" and word not in new and f"{word}=" not in new]
    return lost + [f"new: {word}" for word in new if word not in old and not word.startswith("*") and word[-1] != "="]


def test_the_comparison_tells_a_break_from_an_addition():
    assert lost_parameters(["a", "b=", "*", "c"], ["a=", "b=", "c=", "*", "d="]) == []
    assert lost_parameters(["a", "b"], ["b", "a"]) == ["the order"]
    assert lost_parameters(["a="], ["a", "*", "c"]) == ["a=", "new: a", "new: c"]


@pytest.mark.parametrize(("name", "was"), NAMES, ids=[name for name, _ in NAMES])
def test_a_public_name_keeps_its_shape(name, was):
    module, _, attribute = name.rpartition(".")
    now = surface.describe(getattr(importlib.import_module(module), attribute))
    assert lost_parameters(was.get("parameters", []), now.get("parameters", [])) == []
    assert now.get("fields", [])[: len(was.get("fields", []))] == was.get("fields", [])
    assert attribute == "__version__" or now.get("value") == was.get("value")
    assert set(was.get("members", ())) - set(now.get("members", ())) == set()
    for member, parameters in was.get("members", {}).items():
        assert lost_parameters(parameters or [], now["members"][member] or []) == [], member


def test_a_star_import_still_gives_every_name():
    exported = {f"{module}.{name}" for module, names in surface.exports().items() for name in names}
    assert [name for name, _ in NAMES if name not in exported] == []


def test_every_command_keeps_its_flags_and_their_choices():
    now = surface.flags()
    for record in RECORDS:
        for command, flags in record["flags"].items():
            assert set(flags) - set(now[command]) == set(), command
            for flag, choices in flags.items():
                assert not now[command][flag] or set(choices) <= set(now[command][flag]), (command, flag)


def test_the_api_page_lists_just_what_is_public():
    page = (Path(__file__).parents[2] / "docs/api.md").read_text("utf-8")
    rows = re.findall(r"^\| `(crosshook[\w.]*)` \|[^|]*\|(.*)\|$", page, re.M)
    assert {module: sorted(re.findall(r"`(\w+)`", names)) for module, names in rows} == surface.exports()
