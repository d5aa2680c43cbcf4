import uuid
from pathlib import Path

import pytest
from roamkin.common.database import connect

from .stack import Stack


def pytest_addoption(parser):
    parser.addoption("--data", type=Path, help="A folder of real photos and places, for the accuracy tests")


@pytest.fixture(scope="session")
def data(request):
    return (request.config.getoption("--data") or pytest.skip("needs --data")).resolve()


@pytest.fixture(scope="session")
def stack(tmp_path_factory):
    stack = Stack(tmp_path_factory.mktemp("stack"))
    try:
        yield stack.start()
    finally:
        stack.stop()


@pytest.fixture(scope="session")
def api(stack):
    return stack.api


@pytest.fixture(scope="session")
def database(stack):
    engine = connect(stack.setting("database_url"))
    yield engine
    engine.dispose()


@pytest.fixture
def source():
    """A source that no other test uses."""
    return f"test-{uuid.uuid4().hex[:8]}"
