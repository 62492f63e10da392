import os

import pytest


def pytest_configure():
    os.environ.pop("CI", None)  # it keeps `sync` from binding; the tests of that set it themselves


@pytest.fixture
def project(tmp_path):
    from tests.support.project import Project  # not at the top: tests/runtime also runs on Python 3.9

    return Project(tmp_path)
