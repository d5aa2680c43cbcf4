"""Pages while a service is down, with the API's replies stood in for."""

from types import SimpleNamespace
from unittest.mock import Mock

import pytest
from flask import Flask
from roamkin.common.problems import Unavailable
from roamkin.gateway.web.accounts import guests, you
from roamkin.gateway.web.api import Api
from roamkin.gateway.web.places import views as places


@pytest.fixture(autouse=True)
def outage(monkeypatch):
    monkeypatch.setattr(Api, "send", Mock(side_effect=Unavailable("The profiler is not answering.")))
    with Flask(__name__).test_request_context():
        yield


def test_the_question_about_a_guest_waits_and_is_never_decided_blind(monkeypatch):
    monkeypatch.setattr(guests, "held", lambda kind: SimpleNamespace(user_id=f"web:{kind}"))
    assert guests.guest_waiting() is False
    with pytest.raises(Unavailable):
        guests.decide()


def test_the_data_page_still_knows_whom_to_delete(monkeypatch):
    monkeypatch.setattr(you, "current_user", lambda: "web:guest")
    monkeypatch.setattr(you, "render_template", lambda name, **shown: shown)
    assert you.data() == {"export": {"user": "web:guest"}, "unreadable": True}


def test_a_place_does_without_its_album(monkeypatch):
    monkeypatch.setattr(places, "get_place", lambda place_id: {"id": place_id, "thumbnail": "/pictures/1"})
    monkeypatch.setattr(places, "render_template", lambda name, **shown: shown)
    assert places.show("a:b")["pictures"] == []
