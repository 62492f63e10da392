"""Generated lines really run in bash. For a longer run: CROSSHOOK_WITNESS=0:20000."""

import json
import random

import pytest

from crosshook.runtime.builtins.rules.approving import approval
from crosshook.runtime.rules.records import RuleSet
from tests.support import bash_lines, witness


@pytest.fixture
def stage(tmp_path):
    return witness.Stage(tmp_path)


def test_all_that_runs_was_judged_and_all_that_changes_was_foreseen(stage):
    lines = {seed: bash_lines.line(random.Random(seed)) for seed in witness.how_many(400)}
    witness.compare(stage, lines, "bash", [stage.bin / "bash", "-c"])


def test_an_approved_line_runs_nothing_but_approved_commands(stage):
    rule = {"at": 0, "subject": "shell", "patterns": ["ok *", "say *"], "action": "approve"}
    rules = RuleSet(str(stage.root), index={"approve": {"*": [json.dumps(rule)]}})
    wrong, seeds, approved = [], witness.how_many(1000), 0
    stage.reset()
    for seed in seeds:
        line = bash_lines.nearly_plain(random.Random(seed))
        if approval(rules, stage.judge(line)[0]):
            approved += 1
            stage.reset()
            ran, changed = stage.play([stage.bin / "bash", "-c", line])
            wrong += [line] * bool(changed or any(argv[0] not in ("ok", "say") for _, argv in ran))
    print(f"{len(seeds)} lines, {approved} approved")
    assert not wrong and approved > len(seeds) / 10
