"""One population of a fixed size, and the generation that changes it."""

from collections.abc import Callable
from copy import deepcopy

import numpy as np

from solver.hboa.climbers import Climber
from solver.hboa.learning import Learner
from solver.hboa.matrices import bit_matrix, transpose
from solver.hboa.network import refit, sample
from solver.hboa.scoring import Prior
from solver.hboa.tournaments import replace, select
from solver.runtime.bits import unpack_rows
from solver.runtime.progress import Cancelled
from solver.search.model import Model


class Population:
    def __init__(
        self, size: int, prior: Prior, window: int, climber: Climber, random: np.ndarray
    ) -> None:
        """Start from random solutions, climbed."""
        self.size = size
        self._variables = np.arange(len(prior.starts) - 1)
        self._window = window
        self._climber = climber
        self._random = random
        self._rows, self._offspring = (bit_matrix(size, len(self._variables)) for _ in range(2))
        self._selected, self._sampled = (bit_matrix(len(self._variables), size) for _ in range(2))
        self._learner = Learner(prior, self._selected, size)
        self._has_network = False
        self.generations = 0
        # The (trees, parents) of the splits of every network learned.
        self.splits: list[tuple[np.ndarray, np.ndarray]] = []

        sample(self._learner.network, self._sampled, size, random)
        self.fitness = climber.improve(self._sampled, size)
        transpose(self._sampled, self._variables, self._rows)

    def learn(self, should_stop: Callable[[], bool], structure: bool = True) -> bool:
        """Select, then learn a network or only renew its counts; False if it was cut short."""
        transpose(self._rows, select(self.fitness, self._random), self._selected)
        if not structure:
            refit(self._learner.network, self._selected, self._learner.sample.everyone)
            return True
        self._has_network = self._learner.learn(should_stop)
        if self._has_network:
            self.splits.append(self._learner.network.view().splits())
        return self._has_network

    def advance(self, should_stop: Callable[[], bool], relearn: bool = True) -> int:
        """One generation; returns how many offspring got in."""
        if not self.learn(should_stop, relearn):
            raise Cancelled
        sample(self._learner.network, self._sampled, self.size, self._random)
        fitness = self._climber.improve(self._sampled, self.size)
        transpose(self._sampled, self._variables, self._offspring)
        self.generations += 1
        return replace(
            self._rows, self.fitness, self._offspring, fitness, self._window, self._random
        )

    def solution(self, member: int) -> np.ndarray:
        return unpack_rows(self._rows[member], len(self._variables)).view(np.uint8)

    def is_uniform(self) -> bool:
        rows = self._rows[: self.size]
        return bool(self.fitness[0] == self.fitness[-1] and (rows == rows[0]).all())

    def model(self) -> Model | None:
        return deepcopy(self._learner.network.view()) if self._has_network else None
