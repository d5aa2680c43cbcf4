import csv
import io
import uuid

import numpy as np
import pytest

from ..browser import browser_page
from ..photos import album, form, only
from .test_study_statistics import ANSWERS


@pytest.fixture
def study(api):
    path = f"/studies/{api.post('/studies', title='<b>Summer</b> trips', capacity=30)['id']}"
    yield path
    api.call("DELETE", path)


def join(api, study, **consent):
    path = f"{study}/participants/{uuid.uuid4()}"
    assert api.call("PUT", path, json={"consent": True, **consent})["next"] == "pictures"
    return path


def test_five_steps_lead_to_a_report_and_a_safe_file(api, stack, study, source, tmp_path):
    site = api.client(user_source=source)
    questions = site.get(study)["questions"]
    assert [question["id"] for question in questions if not question["required"]] == ["q06", "q07", "q12"]
    assert [len(question["choices"]) for question in questions] == [5, 5, 5, 5, 5, 7, 7, 7, 4, 7, 7, 0]
    me = join(site, study, user="di")
    assert site.refusal("PUT", f"{me}/answers", json=ANSWERS)[0] == 409
    assert "3 to 7" in site.refusal("PUT", f"{me}/pictures", fields=form(album()[:2]))[1]
    site.call("PUT", f"{me}/pictures", fields=form(album()))
    assert site.call("PUT", me, json={"consent": True})["next"] == "ranking"
    assert "0 to 2 once" in site.refusal("PUT", f"{me}/ranking", json={"order": [0, 0, 1]})[1]
    ranking = {"order": [1, 2, 0], "reranks": 2}
    ranked = site.call("PUT", f"{me}/ranking", json=ranking)
    assert site.call("PUT", f"{me}/ranking", json=ranking) == site.get(me) == ranked
    assert site.refusal("PUT", f"{me}/ranking", json={"order": [0, 1, 2]})[0] == 409
    assert site.refusal("PUT", f"{me}/answers", json=ANSWERS | {"q05": 5})[0] == 422
    answers = ANSWERS | {"q06": ["action_fun"], "q07": only(action_fun=0.9), "q12": "=1+1"}
    for _ in range(2):
        assert site.call("PUT", f"{me}/answers", json=answers)["next"] == "done"

    [record] = site.get("/users/di")["studies"]
    weights = {"avg": [1, 1, 1], "rwa": [1, 3, 2]}[record["aggregation"]]
    expected = np.average(record["pictures"], axis=0, weights=weights)
    assert list(ranked["predicted"].values()) == pytest.approx(expected, abs=0.0051)

    content = api.send("GET", f"{study}/answers").data.decode("utf-8-sig")
    [row] = csv.DictReader(io.StringIO(content))
    assert (row["q12"], row["reranks"], row["q07_action_fun"], row["q06_action_fun"]) == (
        "'=1+1",
        "2",
        "0.9",
        "1",
    )
    assert (float(row["picture1_sun_chillout"]), row["picture7_nature_recreation"]) == (
        record["pictures"][1][0],
        "",
    )
    assert me.rpartition("/")[2] not in content
    assert site.refusal("GET", f"{study}/answers")[0] == site.refusal("GET", f"{study}/report")[0] == 403

    printed = stack.run("study", "report", "--html", file := tmp_path / "report.html")
    assert "Table 4." in printed.stdout, printed.stderr
    with browser_page(file.as_uri()) as page:
        page.goto(file.as_uri())
        page.wait_for_function("document.querySelectorAll('svg.marks').length == 3")
        assert page.inner_text("h1") == "<b>Summer</b> trips"

    api.finish(site.call("DELETE", "/users/di"))
    assert api.get(f"{study}/report")["started"] == 0


def test_both_aggregations_are_assigned_until_the_study_is_full(api, study, source):
    for at in range(30):
        join(api, study, user=f"{source}:{at}")
    assert {api.get(f"/users/{source}:{at}")["studies"][0]["aggregation"] for at in range(30)} == {
        "avg",
        "rwa",
    }
    assert api.refusal("PUT", f"{study}/participants/{uuid.uuid4()}", json={"consent": True})[0] == 409
    api.finish(api.call("DELETE", f"/sources/{source}"))
    assert api.get(f"{study}/report")["started"] == 0


def test_nothing_happens_without_consent_and_withdrawal_outlasts_closing(api, study, source):
    stranger = f"{study}/participants/{uuid.uuid4()}"
    assert api.refusal("PUT", stranger, json={"consent": False})[0] == 422
    assert api.refusal("PUT", f"{stranger}/pictures", fields=form(album()))[0] == 404
    me = join(api, study)
    assert api.client(user_source=source).refusal("GET", me)[0] == 404
    api.call("PATCH", study, json={"open": False})
    assert "closed" in api.refusal("PUT", f"{me}/pictures", fields=form(album()))[1]
    for _ in range(2):
        api.call("DELETE", me)
    assert api.refusal("GET", me)[0] == 404
