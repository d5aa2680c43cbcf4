"""The shipped sentiment model, through the gateway, on texts that it was not fitted on.

    python benchmarks/sentiment.py DATA/reviews

It starts its own stack. The baseline is TF-IDF of words and word pairs, fitted on the same training texts.
"""

import argparse
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
from roamkin.cli.client import Client
from roamkin.nlp.sentiment.corpora import Labelled, all_labelled
from roamkin.nlp.sentiment.metrics import accuracy, calibration_error, macro_f1
from roamkin.nlp.sentiment.wording import Wording
from stack import temporary_stack
from tabular import markdown

SHORT = 25
"""Words."""


def served(client: Client, texts: list[str]) -> np.ndarray:
    replies = [
        client.call("POST", "/text/sentiment", json={"texts": texts[at : at + 256]})
        for at in range(0, len(texts), 256)
    ]
    return np.array([list(item["scores"].values()) for reply in replies for item in reply["items"]])


def groups_of(one: Labelled) -> list[str]:
    words = len(one.text.split())
    if one.corpus == "written-languages":
        return [one.corpus, f"{one.corpus}: {one.language}"]
    if one.corpus == "booking-halves":
        return [one.corpus, *[f"{one.corpus}: 3 to 5 words"] * (words <= 5)]
    return [
        one.corpus,
        *[f"{one.corpus}: up to {SHORT} words"] * (words <= SHORT and "written" not in one.corpus),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    starred = [one for one in all_labelled(parser.parse_args().folder) if one.example.stars]
    seen, held = ([one for one in starred if one.part == part] for part in ("fit", "test"))
    hotels = [one.text for one in held if one.corpus == "hotels"]
    held.sort(key=lambda one: one.corpus != "hotels")
    with temporary_stack() as client:
        began = time.perf_counter()
        first = served(client, hotels)
        print(f"{len(hotels) / (time.perf_counter() - began):.0f} hotel reviews a second\n")
        scores = np.concatenate([first, served(client, [one.text for one in held[len(hotels) :]])])
    baseline = Wording.fit([one.text for one in seen], [one.label for one in seen]).logits(
        [one.text for one in held]
    )
    classes, groups = np.array([one.label for one in held]), defaultdict(list)
    for at, one in enumerate(held):
        for group in groups_of(one):
            groups[group].append(at)
    table = []
    for group, rows in sorted(groups.items()):
        truth, ours = classes[rows], scores[rows]
        both = (macro_f1(truth, ours), macro_f1(truth, baseline[rows]))
        table.append((group, len(rows), *both, accuracy(truth, ours), calibration_error(truth, ours)))
    print(markdown(("", "Texts", "Macro-F1", "TF-IDF's", "Accuracy", "Calibration error"), table))


if __name__ == "__main__":
    main()
