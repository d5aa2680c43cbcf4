"""Dry runs, exports, and adding and changing places, through the API and the command."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

FILE = """ID,Nombre,Tipo,País,Rating,Phone
1,=Casa Azul,Museo,México,"4,5",+52 55
2,Posada Sol,Posada,Perú,,
3,Nada,,,,
"""


def test_a_dry_run_shows_the_reading_and_writes_nothing(api, source):
    result = api.load("places", source, FILE, dry_run="true")
    assert (result["columns"]["name"], result["rows"], result["rejected_count"]) == ("Nombre", 3, 1)
    assert result["rejected"] == [{"line": 4, "reason": "it has no type"}]
    assert [(place["type"], place["rating"]) for place in result["sample"]] == [
        ("attraction", 4.5),
        ("hotel", None),
    ]
    assert api.get("/places", source=source)["items"] == []


@pytest.mark.parametrize("form", ["csv", "jsonl"])
def test_importing_an_export_changes_nothing(api, source, form):
    api.load("places", source, FILE)
    api.post(
        "/places", source=source, name=" Bar  Sur", type="pub", description="a\r\nb ", attributes={"seats": 9}
    )
    exported = api.send("GET", "/exports/places", fields={"source": source, "format": form})
    assert f"places.{form}" in exported.headers["Content-Disposition"]
    result = api.load("places", source, exported.data, mode="replace")
    assert [result[name] for name in ("added", "updated", "unchanged", "removed")] == [0, 0, 3, 0]


def test_an_edit_changes_only_what_it_names_and_new_words_give_new_factors(api, source):
    body = {
        "source": source,
        "id": "1",
        "name": "The Spot",
        "type": "attraction",
        "rating": 4,
        "city": "Nice",
    }
    before = api.post("/places", **body, attributes={"a": "1", "b": "2"})
    changes = {"description": "A long sandy beach for sunbathing", "rating": None, "attributes": {"a": None}}
    after = api.call("PATCH", f"/places/{source}:1", json=changes)
    assert (after["city"], after["rating"], after["attributes"]) == ("Nice", None, {"b": "2"})
    assert after["factors"]["sun_chillout"] > before["factors"]["sun_chillout"]
    assert api.get(f"/places/{source}:1") == after
    assert api.refusal("POST", "/places", json=body)[0] == 409
    for bad in ({"name": None}, {"name": " "}, {"rating": 7}, {"type": "spaceport"}, {"source": "other"}):
        assert api.refusal("PATCH", f"/places/{source}:1", json=bad)[0] == 422
    assert api.refusal("PATCH", f"/places/{source}:2", json={})[0] == 404


def test_edits_at_the_same_time_are_all_kept(api, source):
    path = f"/places/{api.post('/places', source=source, name='Inn', type='hotel')['id']}"
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda key: api.call("PATCH", path, json={"attributes": {key: 1}}), "abcdefgh"))
    assert sorted(api.get(path)["attributes"]) == list("abcdefgh")


def test_a_client_key_may_not_export_add_or_edit(api, source):
    client = api.client(sources=[source], user_source=source)
    assert client.refusal("GET", "/exports/places")[0] == 403
    assert client.refusal("POST", "/places", json={"name": "Inn", "type": "hotel"})[0] == 403
    assert client.refusal("PATCH", f"/places/{source}:1", json={})[0] == 403


def test_the_dry_run_command_lists_each_field_with_its_column(stack, tmp_path, source):
    (tmp_path / "mine.csv").write_bytes(FILE.encode("cp1252"))
    done = stack.run("import", "places", tmp_path / "mine.csv", "--source", source, "--dry-run")
    assert ["country", "País", "MX", "PE"] in [line.split() for line in done.stdout.splitlines()]
    assert done.stdout.endswith("3 rows, 1 rejected. Nothing was written.\n")
    assert "mine.csv is not in UTF-8" in done.stderr


def test_the_commands_add_edit_and_export_a_place(stack, tmp_path, source):
    added = stack.run("places", "add", "Old Inn", "--type", "inn", "--source", source, "--set", "city=Bath")
    stack.run(
        "places",
        "edit",
        added.stdout.strip(),
        "--set",
        "rating=4.5",
        "--set",
        "city=",
        "--attribute",
        "beds=9",
    )
    stack.run("export", "places", tmp_path / "out.jsonl", "--source", source, "--type", "hotel")
    place = json.loads((tmp_path / "out.jsonl").read_bytes())
    assert (place["name"], place["rating"], place["city"], place["attributes"]) == (
        "Old Inn",
        4.5,
        None,
        {"beds": "9"},
    )
    refused = stack.run("export", "places", "--format", "pdf")
    assert (refused.returncode, refused.stdout) == (1, "")


def test_an_approved_place_outlasts_its_user_and_a_file_that_replaces_its_source(api, site, source):
    suggestion = site.post("/suggestions", user="ana", name="Quiet Quay", type="shop", country="FR")
    place = api.post(f"/suggestions/{suggestion['id']}/approve")["place"]
    api.finish(site.call("DELETE", "/users/ana"))
    api.load("places", source, "id,name,type\n1,Inn,hotel\n", mode="replace")
    assert {one["id"] for one in site.get("/places")["items"]} == {place, f"{source}:1"}
