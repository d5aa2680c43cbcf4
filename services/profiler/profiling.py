"""From picture files to an explained profile."""

from collections.abc import Sequence
from typing import IO, Any

import numpy as np
from pydantic import Field

from ..common.broker import Call
from ..common.factors import FACTORS, Factors, Prediction
from ..common.problems import Invalid
from ..common.schemas import Method, Output
from ..common.uploads import Uploads, file_name
from .aggregation import Aggregation, picture_weights
from .distances import Distances
from .explanations import Explanation, explain, margins, themes
from .paper.scoring import score_by_paper
from .pictures import Pixels, read_pictures
from .repeats import originals
from .scored import Scored

TRAVELLER_PICTURES = range(3, 8)
PICTURES_A_TASK = 8


class Picture(Output):
    factors: Factors
    concepts: list[str]
    says_little: bool = Field(description="A screenshot, a document, an office: nothing about travel")
    duplicate_of: int | None = Field(description="The index of an earlier picture that this one repeats")
    weight: float = Field(description="Its part in the profile; the weights sum to 1")


class Profile(Prediction):
    pictures: list[Picture] = []
    says_little: bool = Field(False, description="No picture is about travel, so ask for others")
    explanations: dict[str, Explanation] = Field({}, description="What raised each factor")
    diversity: Distances | None = Field(None, description="The mean distance between pictures that count")
    margins: Factors | None = Field(
        None, description="How far off each factor may be, either way, four times in five"
    )


def named_files(uploads: Uploads, counts: range) -> list[tuple[str, IO[bytes]]]:
    files = [(file_name(file) or f"Picture {rank}", file.stream) for rank, file in enumerate(uploads, 1)]
    if len(files) not in counts:
        names = f" ({', '.join(name for name, _ in files)})" if 0 < len(files) <= 10 else ""
        raise Invalid(f"Send {counts[0]} to {counts[-1]} pictures; this request has {len(files)}{names}.")
    return files


def profile_files(
    files: Sequence[tuple[str, IO[bytes]]], aggregation: Aggregation, method: Method
) -> Profile:
    """The profile of named files, best first."""
    pixels = read_pictures(files)
    return profile_of(score(pixels, method), originals(pixels), aggregation)


def score(pixels: Pixels, method: Method) -> Scored:
    if method == "paper":
        return score_by_paper(pixels)
    parts = in_turns("profiler.score_pictures", pixels)
    lists = (name for name, value in parts[0].items() if isinstance(value, list))
    return Scored.model_validate(parts[0] | {name: [*part[name] for part in parts] for name in lists})


def in_turns(task: str, pixels: Pixels) -> list[dict[str, Any]]:
    """A few pictures at a time, so that a traveller's profile never waits behind a whole album."""
    return [
        Call(task, pixels[start : start + PICTURES_A_TASK].tobytes(), continues=start > 0).result()
        for start in range(0, len(pixels), PICTURES_A_TASK)
    ]


def profile_of(scored: Scored, repeated: Sequence[int | None], aggregation: Aggregation) -> Profile:
    """Repeats do not count, nor do pictures that say little unless there are no others."""
    distinct = np.array([original is None for original in repeated])
    telling = distinct & ~np.array(scored.says_little)
    counted = telling if telling.any() else distinct
    factors, weights = np.array(scored.factors), picture_weights(counted.tolist(), aggregation)
    evidence = weights * telling
    return Profile(
        factors=Factors.of(np.clip(weights @ factors, 0, 1)),
        concepts=themes(scored.sights, evidence),
        model=scored.model,
        pictures=[
            Picture(
                factors=Factors.of(factors[at]),
                concepts=scored.concepts[at],
                says_little=scored.says_little[at],
                duplicate_of=original,
                weight=round(weights[at], 6),
            )
            for at, original in enumerate(repeated)
        ],
        says_little=not telling.any(),
        explanations={name: explain(at, factors, scored.sights, evidence) for at, name in enumerate(FACTORS)},
        diversity=Distances.among(factors[counted]),
        margins=Factors.of(margins(factors, weights, scored.doubt))
        if scored.doubt and telling.any()
        else None,
    )
