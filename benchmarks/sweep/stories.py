"""Reads the cases. A file is stories, each a `# Title` and then a step on each line:

    client POST /pairs user=$user place=$place shown:='["$other"]' -> pair=id
    page POST /profile/pictures pictures@phone/*.jpg
    roamkin keys create -> key~(rk_.+)
    job places.import 300 places
    skip "roamkin up" "Why it is not timed here."

`client` and `operator` call the API with a key of that role. `page` is a browser, and `browser` opens a fresh
one. A field is `name=text`, `name:=JSON` or `name@files`, and a header `"Name: value"`. `=303` is the status
expected, where that is not a plain success. After `->`, `name=path.in.json` and `name~regex` keep a part of
the reply as `$name`. Jobs that a step starts are waited for, unless it ends in `&`, and `job` reports the
last one of a kind.

Lines indented under `repeat` run for as long as the time allows, or under `repeat 60` that often, each round
with another `$place`, `$user` and so on: see `inputs.py`. Other lines run once.
"""

import shlex
from dataclasses import dataclass, field
from pathlib import Path

CASES = Path(__file__).with_name("cases")
CALLS, JOBS = ("api", "pages", "commands"), ("jobs", "training", "backup")
PARTS = (*CALLS, *JOBS)


@dataclass(frozen=True)
class Step:
    text: str
    actor: str
    words: list[str]
    captures: list[str]
    status: int | None
    waits: bool


@dataclass
class Block:
    rounds: int | None
    """None for as many as there is time for."""
    steps: list[Step] = field(default_factory=list)


@dataclass
class Story:
    title: str
    blocks: list[Block] = field(default_factory=list)


def read_step(line: str) -> Step:
    text, _, captures = line.strip().partition(" -> ")
    actor, *words = shlex.split(text)
    status = next((word for word in words if word.startswith("=")), None)
    words = [word for word in words if word not in (status, "&")]
    return Step(text, actor, words, captures.split(), status and int(status[1:]), not text.endswith(" &"))


def read_stories(part: str) -> list[Story]:
    stories: list[Story] = []
    for line in filter(None, (CASES / f"{part}.txt").read_text().splitlines()):
        if line.startswith("# "):
            stories.append(Story(line[2:]))
        elif line.startswith("repeat"):
            stories[-1].blocks.append(Block(int(line[6:]) if line[6:] else None))
        elif line.startswith(" "):
            stories[-1].blocks[-1].steps.append(read_step(line))
        else:
            stories[-1].blocks.append(Block(1, [read_step(line)]))
    return stories


def steps_of(stories: list[Story]) -> list[Step]:
    return [step for story in stories for block in story.blocks for step in block.steps]
