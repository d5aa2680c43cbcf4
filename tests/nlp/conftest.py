"""These tests need no catalogue. With a stack of their own, they run beside the others."""

import pytest
from roamkin.common.database import connect

from ..stack import Stack


@pytest.fixture(scope="package")
def stack(tmp_path_factory, crawl_settings):
    stack = Stack(tmp_path_factory.mktemp("nlp"), **crawl_settings)
    try:
        yield stack.start("--no-starter")
    finally:
        stack.stop()


@pytest.fixture(scope="package")
def api(stack):
    return stack.api


@pytest.fixture(scope="package")
def database(stack):
    engine = connect(stack.setting("database_url"))
    yield engine
    engine.dispose()
