"""The profile study's report, laid out as the paper lays it out."""

from collections.abc import Mapping
from typing import Any

from .factors import TITLES
from .sections import Section, number

GROUPS = {"overall": "Overall", "avg": "AVG", "rwa": "RWA"}
LABELS = {name: f"F{at} {title}" for at, (name, title) in enumerate(TITLES.items(), 1)}
_DISTANCES = {"kendall": "Kendall", "footrule": "Footrule", "euclidean": "Euclidean"}


def stars(test: dict[str, Any] | None) -> str:
    return "*" * sum(test["p"] < level for level in (0.05, 0.01)) if test else ""


def _verdict(test: dict[str, Any] | None) -> str:
    if not test:
        return "–"
    p = "p<0.001" if test["p"] < 0.001 else f"p={test['p']:.3f}"
    return f"{test['test']} {p} {stars(test)}".strip()


def _compared(
    comparisons: Mapping[str, Any], labels: Mapping[str, str], form: str = ".2f"
) -> list[list[str]]:
    return [
        [labels[name], *(number(row[group]["mean"], form) for group in GROUPS), _verdict(row["difference"])]
        for name, row in comparisons.items()
        if row["overall"]["count"]
    ]


def _behaviour(name: str, row: dict[str, Any]) -> list[str]:
    label = name.replace("_", " ").capitalize()
    is_share = name.startswith("share")
    [means] = _compared({name: row}, {name: label}, ".0%" if is_share else ".2f")
    return [
        *means,
        *("" if is_share else number(row["overall"][part], ".1f") for part in ("median", "q3", "p90")),
    ]


def _perception(row: dict[str, Any]) -> list[str]:
    before, after, test = row["predicted"]["mean"], row["perceived"]["mean"], row["difference"]
    means = (number(before), number(after), number(after - before, "+.2f"))
    normality = number(test and test["normality_p"], ".3f")
    return [GROUPS[row["group"]], LABELS[row["factor"]], *means, normality, _verdict(test)]


def sections(report: dict[str, Any], charts: Mapping[str, dict[str, Any]]) -> list[Section]:
    columns, q05, finished = (*GROUPS.values(), "AVG against RWA"), report["table_2"], report["finished"]
    models = ", ".join(f"{model} ({count})" for model, count in report["models"].items())
    return [
        Section(
            "Participants",
            ("Began", "Finished", "AVG", "RWA"),
            [[str(count) for count in (report["started"], *(q05[group]["count"] for group in GROUPS))]],
            f"Only those who finished count below. Picture models: {models}." if models else "",
        ),
        Section(
            "Table 1. Diversity of each participant's pictures",
            ("Pictures", "Participants", *_DISTANCES.values()),
            [
                [str(row["pictures"]), str(row["participants"]), *(number(row[name]) for name in _DISTANCES)]
                for row in report["table_1"]
            ],
            "The mean distance between two pictures of one selection.",
        ),
        Section(
            "Table 2. The profile fits my preferences (Q05)",
            ("", "N", "Mean", "SD", "Min", "Median", "Max"),
            [
                [label, str(row["count"]), number(row["mean"]), number(row["sd"])]
                + [number(row[part], "g") for part in ("min", "median", "max")]
                for group, label in GROUPS.items()
                if (row := q05[group])["count"]
            ],
            f"0 is strongly disagree, 4 strongly agree. AVG against RWA: {_verdict(q05['difference'])}",
        ),
        Section("Table 3. Mean absolute error", ("Factor", *columns), _compared(report["table_3"], LABELS)),
        Section(
            "Table 4. Mean distance from the predicted to the perceived profile",
            ("Distance", *columns),
            _compared(report["table_4"], _DISTANCES),
        ),
        Section(
            "Figure 5. Scores of the uploaded pictures",
            ("Factor", "Mean", "Median", *(f"{tenth / 10:g}–" for tenth in range(10))),
            [
                [LABELS[row["factor"]], *(number(row["summary"][part]) for part in ("mean", "median"))]
                + [str(count) for count in row["histogram"]]
                for row in report["figure_5"]
                if finished
            ],
            "The number of pictures in each tenth of the scale.",
            charts.get("figure_5"),
        ),
        Section(
            "Figure 6. Factors that fit badly (Q06)",
            ("Factor", *columns),
            _compared(report["figure_6"], LABELS, ".0%"),
            chart=charts.get("figure_6"),
        ),
        Section(
            "Figure 7. Predicted against perceived scores",
            ("", "Factor", "Predicted", "Perceived", "Change", "Shapiro-Wilk p", "Test"),
            [_perception(row) for row in report["figure_7"] if row["predicted"]["count"]],
            "* p<0.05, ** p<0.01, not corrected for the number of tests. A test needs three people.",
            charts.get("figure_7"),
        ),
        Section(
            "Behaviour",
            ("", *columns, "Median", "75%", "90%"),
            [_behaviour(name, row) for name, row in report["behaviour"].items() if row["overall"]["count"]],
        ),
        Section(
            "Answers",
            ("Question", "Answers"),
            [
                [name.upper(), "; ".join(f"{label}: {n / finished:.0%}" for label, n in counts.items() if n)]
                for name, counts in report["answers"].items()
                if finished
            ],
        ),
    ]
