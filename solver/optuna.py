"""An Optuna sampler, so that a program written for Optuna changes one line.

>>> study = optuna.create_study(sampler=HBOASampler(seed=1))
"""

import math
import secrets
import threading
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)
from optuna.samplers import BaseSampler, RandomSampler
from optuna.study import Study, StudyDirection
from optuna.trial import FrozenTrial, TrialState

from solver.gaussian.search import GaussianSearch
from solver.problems.problem import BlackBox
from solver.problems.space import LARGEST_INTEGER, Variable

# Where Optuna's own samplers keep a trial's constraints, and where its `best_trial` looks.
_CONSTRAINTS = "constraints"
# What a running trial was given, so that other workers look elsewhere.
_ASKED = "hboa-studio:asked"
# A program seldom branches on a parameter of more values than this.
_MOST_BRANCHES = 64


class HBOASampler(BaseSampler):
    """The search for few calls, on the trials of a study, whoever ran them.

    Parameters:
        seed: decides the search of one worker.
        constraints_func: as for Optuna's samplers: a trial is feasible if no number is above 0.
    """

    def __init__(
        self,
        seed: int | None = None,
        constraints_func: Callable[[FrozenTrial], Sequence[float]] | None = None,
    ) -> None:
        self._seed = secrets.randbits(32) if seed is None else seed
        self._constraints = constraints_func
        self._random = RandomSampler(seed)
        self._searches: dict[str, _StudySearch] = {}
        self._lock = threading.Lock()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_lock": None, "_searches": {}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.Lock())

    def infer_relative_search_space(
        self, study: Study, trial: FrozenTrial
    ) -> dict[str, BaseDistribution]:
        """Every parameter seen so far, as it was last asked for."""
        self._raise_error_if_multi_objective(study)
        trials = study.get_trials(deepcopy=False, states=[TrialState.COMPLETE])
        latest = {name: own for one in trials for name, own in one.distributions.items()}
        return {name: own for name, own in sorted(latest.items()) if _is_searched(own)}

    def sample_relative(
        self, study: Study, trial: FrozenTrial, search_space: dict[str, BaseDistribution]
    ) -> dict[str, Any]:
        if not search_space:
            return {}
        with self._lock:
            trials = study.get_trials(deepcopy=False)
            variables = _variables(search_space, trials)
            search = self._searches.get(study.study_name)
            if not search or search.key != (search_space, variables) or not search.follows(trials):
                seed = self._seed + trial.number
                search = self._searches[study.study_name] = _StudySearch(
                    search_space, variables, seed
                )
            search.catch_up(trials, 1 if study.direction == StudyDirection.MAXIMIZE else -1)
            asked = search.ask(trial.number)
            study._storage.set_trial_system_attr(trial._trial_id, _ASKED, asked)
        return asked

    def sample_independent(
        self,
        study: Study,
        trial: FrozenTrial,
        param_name: str,
        param_distribution: BaseDistribution,
    ) -> Any:
        """For a parameter that no trial has had yet, or whose range has moved."""
        return self._random.sample_independent(study, trial, param_name, param_distribution)

    def after_trial(
        self, study: Study, trial: FrozenTrial, state: TrialState, values: Sequence[float] | None
    ) -> None:
        if self._constraints and state in (TrialState.COMPLETE, TrialState.PRUNED):
            numbers = list(map(float, self._constraints(trial)))
            study._storage.set_trial_system_attr(trial._trial_id, _CONSTRAINTS, numbers)


