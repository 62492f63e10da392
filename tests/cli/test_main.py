import subprocess
import sys
from pathlib import Path

import pytest

import crosshook
from crosshook.cli.main import COMMANDS


def test_the_module_runs_and_knows_its_version():
    done = subprocess.run([sys.executable, "-m", "crosshook", "--version"], capture_output=True, text=True)
    assert done.stdout == f"crosshook {crosshook.__version__}\n"


@pytest.mark.parametrize("closed", ["<&-", ">&-", "2>&-"])
def test_a_closed_stream_is_no_fault(project, closed):
    done = project.run(f"'{sys.executable}' -m crosshook init --agents claude_code {closed}", b"")
    assert (done.code, done.err) == (0, "")
    assert "builtin:guard" in project.read("crosshook.toml")


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(project, command):
    assert f"usage: crosshook {command}" in project.cli(command, "--help").out


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["instal"], 'Did you mean "install"?'),
        (["install", "claud_code", "a.sh"], 'Did you mean "claude_code"?'),
        (["install", "all", "a.sh", "--events", "pretool"], 'Did you mean "pre_tool"?'),
        (["install", "all", ""], "needs a command"),
        (["install", "all", "a.sh", "--timeout", "0"], "above 0"),
        (["install", "all", "a.sh", "--repo", "nowhere"], "nowhere is not a folder"),
        (["install", "all"], "COMMAND"),
        (["try", "--payload", "nowhere.json"], "nowhere.json: No such file"),
        (["try", "--shell", "ls"], "no hook is wired"),
    ],
)
def test_bad_usage_is_one_line_and_exit_2(project, words, said):
    error = project.cli(*words, code=2).err
    assert said in error and error.count("\n") == 1


def test_completion_knows_the_flags(project):
    assert "--on-error" in project.cli("completion", "bash").out


def test_the_schema_in_the_checkout_is_the_one_printed(project):
    saved = Path(__file__).parents[2] / "docs/crosshook.schema.json"
    assert project.cli("schema").out == saved.read_text("utf-8"), f"run: crosshook schema > {saved}"


def test_checking_a_fresh_setup_loads_no_slow_library(project):
    project.install("all")
    project.cli("instructions", "--text", "Prefer pnpm.")
    project.cli("permissions", "--rule", "deny:shell:curl *", "--write", "--backstop", code=1)
    script = (
        "import sys; from crosshook.cli.main import main; assert not main(['sync', '--check']); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=project.root, env=project.env, text=True)
    assert not {"ruamel.yaml", "tomlkit", "jsonschema", "dataclasses"} & set(loaded.split())
