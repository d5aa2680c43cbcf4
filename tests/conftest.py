import uuid
from pathlib import Path

import hypothesis
import pytest
from roamkin.common.database import connect
from roamkin.common.settings import settings
lazy import torch
lazy from roamkin.common.runtime import Runtime

from .crawl.terra import Terra
from .crawl.wiki import Wiki
from .stack import Stack


def pytest_addoption(parser):
    parser.addoption("--data", type=Path, help="A folder of real photos and places, for the accuracy tests")
    parser.addoption("--stack", type=Path, help="A folder to keep the stack in, so later runs start sooner")
    parser.addoption("--heavy", action="store_true", help="Encode whole data sets even on a CPU without bf16")
    parser.addoption("--fuzz", type=int, default=1, help="Generate this many times as many cases")


def pytest_configure(config):
    """Generated cases are the same on every run, until `--hypothesis-seed` asks for others."""
    hypothesis.settings.register_profile(
        "seeded",
        derandomize=config.getoption("--hypothesis-seed") is None,
        max_examples=40 * config.getoption("--fuzz"),
        database=None,
        deadline=None,
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    hypothesis.settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Under `-n 2`, one process has the shared stack and the other takes the rest, each in order."""
    for item in items:
        shares = "stack" in item.fixturenames and item.path.parent.name != "nlp"
        item.add_marker(pytest.mark.xdist_group("stack" if shares else "rest"))


@pytest.fixture(scope="session")
def data(request):
    return (request.config.getoption("--data") or pytest.skip("needs --data")).resolve()


@pytest.fixture(scope="session")
def whole_data(request, data):
    """For tests that encode thousands of photos or texts, which takes each several minutes in fp32."""
    if Runtime.best().dtype == torch.float32 and not request.config.getoption("--heavy"):
        pytest.skip("needs bf16, a GPU or --heavy")
    return data


@pytest.fixture(scope="session")
def outside():
    with Terra() as terra, Wiki() as wiki:
        yield terra, wiki


@pytest.fixture(scope="session", autouse=True)
def crawl_settings(outside):
    """Points the crawlers, here and in the stack, at local servers: no test may reach the live ones."""
    terra, wiki = outside
    environment = {
        "ROAMKIN_TRIPADVISOR_URL": f"{terra.url}/api",
        "ROAMKIN_TRIPADVISOR_KEY": terra.key,
        "ROAMKIN_WIKIVOYAGE_URL": f"{wiki.url}/w/api.php",
        "ROAMKIN_CRAWL_CONTACT": "operator@example.org",
    }
    with pytest.MonkeyPatch.context() as patch:
        for name, value in environment.items():
            patch.setenv(name, value)
        settings.cache_clear()
        yield environment


@pytest.fixture(scope="session")
def stack(request, tmp_path_factory, crawl_settings):
    stack = Stack(request.config.getoption("--stack") or tmp_path_factory.mktemp("stack"), **crawl_settings)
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