class _StudySearch:
    def __init__(
        self, space: dict[str, BaseDistribution], variables: list[Variable], seed: int
    ) -> None:
        self.key, self._distributions = (space, variables), space
        problem = BlackBox(function=sum, variables=variables)
        self._space, self._search = problem.space, GaussianSearch(problem, seed)
        # By trial number: the points of trials under way, and when each told trial ended.
        self._awaited: dict[int, Any] = {}
        self._own: set[int] = set()
        self._told: dict[int, Any] = {}

    def follows(self, trials: list[FrozenTrial]) -> bool:
        """False for another study under the same name."""
        ends = {trial.number: trial.datetime_complete for trial in trials}
        return self._told.items() <= ends.items()

    def catch_up(self, trials: list[FrozenTrial], sign: int) -> None:
        for trial in (one for one in trials if one.number not in self._told):
            given = trial.system_attrs.get(_ASKED, {}) | trial.params
            if trial.state.is_finished():
                self._told[trial.number] = trial.datetime_complete
                self._search.forget(self._awaited.pop(trial.number, None))
                has_value = trial.state == TrialState.COMPLETE and _is_feasible(trial)
                fitness = sign * trial.value if has_value and trial.value is not None else -math.inf
                if given:
                    self._search.tell(self._point(given), fitness, trial.number in self._own)
            elif _ASKED in trial.system_attrs and trial.number not in self._awaited:
                self._awaited[trial.number] = self._search.expect(self._point(given))

    def ask(self, number: int) -> dict[str, Any]:
        if (point := self._search.ask()) is None:
            return {}
        self._awaited[number] = point
        self._own.add(number)
        values = self._space.values(point).items()
        return {
            str(name): _outside(self._distributions[str(name)], value) for name, value in values
        }

    def _point(self, params: dict[str, Any]) -> Any:
        known = params.keys() & self._distributions.keys()
        inside = {name: _inside(self._distributions[name], params[name]) for name in known}
        return self._space.nearest(inside).astype(float)


def _is_searched(own: Any) -> bool:
    """Not a constant, nor an integer too large for a float, which can only be a seed."""
    is_huge = isinstance(own, IntDistribution) and max(-own.low, own.high) > LARGEST_INTEGER
    return not (own.single() or is_huge)


def _is_feasible(trial: FrozenTrial) -> bool:
    """Optuna 5 also keeps each number of `trial.set_constraint` under a key of its own."""
    kept = (one for key, one in trial.system_attrs.items() if key.split(":")[0] == _CONSTRAINTS)
    return all(np.less_equal(numbers or 0, 0).all() for numbers in kept)


def _variables(space: dict[str, BaseDistribution], trials: list[FrozenTrial]) -> list[Variable]:
    """A parameter that only some trials asked for applies under the values that those had."""
    complete = [trial.params for trial in trials if trial.state == TrialState.COMPLETE]
    counts = {name: sum(name in params for params in complete) for name in space}
    variables: list[Variable] = []
    for name in sorted(space, key=lambda name: -counts[name]):
        when = None
        for parent in variables if counts[name] < len(complete) else ():
            seen: dict[bool, set[Any]] = {True: set(), False: set()}
            for params in complete if parent.type != "real" else ():
                own = space[parent.name]
                value = _inside(own, params[parent.name]) if parent.name in params else None
                seen[name in params].add(value)
            if (
                seen[True]
                and not seen[True] & (seen[False] | {None})
                and parent.upper - parent.lower < _MOST_BRANCHES
            ):
                # A value that has not been tried may ask for it too.
                values = range(int(parent.lower), int(parent.upper) + 1)
                when = when or (parent.name, tuple(v for v in values if v not in seen[False]))
        variables.append(_variable(name, space[name], when))
    return variables


def _variable(name: str, own: Any, when: Any) -> Variable:
    if isinstance(own, CategoricalDistribution):
        return Variable(name, "choice", choices=range(len(own.choices)), when=when)
    if _is_stepped(own):
        return Variable(name, "integer", 0, round((own.high - own.low) / own.step), when=when)
    kind = "real" if isinstance(own, FloatDistribution) else "integer"
    return Variable(name, kind, own.low, own.high, log=own.log, when=when)  # type: ignore[arg-type]


def _is_stepped(own: Any) -> bool:
    return own.step is not None and not (isinstance(own, IntDistribution) and own.step == 1)


def _inside(own: Any, value: Any) -> Any:
    if isinstance(own, CategoricalDistribution):
        return int(own.to_internal_repr(value)) if value in own.choices else None
    return round((value - own.low) / own.step) if _is_stepped(own) else value


def _outside(own: Any, value: Any) -> Any:
    if isinstance(own, CategoricalDistribution):
        return own.choices[value]
    return min(own.low + value * own.step, own.high) if _is_stepped(own) else value
