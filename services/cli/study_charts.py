"""The profile study's Figures 5-7."""

from typing import Any

import altair as alt

lazy from ..common.study_sections import GROUPS, LABELS, stars

_COLOURS = ["#2a6f97", "#e08e45"]
_FACTOR = alt.X("factor:N", title=None, axis=alt.Axis(labelAngle=0))


def _chart(rows: list[dict[str, Any]]) -> alt.Chart:
    return alt.Chart({"values": rows})


def _scores(report: dict[str, Any]) -> Any:
    rows = [
        {"factor": LABELS[row["factor"]], "from": tenth / 10, "to": (tenth + 1) / 10, "pictures": count}
        for row in report["figure_5"]
        for tenth, count in enumerate(row["histogram"])
    ]
    bars = (
        _chart(rows)
        .mark_bar(color=_COLOURS[0])
        .encode(
            alt.X("from:Q", bin="binned", title="Score", axis=alt.Axis(values=[0, 0.5, 1])),
            alt.X2("to:Q"),
            alt.Y("pictures:Q", title="Pictures"),
        )
    )
    return bars.properties(width=122, height=130).facet(column=alt.Column("factor:N", title=None))


def _disagreement(report: dict[str, Any]) -> Any:
    rows = [
        {"factor": LABELS[name], "group": GROUPS[group], "share": row[group]["mean"]}
        for name, row in report["figure_6"].items()
        for group in ("avg", "rwa")
    ]
    bars = (
        _chart(rows)
        .mark_bar()
        .encode(
            _FACTOR,
            alt.XOffset("group:N"),
            alt.Y("share:Q", title="Participants who ticked it", axis=alt.Axis(format="%")),
            alt.Color("group:N", title=None, scale=alt.Scale(range=_COLOURS)),
        )
    )
    return bars.properties(width=920, height=220)


def _perception(report: dict[str, Any]) -> Any:
    """Boxes from the lower to the upper quartile, with whiskers to the extremes."""
    kinds = ["predicted", "perceived"]
    rows = [
        {"group": GROUPS[row["group"]], "factor": LABELS[row["factor"]], "kind": kind, **row[kind]}
        | {"stars": stars(row["difference"]) if kind == "perceived" else ""}
        for row in report["figure_7"]
        for kind in kinds
        if row[kind]["count"]
    ]
    base = _chart(rows).encode(_FACTOR).properties(width=880, height=170)
    boxes = base.encode(alt.XOffset("kind:N", sort=kinds))
    colour = alt.Color("kind:N", title=None, scale=alt.Scale(domain=kinds, range=_COLOURS))
    return alt.layer(
        boxes.mark_rule().encode(
            alt.Y("min:Q", title="Score", scale=alt.Scale(domain=[0, 1])), alt.Y2("max:Q")
        ),
        boxes.mark_bar().encode(alt.Y("q1:Q"), alt.Y2("q3:Q"), colour),
        boxes.mark_tick(color="black", thickness=2).encode(alt.Y("median:Q")),
        base.mark_text(size=20).encode(y=alt.value(0), text="stars:N"),
    ).facet(row=alt.Row("group:N", title=None, sort=list(GROUPS.values())))


def charts(report: dict[str, Any]) -> dict[str, dict[str, Any]]:
    figures = {"figure_5": _scores, "figure_6": _disagreement, "figure_7": _perception}
    return {name: draw(report).to_dict() for name, draw in figures.items()}
