"""The paper's summaries and two-sided tests. What the answers cannot tell is None, never NaN."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from pydantic import Field
from scipy import stats

from ...common.arrays import Vector
from ...common.schemas import Output

LEVEL = 0.05
_DIGITS = 10
"""0.3 - 0.2 and 0.2 - 0.1 must tie, though as floats they differ."""


class Summary(Output):
    count: int
    mean: float | None = None
    sd: float | None = None
    min: float | None = None
    q1: float | None = None
    median: float | None = None
    q3: float | None = None
    p90: float | None = None
    max: float | None = None


class Significance(Output):
    test: Literal["paired t", "Wilcoxon", "Mann-Whitney", "Fisher"]
    statistic: float | None = Field(None, description="t, W, or the first group's U")
    p: float
    normality_p: float | None = Field(None, description="Shapiro-Wilk on the differences")


def summary(values: Sequence[float] | Vector) -> Summary:
    if not len(values):
        return Summary(count=0)
    quantiles = np.quantile(values, [0, 0.25, 0.5, 0.75, 0.9, 1])
    return Summary(
        count=len(values),
        mean=np.mean(values),
        sd=np.std(values, ddof=1) if len(values) > 1 else None,
        **dict(zip(("min", "q1", "median", "q3", "p90", "max"), quantiles, strict=True)),
    )


def paired(differences: Vector) -> Significance | None:
    """Student's t where Shapiro-Wilk finds the differences normal; else Wilcoxon, which drops zeros."""
    differences = np.round(differences, _DIGITS)
    if len(differences) < 3 or not differences.any():
        return None
    normality = stats.shapiro(differences).pvalue if np.ptp(differences) else None
    if normality is not None and normality >= LEVEL:
        result = stats.ttest_1samp(differences, 0)
        return Significance(
            test="paired t", statistic=result.statistic, p=result.pvalue, normality_p=normality
        )
    # Dropped first, so that people who left a slider alone do not push SciPy off its exact method.
    changes = differences[differences != 0]
    result = stats.wilcoxon(changes)
    return Significance(test="Wilcoxon", statistic=result.statistic, p=result.pvalue, normality_p=normality)


def mann_whitney(first: Sequence[float], second: Sequence[float]) -> Significance | None:
    """Exact for a small group without ties; else normal, corrected for ties and continuity."""
    if not first or not second:
        return None
    groups = np.round(first, _DIGITS), np.round(second, _DIGITS)
    if not np.ptp(np.concatenate(groups)):
        return Significance(test="Mann-Whitney", statistic=len(first) * len(second) / 2, p=1)
    result = stats.mannwhitneyu(*groups)
    return Significance(test="Mann-Whitney", statistic=result.statistic, p=result.pvalue)


def fisher(first: Sequence[float], second: Sequence[float]) -> Significance | None:
    """For two groups of ones and zeros."""
    if not first or not second:
        return None
    table = [[int(sum(group)), len(group) - int(sum(group))] for group in (first, second)]
    return Significance(test="Fisher", p=stats.fisher_exact(table).pvalue)
