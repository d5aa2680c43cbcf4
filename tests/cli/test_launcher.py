"""`roamkin up` beside the running stack: what it refuses, and whom it keeps out."""

import socket
import stat
import subprocess
from functools import cache

import psutil
import pytest
import redis
from roamkin.cli.launcher.ports import free_port, listen
from roamkin.common.database import connect
from sqlalchemy import make_url
from sqlalchemy.exc import OperationalError

from ..stack import Stack, eventually, has_torch


@cache
def closed_socket():
    """Bound, so that no listener can be given its port."""
    held = socket.socket()
    held.bind(("127.0.0.1", 0))
    return held


def offline():
    """Every download goes to a proxy on a loopback port where nothing listens."""
    proxy = f"http://127.0.0.1:{closed_socket().getsockname()[1]}"
    return dict.fromkeys(("HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"), proxy) | {
        "NO_PROXY": "",
        "no_proxy": "",
    }


def refusal(stack, *options, **environment):
    done = stack.run("up", *options, **environment)
    assert done.returncode == 1
    [sentence] = [line for line in done.stderr.splitlines() if not line.startswith("Starting")]
    return sentence


def test_a_busy_port_gets_one_sentence(tmp_path):
    with listen() as busy:
        port = busy.getsockname()[1]
        assert (
            refusal(Stack(tmp_path), "--port", port) == f"Port {port} is in use; choose another with --port."
        )


def test_a_second_start_in_one_folder_leaves_the_first_alone(stack):
    assert "already running" in refusal(stack, "--port=0")
    assert stack.ready()


def test_a_failed_model_download_gets_one_sentence(tmp_path):
    stores = {f"ROAMKIN_{name}_URL": "never reached" for name in ("DATABASE", "REDIS")}
    sentence = refusal(Stack(tmp_path), "--port=0", **offline(), **stores, HF_HUB_CACHE=str(tmp_path / "hub"))
    assert sentence.startswith("Could not download the model")


def test_a_failed_server_download_gets_one_sentence(stack, tmp_path):
    empty_cache = {"RATTLER_CACHE_DIR": str(tmp_path / "packages")}
    assert refusal(Stack(tmp_path), "--port=0", **offline(), **empty_cache).startswith(
        "Could not install Postgres"
    )


def test_a_named_postgres_that_is_down_gets_one_sentence_without_its_password(stack, tmp_path):
    stores = {
        "ROAMKIN_DATABASE_URL": f"postgres://me:hunter2@127.0.0.1:{closed_socket().getsockname()[1]}/db",
        "ROAMKIN_REDIS_URL": stack.setting("redis_url"),
    }
    sentence = refusal(Stack(tmp_path), "--port=0", **stores)
    assert sentence.startswith("Postgres cannot be reached")
    assert "hunter2" not in sentence


def test_a_named_redis_that_saves_to_disk_is_refused(stack, tmp_path):
    port = free_port()
    command = [stack.home / "programs/bin/redis-server", "--bind", "127.0.0.1", "--port", str(port)]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL) as server:
        try:
            eventually(lambda: psutil.Process(server.pid).net_connections())
            stores = {
                "ROAMKIN_REDIS_URL": f"redis://127.0.0.1:{port}",
                "ROAMKIN_DATABASE_URL": stack.setting("database_url"),
            }
            assert "write queued pictures to disk" in refusal(Stack(tmp_path), "--port=0", **stores)
        finally:
            server.kill()


def test_other_users_are_kept_out(stack):
    assert {stat.S_IMODE(path.stat().st_mode) & 0o077 for path in (stack.home, *stack.home.iterdir())} == {0}
    listening = [
        link for process in stack.processes() for link in process.net_connections() if link.status == "LISTEN"
    ]
    assert {link.laddr.ip for link in listening} == {"127.0.0.1"}
    postgres = make_url(stack.setting("database_url"))
    with pytest.raises(OperationalError, match="password"):
        connect(postgres.set(password="guess").render_as_string(hide_password=False)).connect()
    with pytest.raises(redis.AuthenticationError):
        redis.Redis("127.0.0.1", make_url(stack.setting("redis_url")).port).ping()
    assert not any(postgres.password in " ".join(process.cmdline()) for process in stack.processes())


def test_the_fork_server_holds_nothing_that_a_fork_would_break(stack):
    server = stack.child("gateway").parent()
    assert server.pid != stack.launcher.pid
    assert (server.num_threads(), server.net_connections(), has_torch(server.pid)) == (1, [], False)
    with redis.Redis.from_url(stack.setting("redis_url")) as queues:
        names = [
            client["name"] for client in queues.client_list() if client["name"].startswith("roamkin-worker/")
        ]
    assert len({name.split("/")[1] for name in names}) == len(names) > 1


@pytest.mark.parametrize("command", ["serve places", "work places batch"])
def test_one_part_names_the_setting_that_it_lacks(tmp_path, command):
    done = Stack(tmp_path).run(*command.split())
    assert (done.returncode, done.stderr.partition(",")[0]) == (1, "Set ROAMKIN_DATABASE_URL")
