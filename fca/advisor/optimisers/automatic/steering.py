"""Rules learned from the turns of many searches: which method for reals should run next."""

import functools
from collections.abc import Sequence

import numpy as np

from fca.advisor.cases import Cases
from fca.advisor.features import Feature
from fca.advisor.rules import Premises
from fca.advisor.trees import grow_trees, sample_groups
from resources import FOLDER
from solver.continuous import portfolio
from solver.continuous.portfolio import CMA, MEMBERS
from solver.tables.reading import read_table

TURNS_FILE = FOLDER / "knowledge" / "turns.csv"
# Trees, and random splits tried at a node. Each process grows them anew, so more would delay a run.
TREES = 30
CANDIDATE_SPLITS = 16
# A split must gain this many points, summed over its turns.
LEAST_GAIN = 20
# A member that was seldom tried on turns like this one is expected to gain little.
DOUBT = 0.05
FEATURES = tuple(Feature(name, (), meaning) for name, meaning in portfolio.FEATURES.items())


class SwitchingRules:
    """The advisor's trees of concepts, on turns whose losses are the members' negated gains."""

    def __init__(self, turns: Cases) -> None:
        self._turns, random = turns, np.random.default_rng(0)
        self._gains = -np.nan_to_num(turns.losses)
        samples = sample_groups(turns.groups, TREES, random)
        # Untried, a member must not look like the best choice for a branch.
        losses = np.nan_to_num(turns.losses, nan=1)
        self._trees = grow_trees(
            turns.positions, losses, samples, CANDIDATE_SPLITS, random, LEAST_GAIN
        )

    def expected_gains(self, features: np.ndarray) -> np.ndarray:
        """(turns, members), in points of the score."""
        weights = self._trees.case_weights(features)
        return np.asarray(weights @ self._gains / (weights @ self._turns.was_run + DOUBT))

    def choose(self, features: np.ndarray, allowed: Sequence[str]) -> str:
        gains = dict(zip(MEMBERS, self.expected_gains(features[None])[0], strict=True))
        return max(allowed, key=gains.__getitem__)

    def reason(self, features: np.ndarray, member: str) -> str:
        turns, column = self._turns, list(MEMBERS).index(member)
        if member == CMA:
            conclusion = "no other optimiser gains more than a point by going first"
            holds = self._gains.max(axis=1) <= 1
        else:
            conclusion, holds = f"it pays to run {member} next", self._gains[:, column] > 0
        premises = Premises(turns, features)
        return str(premises.rule(conclusion, holds, turns.was_run[:, column]) or "")


@functools.cache
def shipped_rules() -> SwitchingRules:
    return SwitchingRules(shipped_turns()[0])


def shipped_turns() -> tuple[Cases, np.ndarray]:
    """The turns, grouped by function, and the family of each."""
    table = read_table(TURNS_FILE)
    numbers = np.column_stack([table.numbers(column) for column in range(2, table.width)])
    positions, gains = np.split(numbers, [len(FEATURES)], axis=1)
    functions = np.array(table.cells(1))
    turns = Cases(
        FEATURES, positions, tuple(MEMBERS), -gains, functions, functions, (), "functions"
    )
    return turns, table.numbers(0)
