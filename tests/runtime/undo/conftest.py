import pytest

from tests.support.undo import Desk


@pytest.fixture
def desk(project):
    return Desk(project)
