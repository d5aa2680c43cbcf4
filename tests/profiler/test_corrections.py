import numpy as np
import pytest
from roamkin.common.factors import FACTORS
from roamkin.common.versions import VersionRow
from roamkin.profiler.corrections.calibration import Calibration
from roamkin.profiler.corrections.tables import CorrectionRow
from sqlalchemy import func, insert, select, text, update

from ..photos import album, form, only
from ..stack import eventually
from .travellers import Crowd


def profile(api, path="/profiles", **fields):
    return api.call("POST", path, fields=form(album(), **fields))


def adjust(api, user, factors):
    return api.call("PUT", f"/users/{user}/profile", json={"factors": factors})


def stored(database, source):
    with database.connect() as connection:
        return connection.scalar(select(func.count()).where(CorrectionRow.user.startswith(f"{source}:")))


def test_a_user_has_one_correction_which_is_exported_and_erased(api, database, source):
    site = api.client(user_source=source)
    made = profile(site, user="ana")
    adjust(site, "ana", only(action_fun=0.5))
    adjust(site, "ana", only(action_fun=0.9))
    assert stored(database, source) == 1
    site.post("/profiles/text", text="a quiet beach", user="ana")
    adjust(site, "ana", only())  # Of a profile made from words, so it says nothing about pictures.
    correction = site.get("/users/ana")["correction"]
    assert (correction["model"], correction["uncalibrated"]) == (made["model"], made["factors"])
    assert correction["adjusted"] == only(action_fun=0.9)
    assert api.finish(site.call("DELETE", "/users/ana"))["state"] == "done"
    assert stored(database, source) == 0


def test_an_adjustment_outlasts_a_profiler_that_cannot_take_it(api, database, source):
    user = f"{source}:bo"
    profile(api, user=user)
    with database.begin() as connection:
        connection.execute(text("ALTER TABLE profiler.corrections RENAME TO away"))
    try:
        assert adjust(api, user, only())["factors"] == only()
    finally:
        with database.begin() as connection:
            connection.execute(text("ALTER TABLE profiler.away RENAME TO corrections"))
    eventually(lambda: stored(database, source))


def test_a_calibration_serves_travellers_of_its_own_model_until_rolled_back(api, stack, database, source):
    before = profile(api)
    raised = Calibration(np.full(7, 0.1), np.ones(7))
    crowd = Crowd(size=200, noise=0.03, site=source).corrections(0, raised, model=before["model"])
    with database.begin() as connection:
        connection.execute(insert(CorrectionRow), [correction.model_dump() for correction in crowd])
    refused = api.finish(api.post("/calibrations", without=[source]))
    assert "needs corrections from 50 users" in refused["error"]
    printed = stack.run("train", "calibration")
    assert "now serves" in printed.stdout, printed.stderr
    [version] = api.get("/models", slot="calibration", limit=1)["items"]
    try:
        after = profile(api, user=f"{source}:cy")
        assert after["model"] == f"{before['model']}+{version['id']}"
        expected = [min(before["factors"][name] + 0.1, 1) for name in FACTORS]
        assert list(after["factors"].values()) == pytest.approx(expected, abs=0.02)
        assert profile(api, "/profiles/collection")["model"] == before["model"]
        adjust(api, f"{source}:cy", only())
        correction = api.get(f"/users/{source}:cy")["correction"]
        assert (correction["uncalibrated"], correction["shown"]) == (before["factors"], after["factors"])
        with database.begin() as connection:
            details = version["details"] | {"picture_model": "another"}
            connection.execute(
                update(VersionRow).where(VersionRow.id == version["id"]).values(details=details)
            )
        assert profile(api)["factors"] == before["factors"]
    finally:
        assert api.post("/models/rollback", slot="calibration")["model"] is None
        api.call("DELETE", f"/models/{version['id']}")
        api.finish(api.call("DELETE", f"/sources/{source}"))
    assert stored(database, source) == 0
