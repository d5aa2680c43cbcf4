"""Every expected value here is worked out in the comment beside it."""

import json
from datetime import UTC, datetime, timedelta
from math import erfc, sqrt

import numpy as np
import pytest
from roamkin.cli.reports import print_sections
from roamkin.common.factors import Factors
from roamkin.common.study_sections import sections
from roamkin.profiler.study.records import Finished
from roamkin.profiler.study.report import study_report
from roamkin.profiler.study.statistics import fisher, mann_whitney, paired

RISING = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7]
ANSWERS = dict.fromkeys(("q01", "q02", "q03", "q04", "q05"), 3) | dict.fromkeys(
    ("q08", "q09", "q10", "q11"), "prefer not to say"
)


def person(aggregation="avg", predicted=RISING, perceived=None, pictures=(RISING,) * 3, **answers):
    began = datetime(2030, 1, 1, tzinfo=UTC)
    return Finished(
        study="s",
        number=1,
        aggregation=aggregation,
        mobile=None,
        model="m",
        pictures=pictures,
        order=list(range(len(pictures))),
        reranks=0,
        predicted=Factors.of(predicted),
        answers=ANSWERS | {"q07": perceived and Factors.of(perceived)} | answers,
        consented_at=began,
        ranked_at=began + timedelta(seconds=90),
        finished_at=began + timedelta(seconds=210),
    )


def test_normal_differences_get_the_paired_t_test():
    # Three evenly spaced values have W = 1. t = 0.2 / (0.1 / √3), and with 2 degrees p = 1 - t / √(2 + t²).
    result = paired(np.array([0.1, 0.2, 0.3]))
    assert result.test == "paired t"
    assert (result.normality_p, result.statistic, result.p) == pytest.approx((1, sqrt(12), 1 - sqrt(12 / 14)))


def test_wilcoxon_drops_zeros_and_shares_tied_ranks():
    # Ranks 2, 2, 2 (one negative), 4 and 5. Of 32 sign patterns, 4 have a negative sum of 2 or less.
    result = paired(np.array([0, 0, 0, 0, 0.3 - 0.2, 0.2 - 0.1, 0.7 - 0.8, 0.2, 0.9]))
    assert (result.test, result.statistic, result.p) == ("Wilcoxon", 2, pytest.approx(2 * 4 / 32))


def test_wilcoxon_corrects_a_large_sample_for_ties():
    # Twenty ties of rank 10.5: W = 5 × 10.5, mean 105, variance 20 × 21 × 41 / 24 - (20³ - 20) / 48.
    result = paired(np.array([0.1] * 15 + [-0.1] * 5))
    assert (result.statistic, result.p) == pytest.approx((52.5, erfc(52.5 / sqrt(2 * 551.25))))


def test_equal_differences_and_a_lone_change_have_an_exact_p():
    assert paired(np.full(4, 0.1)).p == pytest.approx(2 / 16)
    assert paired(np.array([0, 0, 0, 0, 0.1])).p == 1
    assert paired(np.zeros(5)) is None


def test_mann_whitney_with_and_without_ties():
    assert mann_whitney([1, 2, 3], [4, 5, 6]).p == pytest.approx(
        2 / 20
    )  # One of C(6, 3) splits, on either side.
    # Ranks 1, 3, 3 against 3, 5.5, 5.5: U = 1, mean 4.5, variance 9 / 12 × (7 - (24 + 6) / 30) = 4.5.
    tied = mann_whitney([1, 2, 2], [2, 3, 3])
    assert (tied.statistic, tied.p) == pytest.approx((1, erfc((3.5 - 0.5) / sqrt(2 * 4.5))))
    assert mann_whitney([3, 3], [3]).p == 1


def test_fisher_on_the_tea_tasting_table():
    assert fisher([1, 1, 1, 0], [1, 0, 0, 0]).p == pytest.approx((1 + 16 + 16 + 1) / 70)


def test_the_tables_of_three_participants():
    people = [
        # F1 passes F2 and F3: 2 inversions, and ranks move by 2 + 1 + 1, as in the paper's Figures 3 and 4.
        person(perceived=[0.35, *RISING[1:]], q05=4, q06=["sun_chillout"]),
        # F1 ties with F2: no inversion, and each moves half a rank.
        person(perceived=[0.2, *RISING[1:]], q05=2, pictures=[RISING, RISING, RISING[::-1]]),
        person("rwa", q05=0, pictures=[RISING] * 4),
    ]
    report = study_report("t", 5, people)
    # Two of one person's three pairs are reversed (21, 24 and √1.12); the other person's are all equal.
    assert [tuple(dict(row).values()) for row in report.table_1] == [
        pytest.approx((7, 8, sqrt(1.12) / 3, 3, 2)),
        (0, 0, 0, 4, 1),
    ]
    q05 = report.table_2
    assert (q05.overall.mean, q05.overall.sd, q05.avg.median, q05.rwa.sd) == (2, 2, 3, None)
    sun = report.table_3["sun_chillout"]
    assert (sun.overall.mean, sun.avg.mean, sun.rwa.mean) == pytest.approx((0.35 / 3, 0.175, 0))
    assert [row.avg.mean for row in report.table_4.values()] == pytest.approx([1, 2.5, 0.175])
    assert report.figure_5[0].histogram == [0, 9, 0, 0, 0, 0, 0, 1, 0, 0]
    assert (report.figure_6["sun_chillout"].avg.mean, report.figure_6["action_fun"].avg.mean) == (0.5, 0)
    assert (report.figure_7[0].predicted.mean, report.figure_7[0].perceived.mean) == pytest.approx(
        (0.1, 0.65 / 3)
    )
    assert report.behaviour["minutes_choosing_and_ranking"].overall.median == 1.5
    assert report.behaviour["minutes_answering"].overall.median == 2


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("count", [0, 1, 2, 8])
@pytest.mark.parametrize("perceived", [None, [0.5] * 7])
def test_few_or_equal_answers_still_give_a_report(count, perceived, capsys):
    people = [person(("avg", "rwa")[at % 2], perceived=perceived) for at in range(count)]
    report = json.loads(json.dumps(study_report("t", count, people).model_dump(), allow_nan=False))
    print_sections(sections(report, {}))
    assert ("No answers yet." in capsys.readouterr().out) == (count == 0)
