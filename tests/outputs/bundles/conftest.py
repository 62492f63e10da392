import pytest

from tests.support.bundles import HOOK
from tests.support.project import KEY_HANDLER, Project


@pytest.fixture
def author(tmp_path):
    project = Project(tmp_path, "Team Policy")
    project.put("my_handler.py", KEY_HANDLER)
    project.put("crosshook.toml", HOOK)
    return project


@pytest.fixture
def user(tmp_path):
    return Project(tmp_path, "user's repo")


@pytest.fixture(autouse=True)
def no_waiting_for_the_disk(monkeypatch):
    monkeypatch.setattr("os.fsync", lambda descriptor: None)
