import numpy as np
import pytest
from roamkin.profiler.aggregation import aggregate, rank_weights


def test_three_pictures_get_the_published_weights():
    assert rank_weights(3) == pytest.approx([21 / 6, 14 / 6, 7 / 6])


@pytest.mark.parametrize("count", range(3, 8))
def test_weights_sum_to_seven(count):
    assert rank_weights(count).sum() == pytest.approx(7)


def test_only_rwa_heeds_the_order():
    pictures = np.array([[1.0], [0.0], [0.0]])
    assert aggregate(pictures, "avg") == pytest.approx([1 / 3])
    assert aggregate(pictures, "rwa") == pytest.approx([1 / 2])
    assert aggregate(pictures[::-1], "rwa") == pytest.approx([1 / 6])
