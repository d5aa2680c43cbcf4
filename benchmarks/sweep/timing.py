"""Runs stories within a time budget, and keeps each step's times beside its baseline's."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

import psutil
from urllib3.exceptions import HTTPError

from tests.stack import Stack
from tests.visitor import Visitor

from .acting import Actors, Failed, timed
from .inputs import Draws, write_files
from .memory import Peak
from .stories import Block, Step, Story

MOST_ROUNDS = 200
JOB_PATIENCE = 1800
_BARE_PYTHON = partial(subprocess.run, [sys.executable, "-c", "pass"], check=True)


@dataclass
class Figure:
    story: str
    step: str
    seconds: list[float] = field(default_factory=list)
    """The first is cold, and slowed by the watch on memory."""
    baseline: list[float] = field(default_factory=list)
    peak: int = 0
    work: tuple[int, str] | None = None
    """For a job: how many of what."""
    fault: str | None = None
    skipped: str | None = None


class Sweep:
    def __init__(self, stack: Stack, data: Path, read_bare: Callable[[str], object]) -> None:
        """`read_bare` asks the baseline's route for a place."""
        self.stack, self.read_bare, self.draws = stack, read_bare, Draws(stack.api)
        variables = write_files(stack.folder, data, self.draws) | {"data": data, "key": stack.api.key}
        self.actors = Actors(stack, stack.api.client(user_source=self.draws.fixed["people"]), variables)
        self.last_jobs: dict[str, tuple[float, int]] = {}
        self._pass_over_ended_jobs()
        self._wait_for_jobs()

    def run(self, stories: list[Story], budget: float) -> Iterator[Figure]:
        """Each repeated step has an even share of the seconds that are left."""
        end = time.monotonic() + budget
        left = sum(map(_repeated, stories))
        for story in stories:
            yield from self._tell(story, (end - time.monotonic()) / max(left, 1))
            left -= _repeated(story)

    def _tell(self, story: Story, seconds_a_step: float) -> list[Figure]:
        figures: dict[str, Figure] = {}
        self.peak = Peak(psutil.Process(), psutil.Process(self.stack.launcher.pid))
        self.actors.browser = Visitor(self.stack.url)
        for block in story.blocks:
            for _ in _rounds(block, seconds_a_step * len(block.steps)):
                self.actors.variables |= self.draws.next()
                for step in block.steps:
                    if step.actor == "browser":
                        self.actors.browser = Visitor(self.stack.url)
                        continue
                    figure = figures.setdefault(step.text, Figure(story.title, step.text))
                    if not figure.fault:
                        try:
                            self._take(step, figure)
                        except (Failed, KeyError, HTTPError, subprocess.TimeoutExpired) as fault:
                            figure.fault = f"{fault}" if isinstance(fault, Failed) else repr(fault)
                            self._pass_over_ended_jobs()
        return list(figures.values())

    def _take(self, step: Step, figure: Figure) -> None:
        if step.actor == "skip":
            figure.step, figure.skipped = step.words
        elif step.actor == "job":
            kind, amount, *unit = self.actors.filled(step)
            seconds, figure.peak = self.last_jobs.pop(kind)
            figure.step, figure.work = f"job {kind}", (int(amount), " ".join(unit))
            figure.seconds.append(seconds)
        else:
            bare_route = partial(self.read_bare, self.actors.variables["place"])
            figure.baseline.append(timed(_BARE_PYTHON if step.actor == "roamkin" else bare_route)[0])
            with nullcontext() if figure.seconds else self.peak:
                figure.seconds.append(self.actors.take(step))
                jobs = self._wait_for_jobs() if step.waits and step.words[0] != "GET" else {}
            figure.peak = figure.peak or self.peak.bytes
            self.last_jobs |= {kind: (seconds, figure.peak) for kind, seconds in jobs.items()}

    def _pass_over_ended_jobs(self) -> None:
        self.ended = {job["id"] for job in self._newest_jobs() if job["finished_at"]}

    def _newest_jobs(self) -> list[dict]:
        return self.stack.api.get("/jobs", limit=40)["items"]

    def _wait_for_jobs(self) -> dict[str, float]:
        """The seconds from being asked for to being seen done, of each kind that ends meanwhile."""
        began, pause, done, faults = time.monotonic(), 0.02, {}, []
        while time.monotonic() - began < JOB_PATIENCE:
            jobs = [job for job in self._newest_jobs() if job["id"] not in self.ended]
            for job in jobs:
                if job["state"] in ("done", "failed"):
                    self.ended.add(job["id"])
                    faults += [f"{job['kind']}: {job['error']}"] if job["error"] else []
                    age = datetime.now(UTC) - datetime.fromisoformat(job["created_at"])
                    done[job["kind"]] = age.total_seconds()
            if not any(job["state"] in ("queued", "running") for job in jobs):
                if faults:
                    raise Failed(faults[0])
                return done
            time.sleep(pause := min(pause * 1.1, 0.5))
        raise Failed(f"a job did not end within {JOB_PATIENCE} s")


def _repeated(story: Story) -> int:
    return sum(len(block.steps) for block in story.blocks if block.rounds is None)


def _rounds(block: Block, seconds: float) -> Iterator[int]:
    """However short the time, a cold round and a warm one."""
    end = time.monotonic() + seconds
    for turn in range(block.rounds or MOST_ROUNDS):
        if not block.rounds and turn > 1 and time.monotonic() > end:
            return
        yield turn
