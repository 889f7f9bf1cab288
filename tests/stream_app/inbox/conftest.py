import contextlib

import pytest

from tests.support import postgres
from tests.support.inbox import Store


@pytest.fixture(scope="session")
def postgresql():
    with postgres.server() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def location(request, tmp_path):
    if request.param == "sqlite":
        return str(tmp_path / "inbox.db")
    return request.getfixturevalue("postgresql").new_database()


@pytest.fixture
def store(location):
    with contextlib.closing(Store(location)) as store:
        yield store
