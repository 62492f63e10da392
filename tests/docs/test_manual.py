"""Runs the examples in the README and the manual, and checks what the pages point to."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from crosshook import testing
from crosshook.cli.main import build_parser
from crosshook.config import Scope
from crosshook.config.loading import parse

ROOT = Path(__file__).parents[2]
MANUAL = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# These need a real agent or a server, or never end. Their words are parsed here; the live suite runs them.
ONLY_PARSED = {"verify", "witness", "export"}


def blocks(page, language):
    return re.findall(rf"^ *```{language}\n(.*?)^ *```", page.read_text("utf-8"), re.M | re.S)


def having(language):
    return pytest.mark.parametrize(
        "page", [page for page in MANUAL if blocks(page, language)], ids=lambda page: page.name
    )


def test_the_first_minute_prints_what_the_readme_shows(project):
    (source,) = blocks(MANUAL[0], "python")
    assert source.partition("\n")[2] == (ROOT / "examples/my_handler.py").read_text()
    project.put("my_handler.py", source)
    for step in blocks(MANUAL[0], "console")[0].split("$ ")[1:]:
        command, *shown = step.splitlines()
        printed = project.cli(*shlex.split(command)[1:]).out.splitlines()
        assert [line for line in shown if line not in (*printed, "...")] == []


@having("sh")
def test_the_commands_run(page, project):
    project.install("claude_code,codex_cli")
    project.put("docs/agents.md", "Prefer pnpm.")
    (project.home / ".claude").mkdir()
    lines = [line for block in blocks(page, "sh") for line in block.replace("\\\n", " ").splitlines()]
    for line in lines:
        program, *words = shlex.split(line, comments=True) or [""]
        words = words[: words.index(">")] if ">" in words else words
        if program == "crosshook" and words[0] in ONLY_PARSED:
            build_parser(words[:1]).parse_args(words)
        elif program == "crosshook":
            done = project.cli(*words, code=None)
            assert done.code in (0, 1), f"{line}\n{done.err}"


@having("toml")
def test_the_settings_are_valid(page, tmp_path):
    for block in blocks(page, "toml"):
        assert parse(Scope(tmp_path), block.encode()).data


@having("python")
def test_the_python_runs(page, project):
    project.install("claude_code")
    payload = testing.payload_for(testing.shell("ls"), "claude_code")[1]
    for block in blocks(page, "python"):
        done = project.run(block, payload, shell=(sys.executable, "-c"))
        assert done.code == 0 and "Traceback" not in done.err, done.err


@pytest.mark.parametrize("page", [*ROOT.glob("*.md"), *MANUAL[1:]], ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_agents_pages_are_up_to_date():
    done = subprocess.run([sys.executable, ROOT / "scripts/agent-pages", "--check"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_each_pitfall_names_a_test_that_exists():
    written = {
        name
        for path in ROOT.glob("tests/**/test_*.py")
        for name in re.findall(r"def (test_\w+)", path.read_text("utf-8"))
    }
    assert set(re.findall(r"`(test_\w+)`", (ROOT / "tests/pitfalls.md").read_text("utf-8"))) - written == set()
