"""No bytes of an upload may reach the data folder, the temporary folder or the logs."""

import base64
import http.client
import io
import random
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
import redis
import urllib3
from PIL import Image
from roamkin.profiler.pictures import read_picture
from sqlalchemy import text

from ..photos import form, saved
from ..visitor import Visitor


def traces(content):
    """A stretch of the bytes as they are, and as base64, hex or Python's repr would write them."""
    middle = len(content) // 2
    stretches = [content[start : start + 24] for start in (100, middle, middle + 1, middle + 2)]
    forms = (
        bytes,
        base64.b64encode,
        lambda part: part.hex().encode(),
        lambda part: repr(part)[3:-1].encode(),
    )
    return [write(stretch) for stretch in stretches for write in forms]


def written_files(stack):
    """Everything in the stack's folders, and files that it holds open, which may have no name."""
    paths = [path for path in stack.folder.rglob("*") if stack.home / "programs" not in path.parents]
    for process in stack.processes():
        with suppress(OSError):
            paths += [
                path
                for path in Path(f"/proc/{process.pid}/fd").iterdir()
                if "(deleted)" in str(path.readlink())
            ]
    return paths


def leaks(paths, needles):
    found = []
    for path in paths:
        with suppress(OSError):
            content = path.read_bytes() if path.is_file() else b""
            found += [path for needle in needles if needle in content]
    return found


@pytest.fixture(scope="module")
def picture():
    return saved(Image.frombytes("RGB", (800, 800), random.Random(1).randbytes(3 * 800 * 800)), "PNG")


@pytest.mark.parametrize("path", ["/api/v1/profiles", "/profile/pictures"])
def test_an_upload_under_way_is_in_no_file(stack, picture, path):
    body, kind = urllib3.encode_multipart_formdata(form([("noise.png", picture)] * 3))
    connection = http.client.HTTPConnection(stack.url.removeprefix("http://"))
    headers = {"Authorization": f"Bearer {stack.api.key}", "Content-Type": kind, "Content-Length": len(body)}
    headers |= Visitor(stack.url).credentials()
    connection.request("POST", path, body[:-100], headers)
    time.sleep(1)
    found = leaks(written_files(stack), traces(picture)[:1])
    connection.send(body[-100:])
    assert connection.getresponse().status == 200
    connection.close()
    assert found == []


def test_nothing_of_a_picture_is_left_afterwards(stack, database, picture):
    stack.api.call("POST", "/profiles", fields=form([("secret-name.png", picture)] * 3, user="private"))
    page = Visitor(stack.url).post("/profile/pictures", form([("secret-name.png", picture)] * 3))
    assert page.status == 200
    assert (
        stack.api.refusal("POST", "/profiles", fields=form([("secret-name.png", picture[:-99999])] * 3))[0]
        == 422
    )
    with database.begin() as connection:
        connection.execute(text("CHECKPOINT"))
    needles = [*traces(picture), *traces(read_picture("", io.BytesIO(picture)).tobytes()), b"secret-name"]
    assert leaks(written_files(stack), needles) == []
    with redis.Redis.from_url(stack.setting("redis_url")) as server:
        assert server.config_get("save", "appendonly") == {"save": "", "appendonly": "no"}
    assert psutil.Process(stack.child("profiler").pid).rlimit(psutil.RLIMIT_CORE) == (0, 0)


def test_the_search_would_find_a_leak(tmp_path, picture):
    (tmp_path / "queue").write_bytes(base64.b64encode(b"prefix:" + picture))
    assert leaks([tmp_path / "queue"], traces(picture))
