"""One population of a fixed size, and the generation that changes it."""

from collections.abc import Callable, Sequence
from copy import deepcopy

import numpy as np

from solver.experience.kind import Start
from solver.hboa.climbers import Climber
from solver.hboa.learning import Learner
from solver.hboa.matrices import bit_matrix, transpose
from solver.hboa.network import refit, sample
from solver.hboa.scoring import Prior
from solver.hboa.tournaments import replace, select
from solver.runtime.bits import unpack_rows
from solver.runtime.progress import Cancelled
from solver.runtime.vectors import LANES
from solver.search import costs
from solver.search.model import Model


class Population:
    def __init__(
        self,
        size: int,
        prior: Prior,
        window: int,
        climber: Climber,
        random: np.ndarray,
        starts: Sequence[Start] = (),
    ) -> None:
        """Start from any given solutions and random ones, climbed."""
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
        for lane, start in enumerate(starts[: min(size, LANES) // 2]):
            word = self._sampled[: len(self._variables), 0]
            word ^= (word >> lane & 1 ^ start.solution) << lane
        self.fitness = climber.improve(self._sampled, size)
        self._fitness_before = np.full(size, -np.inf)
        self._work = costs.population_step(len(prior.variables))
        transpose(self._sampled, self._variables, self._rows)

    def learn(self, should_stop: Callable[[], bool], structure: bool = True) -> bool:
        """Select, then learn a network or only renew its counts; False if it was cut short."""
        transpose(self._rows, select(self.fitness, self._random), self._selected)
        if not structure:
            refit(self._learner.network, self._selected, self._learner.sample.everyone)
            return True
        learner = self._learner
        self._has_network = learner.learn(should_stop)
        nodes = int(learner.network.node_count[0])
        self._work += costs.network_growth(nodes, learner.scored_words, learner.ancestor_words)
        if self._has_network:
            # The first generation's network takes the place of a preview.
            earlier = self.splits if self.generations else []
            self.splits = [*earlier, self._learner.network.view().splits()]
        return self._has_network

    def preview(self) -> None:
        """Learn the first generation's network, without changing what follows."""
        random, work = self._random.copy(), self._work
        self.learn(lambda: False)
        self._random[:], self._work = random, work

    def advance(self, should_stop: Callable[[], bool], relearn: bool = True) -> int:
        """One generation; returns how many offspring got in."""
        if not self.learn(should_stop, relearn):
            raise Cancelled
        sample(self._learner.network, self._sampled, self.size, self._random)
        fitness = self._climber.improve(self._sampled, self.size)
        transpose(self._sampled, self._variables, self._offspring)
        self.generations += 1
        self._fitness_before = self.fitness.copy()
        variables, nodes = len(self._variables), int(self._learner.network.node_count[0])
        self._work += costs.population_step()
        self._work += costs.offspring(
            self.size, variables, nodes, self._window, self._rows.shape[1]
        )
        return replace(
            self._rows, self.fitness, self._offspring, fitness, self._window, self._random
        )

    def take_work(self) -> float:
        """The nominal nanoseconds since it was last asked, apart from the climber's."""
        work, self._work = self._work, 0.0
        return work

    def newcomers(self) -> np.ndarray:
        """The members that got in last, best first."""
        members = np.flatnonzero(self.fitness > self._fitness_before)
        return members[np.argsort(-self.fitness[members])]

    def solution(self, member: int | np.ndarray) -> np.ndarray:
        return unpack_rows(self._rows[member], len(self._variables)).view(np.uint8)

    def is_uniform(self) -> bool:
        rows = self._rows[: self.size]
        return bool(self.fitness[0] == self.fitness[-1] and (rows == rows[0]).all())

    def model(self) -> Model | None:
        return deepcopy(self._learner.network.view()) if self._has_network else None
