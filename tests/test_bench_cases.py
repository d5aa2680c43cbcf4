"""`make bench` has a case for every route, page, command and kind of job."""

import json
import os
import subprocess
import sys
from pathlib import Path

from benchmarks.sweep.stories import read_step


def test_a_step_is_read_with_its_status_captures_and_waiting():
    step = read_step('  page GET /twin/find q="old town" =303 & -> place~/twin/(.+)/ id=items.0.id')
    assert (step.actor, step.words) == ("page", ["GET", "/twin/find", "q=old town"])
    assert (step.status, step.waits) == (303, False)
    assert step.captures == ["place~/twin/(.+)/", "id=items.0.id"]


def test_everything_has_a_case_and_every_case_a_subject():
    """In a process of its own, since making the apps sets up logging and the queues."""
    unused = {"ROAMKIN_SERVICE_TOKEN": "unused", "ROAMKIN_REDIS_URL": "memory://"}
    done = subprocess.run(
        [sys.executable, "-m", "benchmarks.sweep.coverage"],
        cwd=Path(__file__).parents[1],
        env=os.environ | unused,
        stdout=subprocess.PIPE,
        check=True,
    )
    assert json.loads(done.stdout) == {"no case in benchmarks/sweep/cases": [], "no such thing": []}
