"""The commands of the README and the tutorial, run as a reader would run them."""

import re
import subprocess
from pathlib import Path

import pillow_heif
import pytest
from PIL import Image
from roamkin.cli.client import Client

from .photos import flower, pagoda
from .stack import ROAMKIN

ROOT = Path(__file__).parents[1]
DEFAULT_ADDRESS = "http://127.0.0.1:8000"
TESTED_ELSEWHERE = ("make ", "docker ", "git ", "cd ", ". .venv/")
"""They install or start the system, which the tests of the launcher and of compose do."""
README_PROMISES = {
    r"roamkin profile \w": "Sun & Chill-Out … beach.jpg: … ruins.heic: … summit.png: … Place … Why",
    r"roamkin profile --text .*--country VN": "Knowledge & Travel … Place … , VN",
    r"roamkin import places": "2 added, 0 updated, 0 unchanged, 0 rejected.",
    r"roamkin import reviews": "1 added, 0 updated, 0 unchanged, 0 rejected.",
    r"roamkin reviews summary": "of 1 reviews analysed.",
    r"roamkin keys create": "rk_",
    r"roamkin doctor": "ok gateway",
}


def blocks(page):
    """Each fenced block's language, the file that it is to be saved as, and its text."""
    return re.findall(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```$', (ROOT / page).read_text(), re.M | re.S)


def shows(output, shown):
    """Whether the output has what a page shows of it, apart from spacing and what … leaves out."""
    rest = "".join(output.split())
    for part in filter(None, "".join(shown.split()).split("…")):
        _, found, rest = rest.partition(part)
        if not found:
            return False
    return True


def test_output_must_have_each_part_in_order():
    assert shows("a  b\nc d", "a b … d")
    assert not shows("a b c d", "a c")
    assert not shows("a b c d", "d … a")


@pytest.fixture
def shell(stack, api, tmp_path):
    """Runs commands in one shell and returns what each printed. What they add to the system is removed."""

    def run(commands):
        script = "printf '\\0'\n".join(f"{command.rstrip()}\n" for command in commands)
        path = f"{ROAMKIN.parent}:{stack.environment['PATH']}"
        done = subprocess.run(
            ["bash", "-euo", "pipefail", "-c", script.replace(DEFAULT_ADDRESS, stack.url)],
            env=stack.environment | {"PATH": path, "COLUMNS": "160", "no_proxy": "127.0.0.1"},
            cwd=tmp_path,
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.split("\0")

    def present():
        client = Client(api.url, api.key)
        keys = {f"/keys/{key['id']}" for key in client.all("/keys")}
        return keys | {f"/sources/{source['name']}" for source in client.all("/sources")}

    before = present()
    yield run
    for path in present() - before:
        if job := api.call("DELETE", path):
            api.finish(job)


def test_the_tutorial_prints_what_it_shows(shell, api, tmp_path):
    commands, shown = [], {}
    for language, name, text in blocks("docs/tutorial.md"):
        if name:
            (tmp_path / name).write_text(text)
        elif language == "sh":
            commands.append(text)
        else:
            shown[len(commands) - 1] = text
    outputs = shell(commands)
    api.finish(api.call("DELETE", "/users/mysite:ana"))
    assert len(shown) == len(commands) - 1 > 5  # Only the block that sets variables prints nothing.
    wrong = [commands[at] + outputs[at] for at, text in shown.items() if not shows(outputs[at], text)]
    assert not wrong, "\n".join(wrong)


def test_the_commands_of_the_readme_do_what_it_says(shell, tmp_path):
    pagoda().save(tmp_path / "beach.jpg")
    pillow_heif.from_pillow(flower().resize((320, 214))).save(tmp_path / "ruins.heic")
    pagoda().transpose(Image.Transpose.FLIP_TOP_BOTTOM).save(tmp_path / "summit.png")
    (tmp_path / "my-places.csv").write_text("id,name,type\n17,Old Inn,hotel\n18,Map Shop,shop\n")
    (tmp_path / "my-reviews.csv").write_text("place,text\n17,The staff were kind.\n")
    script = "".join(text for language, _, text in blocks("README.md") if language == "sh")
    lines = script.replace("\\\n", "").replace("# then: ", "\n").splitlines()
    commands = [line for line in lines if line.strip() and not line.startswith((*TESTED_ELSEWHERE, "#"))]
    assert commands
    for command, output in zip(commands, shell(commands), strict=True):
        promises = [shown for start, shown in README_PROMISES.items() if re.match(start, command)]
        assert promises, f"Say in README_PROMISES what this prints: {command}\n{output}"
        assert shows(output, promises[0]), f"{command}\n{output}"
