"""What is learned about continuous functions, tested on functions that were held out.

python benchmarks/held_out.py [turns] [estimates]
"""

import sys

import numpy as np

from fca.advisor.bbob import BBOB_FEATURES
from fca.advisor.estimation import Estimator, known_landscapes
from fca.advisor.measures import sample_measures
from fca.advisor.optimisers.automatic.steering import SwitchingRules, shipped_turns


def turns() -> None:
    """The mean gain a turn over lq-CMA-ES's restarts, by rules that have not seen the turn."""
    cases, families = shipped_turns()
    gains = -cases.losses
    for member, column in zip(cases.algorithms, gains.T, strict=True):
        print(f"always {member}: {np.nanmean(column):+.1f}")
    for held_out, folds in {"a family": families, "a function": cases.group_numbers % 9}.items():
        expected = np.empty(gains.shape)
        for fold in np.unique(folds):
            held = folds == fold
            expected[held] = SwitchingRules(cases.take(~held)).expected_gains(cases.positions[held])
        chosen = np.where(cases.was_run, expected, -np.inf).argmax(axis=1)
        gained = gains[np.arange(len(gains)), chosen]
        by_family = " ".join(
            f"{gained[families == each].mean():+.1f}" for each in np.unique(families)
        )
        print(f"the rules, holding out {held_out}: {gained.mean():+.1f}; by family {by_family}")


def estimates() -> None:
    """Each function is guessed by an estimator that has seen no instance of it."""
    functions, columns = known_landscapes()
    of_a_sample = sample_measures(np.random.default_rng(0).random((50, 2)), np.arange(50.0))
    print("\n| feature | commonest value | from a callable | from samples |\n|---|---|---|---|")
    for feature in BBOB_FEATURES.features:
        truth = np.array([BBOB_FEATURES.values[function][feature.name] for function in functions])
        cells = [f"{np.unique(truth, return_counts=True)[1].max() / len(truth):.0%}"]
        for names in (columns, of_a_sample):
            measures = np.column_stack([columns[name] for name in names])
            guesses = [
                guess
                for function in dict.fromkeys(functions)
                for held in [functions == function]
                for guess in Estimator(
                    feature, functions[~held], measures[~held], names is columns
                ).guess(measures[held])
            ]
            right = np.array([guess.likeliest for guess in guesses]) == truth
            sure = np.array([guess.level is not None for guess in guesses])
            when_sure = f"{right[sure].mean():.0%}" if sure.any() else "–"
            cells.append(f"{right.mean():.0%}; {when_sure} of the {sure.mean():.0%} answered")
        print(f"| {feature.label} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    for part in sys.argv[1:] or ["turns", "estimates"]:
        {"turns": turns, "estimates": estimates}[part]()
