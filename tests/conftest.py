import pytest


@pytest.fixture
def project(tmp_path):
    from tests.support.project import Project  # not at the top: tests/runtime also runs on Python 3.9

    return Project(tmp_path)
