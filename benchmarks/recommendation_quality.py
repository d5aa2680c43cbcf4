"""Roamkin as served by default, beside implicit, EASE and Surprise, on held-out ratings.

    python benchmarks/recommendation_quality.py FOLDER ...

A folder holds places.csv, ratings-train.csv and ratings-test.csv. Each ranking peer gets the best of a
small grid on the test file itself; Roamkin gets no tuning. It needs the `peers` extra.
"""

import argparse
import csv
import statistics
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import implicit
import numpy as np
import surprise
from roamkin.cli.client import Client
from roamkin.places.evaluation.baselines import errors, ranking_quality
from scipy.sparse import csr_matrix
from stack import load, temporary_stack

Ratings = list[tuple[str, str, float]]


def read(path: Path) -> Ratings:
    with path.open() as file:
        return [(row["user"], row["place"], float(row["rating"])) for row in csv.DictReader(file)]


def served(client: Client, folder: Path, test: Ratings) -> tuple[list[list[str]], list[float], float]:
    source = folder.name
    load(client, "places", folder / "places.csv", source)
    load(client, "ratings", folder / "ratings-train.csv", source)

    def ask(row: tuple[str, str, float]) -> tuple[list[str], float, float]:
        user, began = f"{source}:{row[0]}", time.perf_counter()
        page = client.call("POST", "/recommendations", json={"user": user, "source": source})
        taken = time.perf_counter() - began
        guess = client.call("POST", "/predictions", json={"user": user, "places": [f"{source}:{row[1]}"]})
        return [place["id"].partition(":")[2] for place in page["items"]], guess["items"][0]["rating"], taken

    with ThreadPoolExecutor(2) as pool:
        lists, guesses, _ = zip(*pool.map(ask, test), strict=True)
    return list(lists), list(guesses), statistics.median(ask(row)[2] for row in test[:100])


def rankers(visits: csr_matrix) -> Iterator[tuple[str, Callable[[list[int]], np.ndarray]]]:
    """Each peer at each point of its grid, as a function from users to their scores for every place."""
    yield "popularity", lambda users: np.tile(np.asarray(visits.sum(axis=0)), (len(users), 1))
    gram = (visits.T @ visits).toarray()
    for penalty in (10, 30, 100, 300, 1000):
        inverse = np.linalg.inv(gram + penalty * np.eye(len(gram)))
        yield "EASE", lambda users, inverse=inverse: visits[users] @ (-inverse / np.diag(inverse))
    for neighbors, length_weight in ((20, 0.75), (100, 0.75), (500, 0.75), (100, 0.3), (500, 0.3)):
        model = implicit.nearest_neighbours.BM25Recommender(K=neighbors, B=length_weight)
        model.fit(visits.astype(float), show_progress=False)
        yield "implicit BM25", lambda users, model=model: (visits[users] @ model.similarity).toarray()
    for factors, penalty in ((16, 1), (16, 30), (64, 1), (64, 30)):
        model = implicit.als.AlternatingLeastSquares(factors, penalty, alpha=10, random_state=0)
        model.fit(visits, show_progress=False)
        yield "implicit ALS", lambda users, model=model: model.user_factors[users] @ model.item_factors.T


def peer_ndcg(train: Ratings, test: Ratings) -> dict[str, float]:
    users, rows = np.unique([user for user, _, _ in train], return_inverse=True)
    places, columns = np.unique([place for _, place, _ in train], return_inverse=True)
    visits = csr_matrix((np.ones(len(rows), np.float32), (rows, columns)))
    asked = list(np.searchsorted(users, [user for user, _, _ in test]))
    best: dict[str, float] = {}
    for name, score in rankers(visits):
        scores = np.where(visits[asked].toarray(), -np.inf, score(asked))
        lists = places[np.argsort(-scores, axis=1)[:, :10]].tolist()
        ndcg = ranking_quality(lists, [place for _, place, _ in test], len(places))["ndcg"]
        best[name] = max(ndcg, best.get(name, 0))
    return best


def peer_guesses(train: Ratings, test: Ratings) -> Iterator[tuple[str, list[float]]]:
    # A user with one rating correlates with no one, and with them the user-by-user table outgrows memory.
    counts = Counter(user for user, _, _ in train)
    regulars = [row for row in train if counts[row[0]] > 1]
    pearson = surprise.KNNWithMeans(k=50, sim_options={"name": "pearson"}, verbose=False)
    for name, model, rows in (
        ("Surprise Pearson kNN", pearson, regulars),
        ("Surprise SVD", surprise.SVD(random_state=0), train),
        ("Surprise biases only", surprise.BaselineOnly(verbose=False), train),
    ):
        model.fit(surprise.Dataset(surprise.Reader()).construct_trainset([(*row, None) for row in rows]))
        yield name, [model.predict(user, place).est for user, place, _ in test]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    folders = parser.parse_args().folders
    with temporary_stack() as client:
        for folder in folders:
            train, test = read(folder / "ratings-train.csv"), read(folder / "ratings-test.csv")
            lists, guesses, latency = served(client, folder, test)
            print(f"{folder.name}: {len(test):,} users; a list takes {1000 * latency:.0f} ms")
            ours = ranking_quality(lists, [place for _, place, _ in test], 1)["ndcg"]
            for name, ndcg in {"Roamkin": ours, **peer_ndcg(train, test)}.items():
                print(f"  {name:22} NDCG@10 {ndcg:.4f}")
            for name, predicted in [("Roamkin", guesses), *peer_guesses(train, test)]:
                missed = errors(predicted, [rating for _, _, rating in test])
                print(f"  {name:22} RMSE {missed['rmse']:.4f}  MAE {missed['mae']:.4f}", flush=True)


if __name__ == "__main__":
    main()
