"""Generated lines really run in PowerShell. For a longer run: CROSSHOOK_WITNESS=0:2000."""

import random
import shutil

from tests.support import powershell_lines, witness


def test_all_that_runs_was_judged_and_all_that_changes_was_foreseen(tmp_path):
    pwsh, stage = shutil.which("pwsh"), witness.Stage(tmp_path)
    assert pwsh, "pwsh is not on PATH"
    lines = {seed: powershell_lines.line(random.Random(seed)) for seed in witness.how_many(100)}
    witness.compare(stage, lines, "powershell", [pwsh, "-NoProfile", "-NonInteractive", "-Command"])
