"""A long hook list is read in part, and means what it does when read whole."""

import json

import pytest

from crosshook import testing
from crosshook.runtime.launcher.long_list import partly_read, with_unread

PACKAGES = [*(f"p{number}" for number in range(30)), "naïve", "a b"]
LAYOUTS = {
    "as written": lambda text: text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "indented": lambda text: json.dumps(json.loads(text), indent=2),
    "two hooks a line": lambda text: text.replace('"packages/p1"},\n   ', '"packages/p1"},'),
    "a hook on two lines": lambda text: text.replace('"}, "within"', '"},\n "within"'),
}


@pytest.fixture
def listed(project):
    project.put("crosshook.toml", 'agents = ["claude_code"]\nfolders = ["packages/*"]\n[[rule]]\nshell = "make *"\n')
    for number, name in enumerate(PACKAGES):
        hook = '[[hook]]\ncommand = "true"\n' * (number == 7)
        project.put(f"packages/{name}/crosshook.toml", f'[[rule]]\nshell = "tool{number} *"\n{hook}')
    project.cli("sync")
    return project.read(".crosshook/hooks.json")


def test_the_list_that_sync_writes_leaves_most_packages_unread(listed):
    read, unread = partly_read(listed)
    assert len(unread) >= 30
    assert with_unread(read["hooks"], unread) == json.loads(listed)["hooks"]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_verdicts(project, listed, layout):
    (project.root / ".crosshook/hooks.json").write_bytes(LAYOUTS[layout](listed).encode())
    for number in (1, 10, 30, 31):
        call = testing.shell(f"tool{number} run")
        assert project.fire("claude_code", call, cwd=f"packages/{PACKAGES[number]}").outcome == "deny"
    assert project.fire("claude_code", testing.shell("tool1 run"), cwd="packages/p2").outcome == "allow"
    assert project.fire("claude_code", testing.shell("make all"), cwd="packages/p2").outcome == "deny"
