"""Measuring what each member would gain at each turn of a search: one step of policy iteration.

The baseline goes on with CMA's restarts alone. A member's gain is what the score rises by if that
member runs once first. One trace serves every budget, since no member knows the budget.
"""

import copy
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from fca.advisor.optimisers.automatic.mixtures import MIXTURES, SMOOTH_FUNCTIONS, training_function
from solver.continuous.evaluator import Finished
from solver.continuous.portfolio import (
    CMA,
    FEATURES,
    LOCAL_CMA,
    MEMBERS,
    RememberingEvaluator,
    SearchState,
)
from solver.runtime.files import AnyPath
from solver.runtime.jobs import run_jobs
from solver.runtime.pools import open_pool
from solver.runtime.progress import Progress
from solver.store.workspace import Workspace
from solver.tables.saving import save_csv

# Calls a variable: the budgets scored, and by dimension a choice for the largest.
BUDGETS = (10, 20, 50, 150, 400, 1000)
HORIZONS = {2: (1000,), 3: (1000, 400), 5: (1000, 400, 400), 10: (400, 150, 150), 20: (50,)}
TURNS = 4
# The costliest member is tried at only this share of the turns.
LOCAL_CMA_SHARE = 0.4
# How often a search goes on with each member, in the order of MEMBERS.
EXPLORATION = (3, 2, 3, 2, 1.5)
# log10 of the errors that score 1 and 0.
SOLVED = -8
UNSOLVED = 3


class _Trial(NamedTuple):
    state: SearchState
    # The best value after each call that the member made.
    curve: np.ndarray


def save_turns(
    path: AnyPath, workspace: Workspace, workers: int | None, progress: Progress
) -> None:
    """The table that the rules are learned from. The workspace keeps what is done, for a resume."""
    jobs = {
        str(number): partial(measure_turns, number) for number in range(MIXTURES + SMOOTH_FUNCTIONS)
    }
    saved = workspace.documents("turns of the automatic run")
    with open_pool(workers, None) as pool:
        results = run_jobs(jobs, saved, pool, progress, label="Functions")
    header = ["family", "function", *FEATURES, *MEMBERS]
    save_csv(path, [header, *(row for rows in results.values() for row in rows)])
    saved.clear()


def measure_turns(number: int, progress: Progress) -> list[list[Any]]:
    """A row for each turn and budget: the features, and each member's gain in points of 100."""
    objective, minimum, family = training_function(number)
    n, random = objective.size, np.random.default_rng([number, 1])
    horizon = random.choice(HORIZONS[n])
    budgets = [each * n for each in BUDGETS if each <= horizon]
    rows = []
    with suppress(Finished), np.errstate(all="ignore"):
        target = minimum + 10.0**SOLVED
        evaluator = RememberingEvaluator.direct(objective, budgets[-1], target, progress)
        state = SearchState(evaluator, random, budgets[0])
        restarts = _restarts(state)
        for _ in range(TURNS):
            skipped = [CMA] if random.random() < LOCAL_CMA_SHARE else [CMA, LOCAL_CMA]
            members = [name for name in state.allowed(budgets[0]) if name not in skipped]
            trials = {name: _try(state, name) for name in members}
            later = restarts[state.runs[CMA] :]
            baseline = np.concatenate([values for _, values in later])
            curves = {name: np.append(trial.curve, baseline) for name, trial in trials.items()}
            for budget in budgets:
                if budget > state.evaluator.evaluations:
                    gains = _gains(state, curves | {CMA: baseline}, budget, minimum)
                    rows.append([family, objective.name, *state.features(budget), *gains])
            going = {name: trial.state for name, trial in trials.items() if _goes_on(trial, target)}
            if len(later) > 1:
                going[CMA] = state
            if not going:
                break
            odds = np.array([*EXPLORATION]) * [name in going for name in MEMBERS]
            state = going[name := list(MEMBERS)[random.choice(len(odds), p=odds / odds.sum())]]
            if name == CMA:
                state.advance(CMA, partial(_replay, later[0][0]))
    progress.check()
    return rows


def _restarts(state: SearchState) -> list[tuple[np.ndarray, np.ndarray]]:
    """The positions and the best values of CMA's runs, which no other member changes."""
    runs = []
    while True:
        known = len(state.evaluator.known)
        after, curve = _try(state, CMA)
        keys = list(after.evaluator.known)[known:]
        runs.append((np.frombuffer(b"".join(keys)).reshape(-1, after.evaluator.dimension), curve))
        if after.runs[CMA] == state.runs[CMA]:
            return runs
        state = after


def _replay(positions: np.ndarray, state: SearchState) -> None:
    state.evaluator.each(positions)


def _try(state: SearchState, member: str) -> _Trial:
    """One run of a member, on a copy of the search."""
    fork = copy.copy(state)
    fork.runs, fork.exhausted = state.runs.copy(), state.exhausted.copy()
    evaluator = fork.evaluator = copy.copy(state.evaluator)
    evaluator.known, evaluator.trace = evaluator.known.copy(), []
    with suppress(Finished):
        fork.advance(member)
    curve = np.full(evaluator.evaluations - state.evaluator.evaluations, np.inf)
    for call, value in evaluator.trace:
        curve[call - state.evaluator.evaluations - 1] = value
    return _Trial(fork, np.minimum.accumulate(curve))


def _goes_on(trial: _Trial, target: float) -> bool:
    evaluator = trial.state.evaluator
    return evaluator.best > target and evaluator.evaluations < evaluator.budget


def _gains(
    state: SearchState, curves: dict[str, np.ndarray], budget: int, minimum: float
) -> list[float | str]:
    left, scores = budget - state.evaluator.evaluations, {}
    for name in curves.keys() & state.allowed(budget):
        values = np.concatenate([[state.evaluator.best], curves[name], np.full(left, np.inf)])
        errors = np.minimum.accumulate(values)[1 : left + 1] - minimum
        digits = np.log10(errors.clip(10.0**SOLVED, 10.0**UNSOLVED))
        scores[name] = 100 * (UNSOLVED - digits).sum() / (UNSOLVED - SOLVED) / budget
    return [round(scores[name] - scores[CMA], 1) + 0 if name in scores else "" for name in MEMBERS]
