"""Metrics, and what callers see of a service that has frozen."""

from concurrent.futures import ThreadPoolExecutor

import urllib3
from prometheus_client.parser import text_string_to_metric_families
from roamkin.common.web import ROOM


def scrape(api):
    return urllib3.request("GET", f"{api.url}/metrics", headers={"Authorization": f"Bearer {api.key}"})


def reading(api):
    families = text_string_to_metric_families(scrape(api).data.decode())
    samples = [sample for family in families for sample in family.samples]
    return lambda name, **labels: sum(
        sample.value for sample in samples if sample.name == name and labels.items() <= sample.labels.items()
    )


def test_metrics_count_requests_by_route_and_jobs_by_outcome(api, source):
    before = reading(api)
    api.load("places", source, "id,name,type\n1,Old Mill,attraction\n")
    assert api.finish(api.start_import("places", source, "no,names\n1,2\n"))["state"] == "failed"
    api.get(f"/places/{source}:1")
    assert api.send("GET", f"/places/{source}:2").status == 404
    after = reading(api)

    def grew(name, **labels):
        return after(name, **labels) - before(name, **labels)

    place = {"route": "/api/v1/places/<id>", "method": "GET"}
    assert [grew("roamkin_requests_total", status=status, **place) for status in ("200", "404")] == [1, 1]
    assert grew("roamkin_request_seconds_count", **place) == 1
    assert grew("roamkin_jobs_ended_total", state="failed") == 1
    assert after("roamkin_queue_workers", queue="places.batch") == after("roamkin_up", part="postgres") == 1
    assert b"roamkin_queue_age_seconds{" in (page := scrape(api).data)
    assert source.encode() not in page
    assert scrape(api.client()).status == 403


def test_a_frozen_service_is_refused_and_the_rest_goes_on(stack, api):
    master = stack.child("nlp")
    (worker,) = master.children()
    worker.suspend()
    try:
        with ThreadPoolExecutor(ROOM + 4) as pool:
            asked = [pool.submit(api.send, "GET", "/text/status") for _ in range(ROOM + 4)]
            assert api.get("/places", limit=1)["items"]
            replies = [reply.result() for reply in asked]
    finally:
        worker.resume()
    assert all(reply.status == 503 and reply.headers["Retry-After"] for reply in replies)
    assert {reply.json()["detail"].partition(".")[0] for reply in replies} == {
        "The nlp service is not answering",
        "The server is too busy",
    }
    assert api.send("GET", "/text/status").status == 200
