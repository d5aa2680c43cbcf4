from threading import Event

import numpy as np
import pytest
from roamkin.profiler.batching import ModelThread


def test_requests_that_wait_together_share_a_batch_and_get_their_own_scores():
    began, release, sizes = Event(), Event(), []

    def score(pixels):
        began.set()
        release.wait(10)
        sizes.append(len(pixels))
        return {"model": "m", "factors": pixels.tolist()}

    thread, requests = ModelThread(score), [[1], [2, 3], [4, 5, 6], [7] * 60]
    replies = [thread.score(np.array(requests[0]))]
    assert began.wait(10)
    replies += [thread.score(np.array(request)) for request in requests[1:]]
    release.set()
    assert [reply.result(10) for reply in replies] == [{"model": "m", "factors": own} for own in requests]
    assert sizes == [1, 5, 60]


def test_a_failed_batch_fails_its_requests_and_no_later_one():
    thread = ModelThread(lambda pixels: {"factors": [1 / int(pixels[0])]})
    with pytest.raises(ZeroDivisionError):
        thread.score(np.array([0])).result(10)
    assert thread.score(np.array([2])).result(10) == {"factors": [0.5]}
