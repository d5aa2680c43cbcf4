import pytest

from .sample import catalogue


@pytest.fixture
def site(api, source):
    """A client that sees only a fresh copy of the sample catalogue, and has users of its own."""
    api.load("places", source, catalogue())
    return api.client(sources=[source], user_source=source)
