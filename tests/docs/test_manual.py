"""Runs the examples in the README and the manual, and checks what the pages point to."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from crosshook import testing
from crosshook.adapters.registry import every_agent
from crosshook.cli.main import build_parser
from crosshook.config import Scope
from crosshook.config.loading import parse
from crosshook.outputs.parts.files import form_of

ROOT = Path(__file__).parents[2]
MANUAL = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("docs/how-to/*.md"))]
# These need a real agent, a server or a pack. Their words are parsed here, and other tests run them.
ONLY_PARSED = {"verify", "witness", "export", "add", "update", "undo", "changes", "run"}


def blocks(page, language):
    return re.findall(rf"^ *```{language}\n(.*?)^ *```", page.read_text("utf-8"), re.M | re.S)


def having(language):
    return pytest.mark.parametrize(
        "page", [page for page in MANUAL if blocks(page, language)], ids=lambda page: page.name
    )


@pytest.mark.parametrize("name", ["README.md", "docs/tutorial.md"])
def test_a_reader_who_follows_the_page_sees_what_it_shows(name, project):
    del project.env["COLUMNS"]
    steps = r"^```(toml|python|console)\n(.*?)^```|^Delete the line `(.*?)`"
    for language, block, unwanted in re.findall(steps, (ROOT / name).read_text("utf-8"), re.M | re.S):
        if unwanted:
            project.put("crosshook.toml", project.read("crosshook.toml").replace(f"{unwanted}\n", ""))
        elif language == "toml":
            project.put("crosshook.toml", f"{project.read('crosshook.toml')}\n{block}")
        elif language == "python":
            assert block == f"# my_handler.py\n{(ROOT / 'examples/my_handler.py').read_text()}"
            project.put("my_handler.py", block)
        else:
            for step in block.split("$ ")[1:]:
                command, *shown = step.splitlines()
                printed = project.cli(*shlex.split(command)[1:]).out
                assert re.fullmatch(".*".join(map(re.escape, squeezed(*shown).split("..."))), squeezed(printed)), (
                    printed
                )


def squeezed(*texts):
    return "".join("".join(texts).split())


@having("sh")
def test_the_commands_run(page, project):
    project.install("claude_code,codex_cli")
    project.put("docs/agents.md", "Prefer pnpm.")
    (project.home / ".claude").mkdir()
    lines = [line for block in blocks(page, "sh") for line in block.replace("\\\n", " ").splitlines()]
    for line in lines:
        program, *words = shlex.split(line, comments=True) or [""]
        words = words[: words.index(">")] if ">" in words else words
        if program == "crosshook" and (words[0] in ONLY_PARSED or not {"--require", "--from"}.isdisjoint(words)):
            build_parser(words[:1]).parse_args(words)
        elif program == "crosshook":
            done = project.cli(*words, code=None)
            # A page that shows a command with a finding must tell its reader so.
            assert done.code == (1 if "exits 1" in line.partition(" # ")[2] else 0), f"{line}\n{done.out}{done.err}"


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


@pytest.mark.parametrize("script", ["agent-pages", "guard-rules", "reference-pages"])
def test_the_generated_pages_are_up_to_date(script):
    done = subprocess.run([sys.executable, ROOT / "scripts" / script, "--check"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_each_pitfall_names_a_test_that_exists():
    written = {
        name
        for path in ROOT.glob("tests/**/test_*.py")
        for name in re.findall(r"def (test_\w+)", path.read_text("utf-8"))
    }
    assert set(re.findall(r"`(test_\w+)`", (ROOT / "tests/pitfalls.md").read_text("utf-8"))) - written == set()


def test_the_table_of_parts_has_each_agents_places():
    rows = {
        line.split("`")[1]: line
        for line in (ROOT / "docs/parts.md").read_text("utf-8").splitlines()
        if line.startswith("| `")
    }
    for each in every_agent():
        for kind in ("mcp", "skill", "command", "subagent"):
            if given := form_of(each, kind).get("project"):
                places = [place.partition("{name}")[0] for place in ([given] if isinstance(given, str) else given)]
                assert any(f"`{place}`" in rows.get(each.id, "") for place in places), (each.id, kind)
