"""What the deployment's files promise, as compose reads them."""

import re
from urllib.parse import urlsplit

import pytest
from roamkin.common.broker import WORKERS
from roamkin.common.settings import Settings

from ..installs import ROOT
from .project import SECRETS, instructions


@pytest.fixture(scope="module")
def services(project):
    return project.services()


@pytest.mark.parametrize("secret", SECRETS)
def test_there_is_no_default_secret(project, secret):
    assert f"\n{secret}=\n" in (ROOT / "deploy/example.env").read_text()
    refused = project.read(**{secret: ""})
    assert refused.returncode
    assert secret in refused.stderr


def test_only_the_gateway_is_published_and_only_on_loopback(services):
    published = {name: service["ports"] for name, service in services.items() if "ports" in service}
    assert list(published) == ["gateway"]
    assert [(port["host_ip"], port["published"]) for port in published["gateway"]] == [("127.0.0.1", "8000")]


def test_every_queue_has_a_worker_and_every_address_a_listener(services):
    commands = [service["command"] for service in services.values()]
    assert all(["roamkin", "work", *queue] in commands for queue in WORKERS)
    urls = [
        urlsplit(url) for name, url in services["gateway"]["environment"].items() if name.endswith("_URL")
    ]
    assert len(urls) == 5
    assert all(str(url.port) in " ".join(services[url.hostname]["command"]) for url in urls)


def test_whatever_sees_a_picture_cannot_write_it_to_a_disk(services):
    for name in services.keys() - {"postgres"}:
        service = services[name]
        assert service["read_only"], name
        assert service["tmpfs"][0].startswith("/tmp"), name
        assert not any(service["ulimits"]["core"].values()), name
    assert not any("volumes" in services[name] for name in ("redis", "gateway"))


def test_nothing_runs_as_root(services):
    for service in services.values():
        user = service.get("user") or re.findall(r"USER (\S+)", instructions(service["build"]["target"]))[-1]
        assert user not in ("0", "root")


def test_nothing_stands_in_the_way_of_scaling(project):
    services = project.services(ROAMKIN_PUBLISH="127.0.0.1:8000-8003")
    assert services["gateway"]["ports"][0]["published"] == "8000-8003"
    assert not any("container_name" in service for service in services.values())


def test_the_gpu_goes_to_the_workers_that_run_models(project):
    services = project.services("deploy/gpu.yml")
    with_gpu = {name for name, service in services.items() if "deploy" in service}
    assert with_gpu == {f"{service}-{lane}" for service, lane in WORKERS if service != "places"}
    assert {services[name]["build"]["target"] for name in with_gpu} == {"models"}


def test_other_hosts_are_let_in_on_one_address(project):
    assert project.read("deploy/main-host.yml").returncode
    services = project.services("deploy/main-host.yml", ROAMKIN_PRIVATE_ADDRESS="10.0.0.5")
    far = project.services(ROAMKIN_MAIN_HOST="10.0.0.5")["nlp-batch"]["environment"]
    opened = {
        (port["host_ip"], port["target"])
        for service in services.values()
        for port in service.get("ports", [])
    }
    wanted = [urlsplit(url) for name, url in far.items() if name.endswith("_URL")]
    assert opened == {("127.0.0.1", 8000), *((url.hostname, url.port) for url in wanted)}


def test_the_manual_lists_each_setting_once():
    listed = re.findall(r"^\| `ROAMKIN_(\w+)` \|", (ROOT / "docs/settings.md").read_text(), re.M)
    others = ["PORT", "STARTER", "PUBLISH", "PRIVATE_ADDRESS", "MAIN_HOST"]
    assert sorted(listed) == sorted([*map(str.upper, Settings.model_fields), *others])
