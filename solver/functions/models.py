"""Optimising an exact model, which costs no calls, and calling the function at its optimum."""

import functools
import math
from collections.abc import Callable

import numpy as np

from solver.experience.bias import Bias
from solver.functions.archive import Archive, Move, point_of
from solver.functions.posterior import Posterior
from solver.functions.probing import Prober
from solver.functions.recall import Recall
from solver.problems.walsh import Terms
from solver.runtime.progress import Progress
from solver.search.algorithms import ALGORITHMS
from solver.search.optimiser import Task
from solver.search.settings import Settings

# A solver's steps on a part of the model, which will soon change.
_STEPS_ON_A_PART = 2
# Its steps on the whole model, round by round: the first usually finds the optimum.
_STEPS_BY_ROUND = (8, 32, 128)
# In variables: a model this small is solved in an eighth of the steps.
_SMALL_MODEL = 24
# The whole model is waited for if it needs less than this share of the calls made so far.
_WORTH_WAITING = 0.5


class ModelSolver:
    """Iterated local search; or hBOA under the paper's bias, with the model's own distances."""

    def __init__(
        self,
        bias: Bias | None = None,
        settings: Settings | None = None,
        should_stop: Callable[[], bool] = lambda: False,
    ) -> None:
        self._bias, self._should_stop = bias, should_stop
        self._kappa = settings.kappa if settings else None

    def best_of(self, terms: Terms, steps: int, seed: int) -> int:
        is_biased = bool(self._bias and self._kappa) and steps in _STEPS_BY_ROUND[::2]
        settings = Settings(algorithm="hboa" if is_biased else "ils", seed=seed, kappa=self._kappa)
        task = Task(terms.as_problem(), settings, self._bias, Progress(), math.inf)
        optimiser = ALGORITHMS[settings.algorithm].start(task)
        for _ in range(steps if terms.size > _SMALL_MODEL else 1 + steps // 8):
            optimiser.step()
            if optimiser.finished or optimiser.proved or self._should_stop():
                break
        return point_of(optimiser.best_solution.astype(np.uint8))


@functools.cache
def load_kernels() -> None:
    """Compile now what a search needs later, when a stop should not have to wait for it."""
    terms = Terms(3, [(0, 1, 2)], np.ones(1))
    ModelSolver().best_of(terms, _STEPS_ON_A_PART, 0)
    Posterior(3, terms.scopes, np.ones(2), np.eye(2), 0.0, np.random.default_rng(0)).proposal(
        0, 1, 1
    )


class Exploiter:
    """Solves a model as it grows, seldom enough that solving stays a small part of our time."""

    def __init__(self, archive: Archive, learner: Prober | Recall, solver: ModelSolver) -> None:
        self._archive, self._learner, self._solver = archive, learner, solver
        self._solved_at, self._version = len(archive), 0
        # How often the whole model, as it now stands, has been solved.
        self._rounds = 0

    @property
    def is_spent(self) -> bool:
        return self._rounds >= len(_STEPS_BY_ROUND) and self._version == self._learner.version

    @property
    def _is_whole(self) -> bool:
        return self._learner.is_complete and self._learner.evidence.confirmations > 0

    def is_due(self, calls_left: float) -> bool:
        learner, calls = self._learner, len(self._archive)
        waited = calls - self._solved_at
        if not learner.version:
            return False
        # The whole model may be near, and is worth more than a part: a bias can use it as it is.
        to_go = learner.calls_to_go() if isinstance(learner, Prober) else 0
        if 0 < to_go < min(_WORTH_WAITING * calls, calls_left / 3):
            return False
        if learner.version != self._version:
            return waited > (1 if self._is_whole else 10 + calls // 16)
        return learner.is_complete and waited > (50 + calls // 10 if self.is_spent else 1)

    def move(self) -> Move:
        learner, archive = self._learner, self._archive
        if learner.version != self._version:
            self._rounds = 0
        is_whole = self._is_whole
        steps = (
            _STEPS_BY_ROUND[min(self._rounds, len(_STEPS_BY_ROUND) - 1)]
            if is_whole
            else _STEPS_ON_A_PART
        )
        self._rounds += is_whole
        self._solved_at, self._version = len(archive), learner.version
        if terms := learner.terms():
            seed = int(archive.random.integers(2**62))
            yield from learner.try_out(self._solver.best_of(terms, steps, seed))
