"""The data of the paper's Tables 1-4 and Figures 5-7, from those who finished."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from pydantic import Field

from ...common.factors import FACTORS
from ...common.schemas import Output
from ..distances import Distances
from .questions import QUESTIONS
from .records import Finished
from .statistics import Significance, Summary, fisher, mann_whitney, paired, summary

BINS = np.arange(11) / 10
Test = Callable[[Sequence[float], Sequence[float]], Significance | None]


class Comparison(Output):
    overall: Summary
    avg: Summary
    rwa: Summary
    difference: Significance | None = Field(description="AVG against RWA; null if either has no one")


class Diversity(Distances):
    pictures: int
    participants: int


class Scores(Output):
    factor: str
    summary: Summary
    histogram: list[int] = Field(description="Pictures in each tenth of the scale")


class Perception(Output):
    group: str
    factor: str
    predicted: Summary
    perceived: Summary
    difference: Significance | None = Field(description="Null for under three people, or if none changed it")


class StudyReport(Output):
    title: str
    started: int
    finished: int
    models: dict[str, int] = Field(description="How many participants each picture model served")
    answers: dict[str, dict[str, int]] = Field(description="Counts for Q01-Q05 and Q08-Q11")
    behaviour: dict[str, Comparison]
    table_1: list[Diversity] = Field(description="Diversity of the pictures, by their number")
    table_2: Comparison = Field(description="Agreement with Q05")
    table_3: dict[str, Comparison] = Field(description="Absolute error by factor; its mean is the MAE")
    table_4: dict[str, Comparison] = Field(description="Distances from predicted to perceived profiles")
    figure_5: list[Scores] = Field(description="The scores of all uploaded pictures")
    figure_6: dict[str, Comparison] = Field(description="Q06 by factor; the mean is the share who ticked it")
    figure_7: list[Perception] = Field(description="Predicted against perceived scores")


def _compare(
    people: Sequence[Finished], values: Sequence[float | None], test: Test = mann_whitney
) -> Comparison:
    known = [
        (person, float(value)) for person, value in zip(people, values, strict=True) if value is not None
    ]
    avg, rwa = ([value for person, value in known if person.aggregation == way] for way in ("avg", "rwa"))
    return Comparison(
        overall=summary(avg + rwa), avg=summary(avg), rwa=summary(rwa), difference=test(avg, rwa)
    )


def _diversity(people: Sequence[Finished]) -> list[Diversity]:
    rows = []
    for size, count in sorted(Counter(len(person.pictures) for person in people).items()):
        each = [
            Distances.among(np.array(person.pictures)) for person in people if len(person.pictures) == size
        ]
        means = {name: np.mean([getattr(one, name) for one in each]) for name in Distances.model_fields}
        rows.append(Diversity(pictures=size, participants=count, **means))
    return rows


def _picture_scores(people: Sequence[Finished]) -> list[Scores]:
    pictures = np.array([*person.pictures for person in people]).reshape(-1, len(FACTORS))
    return [
        Scores(factor=name, summary=summary(scores), histogram=np.histogram(scores, BINS)[0].tolist())
        for name, scores in zip(FACTORS, pictures.T, strict=True)
    ]


def _perceptions(people: Sequence[Finished], group: str) -> list[Perception]:
    profiles = np.array([person.profiles for person in people if group in ("overall", person.aggregation)])
    return [
        Perception(
            group=group,
            factor=name,
            predicted=summary(predicted),
            perceived=summary(perceived),
            difference=paired(perceived - predicted),
        )
        for name, (predicted, perceived) in zip(FACTORS, profiles.reshape(-1, 2, len(FACTORS)).T, strict=True)
    ]


def _counts(people: Sequence[Finished]) -> dict[str, dict[str, int]]:
    return {
        question.id: {
            choice.label: sum(getattr(person.answers, question.id) == choice.value for person in people)
            for choice in question.choices
        }
        for question in QUESTIONS
        if question.kind in ("agreement", "choice")
    }


def study_report(title: str, started: int, people: Sequence[Finished]) -> StudyReport:
    compare = partial(_compare, people)
    errors = [np.abs(np.diff(person.profiles, axis=0)[0]) for person in people]
    distances = [Distances.among(person.profiles) for person in people]
    return StudyReport(
        title=title,
        started=started,
        finished=len(people),
        models=Counter(person.model for person in people),
        answers=_counts(people),
        behaviour={
            "pictures": compare([len(person.pictures) for person in people]),
            "minutes_choosing_and_ranking": compare([person.selection_seconds / 60 for person in people]),
            "minutes_answering": compare([person.answering_seconds / 60 for person in people]),
            "reranks": compare([person.reranks for person in people]),
            "factors_adjusted": compare([int(np.count_nonzero(error)) for error in errors]),
            "share_who_reranked": compare([person.reranks > 0 for person in people], fisher),
            "share_who_adjusted": compare([bool(error.any()) for error in errors], fisher),
            "share_satisfied": compare([person.answers.q05 >= 3 for person in people], fisher),
            "share_on_mobile": compare([person.mobile for person in people], fisher),
        },
        table_1=_diversity(people),
        table_2=compare([person.answers.q05 for person in people]),
        table_3={name: compare([error[at] for error in errors]) for at, name in enumerate(FACTORS)},
        table_4={name: compare([getattr(one, name) for one in distances]) for name in Distances.model_fields},
        figure_5=_picture_scores(people),
        figure_6={
            name: compare([name in person.answers.q06 for person in people], fisher) for name in FACTORS
        },
        figure_7=[*_perceptions(people, group) for group in ("overall", "avg", "rwa")],
    )
