from contextlib import suppress
from itertools import count

from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter
from roamkin.common.ids import path_safe
from roamkin.common.paging import DEPTH, Paging, RankedPaging
from roamkin.common.problems import Invalid
from roamkin.common.schemas import Storable

KEY = st.text(st.characters(codec="utf-8", exclude_characters="\0"), min_size=1)


@given(st.sets(KEY, max_size=40), st.integers(1, 12))
def test_pages_of_a_list_hold_each_row_once_and_in_order(keys, limit):
    served, cursor = [], None
    for _ in range(len(keys) + 1):
        paging = Paging(limit=limit, cursor=cursor)
        after = paging.position(TypeAdapter(Storable)) or ""
        page, cursor = paging.cut([key for key in sorted(keys) if key > after][: limit + 1], str)
        served += page
        if not cursor:
            break
    assert (served, cursor) == (sorted(keys), None)


@given(st.integers(0, 1300), st.integers(30, 200), st.randoms(use_true_random=True))
def test_a_ranking_that_shifts_between_pages_repeats_nothing_and_ends(size, limit, random):
    ranking, served, cursor = [f"place:{number}" for number in range(size)], [], None
    for pages in count(1):
        random.shuffle(ranking)
        paging = RankedPaging(limit=limit, cursor=cursor)
        page, cursor = paging.unseen(ranking[: paging.reach()], str)
        served += page
        if not cursor:
            break
        assert len(served) == pages * limit
    assert len(set(served)) == len(served) == min(size, DEPTH)


@given(st.text(max_size=40) | st.text("AQWgwIiJ9-_=", max_size=40))
def test_any_cursor_gives_a_page_or_is_refused(cursor):
    with suppress(Invalid):
        assert "\0" not in (Paging(cursor=cursor).position(TypeAdapter(Storable)) or "")
    with suppress(Invalid):
        assert set(RankedPaging(cursor=cursor).unseen(["a", "b"], str)[0]) <= {"a", "b"}


@given(st.sets(KEY, min_size=2, max_size=10))
def test_ids_stay_apart_and_fit_in_a_path(own_ids):
    safe = {path_safe(own) for own in own_ids}
    assert len(safe) == len(own_ids)
    for one in safe:
        assert (path_safe(one), set(one) & set("/?#% "), one.startswith(".")) == (one, set(), False)
