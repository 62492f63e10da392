"""The GitHub workflows pass actionlint, which must be on PATH."""

import runpy
import subprocess
from pathlib import Path

WORKFLOWS = sorted((Path(__file__).parents[2] / ".github/workflows").glob("*.yml"))


def lint(path):
    return subprocess.run(["actionlint", path], capture_output=True, text=True)


def test_the_workflows_are_valid(tmp_path):
    assert [lint(path).stdout for path in WORKFLOWS] == ["", ""]
    (tmp_path / "broken.yml").write_text(WORKFLOWS[0].read_text().replace("runs-on", "runs_on"))
    assert "runs_on" in lint(tmp_path / "broken.yml").stdout


def test_the_weekly_check_learns_its_registries_from_the_clients(monkeypatch):
    monkeypatch.setenv("npm_config_registry", "http://127.0.0.1:9/npm/")
    monkeypatch.setenv("PIP_INDEX_URL", "http://127.0.0.1:9/python/simple")
    script = runpy.run_path(str(Path(__file__).parents[2] / "scripts/weekly-check"))
    assert (script["npm_registry"](), script["python_index"]()) == (
        "http://127.0.0.1:9/npm",
        "http://127.0.0.1:9/python",
    )
