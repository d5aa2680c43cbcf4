"""How much of a known bias recalibration removes, with simulated users. It needs no server.

python benchmarks/recalibration.py [--runs 10]
"""

import argparse
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from roamkin.profiler.corrections.calibration import Calibration
from roamkin.profiler.corrections.election import challenge

sys.path.append(str(Path(__file__).parents[1]))
from tests.profiler.travellers import BIAS, NONE, Crowd, removed

MIXED = Crowd(attention=0.7, tolerance=0.07, trolls=0.1)
PAPER = Calibration(np.full(7, 0.055), np.ones(7))
CASES = {
    "Everyone moves every slider": (Crowd(), BIAS),
    "They look at three sliders in seven": (Crowd(attention=3 / 7), BIAS),
    "They move only what is clearly off": (Crowd(tolerance=0.1), BIAS),
    "Both habits, and 10% set all to zero": (MIXED, BIAS),
    "... 10% answer at random": (replace(MIXED, trick="random"), BIAS),
    "... 10% answer the opposite": (replace(MIXED, trick="opposite"), BIAS),
    "... 10% lower all by 0.15 together": (replace(MIXED, trick="nudge"), BIAS),
    "... 25% set all to zero": (replace(MIXED, trolls=0.25), BIAS),
    "Both habits, 10% at zero, 300 users": (replace(MIXED, size=300), BIAS),
    "Both habits, 10% at zero, 80 users": (replace(MIXED, size=80), BIAS),
    "Both habits, 10% at zero, a bias of only 0.055": (MIXED, PAPER),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--first-seed", type=int, default=100)
    given = parser.parse_args()
    print("| Users (1,000 unless stated) | Bias removed | Worst run | Promoted |\n|---|---|---|---|")
    for name, (crowd, bias) in CASES.items():
        seeds = range(given.first_seed, given.first_seed + given.runs)
        outcomes = [challenge(crowd.corrections(seed, bias), NONE) for seed in seeds]
        shares = [removed(calibration, bias) if contest.is_won() else 0 for calibration, contest in outcomes]
        won = sum(contest.is_won() for _, contest in outcomes)
        print(f"| {name} | {np.mean(shares):.0%} | {min(shares):.0%} | {won} of {given.runs} |", flush=True)


if __name__ == "__main__":
    main()
