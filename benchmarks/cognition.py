"""How well alpha is learnt and neighbours are found: on real pairs, and with simulated users.

    python benchmarks/cognition.py FOLDER

The folder holds places.csv and pairs.csv. A simulated user has known weights, names a place and a
country, sees four suggestions, and picks from all that country's places with logit noise.
"""

import argparse
from functools import cache
from pathlib import Path

import numpy as np
from roamkin.cli.client import Client
from roamkin.places.cognition.similarity import EQUAL, FEATURES, in_order, paper_alpha, similarity
from scipy.special import softmax
from stack import load, temporary_stack

PICKS = 20
SOURCE = "real"


class World:
    def __init__(self, client: Client) -> None:
        self.client = client
        self.random = np.random.default_rng(0)
        places = list(client.all("/places"))
        countries = sorted({place["country"] for place in places})
        self.questions = [
            (place["id"], country) for place in places for country in countries if country != place["country"]
        ]
        self.options = cache(self._options)

    def _similar(self, place: str, **query: object) -> list[dict]:
        return self.client.call("GET", f"/places/{place}/similar", fields=query)["items"]

    def _options(self, place: str, country: str) -> tuple[list[str], np.ndarray]:
        found = self._similar(place, country=country, limit=200)
        return [option["id"] for option in found], np.array(
            [in_order(option["features"]) for option in found]
        )

    def draw(self, count: int) -> list[tuple[str, str]]:
        return [self.questions[at] for at in self.random.choice(len(self.questions), count, replace=False)]

    def act(self, user: str, weights: np.ndarray, decisiveness: float) -> dict:
        for place, country in self.draw(PICKS):
            shown = [option["id"] for option in self._similar(place, country=country, user=user)]
            ids, features = self.options(place, country)
            pick = self.random.choice(ids, p=softmax(decisiveness * similarity(features, weights)))
            pair = {"user": user, "place": place, "similar_place": pick, "shown": shown}
            learnt = self.client.call("POST", "/pairs", json=pair)
        return learnt

    def top_four_chance(
        self, questions: list, weights: np.ndarray, decisiveness: float, alpha: np.ndarray
    ) -> float:
        chances = []
        for question in questions:
            features = self.options(*question)[1]
            chance = softmax(decisiveness * similarity(features, weights))
            chances.append(chance[np.argsort(-similarity(features, alpha))[:4]].sum())
        return float(np.mean(chances))

    def erase(self, users: list[str]) -> None:
        for job in [self.client.call("DELETE", f"/users/{user}") for user in users]:
            self.client.follow(job, "Erasing")


def learning(world: World, decisiveness: float, count: int = 40) -> None:
    fresh, users, rates = world.draw(100), [f"learner:{number}" for number in range(count)], []
    for user in users:
        weights = world.random.dirichlet(EQUAL / 2)
        learnt = world.act(user, weights, decisiveness)
        alphas = (EQUAL, paper_alpha(in_order(learnt["pattern"])), in_order(learnt["alpha"]), weights)
        rates.append([world.top_four_chance(fresh, weights, decisiveness, alpha) for alpha in alphas])
    world.erase(users)
    equal, paper, ours, true = np.mean(rates, axis=0)
    closed = (ours - equal) / (true - equal)
    print(
        f"Simulated, decisiveness {decisiveness}: top four with equal weights {equal:.3f}, the paper's alpha"
    )
    print(f"  {paper:.3f}, ours {ours:.3f}, true weights {true:.3f}; gap closed {closed:.0%}")


def evaluate(client: Client) -> dict:
    return client.follow(client.call("POST", "/evaluations/places", json={}), "Evaluating")["pairs"]


def groups(world: World, decisiveness: float, size: int = 12) -> None:
    for at, feature in enumerate(FEATURES):
        for number in range(size):
            world.act(
                f"{feature}:{number}",
                world.random.dirichlet(0.3 + 20 * np.eye(len(FEATURES))[at]),
                decisiveness,
            )
    print(f"Simulated, five groups of {size} who each heed one feature, decisiveness {decisiveness}:")
    for row in evaluate(world.client)["neighbors"]:
        print(
            "  {method:18} {neighbors:3} MAE {mae:.4f}  RMSE {rmse:.4f}  top four {hit_rate:.3f}".format(
                **row
            )
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    with temporary_stack() as client:
        for kind in ("places", "pairs"):
            load(client, kind, folder / f"{kind}.csv", SOURCE)
        for row in evaluate(client)["suggestions"]:
            print("Real pairs, {method}: top four {hit_rate:.3f} ({low:.2f} to {high:.2f})".format(**row))
        world = World(client)
        world.erase(
            [
                node["label"]
                for node in client.call("GET", "/network?users=200")["nodes"]
                if node["layer"] == "user"
            ]
        )
        for decisiveness in (15, 40):
            learning(world, decisiveness)
        groups(world, 40)


if __name__ == "__main__":
    main()
