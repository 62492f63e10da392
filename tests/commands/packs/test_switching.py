"""An update keeps a gate in force wherever it is killed, and takes whatever git can fetch."""

import itertools
import os
import shutil
from unittest import mock

import pytest

from crosshook import testing
from tests.support.git import commit, git, start
from tests.support.packs import pack_repo, url
from tests.support.project import Project

RULE = {"crosshook.toml": '[[rule]]\nshell = "nc *"\n'}


def version(number, tools):
    """No file of one version works with a file of the other."""
    return {
        "crosshook.toml": f'[[hook]]\nname = "c"\ncommand = "python3 hooks/c.py {number}"\ntools = {tools}\n',
        "hooks/c.py": f"import sys\nfrom crosshook import run\nfrom lib import judge{number}\n"
        f"assert sys.argv[1] == '{number}'\nimport only{number}\nrun(judge{number})\n",
        "hooks/lib.py": f"from crosshook import Decision\ndef judge{number}(event):\n"
        "    return Decision.deny('gate') if 'bad' in str(event.input) else None\n",
        f"hooks/only{number}.py": "",
    }


def test_a_kill_at_any_step_leaves_one_gate_whole_and_one_rerun_finishes(project):
    pack = pack_repo(project, files=version(1, ["shell"]))
    (pack.root / "hooks/only1.py").unlink()
    for name, text in version(2, ["read"]).items():
        pack.put(name, text)
    commit(pack)
    git(pack, "tag", "v2")
    start(project).put("crosshook.toml", 'agents = ["claude_code"]\n')
    project.cli("add", url(pack), "--rev", "v1")
    shutil.copytree(project.root, project.base / "before")

    def gates():
        matcher = project.read(".claude/settings.json")
        assert "deny" not in [project.fire("claude_code", e).outcome for e in (testing.shell("ls"), testing.read("a"))]
        calls = {"Bash": testing.shell("bad"), "Read": testing.read("bad")}
        return [
            tool for tool, e in calls.items() if tool in matcher and project.fire("claude_code", e).outcome == "deny"
        ]

    for step in itertools.count():
        shutil.rmtree(project.root)
        shutil.copytree(project.base / "before", project.root)
        real, count = os.replace, itertools.count()

        def replace(*paths, step=step, real=real, count=count):
            if next(count) == step:
                raise KeyboardInterrupt
            real(*paths)

        with mock.patch("os.replace", replace), mock.patch("crosshook.editing.applying._clear_staged"):
            if not project.cli("update", "acme", "--rev", "v2", code=None).code:
                break
        assert gates(), step
        project.cli("update", "acme", "--rev", "v2")
        project.cli("sync", "--check")
        assert gates() == ["Read"] and not (project.root / ".crosshook/replaced").exists()
    assert step > 6


@pytest.fixture
def team(project):
    start(project).put("crosshook.toml", 'agents = ["claude_code"]\n')
    return project


@pytest.mark.parametrize(("hashing", "default"), [("sha256", "sha1"), ("sha1", "sha256")])
def test_the_sources_own_hash_is_used_and_any_commit_is_fetched(team, hashing, default):
    pack = Project(team.base, "acme")
    shutil.rmtree(pack.root / ".git")
    git(pack, "init", "-q", "-b", "main", f"--object-format={hashing}")
    pack.put("crosshook.toml", "")
    commit(pack)
    git(pack, "checkout", "-q", "--detach")
    pack.put("crosshook.toml", RULE["crosshook.toml"])
    commit(pack)
    git(pack, "update-ref", "refs/pull/1/head", "HEAD")
    wanted = (pack.root / ".git/HEAD").read_text().strip()
    git(pack, "checkout", "-q", "main")
    team.env["GIT_DEFAULT_HASH"] = default
    team.cli("add", url(pack))
    for rev in (wanted, wanted[:9]):
        team.cli("update", "acme", "--rev", rev)
        assert team.fire("claude_code", testing.shell("nc a 1")).outcome == "deny"


def test_odd_sources_get_a_plain_answer(team):
    assert "neither a folder nor" in team.cli("add", "~nobody9/policy", code=2).err
    pointer = {**RULE, "list.txt": "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n"}
    assert "list.txt is kept in Git LFS" in team.cli("add", url(pack_repo(team, "large", pointer)), code=2).err
    team.cli("add", url(pack_repo(team, files={**RULE, "notes.txt": b"a\r\r\nb"})))
    team.cli("sync", "--check")
