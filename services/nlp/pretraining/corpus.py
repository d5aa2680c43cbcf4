"""The documents to pretrain on, and their tokens."""

import re
import zlib
from array import array
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from ...common.batches import by_size
from ...common.problems import Invalid
from ...common.tables import Columns, read_table, tidy
from ...common.tables.decoding import decode
from ...common.tables.unpacking import gunzip
from ..sentences import sentences

Ids = NDArray[np.int64]
TEXT_HEADINGS = ("review", "review text", "review body", "body", "content", "comment", "description")


def read_documents(name: str, content: bytes, column: str = "") -> list[str]:
    """A table's text column. In a .txt file blank lines part the documents, or else line ends do."""
    if column or not name.lower().removesuffix(".gz").endswith(".txt"):
        columns = Columns({"text": TEXT_HEADINGS}, ["text"], {"text": column} if column else {})
        return [row.fields["text"] for row in read_table(name, content, columns).rows if "text" in row.fields]
    text = tidy(decode(name, gunzip(name, content))[0])
    blocks, lines = re.split(r"\n\s*\n", text), text.split("\n")
    # A stray blank line, as under a title, does not make two documents of a list.
    return list(filter(str.strip, blocks if 1000 * (len(blocks) - 1) > max(len(lines), 2000) else lines))


def is_held_out(document: str) -> bool:
    """One in twenty, by its text: copies stay on one side, and so does a document after a resume."""
    return zlib.crc32(document.encode()) % 20 == 0


@dataclass(frozen=True)
class Corpus:
    """Tokens laid end to end, which holds millions of reviews in four bytes a token."""

    tokens: NDArray[np.int32]
    sentence_edges: Ids
    """Where in `tokens` each sentence starts, and the last one ends."""
    document_edges: Ids
    """The number of each document's first sentence, and the count of all."""

    @property
    def documents(self) -> int:
        return len(self.document_edges) - 1


def tokenise(documents: Iterable[str], tokens_of: Callable[[Sequence[str]], list[list[int]]]) -> Corpus:
    tokens, sentence_edges, document_edges = array("i"), array("q", [0]), array("q", [0])
    for part in by_size(documents, len, 1_000_000):
        split = [sentences(document) for document in part]
        encoded = iter(tokens_of([*document for document in split]))
        for document in split:
            for ids in filter(None, islice(encoded, len(document))):
                tokens.extend(ids)
                sentence_edges.append(len(tokens))
            if len(sentence_edges) - 1 > document_edges[-1]:
                document_edges.append(len(sentence_edges) - 1)
    if len(document_edges) < 3:
        raise Invalid(
            "The corpus is too small to hold some of it out: give a few hundred different documents or more."
        )
    return Corpus(np.asarray(tokens), np.asarray(sentence_edges), np.asarray(document_edges))
