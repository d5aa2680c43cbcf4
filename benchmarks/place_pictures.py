"""How near a destination's factors come to its scores from its text, its pictures, and both.

    python benchmarks/place_pictures.py PHOTOS WORK

The arguments and the split are those of paper_recipe.py. The blend's constants were chosen on the
training destinations, each scored by heads that had not seen it.
"""

import argparse
from pathlib import Path

import numpy as np
from photo_split import Photo, albums, clip_encoder, clip_vectors, split
from roamkin.common.factors import place_words
from roamkin.places.pictured import blended
from roamkin.profiler.examples import concept_bank
from roamkin.profiler.fitting import FOLDS, fit_picture_head
from roamkin.profiler.heads import Heads
from sklearn.model_selection import KFold
from tabular import read_rows

DRAWS = 50


def report(title: str, pictures: list[np.ndarray], texts: np.ndarray, true: np.ndarray) -> None:
    print(f"\n{len(true)} {title} destinations: MAE from text alone {np.abs(texts - true).mean():.3f}")
    draw, shares = np.random.default_rng(0), np.linspace(0, 1, 21)
    for count in (1, 3, 7, 25):
        seen = np.array(
            [[draw.permutation(one)[:count].mean(axis=0) for one in pictures] for _ in range(DRAWS)]
        )
        errors = [np.abs((1 - share) * texts + share * seen - true).mean() for share in shares]
        both = np.abs(blended(texts, seen, count) - true).mean()
        print(
            f"  {count:2} pictures: alone {errors[-1]:.3f}, with the text {both:.3f}; "
            f"their best share is {shares[np.argmin(errors)]:.2f}, for {min(errors):.3f}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("photos", type=Path)
    parser.add_argument("work", type=Path)
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    encoder, text_head, (train, test) = clip_encoder(), Heads.load().text, split(options.photos)
    bank, rows = concept_bank(encoder), read_rows(options.photos / "destinations.csv")
    words = {row["id"]: place_words(row["name"], "destination", row["description"]) for row in rows}

    def side(some: list[Photo], kept: str) -> tuple[list[np.ndarray], np.ndarray, np.ndarray]:
        vectors, scores = albums(some, clip_vectors(some, encoder, options.work / kept)[0])
        texts = [words[name] for name in dict.fromkeys(photo.destination for photo in some) if name]
        return vectors, text_head.factors(encoder.texts(texts)), scores

    seen, texts, scores = side(train, "train.npz")
    guesses = {}
    for fit, fold in KFold(FOLDS, shuffle=True, random_state=0).split(seen):
        head = fit_picture_head([seen[at] for at in fit], scores[fit], bank)
        guesses |= {at: head.factors(seen[at], bank) for at in fold}
    report("training", [guesses[at] for at in range(len(seen))], texts, scores)
    head = fit_picture_head(seen, scores, bank)
    unseen, texts, scores = side(test, "test.npz")
    report("held-out", [head.factors(album, bank) for album in unseen], texts, scores)


if __name__ == "__main__":
    main()
