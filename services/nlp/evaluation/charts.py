"""The report's charts, as Vega-Lite specifications."""

from collections.abc import Sequence
from typing import Any

import altair as alt
import numpy as np

from ...common.arrays import Matrix
from ..topics.results import Topics
from .comparison import Findings, Photo

Spec = dict[str, Any]
COLOURS = ("#0f6b66", "#d9772b", "#3f7fd1", "#9b59b0", "#c2413b", "#6b7d2a")
_SOFT, _LINE = "#586668", "#ece7dc"
_STYLE = {
    "font": "system-ui, sans-serif",
    "background": "transparent",
    "view": {"stroke": _LINE},
    "axis": {"gridColor": _LINE, "domain": False, "ticks": False, "labelPadding": 6, "labelFontSize": 11}
    | {"labelColor": _SOFT, "titleColor": _SOFT, "titleFontWeight": 400, "titleFontSize": 12},
    "header": {"labelFontSize": 13, "labelFontWeight": 600},
    "legend": {"orient": "bottom", "labelLimit": 400, "labelFontSize": 12, "labelColor": _SOFT},
}


def colour_of(number: int) -> str:
    return COLOURS[number % len(COLOURS)]


def _chart(rows: list[dict[str, Any]]) -> alt.Chart:
    return alt.Chart(alt.InlineData(rows))


def _spec(chart: Any) -> Spec:
    return {**chart.to_dict(validate=False), "config": _STYLE}


def _by_encoder(findings: Sequence[Findings]) -> alt.Color:
    names = [found.encoder for found in findings]
    return alt.Color("encoder:N", title=None).scale(
        domain=names, range=list(map(colour_of, range(len(names))))
    )


def roc_chart(findings: Sequence[Findings], task: int, labels: Sequence[str]) -> Spec:
    rows = [
        {"encoder": found.encoder, "class": label, "step": step, "false": false, "true": true}
        for found in findings
        for label, curve in zip(labels, found.scores[task].curves, strict=True)
        for step, (false, true) in enumerate(curve.round(4).tolist())
    ]
    curves = (
        _chart(rows)
        .mark_line(strokeWidth=2)
        .encode(
            alt.X("false:Q", title="False positive rate").axis(tickCount=5),
            alt.Y("true:Q", title="True positive rate").axis(tickCount=5),
            _by_encoder(findings),
            alt.Order("step:Q"),
            alt.Column("class:N", title=None),
        )
    )
    return _spec(curves.properties(width=315, height=250))


def photo_chart(photos: Sequence[Photo], points: Matrix) -> Spec:
    """The page supplies the data set `photos`, once for all charts."""
    rows = [{"at": at, "x": x, "y": y} for at, (x, y) in enumerate(points.astype(float).round(4).tolist())]
    side = int(np.clip(330 / np.sqrt(len(photos)), 16, 56))
    scale = alt.Scale(domain=[-0.07, 1.07], nice=False)
    chart = (
        _chart(rows)
        .transform_lookup("at", from_=alt.LookupData(alt.NamedData("photos"), "at", ["name", "tags", "url"]))
        .mark_image(width=side, height=side, aria=False)
        .encode(
            alt.X("x:Q", axis=None, scale=scale),
            alt.Y("y:Q", axis=None, scale=scale),
            url="url:N",
            tooltip=[alt.Tooltip("name:N", title="Photo"), alt.Tooltip("tags:N", title="Tags")],
        )
    )
    zoom = alt.selection_interval(bind="scales", zoom="wheel![event.shiftKey]")
    return _spec(chart.add_params(zoom).properties(width="container", height=490))


def topic_board(topics: Topics, colour: str) -> Spec:
    """Its signal `topic` holds the number of the topic that was clicked."""
    chosen = alt.param("topic", value=1)
    is_chosen = "datum.topic == topic"
    centres = _chart(
        [
            {"topic": number, "x": one.x, "y": one.y, "size": one.size, "words": ", ".join(one.words[:5])}
            for number, one in enumerate(topics.topics, 1)
        ]
    ).encode(
        alt.X("x:Q", title="First principal component")
        .scale(padding=40, nice=False)
        .axis(labels=False, tickCount=4),
        alt.Y("y:Q", title="Second principal component")
        .scale(padding=40, nice=False)
        .axis(labels=False, tickCount=4),
        tooltip=["topic:O", "size:Q", "words:N"],
    )
    bubbles = centres.mark_circle(color=colour, stroke="white", cursor="pointer").encode(
        alt.Size("size:Q", legend=None).scale(range=[0, 2600], zero=True),
        opacity=alt.when(is_chosen).then(alt.value(1)).otherwise(alt.value(0.3)),
    )
    numbers = centres.mark_text(fontWeight=600, cursor="pointer").encode(
        text="topic:O", color=alt.when(is_chosen).then(alt.value("white")).otherwise(alt.value("#1e2a2c"))
    )
    rows = [
        {"topic": number, "rank": rank, "word": used.word, "count": count, "in": where}
        for number, one in enumerate(topics.topics, 1)
        for rank, used in enumerate(one.frequencies)
        for where, count in (("All texts", used.overall), ("This topic", used.in_topic))
    ]
    bars = (
        _chart(rows)
        .transform_filter(is_chosen)
        .mark_bar(cornerRadiusEnd=2)
        .encode(
            alt.X("count:Q", title="Uses", stack=None).axis(tickMinStep=1, tickCount=6, format="d"),
            alt.Y("word:N", title=None, sort=alt.EncodingSortField("rank", "min")).axis(
                labelFontSize=13, minExtent=110, labelLimit=104
            ),
            alt.Color("in:N", title=None, legend=alt.Legend(orient="bottom")).scale(
                domain=["This topic", "All texts"], range=[colour, "#d8d3c6"]
            ),
            tooltip=["word:N", "in:N", "count:Q"],
        )
    )
    sides = (bubbles + numbers).properties(width=480, height=360), bars.properties(width=320, height=360)
    return _spec(alt.hconcat(*sides, spacing=20).add_params(chosen))


def similarity_chart(findings: Sequence[Findings]) -> Spec:
    rows = [
        {"encoder": found.encoder, "cosine": round((one.low + one.high) / 2, 3), "share": one.share}
        for found in findings
        for one in found.distribution.bins
    ]
    chart = (
        _chart(rows)
        .mark_area(opacity=0.45, interpolate="step")
        .encode(
            alt.X("cosine:Q", title="Cosine of two words").scale(domain=[-1, 1]).axis(tickCount=10),
            alt.Y("share:Q", title="Share of pairs", stack=None).axis(format="%", tickCount=5),
            _by_encoder(findings),
        )
    )
    return _spec(chart.properties(width="container", height=240))
