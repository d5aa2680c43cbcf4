import json
import uuid

from ..stack import eventually


def logged(stack, name, request_id):
    lines = (stack.home / "logs" / f"{name}.log").read_text().splitlines()
    return [json.loads(line) for line in lines if f'"request_id": "{request_id}"' in line]


def test_one_id_follows_a_request_through_its_jobs_and_the_jobs_that_they_start(stack, api, source):
    def load(kind, content):
        headers = {"X-Request-Id": f"{kind}-{uuid.uuid4()}"}
        form = {"file": ("file.csv", content), "source": source}
        job = api.finish(api.call("POST", f"/imports/{kind}", headers=headers, fields=form))
        assert job["request_id"] == headers["X-Request-Id"]
        return job

    places = load("places", "id,name,type\n1,Inn,hotel")
    for name in ("gateway", "places", "places-batch", "nlp-batch", "profiler-batch"):
        eventually(lambda name=name: logged(stack, name, places["request_id"]))

    # A backlog's job serves whoever adds to it, under the id of the first.
    eventually(
        lambda: all(job["finished_at"] for job in api.get("/jobs")["items"] if "analys" in job["kind"])
    )
    reviews = load("reviews", "place,text\n1,A quiet room and a good breakfast.")
    analysis = eventually(
        lambda: [line for line in logged(stack, "nlp-batch", reviews["request_id"]) if "job" in line]
    )
    assert analysis[0]["state"] == "done"
    assert logged(stack, "nlp", reviews["request_id"])
    api.finish(api.call("DELETE", f"/sources/{source}"))
