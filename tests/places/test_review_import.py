import datetime
import json

import pytest
from roamkin.common.problems import Invalid
from roamkin.places.review_dates import read_dates
from roamkin.places.review_import import ReviewOptions, read_reviews

from ..nlp.sample import ODD_TEXTS, PLACES, load_reviews, table

MARCH_4 = datetime.date(2024, 3, 4)


def read(content, **options):
    return read_reviews(
        ("reviews.csv", content.encode()), ReviewOptions(source="s", **options), {"s:a", "s:b"}
    )


@pytest.mark.parametrize(
    "column",
    [
        ["2024-03-04", "25/03/2024"],
        ["2024-03-04T23:30:00-05:00"],
        ["March 4, 2024"],
        ["4 Mar 2024"],
        ["45355"],
        ["04.03.2024"],
        ["04/03/2024", "25/03/2024"],
        ["3/4/24 9:15 PM", "3/25/24"],
    ],
)
def test_the_column_settles_the_order_of_day_and_month(column):
    assert read_dates("f", dict.fromkeys(column, 2), "")[column[0]] == MARCH_4


def test_dates_that_could_be_either_way_round_need_to_be_told():
    content = "place,date,text\na,04/03/2024,Fine\n"
    with pytest.raises(Invalid, match='line 2: date "04/03/2024" could have the day or the month first'):
        read(content)
    assert read(content, date_order="dmy")[0][0].date == MARCH_4


def test_a_review_with_no_real_date_is_kept_without_one():
    reviews, findings = read("place,date,text\na,2 weeks ago,Fine\na,March,Good\na,17,Bad\n")
    assert [review.date for review in reviews] == [None] * 3
    assert findings.notes == ['3 reviews are kept without their dates, such as "2 weeks ago".']


def test_bad_rows_are_rejected_with_their_lines():
    reviews, findings = read(
        "place,stars,title,text\na,7,,Hm\nz,5,,Good\na,5,,\n,5,,Good\nb,,Only a title,\n"
    )
    assert [(review.text, review.stars) for review in reviews] == [("Only a title", None)]
    assert [row["reason"] for row in findings.rejected] == [
        'stars "7" is not between 0 and 5',
        'source "s" has no place "z"',
        "it has no text",
        "it has no place",
    ]


def test_stars_out_of_ten_are_refused():
    with pytest.raises(Invalid, match="Rescale"):
        read(table("place,score,text", [("a", score, "Fine") for score in (4, 7, 8, 9.5)]))


def test_no_reviewers_name_is_read():
    record = {
        "locationId": "a",
        "text": "Fine",
        "author": "Some One",
        "user": {"name": "Some One", "userId": "7"},
    }
    [review], _ = read(json.dumps([record]))
    assert review.user == "s:7"
    assert "Some One" not in review.model_dump_json()


def test_copies_count_apart_and_ids_hold_within_a_place():
    assert len(read("text\n" + "no comment\n" * 60, place="a")[0]) == 60
    assert len(read("id,place,text\nr1,a,Good\nr1,b,Bad\nr1,a,Better\n")[0]) == 2
    assert len(read("id,place,text\n1,a,Good\n1,a,Good\n1,a,From the next file\n")[0]) == 2


def test_files_that_number_their_rows_keep_each_others_reviews_and_can_be_revised(api, source):
    def load(*texts):
        content = table("id,place,text", [(number, "a", text) for number, text in enumerate(texts, 1)])
        result = api.load("reviews", source, content)
        return result["added"], result["updated"], result["unchanged"]

    api.load("places", source, PLACES)
    assert load("Quiet", "Clean") == (2, 0, 0)
    assert load("Noisy", "Dirty", "Dear", "Far", "Dark") == (5, 0, 0)
    assert load("Noisy", "Dirty", "Dear", "Far", "Dark") == (0, 0, 5)
    assert load("Quiet", "Spotless") == (0, 1, 1)
    stored = {review["text"] for review in api.get("/reviews", source=source)["items"]}
    assert stored == {"Quiet", "Spotless", "Noisy", "Dirty", "Dear", "Far", "Dark"}
    api.finish(api.call("DELETE", f"/sources/{source}"))


def test_odd_texts_fail_neither_the_import_nor_the_analysis(api, source):
    api.load("places", source, PLACES)
    content = table("place,text", [("a", text) for text in ODD_TEXTS])
    result = load_reviews(api, source, content)
    assert (result["added"], result["rejected"]) == (5, [{"line": 2, "reason": "it has no text"}])
    assert all(review["sentiment"] for review in api.get("/reviews", source=source)["items"])
    assert api.load("reviews", source, content)["unchanged"] == 5
    api.finish(api.call("DELETE", f"/sources/{source}"))


def test_a_users_latest_stars_are_their_rating_and_go_with_the_review(api, source):
    api.load("places", source, PLACES)
    header = "id,place,user,date,stars,text"
    rows = [
        (1, "a", "u", "2025-01-01", 5, "Superb"),
        (2, "a", "u", "2020-01-01", 2, "Poor"),
        (3, "b", "u", "", 4, "Good"),
    ]

    def ratings():
        return {one["place"][-1]: one["rating"] for one in api.get(f"/users/{source}:u")["ratings"]}

    load_reviews(api, source, table(header, rows))
    assert ratings() == {"a": 5, "b": 4}
    api.call("PUT", f"/users/{source}:u/ratings/{source}:c", json={"rating": 3})
    archive = [(1, "a", "u", "2010-01-01", 3, "So-so"), (2, "c", "u", "2010-01-01", 5, "Great")]
    assert api.load("reviews", source, table(header, archive))["added"] == 2
    assert ratings() == {"a": 5, "b": 4, "c": 3}
    assert len(api.get(f"/users/{source}:u")["reviews"]) == 5
    result = load_reviews(
        api, source, table(header, [(*rows[0][:4], 1, "Dreadful, filthy room")]), mode="replace"
    )
    assert (result["updated"], result["removed"], ratings()) == (1, 4, {"a": 1, "c": 3})
    assert [review["sentiment"]["label"] for review in api.get("/reviews", source=source)["items"]] == [
        "negative"
    ]
    api.finish(api.call("DELETE", f"/users/{source}:u"))
    assert api.get("/reviews", source=source)["items"] == []


def test_a_source_that_holds_only_reviews_can_be_purged(api, source):
    api.load("reviews", source, "place,text\nparis-fr,Lovely\n", place_source="starter")
    assert api.finish(api.call("DELETE", f"/sources/{source}"))["state"] == "done"
    assert api.get("/reviews", source=source)["items"] == []
