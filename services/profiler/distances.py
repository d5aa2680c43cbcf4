"""How far apart two profiles are (Sertkan et al., equations 4-6), and how varied a set of pictures is."""

from typing import Self

from pydantic import Field
from scipy.spatial.distance import pdist
from scipy.stats import rankdata

from ..common.arrays import Matrix, Vector
from ..common.schemas import Output


def kendall(first: Vector, second: Vector) -> int:
    """The pairs of factors that the two put in opposite orders. A tie in either is no inversion."""
    return int(((first[:, None] < first) & (second[:, None] > second)).sum())


class Distances(Output):
    kendall: float = Field(description="Pairs of factors in opposite orders, from 0 to 21")
    footrule: float = Field(
        description="Places that the factors move in rank, from 0 to 24; ties share a rank"
    )
    euclidean: float = Field(description="From 0 to 2.65")

    @classmethod
    def among(cls, profiles: Matrix) -> Self:
        """The mean over every pair of rows: for two, their distance; for pictures, the paper's diversity."""
        if len(profiles) < 2:
            return cls(kendall=0, footrule=0, euclidean=0)
        return cls(
            kendall=pdist(profiles, kendall).mean(),
            footrule=pdist(rankdata(profiles, axis=1), "cityblock").mean(),
            euclidean=pdist(profiles).mean(),
        )
