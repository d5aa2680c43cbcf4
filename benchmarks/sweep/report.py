"""The sweep's figures as Markdown, with the worst gaps first."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
from tabular import markdown

from .timing import Figure

WORST = 20
Worlds = Mapping[str, Sequence[Figure]]
"""Smallest first."""

_KEY = """Times are in ms, and leave out the first call unless it is the only one. A ratio is of medians, to a
baseline that was called in turn with the case: for routes and pages a bare Flask route that reads one row,
and for commands `python -c pass`. A route that starts a job is timed until it answers. Memory is the peak
during the first call, of the whole stack and any command."""


def _warm(seconds: Sequence[float]) -> Sequence[float]:
    return seconds[1:] or seconds


def median(figure: Figure) -> float:
    return 1000 * float(np.median(_warm(figure.seconds)))


def _kind(figure: Figure) -> str:
    if figure.fault or figure.skipped:
        return "Untimed"
    actor = figure.step.split()[0]
    return {"page": "Pages", "roamkin": "Commands", "job": "Jobs"}.get(actor, "Routes")


def _code(step: str) -> str:
    return f"`{step if len(step) < 90 else step[:87] + '...'}`"


def table(title: str, headings: Sequence[str], rows: Collection[Sequence[object]]) -> str:
    return f"{title}\n\n{markdown(headings, rows, 1)}".strip() if rows else ""


def _baselines(figures: Sequence[Figure]) -> dict[tuple[str, bool], float]:
    """A story's baseline calls are pooled, since a step that runs once has only one."""
    pooled: dict[tuple[str, bool], list[float]] = {}
    for figure in figures:
        pooled.setdefault((figure.story, _kind(figure) == "Commands"), []).extend(figure.baseline)
    return {key: 1000 * float(np.median(seconds)) for key, seconds in pooled.items() if seconds}


def _calls(figures: Sequence[Figure], kind: str) -> list[list[object]]:
    baselines, rows = _baselines(figures), []
    for figure in (figure for figure in figures if _kind(figure) == kind):
        base, warm = baselines[figure.story, kind == "Commands"], _warm(figure.seconds)
        times = (median(figure), 1000 * np.percentile(warm, 95), 1000 * figure.seconds[0], base)
        rows.append([_code(figure.step), times[0] / base, *times, len(warm), f"{figure.peak / 1e9:.2f}"])
    return sorted(rows, key=lambda row: -row[1])


def _jobs(figures: Sequence[Figure]) -> list[list[object]]:
    rows = []
    for job in sorted((figure for figure in figures if _kind(figure) == "Jobs"), key=median, reverse=True):
        (amount, unit), seconds = job.work, job.seconds[0]
        rows.append(
            [_code(job.step), f"{amount:,} {unit}", seconds, amount / seconds, f"{job.peak / 1e9:.2f}"]
        )
    return rows


def _growth(worlds: Worlds) -> list[list[object]]:
    timed = [
        {(figure.story, figure.step): median(figure) for figure in figures if _kind(figure) != "Untimed"}
        for figures in worlds.values()
    ]
    rows = [
        [_code(key[1]), timed[-1][key] / timed[0][key], *(one[key] for one in timed)]
        for key in timed[0]
        if all(key in one for one in timed)
    ]
    return sorted(rows, key=lambda row: -row[1]) if len(worlds) > 1 else []


def _worst(worlds: Worlds, *kinds: str) -> list[list[object]]:
    """Of the cases that were repeated, each in the world where it is worst."""
    gaps = [
        [row[0], world, *row[1:4]]
        for world, figures in worlds.items()
        for kind in kinds
        for row in _calls([figure for figure in figures if len(figure.seconds) > 1], kind)
    ]
    worst = {}
    for row in sorted(gaps, key=lambda row: -row[2]):
        worst.setdefault(row[0], row)
    return list(worst.values())[:WORST]


def summary(worlds: Worlds) -> list[str]:
    every = [(world, figure) for world, figures in worlds.items() for figure in figures]
    faults = [(world, _code(one.step), " ".join(one.fault.split())) for world, one in every if one.fault]
    untimed = {_code(one.step): one.skipped for _, one in every if one.skipped}
    gap = ("Case", "World", "Ratio", "Median", "p95")
    return [
        _KEY,
        table("## Failed", ("World", "Case", "What happened"), faults),
        table("## The worst gaps: routes and pages", gap, _worst(worlds, "Routes", "Pages")),
        table("## The worst gaps: commands", gap, _worst(worlds, "Commands")[:5]),
        table("## What grows most with the world", ("Case", "Growth", *worlds), _growth(worlds)[:WORST]),
        table("## Not timed here", ("Case", "Why"), untimed.items()),
    ]


def details(worlds: Worlds) -> list[str]:
    headings = ("Case", "Ratio", "Median", "p95", "First", "Baseline", "Calls", "GB")
    sections = []
    for world, figures in worlds.items():
        for kind in ("Routes", "Pages", "Commands"):
            sections.append(table(f"## {kind}: {world}", headings, _calls(figures, kind)))
        sections.append(
            table(f"## Jobs: {world}", ("Job", "Work", "Seconds", "A second", "GB"), _jobs(figures))
        )
    return sections
