"""Cutting a review into sentences, in any script."""

import re

_BREAK = re.compile(
    r"""
    (?<!\s)\s*\n\s*
    | (?<=[。！？؟।])(?![。！？؟।」』）])\s*
    | (?<=[.!?…])(?<!\b[A-Z]\.)(?<!\b(?:Mr|Ms|Dr|St|Mt|vs)\.)
      (?<!\b(?:Mrs|Ave|e\.g|i\.e|a\.m|p\.m)\.)\s+(?![.!?])
    | (?<=[.!?]["”»)])\s+
    | (?<=[^\W\d_]{2}[.!?])(?=[A-ZÀ-Þ][a-zß-ÿ '])  # Scraped text often loses the space after a full stop.
    """,
    re.VERBOSE,
)


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Where each sentence starts and ends."""
    edges = [0, *(edge for found in _BREAK.finditer(text) for edge in found.span()), len(text)]
    return [
        (start, end) for start, end in zip(edges[::2], edges[1::2], strict=True) if text[start:end].strip()
    ]


def sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text)]
