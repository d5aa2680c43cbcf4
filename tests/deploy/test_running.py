"""The system from the compose file's own commands. Under root, all its workers are on a second host."""

import io
import json
import os
import shutil
import time
import zipfile
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

import psutil
import pytest
from huggingface_hub.constants import HF_HUB_CACHE
from roamkin.cli.launcher.ports import free_port
from roamkin.cli.launcher.servers import programs
from roamkin.common.broker import WORKERS
from roamkin.nlp.models import SENTENCE_ENCODER
from roamkin.profiler.models import DEFAULT_ENCODER, clip_model

from ..installs import install
from ..photos import album, form
from ..profiler.uploads import poster, zipped
from ..stack import Api, eventually, has_torch
from .hosts import Host
from .network import obstacle, second_host
from .project import extras

SETTINGS = {"ROAMKIN_STARTER": "false", "HF_HUB_OFFLINE": "1"}


@dataclass
class Deployment:
    main: Host
    workers: Host
    api: Api


def roamkin(host, *arguments, **options):
    """As `docker compose run --rm roamkin`."""
    container = host.create("roamkin")
    done = container.run(*container.service["entrypoint"], *arguments, timeout=120, **options)
    assert done.returncode == 0, (done.stdout, done.stderr)
    return done.stdout


@pytest.fixture(scope="module")
def deployment(project, tmp_path_factory):
    if not shutil.which("curl"):
        pytest.skip("the health checks need curl")
    folder, apart = tmp_path_factory.mktemp("hosts"), not obstacle()
    (folder / "logs").mkdir()
    with ExitStack() as cleanup:
        address, enter = cleanup.enter_context(second_host()) if apart else ("127.0.0.1", None)
        workers = main = Host(
            folder / "main",
            project.services(**SETTINGS),
            {target: install(tmp_path_factory, extras(target)) for target in ("core", "models", "tools")},
            programs(folder),
            address,
            {port: free_port() for port in ("5432", "6379", "8000", "8001", "8002", "8003")},
            enter=[] if apart else None,
        )
        if apart:
            workers = replace(
                main,
                folder=folder / "other",
                services=project.services(**SETTINGS, ROAMKIN_MAIN_HOST=address),
                enter=enter,
                hidden=[main.folder, HF_HUB_CACHE],
                containers={},
            )
        for host in [main, workers][: 1 + apart]:
            cleanup.callback(host.down)
            host.seed_cache(clip_model(DEFAULT_ENCODER), SENTENCE_ENCODER)
        main.up("gateway")
        for service, lane in WORKERS:
            idle = {"ROAMKIN_WORKER_IDLE_SECONDS": "1"} if lane == "training" else {}
            workers.start(f"{service}-{lane}", **idle)
        workers.start("places-batch", "places-batch-2")
        for container in (main.containers | workers.containers).values():
            if "healthcheck" in container.service:
                eventually(container.is_healthy)
        key = roamkin(main, "keys", "create", "--role", "operator").decode().strip()
        yield Deployment(main, workers, Api(f"http://{address}:{main.ports['8000']}", key))


def test_the_gateway_and_places_have_no_torch(deployment):
    for name in ("gateway", "places", "places-batch"):
        refused = deployment.main.create(name, "trial").run("python", "-c", "import torch")
        assert b"No module named 'torch'" in refused.stderr


def test_a_scaled_worker_counts_twice(deployment):
    health = deployment.api.get("/health")
    assert health["healthy"]
    assert {queue["name"] for queue in health["queues"] if queue["workers"] == 2} == {"places.batch"}


def test_the_workers_share_no_network_and_no_folder_with_the_rest(deployment):
    if reason := obstacle():
        pytest.skip(reason)
    main = deployment.main
    assert not any("work" in container.service["command"] for container in main.containers.values())
    gateway = main.containers["gateway"].process.pid
    for container in deployment.workers.containers.values():
        seen = Path(f"/proc/{container.process.pid}")
        assert (seen / "ns/net").readlink() != Path(f"/proc/{gateway}/ns/net").readlink()
        for folder in (main.folder, Path(HF_HUB_CACHE)):
            assert any(folder.iterdir())
            assert not any((seen / "root" / folder.relative_to("/")).iterdir())
        with pytest.raises(OSError, match="Read-only"):
            (seen / "root" / main.folder.parent.relative_to("/") / "shared").touch()


def test_the_workers_take_profile_import_and_training_work(deployment):
    api = deployment.api
    before = api.call("POST", "/profiles", fields=form(album()))
    rows = "id,name,type\n1,Long Sands Beach,attraction\n2,The Museum of Art,attraction\n"
    assert api.load("places", "coast", rows)["added"] == 2
    assert api.post("/recommendations", text="swimming in the sea")["items"][0]["id"] == "coast:1"

    colours = {"action_fun": "red", "sun_chillout": "blue"}
    files = {
        f"{factor}/{seed}.jpg": poster(colours[factor], seed) for factor in colours for seed in range(11)
    }
    job = api.finish(api.call("POST", "/profiles/training", fields={"file": ("a.zip", zipped(files))}))
    assert job["state"] == "done", job
    after = api.call("POST", "/profiles", fields=form(album()))
    assert before["model"] != after["model"] == job["result"]["model"]


def test_an_idle_worker_lets_go_of_its_models_and_an_interactive_one_does_not(deployment):
    trainer = deployment.workers.containers["profiler-training"]
    eventually(
        lambda: "give its memory back" in trainer.log().read_text() and not has_torch(trainer.process.pid)
    )
    Path(trainer.service["environment"]["ROAMKIN_WORKER_HEALTH_FILE"]).unlink()
    eventually(trainer.is_healthy)
    assert has_torch(deployment.workers.containers["profiler-interactive"].process.pid)


def test_reviews_are_read_without_a_writable_image(deployment):
    texts = ["The beach was wonderful.", "La chambre était sale et bruyante."]
    labels = [item["label"] for item in deployment.api.post("/text/sentiment", texts=texts)["items"]]
    assert labels == ["positive", "negative"]


def test_a_worker_that_takes_no_tasks_fails_its_health_check(deployment):
    worker = deployment.workers.containers["places-batch-2"]
    psutil.Process(worker.process.pid).suspend()
    os.utime(worker.service["environment"]["ROAMKIN_WORKER_HEALTH_FILE"], (0, time.time() - 61))
    assert not worker.is_healthy()
    psutil.Process(worker.process.pid).resume()
    eventually(worker.is_healthy)


def test_the_operators_container_examines_and_backs_up(deployment):
    findings = json.loads(roamkin(deployment.main, "doctor", "--json"))
    assert {finding["level"] for finding in findings if finding["subject"] == "settings"} <= {"ok"}
    backup = roamkin(deployment.main, "backup", "-")
    assert b"gateway.keys" in zipfile.ZipFile(io.BytesIO(backup)).read("database.sql")
    roamkin(deployment.main, "restore", "--check", "-", input=backup)
