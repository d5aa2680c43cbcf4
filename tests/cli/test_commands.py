import json
import subprocess
import sys

import pytest

from ..photos import album
from ..stack import Api, Stack


@pytest.fixture
def photos(tmp_path):
    for name, content in album():
        (tmp_path / name).write_bytes(content)
    return [tmp_path / name for name, _ in album()]


def test_profile_prints_bars_and_the_same_places_as_its_json(stack, photos):
    printed = stack.run("profile", *photos, "--source", "starter").stdout
    made = json.loads(stack.run("profile", *photos, "--source", "starter", "--json").stdout)
    [bar] = [line for line in printed.splitlines() if line.startswith("Sun & Chill-Out")]
    assert f" {made['factors']['sun_chillout']:.2f} ± {made['margins']['sun_chillout']:.2f}" in bar
    assert len(made["places"]) == 10
    assert all(place["name"].split()[0] in printed for place in made["places"])


def test_an_import_reports_progress_and_bad_rows_and_its_text_stays_text(stack, tmp_path, source):
    (tmp_path / "mine.csv").write_text("Label,type\n[bold]Reef \x1b[2J:sun:,attraction\nNowhere,\n")
    done = stack.run("import", "places", tmp_path / "mine.csv", "--source", source, "--column", "name=Label")
    assert done.stdout == "1 added, 0 updated, 0 unchanged, 1 rejected.\n"
    assert "100%" in done.stderr
    assert "mine.csv line 3: it has no type" in done.stderr
    assert "[bold]Reef  [2J:sun:" in stack.run("profile", "--text", "snorkelling", "--source", source).stdout
    assert source in stack.run("sources", "list").stdout
    assert stack.run("sources", "remove", source).stdout == "1 places removed.\n"


def test_a_refusal_is_one_line_and_a_failing_status(stack, photos):
    done = stack.run("profile", *photos[:2])
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr == "Send 3 to 7 pictures; this request has 2 (pagoda.jpg, flower.jpg).\n"


def test_a_new_key_is_printed_alone_and_works_from_elsewhere(stack, tmp_path):
    key = stack.run("keys", "create", "--role", "operator", "--name", "laptop").stdout.removesuffix("\n")
    assert Api(stack.url, key).get("/keys")["items"]
    assert "laptop" in Stack(tmp_path).run("keys", "list", ROAMKIN_URL=stack.url, ROAMKIN_API_KEY=key).stdout


def test_with_no_server_it_says_how_to_start_one(tmp_path):
    done = Stack(tmp_path).run("profile", "--text", "beach")
    assert (done.returncode, "roamkin up" in done.stderr) == (1, True)


def test_the_command_starts_without_heavy_libraries():
    probe = (
        "import sys, roamkin.cli.main; print({'torch', 'numpy', 'sqlalchemy', 'flask'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", probe], text=True) == "set()\n"
