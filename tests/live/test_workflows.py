"""The GitHub workflows pass actionlint, which must be on PATH."""

import subprocess
from pathlib import Path

WORKFLOWS = sorted((Path(__file__).parents[2] / ".github/workflows").glob("*.yml"))


def lint(path):
    return subprocess.run(["actionlint", path], capture_output=True, text=True)


def test_the_workflows_are_valid(tmp_path):
    assert [lint(path).stdout for path in WORKFLOWS] == ["", ""]
    (tmp_path / "broken.yml").write_text(WORKFLOWS[0].read_text().replace("runs-on", "runs_on"))
    assert "runs_on" in lint(tmp_path / "broken.yml").stdout
