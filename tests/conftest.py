import os

import pytest

from tests.support import windows


def pytest_configure():
    os.environ.pop("CI", None)  # it keeps `sync` from binding; the tests of that set it themselves
    if windows.WINDOWS:
        windows.skip_what_is_lacking()


@pytest.fixture
def project(tmp_path):
    from tests.support.project import Project  # not at the top: tests/runtime also runs on Python 3.9

    return Project(tmp_path)


@pytest.fixture
def made_up_folders(monkeypatch):
    windows.read_as_on_posix(monkeypatch)
