"""Whether the links that hBOA's networks draw beat chance.

A population cannot vouch for its own network: its members are relatives, so a chance pattern
persists and grows. A link is therefore tested on local optima that share no ancestor.
"""

import math
from weakref import WeakKeyDictionary

import numpy as np
from scipy import special

from solver.hboa.climbers import AdditiveClimber
from solver.hboa.learning import Learner
from solver.hboa.matrices import bit_matrix
from solver.hboa.prior import Candidates, plain_prior
from solver.inspection.interactions import Pairs
from solver.problems.distances import graph_of
from solver.problems.landscape import landscape_of
from solver.problems.problem import Problem
from solver.runtime.bits import pack_rows
from solver.runtime.progress import Progress
from solver.search.model import Model
from solver.search.optimiser import Task
from solver.search.settings import Settings

# The chance of showing any link at all where there is none to find.
FALSE_ALARM = 1e-3
MOST_OPTIMA = 2048
# The climbs stop after this many nominal nanoseconds.
_CLIMBING_WORK = 5e8
# Steepest ascent keeps more variety than sweeps, but its cost grows with the square of the size.
_MOST_CLIMBED_STEEPLY = 500
# A network is learned on at most this many variables, those that vary most, from so many solutions.
_MOST_LEARNED = 2000
_LEAST_SOLUTIONS = 8

_optima: WeakKeyDictionary[Problem, np.ndarray] = WeakKeyDictionary()


def fresh_optima(problem: Problem, progress: Progress) -> np.ndarray:
    """(variables, words) bit columns of local optima, each climbed from its own random start."""
    if problem not in _optima:
        size, land, random = problem.size, landscape_of(problem), np.random.default_rng(0)
        task = Task(problem, Settings(), None, progress, math.inf)
        graph = graph_of(land) if size > _MOST_CLIMBED_STEEPLY else None
        climber = AdditiveClimber(task, land, graph, progress.should_stop)
        columns = bit_matrix(size, 64)
        words: list[np.ndarray] = []
        while climber.evaluations < MOST_OPTIMA and (not words or climber.work < _CLIMBING_WORK):
            columns[:size, 0] = random.integers(2**64, size=size, dtype=np.uint64)
            climber.improve(columns, 64)
            progress.check()
            words.append(columns[:size, 0].copy())
        _optima[problem] = np.column_stack(words)
    return _optima[problem]


def are_dependent(optima: np.ndarray, links: Pairs) -> np.ndarray:
    """A G-test of each link, with Bonferroni's allowance for their number."""
    count, ones = 64 * optima.shape[1], np.bitwise_count(optima).sum(axis=1, dtype=float)
    both = np.zeros(len(links.first))
    for word in optima.T:
        both += np.bitwise_count(word[links.first] & word[links.second])
    one, other = ones[links.first], ones[links.second]
    cells = np.array([both, one - both, other - both, count - one - other + both])
    margins = np.array([one, count - one, other, count - other])
    nats = special.entr(margins).sum(axis=0) - special.entr(cells).sum(axis=0)
    passed: np.ndarray = nats + count * math.log(count) > math.log(max(len(both), 1) / FALSE_ALARM)
    return passed


def change_together(solutions: np.ndarray, links: Pairs) -> np.ndarray:
    """For solutions that cannot be climbed afresh: do a link's ends change in the same steps?

    A step leads to a solution from the nearest before it, so a shared ancestor counts once. Large
    steps and restless variables meet more often by chance, which the expected count allows for.
    """
    changes = solutions[1:] != solutions[nearest_earlier(solutions.astype(np.float32))[0]]
    by_step, by_variable = changes.sum(axis=1), changes.sum(axis=0)
    chances = np.minimum(np.outer(by_step, by_variable) / max(by_step.sum(), 1), 1)
    expected = (chances[:, links.first] * chances[:, links.second]).sum(axis=0)
    seen = (changes[:, links.first] & changes[:, links.second]).sum(axis=0)
    # The links were chosen by these same solutions, from all pairs that vary.
    pairs = max(math.comb(np.count_nonzero(by_variable), 2), 1)
    passed: np.ndarray = special.gammainc(seen, expected) * pairs < FALSE_ALARM
    return passed


def nearest_earlier(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each point but the first: the nearest before it, and its squared distance."""
    apart = squared_distances(points, points)
    apart[~np.tri(len(points), k=-1, dtype=np.bool_)] = np.inf
    return apart[1:].argmin(axis=1), apart[1:].min(axis=1)


def squared_distances(points: np.ndarray, others: np.ndarray) -> np.ndarray:
    apart: np.ndarray = -2 * points @ others.T
    apart += np.square(points).sum(axis=1)[:, None]
    apart += np.square(others).sum(axis=1)
    return apart.clip(0, out=apart)


def learn_network(solutions: np.ndarray, progress: Progress) -> Model | None:
    """hBOA's network of some solutions, a row of bits each; None if they are too few."""
    count, size = solutions.shape
    if count < _LEAST_SOLUTIONS or size < 2:
        return None
    varied = np.argsort(-solutions.var(axis=0), kind="stable")[:_MOST_LEARNED].astype(np.int32)
    varied.sort()
    inner = Candidates.all_pairs(len(varied))
    candidates = Candidates(size, varied[inner.trees], varied[inner.variables])
    columns, packed = bit_matrix(size, count), pack_rows(solutions.T)
    columns[:size, : packed.shape[1]] = packed
    learner = Learner(plain_prior(candidates, count), columns, count)
    learner.learn(progress.should_stop)
    progress.check()
    return learner.network.view()
