import shutil
import subprocess
import sys
from pathlib import Path

from crosshook import testing

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_the_example_policy_works_as_a_whole(project):
    shutil.copytree(EXAMPLES, project.root, dirs_exist_ok=True)
    project.cli("sync")
    answers = [
        project.fire("claude_code", event)
        for event in (
            testing.shell("git status"),
            testing.shell("git reset --hard"),
            testing.shell("npm install"),
            testing.fetch("https://example.com"),
            testing.write("app/models.py", "x", event="post_tool"),
            testing.stop(),
            testing.stop(stop_active=True),
        )
    ]
    assert [answer.outcome for answer in answers] == ["allow", "deny", "transform", "deny", "allow", "deny", "allow"]
    assert answers[3].reason == "this repo works offline" and "migration" in answers[4].decision.context


def test_the_shell_example_allows_what_only_mentions_a_fetch(project):
    shutil.copy(EXAMPLES / "no_fetching.sh", project.root)
    project.cli("install", "gemini_cli", "sh no_fetching.sh")
    assert project.fire("gemini_cli", testing.write("a.json", '{"kind": "fetch"}')).outcome == "allow"


def test_the_examples_own_tests_pass(tmp_path):
    shutil.copytree(EXAMPLES, tmp_path, dirs_exist_ok=True)
    done = subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=tmp_path, capture_output=True, text=True)
    assert "2 passed" in done.stdout
