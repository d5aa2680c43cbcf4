from urllib.parse import quote

import pytest
from roamkin.common.countries import country_code
from roamkin.common.ids import fold, sourced_id


def test_a_plain_id_is_kept_behind_its_source():
    assert sourced_id("london", "17") == "london:17"


def test_awkward_ids_become_safe_and_stay_distinct():
    ids = [sourced_id("s", own) for own in ("a/b", "a b", "a?b", "a-b", "..", "東京", "%2F", "a#b")]
    assert len(set(ids)) == len(ids)
    assert all(quote(made, safe=":") == made for made in ids)


def test_folding_drops_case_accents_and_punctuation():
    assert fold("  St. Mark’s CAFÉ, Tromsø/Straße") == "st marks cafe tromso strasse"


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("fr", "FR"),
        ("DEU", "DE"),
        ("South Korea", "KR"),
        ("England", "GB"),
        ("U.S.A.", "US"),
        ("the Netherlands", "NL"),
        ("Vietnam", "VN"),
    ],
)
def test_countries_are_known_by_their_everyday_names(name, code):
    assert country_code(name) == code
