"""Aspect sentiment: against annotated sentences, and against the sub-ratings of hotels' guests.

    python benchmarks/aspects.py DATA/reviews

It starts its own stack for the second part.
"""

import argparse
import re
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
from roamkin.nlp.sentiment import corpora
from roamkin.nlp.sentiment.opinions import MENTIONED
from roamkin.nlp.sentiment.scale import ASPECTS
from roamkin.nlp.sentiment.shipped import shipped
from roamkin.nlp.sentiment.wording import Wording
from stack import load, temporary_stack
from tabular import markdown

KEYWORDS = {
    "room": r"rooms?|beds?|bathroom|shower|suite|pillows?|tv",
    "cleanliness": r"clean\w*|dirty|spotless|filthy|stain\w*|mou?ld\w*|dust\w*",
    "service": r"staff|service|waiter|waitress|server|reception\w*|concierge|helpful|friendly|rude|guide",
    "food": r"food|breakfast|meals?|dish\w*|menu|delicious|tasty|wine|drinks?|dinner|lunch|pizza|sushi",
    "value": r"\w*price\w*|value|expensive|cheap\w*|worth|money|cost\w*|bargain|deal",
    "location": r"locat\w*|walk\w*|close|near\w*|central|convenient\w*|metro|subway",
    "facilities": r"pool|gym|spa|parking|lifts?|elevators?|wi-?fi|internet|lobby|toilets?",
    "atmosphere": r"atmosphere|ambi[ae]nce|decor\w*|vibe|co[sz]y|charm\w*|romantic",
    "crowds": r"\w*crowd\w*|queue\w*|packed|busy|lines?",
    "noise": r"nois\w*|quiet|loud",
    "sights": r"views?|exhibit\w*|scenery|collection|rides?|show",
}
SUB_RATINGS = {
    "room": "rooms",
    "cleanliness": "cleanliness",
    "service": "service",
    "value": "value",
    "location": "location",
}
FEWEST_GUESTS = 10


def f1(found: set[tuple], true: set[tuple]) -> float:
    return 2 * len(found & true) / (len(found) + len(true))


def on_sentences(folder: Path) -> None:
    """The baseline finds aspects by keyword, and takes the sentence's polarity from a model of its words."""
    reviews = [*corpora.aspects(folder), *corpora.written()]
    lessons = [
        (sentence, label)
        for one in reviews
        if one.part == "fit"
        for sentence, opinions in zip(one.example.sentences, one.example.opinions, strict=True)
        for label in opinions.values()
        if label >= 0
    ]
    wording = Wording.fit(*zip(*lessons, strict=True))
    table = []
    for corpus in sorted({one.corpus for one in reviews if any(one.example.opinions)}):
        held = [one.example for one in reviews if (one.corpus, one.part) == (corpus, "test")]
        sentences = [sentence for example in held for sentence in example.sentences]
        labels = [opinions for example in held for opinions in example.opinions]
        true = {
            (at, aspect, label)
            for at, row in enumerate(labels)
            for aspect, label in row.items()
            if label >= 0
        }
        annotated = {aspect for _, aspect, _ in true}
        readings = shipped().reader.read([example.sentences for example in held])
        mentioned = np.concatenate([reading.mentioned for reading in readings])
        polarity = np.concatenate([reading.polarity for reading in readings]).argmax(2)
        ours = {
            (at, ASPECTS[aspect], polarity[at, aspect])
            for at, aspect in np.argwhere(mentioned > MENTIONED)
            if ASPECTS[aspect] in annotated
        }
        worded = wording.logits(sentences).argmax(1)
        keyed = {
            (at, aspect, worded[at])
            for at, sentence in enumerate(sentences)
            for aspect in annotated
            if re.search(rf"\b({KEYWORDS[aspect]})\b", sentence, re.I)
        }
        figures = [
            f1({one[:n] for one in found}, {one[:n] for one in true})
            for n in (2, 3)
            for found in (ours, keyed)
        ]
        table.append((corpus, len(true), *figures))
    print(markdown(("F1", "Opinions", "Aspect", "By keyword", "Aspect and polarity", "By keyword"), table))


def beyond(values: np.ndarray, stars: np.ndarray) -> np.ndarray:
    return values - np.polyval(np.polyfit(stars, values, 1), stars)


def on_hotels(folder: Path) -> None:
    guests = defaultdict(list)
    for one in corpora.starred(folder):
        if (one.corpus, one.part) == ("hotels", "test"):
            guests[one.place].append(one.ratings)
    with temporary_stack() as client:
        load(client, "places", folder / "hotels-places.csv", "hotels")
        began = time.perf_counter()
        load(client, "reviews", folder / "hotels-test.csv.gz", "hotels")
        stored = time.perf_counter() - began
        while client.call("GET", "/text/status")["waiting"]:
            time.sleep(1)
        count = sum(map(len, guests.values()))
        print(
            f"{count:,} reviews stored in {stored:.1f} s and analysed in {time.perf_counter() - began:.0f} s"
        )
        summaries = {
            hotel: client.call("GET", f"/places/hotels:{hotel}/opinions?similar=0") for hotel in guests
        }
    print("Pearson's r with the mean sub-rating:\n")
    table = []
    for aspect, column in SUB_RATINGS.items():
        rows = []
        for hotel, ratings in guests.items():
            given = [float(row[column]) for row in ratings if float(row.get(column, 0)) > 0]
            scores = [one["score"] for one in summaries[hotel]["aspects"] if one["aspect"] == aspect]
            if len(given) >= FEWEST_GUESTS and scores:
                rows.append((np.mean(given), scores[0], summaries[hotel]["stars"]))
        truth, ours, stars = np.array(rows).T
        by_ours, by_stars = np.corrcoef([truth, ours, stars])[0, 1:]
        partial = np.corrcoef(beyond(truth, stars), beyond(ours, stars))[0, 1]
        both = np.sqrt(by_stars**2 + (1 - by_stars**2) * partial**2)
        table.append((aspect, len(rows), by_ours, by_stars, both, partial))
    print(markdown(("Aspect", "Hotels", "Our score", "Stars alone", "Both", "Stars held equal"), table, 2))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    on_sentences(folder)
    on_hotels(folder)
