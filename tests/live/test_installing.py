"""Each way to get crosshook, outside the checkout, and each way to run a handler or a check."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from crosshook import testing
from tests.support.git import git
from tests.support.packs import pack_repo, url
from tests.support.project import KEY_HANDLER, Project

ROOT = Path(__file__).parents[2]
UV = [sys.executable, "-m", "uv", "--quiet"]
CHECK = '\n[[check]]\nwrite = "a"\ncontent = "{}"\nexpect = "deny"\n'


def sh(*command, cwd=None, check=True, **variables):
    done = subprocess.run(command, cwd=cwd, env={**os.environ, **variables}, capture_output=True, text=True)
    assert not (check and done.returncode), done.stdout + done.stderr
    return done


def commit(folder):
    sh("git", "init", "-q", cwd=folder)
    sh("git", "add", "-A", cwd=folder)
    sh("git", "-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-qm", "all", cwd=folder)


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    """The working tree as a repository of its own, so that what is not yet committed is tested too."""
    folder = tmp_path_factory.mktemp("source") / "crosshook"
    shutil.copytree(ROOT, folder, ignore=shutil.ignore_patterns(".git", ".venv", "demo", ".*cache", "__pycache__"))
    commit(folder)
    return folder


@pytest.mark.parametrize("source", ["wheel", "git"])
@pytest.mark.parametrize("installer", ["pip", "pipx", "uv"])
def test_the_first_minute_works_however_it_was_installed(project, copy, installer, source):
    base, spec = project.base, f"git+{copy.as_uri()}"
    if source == "wheel":
        sh(*UV, "build", "--wheel", "--out-dir", base, copy)
        (spec,) = map(str, base.glob("*.whl"))
    if installer == "pip":
        sh(sys.executable, "-m", "venv", base / "tool")
        sh(base / "tool/bin/pip", "install", "--no-compile", spec)
    elif installer == "pipx":
        places = {"PIPX_HOME": "pipx", "PIPX_BIN_DIR": "tool/bin", "PIPX_MAN_DIR": "man"}
        sh(sys.executable, "-m", "pipx", "install", spec, **{name: str(base / place) for name, place in places.items()})
    else:
        places = {"UV_TOOL_DIR": str(base / "uv"), "UV_TOOL_BIN_DIR": str(base / "tool/bin")}
        sh(*UV, "tool", "install", "--python", sys.executable, spec, **places)
    project.put("my_handler.py", KEY_HANDLER)
    steps = 'crosshook install all "python3 my_handler.py" && crosshook try --write a AKIA --expect deny'
    done = project.run(f"{steps} && crosshook report", b"", env={"PATH": f"{project.bin}:{base}/tool/bin"})
    assert done.code == 0 and "agents  deny     no AWS keys in files" in done.out, done.err
    sh("git", "clone", "-q", copy, base / "clone")
    path = f"{project.bin}:{base}/tool/bin:{os.defpath}"
    done = project.run([base / "clone/scripts/first-minute", "--installed"], b"", shell=(), env={"PATH": path})
    assert done.code == 0 and "restored notes.txt" in done.out, done.out + done.err


def test_the_readmes_first_command(copy, tmp_path):
    sh("git", "clone", "-q", copy, tmp_path / "clone")
    homes = {f"XDG_{kind}_HOME": str(tmp_path / kind) for kind in ("STATE", "CONFIG")}
    printed = sh("scripts/first-minute", cwd=tmp_path / "clone", PYTHON=sys.executable, **homes).stdout
    assert "restored notes.txt" in printed and "no AWS keys in files" in printed


def test_a_handler_with_packages_of_its_own(project):
    project.put("gate.py", '# /// script\n# dependencies = ["six"]\n# ///\nimport six\n' + KEY_HANDLER)
    sh(*UV, "venv", "--python", sys.executable, ".venv", cwd=project.root)
    sh(*UV, "pip", "install", "--python", ".venv", "six", cwd=project.root)
    around = {**os.environ, "HOME": str(project.home), "PATH": f"{project.bin}:{Path(sys.executable).parent}"}
    for command in (".venv/bin/python gate.py", "uv run gate.py"):
        project.cli("install", "codex_cli", command, "--timeout", "120")
        answers = [project.fire("codex_cli", testing.write("a", text), env=around) for text in ("fine", "AKIA")]
        assert [answer.reason for answer in answers] == ["", "no AWS keys in files"], command


def test_the_node_example(project):
    shutil.copy(ROOT / "examples/no_lockfile_edits.mjs", project.root)
    (project.bin / "node").symlink_to(shutil.which("node"))
    project.cli("install", "codex_cli", "node no_lockfile_edits.mjs", "--tools", "write", "edit")
    answers = [project.fire("codex_cli", testing.write(name, "{}")) for name in ("package.json", "package-lock.json")]
    assert [answer.reason for answer in answers] == ["", "let npm write the lockfile"]


def goes_red_on_drift_and_on_a_failed_check(project: Project, check):
    project.install("claude_code")
    toml = project.read("crosshook.toml")
    for text, synced, passes in (("AKIA", False, False), ("AKIA", True, True), ("fine", True, False)):
        project.put("crosshook.toml", toml + CHECK.format(text))
        if synced:
            project.cli("sync")
        done = check()
        assert (done.returncode == 0) == passes, done.stdout + done.stderr


def goes_red_on_a_pack_that_is_behind_or_from_elsewhere(project: Project, check):
    """`check` takes what is required."""
    project.let_run("git")
    project.put("crosshook.toml", 'agents = ["claude_code"]\n')
    pack = pack_repo(project)
    git(pack, "tag", "v1.9")
    project.cli("add", url(pack), "--rev", "v1.9")
    for required, fault in (
        (["acme@v1.2", f"{url(pack)}@v1.9"], None),
        (["acme", f"{url(pack)}@v1.10"], "is at v1.9"),
        (["git@git.example.com:other/acme.git@v1"], "is missing"),
        (["acme@v1;$(touch${IFS}ran)"], "must be at"),
    ):
        done = check(required)
        said = " ".join((done.stdout + done.stderr).split())
        assert done.returncode == bool(fault) and (fault or "") in said, said
    assert not (project.root / "ran").exists()


def test_the_pre_commit_hooks(project, copy):
    revision = sh("git", "rev-parse", "HEAD", cwd=copy).stdout.strip()
    command = [*UV, "tool", "run", "--python", sys.executable, "pre-commit", "run", "--all-files"]

    def check(required=()):
        arguments = ["--require", *required] if required else []
        hooks = [{"id": "crosshook-sync", "args": arguments}, {"id": "crosshook-checks"}]
        config = {"repos": [{"repo": str(copy), "rev": revision, "hooks": hooks}]}
        project.put(".pre-commit-config.yaml", json.dumps(config))
        return sh(*command, cwd=project.root, check=False, PRE_COMMIT_HOME=str(project.base / "pre-commit"))

    project.put("README.md", "")
    commit(project.root)
    goes_red_on_drift_and_on_a_failed_check(project, check)
    goes_red_on_a_pack_that_is_behind_or_from_elsewhere(project, check)


def test_the_github_actions_script(project, copy):
    script = YAML(typ="safe").load(ROOT / "action.yml")["runs"]["steps"][-1]["run"]
    given = {"PYTHON": sys.executable, "REPO": ".", "RUNNER_TEMP": str(project.base), "GITHUB_ACTION_PATH": str(copy)}

    def check(required=()):
        lines = "".join(f"{each}\n" for each in required)
        return sh("bash", "-ec", script, cwd=project.root, check=False, REQUIRE=lines, **given)

    goes_red_on_drift_and_on_a_failed_check(project, check)
    goes_red_on_a_pack_that_is_behind_or_from_elsewhere(project, check)
