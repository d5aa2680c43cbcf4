"""Simulated users whose own profiles differ from the predicted ones by a known offset and slope."""

from dataclasses import dataclass
from datetime import UTC, datetime

import numpy as np
from roamkin.common.corrections import Correction
from roamkin.common.factors import Factors
from roamkin.profiler.corrections.calibration import Calibration

BIAS = Calibration(
    np.array([0.15, 0.05, -0.08, 0.06, 0.1, 0.12, 0.0]), np.array([0.8, 1.0, 1.2, 0.9, 1.0, 1.25, 0.75])
)
NONE = Calibration.neutral()


@dataclass(frozen=True)
class Crowd:
    size: int = 1000
    noise: float = 0.1
    attention: float = 1
    """The chance that someone looks at a slider."""
    tolerance: float = 0
    """They leave a slider that is off by less than their own threshold, which is up to twice this."""
    trolls: float = 0
    trick: str = "ends"
    site: str = "site"

    def corrections(self, seed, bias=BIAS, serving=NONE, model="pictures"):
        random = np.random.default_rng(seed)
        predicted = predictions(random, self.size)
        shown = serving.apply(predicted)
        own = np.clip(bias.line(predicted) + random.normal(0, self.noise, shown.shape), 0, 1).round(2)
        bothered = np.abs(own - shown) > random.uniform(0, 2 * self.tolerance, (self.size, 1))
        adjusted = np.where(bothered & (random.random(shown.shape) < self.attention), own, shown)
        tricks = {
            "ends": np.zeros_like(shown),
            "random": random.random(shown.shape),
            "opposite": 1 - own,
            "nudge": np.clip(shown - 0.15, 0, 1),
        }
        adjusted = np.where(random.random((self.size, 1)) < self.trolls, tricks[self.trick], adjusted)
        return [
            Correction(
                user=f"{self.site}:{seed}-{at}",
                model=model,
                uncalibrated=Factors.of(predicted[at]),
                shown=Factors.of(shown[at]),
                adjusted=Factors.of(adjusted[at]),
                made_at=datetime.now(UTC),
            )
            for at in range(self.size)
        ]


def predictions(random, count):
    return random.beta(2, 2.5, (count, 7))


def removed(calibration, bias=BIAS):
    """The share of the mean absolute bias that is gone, for travellers whom no fit has seen."""
    fresh = predictions(np.random.default_rng(999), 5000)
    truth = bias.apply(fresh)
    return 1 - np.abs(calibration.apply(fresh) - truth).mean() / np.abs(fresh - truth).mean()
