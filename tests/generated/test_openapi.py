"""Schemathesis on every operation, against a stack of its own, since it deletes and trains."""

import json
import re
from collections import Counter
from unittest import SkipTest

import pytest
import requests
import schemathesis
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from hypothesis.errors import Unsatisfiable
from roamkin.cli.client import Client
from roamkin.cli.launcher.preparation import download_models
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.errors import FailureGroup
from schemathesis.specs.openapi import checks
from schemathesis.transport.serialization import Binary

from ..crawl.loopback import Loopback
from ..crawl.terra import Terra
from ..crawl.wiki import Wiki
from ..nlp.lab import tourbert_layout
from ..stack import Stack
from .world import BODIES, PREPARATIONS, QUERIES, REAL, World

CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]
CASES = 4
"""For each operation, of requests that fit the schema and again of those that do not; times `--fuzz`."""
LAST = "POST /imports/starter"


@pytest.fixture
def world(tmp_path, crawl_settings):
    download_models("profiler", "nlp")
    with Terra() as terra, Wiki() as wiki, Loopback() as hub:
        stack = Stack(
            tmp_path,
            **crawl_settings
            | {
                "ROAMKIN_TRIPADVISOR_URL": f"{terra.url}/api",
                "ROAMKIN_WIKIVOYAGE_URL": f"{wiki.url}/w/api.php",
            },
            ROAMKIN_REVIEW_ENCODER=str(tourbert_layout(tmp_path / "first")),
            HF_HUB_OFFLINE="1",
            HF_ENDPOINT=hub.url,
        )
        try:
            yield World(stack.start("--no-starter"))
        finally:
            stack.stop()
        assert not hub.requests


def label(operation):
    return operation.label.replace("/api/v1", "")


def in_turn(operation):
    """What is deleted goes last, and a whole after its parts."""
    deletes = operation.method.upper() == "DELETE"
    return (
        label(operation) == LAST,
        deletes,
        deletes * -operation.path.count("/"),
        "sources" in operation.path,
    )


def generate(operation, count):
    """Cases, each with dice for `made_real`."""
    found = []
    for mode in GenerationMode:

        @settings(max_examples=count, phases=[Phase.generate])
        @given(operation.as_strategy(generation_mode=mode), st.randoms(use_true_random=True))
        def collect(case, dice):
            found.append((case, dice))

        try:
            collect()
        except SkipTest, Unsatisfiable:  # It takes nothing that could be wrong.
            continue
    return found


def made_real(generated, known, dice, longest):
    """Generated names are of nothing, so the request would stop at a 404 or 422, and texts are short."""
    if not isinstance(generated, dict):
        return generated
    mixed = dict(generated)
    for name, value in generated.items():
        if dice.random() < 0.8:
            if name in REAL:
                mixed[name] = [REAL[name]] if isinstance(value, list) else REAL[name]
            elif name == "cursor":
                del mixed[name]
            elif isinstance(value, str) and dice.random() < 0.1:
                mixed[name] = "".join(dice.choices("東京é😍 aZ9'%_\\", k=dice.choice([300, longest])))
    return mixed | {name: value for name, value in known.items() if dice.random() < 0.7}


def requests_for(world, operation, count):
    """One that is known to succeed, then generated ones."""
    name = label(operation)
    ids = world.path(name.split()[1]) | PREPARATIONS.get(name, lambda world: {})(world)
    ids = {parameter: ids[parameter] for parameter in re.findall(r"{(\w+)}", name)}
    query, body = QUERIES.get(name, {}), BODIES.get(name, {})
    sent = {"body": body, "media_type": operation.body[0].media_type} if operation.body else {}
    yield operation.Case(path_parameters=ids, query=query, **sent)
    for case, dice in generate(operation, count):
        case.path_parameters |= {parameter: real for parameter, real in ids.items() if dice.random() < 0.8}
        case.query, case.body = made_real(case.query, query, dice, 9), made_real(case.body, body, dice, 5000)
        yield case


def form_parts(body):
    for name, values in body.items():
        for value in values if isinstance(values, list) else [values]:
            if isinstance(value, Binary):
                yield name, ("generated", value.data)
            elif isinstance(value, tuple):
                yield name, value
            else:
                text = value if isinstance(value, str) else json.dumps(value, default=str)
                yield name, (None, text.encode(errors="replace"))


def send(case, session):
    """Schemathesis cannot be given a file, so forms are written here."""
    is_form = case.media_type == "multipart/form-data" and isinstance(case.body, dict)
    parts = list(form_parts(case.body)) if is_form else []
    if parts:
        case.body = {}
    sending = case.as_transport_kwargs()
    if parts:
        sending |= {"data": None, "files": parts}
        sending["headers"].pop("Content-Type", None)
    return session.request(**sending, allow_redirects=False, timeout=120)


def stop_long_jobs(api):
    for job in api.get("/jobs", limit=200)["items"]:
        if job["state"] in ("queued", "running") and re.search(
            "train_|crawl_|evaluate|refit|starter", job["kind"]
        ):
            api.send("POST", f"/jobs/{job['id']}/cancel")


def faults_of(world, operation, count, session, statuses):
    for turn, case in enumerate(requests_for(world, operation, count)):
        reply = send(case, session)
        statuses[reply.status_code] += 1
        if not turn and not reply.ok:
            yield f"it needs a request that succeeds, in world.py: {reply.text}"
        try:
            case.validate_response(reply, checks=CHECKS)
        except FailureGroup as failure:
            yield failure.message[:1500]
    if operation.method.upper() != "GET":
        stop_long_jobs(world.api)


def test_no_request_gets_a_server_error_or_a_reply_outside_its_schema(world, request):
    api, count = world.api, CASES * request.config.getoption("--fuzz")
    schema = schemathesis.openapi.from_dict(api.get("/openapi.json"))
    schema.config.update(base_url=api.url)
    schema.config.generation.update(with_security_parameters=False)
    operations = sorted((found.ok() for found in schema.get_all_operations()), key=in_turn)
    faults, statuses = [], Counter()
    with requests.Session() as session:
        session.trust_env, session.headers["Authorization"] = False, f"Bearer {api.key}"
        for operation in operations:
            try:
                for fault in faults_of(world, operation, count, session, statuses):
                    faults.append(f"{label(operation)}: {fault}")
            except Exception as error:  # So that one run shows every operation's faults.
                faults.append(f"{label(operation)} could not be tried: {error!r}")
    print(f"{len(operations)} operations, {statuses.total()} requests: {dict(sorted(statuses.items()))}")
    for job in Client(api.url, api.key).all("/jobs"):
        if "unexpected" in (job["error"] or ""):
            faults.append(f"The job {job['kind']} failed: {job['error']}")
    assert not faults, "\n\n".join(faults)
