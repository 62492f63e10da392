"""A git repo that holds a pack."""

import shutil
from pathlib import Path

from tests.support.git import commit, git, start
from tests.support.project import Project

EXAMPLE = Path(__file__).parents[2] / "examples/pack"


def pack_repo(project, name="acme", files=None):
    """Beside the project. With no `files`, it holds the example pack."""
    pack = start(Project(project.base, name))
    if files is None:
        shutil.copytree(EXAMPLE, pack.root, dirs_exist_ok=True)
    for file, content in (files or {}).items():
        pack.put(file, content)
    commit(pack)
    git(pack, "tag", "v1")
    return pack


def url(pack):
    return pack.root.as_uri()
