"""Which calls a hook with `paths` hears."""

import pytest

from crosshook import testing
from tests.support.project import handler

CONFIG = 'agents = ["claude_code"]\n[[hook]]\ncommand = "python3 gate.py"\npaths = ["packages/api/**"]\n'
SURELY = ["cd packages/api && ls", "cat packages/api/a.py", "for a in packages/*; do (cd $a; ls); done"]
PERHAPS = ['cd "$(cat where)" && touch x', "cd packages/$A; ls", "$(" * 5000, "rm -r packages", "mv packages old"]
NEVER = ["ls", "rm -r packages/web", "cd docs/$A; ls", 'cd "$(git rev-parse --show-toplevel)"; ls', "echo packages/api"]


def outcomes(project, answer, commands):
    project.put("packages/api/a.py", "")
    project.put("gate.py", handler(f"return Decision.{answer}('said')"))
    project.put("crosshook.toml", CONFIG)
    project.cli("sync")
    return [project.fire("claude_code", testing.shell(command)).outcome for command in commands]


@pytest.mark.parametrize(("commands", "outcome"), [(SURELY, "deny"), (PERHAPS, "deny"), (NEVER, "allow")])
def test_a_gate_hears_every_call_that_may_touch_its_paths(project, commands, outcome):
    assert outcomes(project, "deny", commands) == [outcome] * len(commands)


@pytest.mark.parametrize(("commands", "outcome"), [(SURELY, "vouch"), (PERHAPS, "allow")])
def test_its_approval_counts_only_for_a_call_that_names_them(project, commands, outcome):
    assert outcomes(project, "vouch", commands) == [outcome] * len(commands)
