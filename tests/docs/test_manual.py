"""Runs the examples in the README and the manual, and checks what the pages point to."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from crosshook import testing
from crosshook.cli.main import build_parser
from crosshook.config import Scope
from crosshook.config.loading import parse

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


def test_the_first_minute_shows_what_the_readme_shows_and_can_be_run_again(project):
    readme, script = ROOT / "README.md", project.base / "checkout/scripts/first-minute"
    for folder in ("examples", "scripts"):
        shutil.copytree(ROOT / folder, script.parents[1] / folder)
    del project.env["COLUMNS"]
    path = os.pathsep.join([str(project.bin), str(Path(sys.executable).parent), os.defpath])
    first, second = (project.run([script, "--installed"], b"", shell=(), env={"PATH": path}) for _ in range(2))
    assert (first.code, second.code) == (0, 0), first.out + second.out
    shown, ran = steps_of("".join(blocks(readme, "console"))), steps_of(first.out)
    assert [command for command, _ in ran] == [command for command, _ in shown]
    for (_, text), (_, printed) in zip(shown, ran, strict=True):
        assert is_shown(text, printed), printed
    assert is_shown("... [unsaved.files] ... No such file ... restored notes.txt ... a day of work ...", second.out)
    demo = script.parents[1] / "demo"
    assert (demo / "crosshook.toml").read_text().count(*blocks(readme, "toml")) == 1
    assert blocks(readme, "python") == [f"# my_handler.py\n{(demo / 'my_handler.py').read_text()}"]
    assert not (project.home / ".claude").exists()


def test_the_readme_gives_the_size_of_the_generated_folder(project):
    project.cli("init", "--agents", "claude_code", "codex_cli")
    sizes = [path.stat().st_size for path in (project.root / ".crosshook").iterdir()]
    said = re.search(r"(\d+) generated files, about (\S+) MB in all, none over (\d+) kB", MANUAL[0].read_text("utf-8"))
    assert len(sizes) == int(said[1]) and abs(sum(sizes) / 1e6 - float(said[2])) < 0.15
    assert max(sizes) <= int(said[3]) * 1000


def test_a_reader_who_follows_the_tutorial_sees_what_it_shows(project):
    del project.env["COLUMNS"]
    steps = r"^```(toml|python|console)\n(.*?)^```|^Delete the line `(.*?)`"
    for language, block, unwanted in re.findall(steps, (ROOT / "docs/tutorial.md").read_text("utf-8"), re.M | re.S):
        if unwanted:
            project.put("crosshook.toml", project.read("crosshook.toml").replace(f"{unwanted}\n", ""))
        elif language == "toml":
            project.put("crosshook.toml", f"{project.read('crosshook.toml')}\n{block}")
        elif language == "python":
            assert block == f"# my_handler.py\n{(ROOT / 'examples/my_handler.py').read_text()}"
            project.put("my_handler.py", block)
        else:
            for command, shown in steps_of(block):
                printed = project.cli(*shlex.split(command)[1:]).out
                assert is_shown(shown, printed), printed


def steps_of(transcript):
    """Each command, with what it printed."""
    return [step.partition("\n")[::2] for step in re.split(r"(?m)^\$ ", transcript)[1:]]


def is_shown(shown, printed):
    """White space does not count, and `...` stands for any text."""
    pattern = ".*".join(map(re.escape, ("".join(part.split()) for part in shown.split("..."))))
    return re.fullmatch(pattern, "".join(printed.split()))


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


def test_the_written_pages_stay_short():
    """Words are counted as `wc -w` counts them."""
    written = [ROOT / "SECURITY.md", *(page for page in MANUAL if page.name not in ("matrix.md", "guard-rules.md"))]
    assert sum(len(page.read_text("utf-8").split()) for page in written) <= 27_200
