import pytest
from roamkin.common.settings import settings

from .world import World


@pytest.fixture
def terra(outside):
    outside[0].reset()
    return outside[0]


@pytest.fixture
def wiki(outside):
    outside[1].reset()
    return outside[1]


@pytest.fixture
def world():
    return World()


@pytest.fixture
def configure(monkeypatch):
    def configure(name, value):
        monkeypatch.setenv(name, value)
        settings.cache_clear()

    yield configure
    settings.cache_clear()
