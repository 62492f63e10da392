"""A repo's own linters and formatters neither change nor report our files. `scripts/linters` installs them."""

import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.git import start
from tests.support.project import files_in

FIVE = ("claude_code", "codex_cli", "cursor", "gemini_cli", "copilot_cli")
ESLINT = 'import js from "@eslint/js";\nexport default [js.configs.recommended];\n'
BIOME = '{\n\t"linter": {\n\t\t"enabled": true\n\t}\n}\n'
# Each command, and a file of the user's own that it must object to, which shows that it looked.
TOOLS = {
    "ruff check --no-cache --fix --select ALL --ignore CPY .": ("bad.py", "print(nothing)\n"),
    "ruff format --no-cache --exit-non-zero-on-format .": ("bad.py", "a  =  1\n"),
    "black --check .": ("bad.py", "a  =  1\n"),
    "flake8 .": ("bad.py", "print(nothing)\n"),
    "mypy --strict --cache-dir /dev/null . .crosshook": ("bad.py", "a: int = ''\n"),
    "pytest -q -p no:cacheprovider --doctest-modules": ("test_bad.py", "assert False\n"),
    "prettier --check .opencode .crosshook own.js": ("own.js", "a  =  1\n"),
    "prettier --check --no-semi --single-quote --use-tabs .opencode .crosshook own.js": ("own.js", "a  =  1\n"),
    "biome check .": ("own.js", "a  =  1\n"),
    "cspell --dot --no-progress --exclude .git --exclude eslint* --exclude test_own.py .": ("own.js", "// wrongg\n"),
    "codespell --check-hidden --skip .git": ("own.js", "// teh\n"),
    "typos --hidden --no-ignore --exclude .git": ("own.js", "// teh\n"),
    "eslint --max-warnings 0 .": ("own.js", "nothing();\n"),
}


@pytest.fixture(scope="module")
def linters():
    script = Path(__file__).parents[2] / "scripts/linters"
    return Path(subprocess.run([script], capture_output=True, text=True, check=True).stdout.strip())


@pytest.fixture
def tool(project, linters):
    path = f"{linters}/bin:{linters}/node_modules/.bin:{Path(shutil.which('node')).parent}"
    env = {"PATH": path, "HOME": str(project.home), "PYTHONDONTWRITEBYTECODE": "1"}
    return lambda line: subprocess.run(line.split(), cwd=project.root, env=env, capture_output=True, text=True)


@pytest.fixture
def run(project, linters, tool):
    project.put("own.js", "")
    project.put("eslint.config.mjs", ESLINT)
    project.put("test_own.py", '"""Ours."""\n\n\ndef test_own() -> None:\n    """Pass."""\n')
    project.put("biome.json", BIOME)
    project.put("cspell.config.yaml", "# ours\nwords:\n  - mine\n")
    project.put("CLAUDE.md", "# Ours\n")
    (project.base / "node_modules").symlink_to(linters / "node_modules")
    project.cli("init", "--agents", "all")
    return tool


@pytest.mark.parametrize("command", TOOLS)
def test_our_files_are_untouched_and_unreported(project, run, command):
    before = files_in(project.root)
    done = run(command)
    assert done.returncode == 0 and "crosshook" not in done.stdout + done.stderr, done.stdout + done.stderr
    assert files_in(project.root) == before
    project.put(*TOOLS[command])
    assert run(command).returncode


JSON_WITH_TABS = '{\n\t"useTabs": true\n}\n'
ON_DEFAULTS = '{\n\t"devDependencies": {\n\t\t"@biomejs/biome": "^2.0.0",\n\t\t"cspell": "^9.0.0"\n\t}\n}\n'
PRETTIER, CSPELL = "prettier --check .", "cspell --dot --no-progress --exclude .git ."
MARKDOWNLINT = "markdownlint-cli2 **/*.md"


@pytest.mark.parametrize(
    ("command", "files"),
    [
        (PRETTIER, {"CLAUDE.md": "# Ours\n\n- one\n"}),
        (PRETTIER, {"AGENTS.md": "# Ours\n\nSome text.\n"}),
        (PRETTIER, {".prettierrc": JSON_WITH_TABS, ".prettierignore": "dist\r\n"}),
        (PRETTIER, {"prettier.config.mjs": "export default {};\n", "cspell.json": '{ "words": ["mine"] }\n'}),
        (PRETTIER, {".editorconfig": "[*]\nindent_size = 4\n", "package.json": '{\n    "prettier": {}\n}\n'}),
        (MARKDOWNLINT, {"CLAUDE.md": "# Ours\n\n- one\n"}),
        (MARKDOWNLINT, {"AGENTS.md": "# Ours\n\nSome text.\n"}),
        ("biome ci .", {"biome.json": "{}\n"}),
        ("biome ci .", {".biome.json": '{ "overrides": [] }\n', "cspell.json": '{ "words": ["mine"] }\n'}),
        ("biome ci .", {"package.json": ON_DEFAULTS}),
        (CSPELL, {"package.json": ON_DEFAULTS}),
        (CSPELL, {".config/cspell.yaml": "words: [mine]\n"}),
        (CSPELL, {".vscode/cspell.json": "{}\n"}),
        (CSPELL, {"cspell.config.toml": 'words = ["mine"]\n'}),
    ],
)
def test_a_tool_that_passed_before_passes_after_and_eject_gives_its_config_back(project, tool, command, files):
    start(project)
    for name, text in (files | {"own.md": "# Mine\n"}).items():
        project.put(name, text.encode())
    before = {name: data for name, (data, _, _) in files_in(project.root).items()}
    assert tool(command).returncode == 0
    project.cli("init", "--agents", *FIVE)
    done = tool(command)
    assert done.returncode == 0, done.stdout + done.stderr
    project.cli("sync", "--check")
    project.cli("eject")
    assert {name: data for name, (data, _, _) in files_in(project.root).items()} == before


@pytest.mark.parametrize("own", ["web/biome.json", "cspell.config.mjs", "tools/cSpell.json"])
def test_no_new_config_displaces_one_of_the_users(project, own):
    start(project)
    project.put("package.json", ON_DEFAULTS)
    project.put(own, "{}\n")
    project.cli("init", "--agents", *FIVE)
    made = [name for name in ("biome.json", "cspell.json") if (project.root / name).exists()]
    assert made == ["cspell.json" if "biome" in own else "biome.json"]


def test_formatting_the_whole_repo_is_no_drift(project, run):
    plugin = project.read(".opencode/plugins/crosshook.js")
    assert run("prettier --write .").returncode == 0 and project.read(".opencode/plugins/crosshook.js") == plugin
    project.cli("sync", "--check")


def test_five_agents_add_few_files_and_none_that_a_commit_hook_refuses(project, linters):
    start(project)
    own = [project.put("CLAUDE.md", "# Ours\n").name, project.put(".prettierrc", "{}\n").name]
    project.cli("init", "--agents", *FIVE)
    added = [name for name, (data, _, _) in files_in(project.root).items() if data is not None and name not in own]
    assert 16 < len(added) <= 24
    subprocess.run(["git", "add", "-A"], cwd=project.root, check=True)
    for hook in ("check-added-large-files", "detect-private-key", "trailing-whitespace-fixer", "end-of-file-fixer"):
        subprocess.run([linters / "bin" / hook, *added], cwd=project.root, check=True)
    project.put("large", b"x" * 600_000)
    subprocess.run(["git", "add", "large"], cwd=project.root, check=True)
    assert subprocess.run([linters / "bin/check-added-large-files", "large"], cwd=project.root).returncode
