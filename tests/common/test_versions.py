import pytest
from roamkin.common.problems import Problem
from roamkin.common.stored_files import PART, get_file
from roamkin.common.versions import Contest, VersionRow, offer, remove_version, serve, serving
from sqlalchemy.orm import Session


@pytest.fixture
def db(database):
    with Session(database) as session:  # Never committed.
        yield session


def offered(db, new, current, **files):
    contest = Contest(metric="score", held_out=10, new=new, current=current)
    return db.get(VersionRow, offer(db, "blend", {}, files, contest)["model"])


def test_only_a_gain_is_promoted_but_every_model_is_kept(db):
    winner = offered(db, 0.6, 0.5)
    draw = offered(db, 0.6, 0.6, weights=b"x" * PART + b"y")
    assert serving(db, "blend") is winner
    assert get_file(db, draw.id, "weights") == b"x" * PART + b"y"
    with pytest.raises(Problem, match="is serving"):
        remove_version(db, winner)


def test_serving_an_older_model_again_leaves_a_way_back_to_the_shipped_one(db):
    first, second = offered(db, 0.6, 0.5), offered(db, 0.7, 0.6)
    serve(db, "blend", first)
    assert (first.replaced, second.replaced) == (second.id, None)
