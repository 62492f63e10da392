import json
import re
import shutil
from unittest import mock

import pytest

from crosshook import testing
from crosshook.reports import every_repo
from tests.support.git import git, start
from tests.support.packs import pack_repo, url
from tests.support.project import Project, files_in

CONFIG = 'agents = ["claude_code"]\n[[hook]]\ncommand = "builtin:log"\n'


def in_use(project, name, *pack):
    repo = start(Project(project.base, name))
    repo.put("crosshook.toml", CONFIG)
    repo.cli("add", *pack) if pack else repo.cli("sync")
    repo.fire("claude_code", testing.shell("ls"))
    return repo


def listed(project, code):
    said = json.loads(project.cli("status", "--all-repos", "--json", code=code).out)
    assert said["ok"] == (code == 0)
    return {re.split(r"[/\\]", each["repo"])[-1]: each for each in said["repos"]}


def test_a_row_for_each_repo_whatever_became_of_the_others(project):
    pack = pack_repo(start(project))
    git(pack, "tag", "v2")
    revs = {"a-broken": "v1", "b-removed": "v1", "c-off": "v1", "d-ejected": "v1", "e-old": "v1", "f-new": "v2"}
    broken, removed, off, ejected, *_ = (in_use(project, name, url(pack), "--rev", rev) for name, rev in revs.items())
    assert {name: each["packs"][0]["rev"] for name, each in listed(project, 0).items()} == revs
    shutil.rmtree(removed.root)
    ejected.put("crosshook.toml", "")
    ejected.cli("sync")
    assert "b-removed" not in listed(project, 0)
    off.put(".claude/settings.local.json", '{"disableAllHooks": true}')
    assert listed(project, 1)["c-off"]["problems"] == ["A gate is not in force on claude_code."]
    off.put(".claude/settings.local.json", "{}")
    broken.put("crosshook.toml", "[[")
    assert "crosshook.toml" in listed(project, 1)["a-broken"]["problems"][0]
    off.put(".crosshook/packs/acme/crosshook.toml", "")
    before = files_in(project.base)
    rows = [" ".join(line.split()) for line in project.cli("status", "--all-repos", code=1).out.splitlines()]
    assert files_in(project.base) == before
    assert [re.split(r"[/\\]", row)[-1] for row in rows[1:6]] == [
        "a-broken broken 0 -",
        "c-off not in force 0 acme v1 (edited)",
        "d-ejected nothing wired 0 -",
        "e-old in force 1 acme v1",
        "f-new in force 1 acme v2",
    ]


def test_a_repo_that_is_removed_meanwhile_does_not_stop_the_rest(project):
    roots = [project.base / "gone", in_use(project, "kept").root]
    with mock.patch.object(every_repo, "known_repos", return_value=roots):
        assert [each["state"] for each in listed(project, 1).values()] == ["broken", "in force"]


def test_a_log_that_no_agent_loads_is_not_in_force(project):
    in_use(project, "quiet").put(".claude/settings.local.json", '{"disableAllHooks": true}')
    assert listed(project, 0)["quiet"]["state"] == "not in force"


def test_with_no_repo_yet(project):
    assert "No repo has run a hook" in project.cli("status", "--all-repos").out


@pytest.mark.parametrize("flags", [["--user"], ["--repo", "."]])
def test_it_takes_no_one_place(project, flags):
    assert "takes no --repo or --user" in project.cli("status", "--all-repos", *flags, code=2).err
