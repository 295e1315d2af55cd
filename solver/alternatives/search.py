"""Looking for the best distinct solutions of a stated problem, within a limit of time."""

import math
from contextlib import suppress
from dataclasses import replace
from itertools import count

import numpy as np

from solver.alternatives.corners import Amounts, find_corners
from solver.alternatives.exclusion import Remainder, without
from solver.alternatives.mirroring import aligned, anchors_of
from solver.alternatives.nearby import Surroundings, try_all
from solver.alternatives.parts import parts_of_change
from solver.alternatives.pool import Pool
from solver.problems.holding import pinned
from solver.problems.problem import Problem
from solver.proofs.methods import is_in_reach
from solver.runtime.clock import work_time
from solver.runtime.progress import Cancelled, Progress
from solver.search.optimiser import Optimiser
from solver.search.result import Point, Result
from solver.search.run import solve
from solver.search.settings import Settings

# Shares of the time: to solve the whole remainder, and a neighbourhood; at most, for the first.
_WHOLE_SHARE = 0.25
_PART_SHARE = 0.04
_FIRST_SHARE = 0.6
# Shares of the time, for plain terms: to force flips, for each fresh search, and to use its elites.
_KICK_SHARE = 0.2
_RESTART_SHARE = 0.03
_BORROWING_SHARE = 0.1
# A first neighbourhood frees this many of the variables that are not 0.
_FIRST_FREED = 6
_GROWTH = 1.5
# The share of the time that is left for neighbourhoods, if whole solves will not fill the list.
_FILLING_SHARE = 0.35
# The first few branches are slow to start, so their time is spread over at least so many.
_FIRST_BRANCHES = 5
# The search ends after this many neighbourhoods in a row that changed nothing.
_MOST_FRUITLESS = 15
# So many solutions are taken apart, into so many more; the rest of a long list keeps its variety.
_MOST_TAKEN_APART = 5
_MOST_PARTS = 12


def fitness_bound(problem: Problem, result: Result) -> float:
    """No solution of the problem that gave this result is fitter."""
    if result.ending.endswith("infeasible"):
        return -math.inf
    return math.inf if result.bound is None else problem.sign * result.bound


def rests_on_highs(result: Result) -> bool:
    return result.ending not in ("proved", "infeasible")


def solve_above(problem: Problem, floor: float, settings: Settings, progress: Progress) -> Result:
    """A silent run that gives up once it has shown that no fitness is above `floor`."""

    def give_up(point: Point, optimiser: Optimiser) -> None:
        optimiser.finished |= problem.sign * point.bound <= floor

    return solve(problem, settings, None, progress.silent(), give_up, is_for_reading=False)


class Search:
    def __init__(self, pool: Pool, seconds: float, progress: Progress) -> None:
        self._pool, self._seconds, self._progress = pool, seconds, progress
        self._started, self._seeds = work_time(), count()
        self._around = Surroundings(pool, self._should_stop)
        self._amounts = Amounts(pool, self._should_stop)
        self._random = np.random.default_rng(0)

    @property
    def _left(self) -> float:
        return self._seconds - (work_time() - self._started)

    def _should_stop(self) -> bool:
        total = self._seconds if self._seconds < math.inf else None
        self._progress.report("Looking for alternatives", work_time() - self._started, total)
        return self._progress.should_stop() or self._left <= 0

    @property
    def _is_over(self) -> bool:
        return self._pool.is_complete or self._should_stop()

    def run(self) -> None:
        """A search that is stopped keeps what it has found."""
        pool = self._pool
        if not pool.is_discrete.any():
            find_corners(pool, self._should_stop)
        elif not pool.is_complete:
            self._among_choices()
        self._take_apart()

    def _among_choices(self) -> None:
        pool, problem = self._pool, self._pool.problem
        if problem.space.is_binary and not self._is_over:
            try_all(pool, self._should_stop)
        self._around.search()
        with suppress(Cancelled):
            if not (len(problem.constraints) or problem.clauses.hard.any() or self._is_over):
                self._among_terms()
                if not len(problem.clauses) and is_in_reach(problem):
                    self._solve_branches()
            if len(problem.constraints) or len(problem.clauses) or not problem.space.is_binary:
                self._solve_remainders()

    def _take_apart(self) -> None:
        """Of solutions that are equally good, one with a single swap is the easiest to weigh."""
        pool, found = self._pool, []
        if not (len(pool.problem.constraints) and pool.is_discrete.any()):
            return
        farthest = sorted(pool.listed, key=lambda one: (one.solution == pool.own).sum())
        for _, other in farthest[:_MOST_TAKEN_APART]:
            if not self._progress.should_stop():
                found += [(part, other) for part in parts_of_change(pool.problem, pool.own, other)]
        room = _MOST_PARTS
        for part, other in sorted(found, key=lambda one: len(one[0])):
            solution = pool.own.copy()
            solution[part] = other[part]
            if room and not pool.exceeds(pool.threshold, pool.fitness(solution)):
                room -= bool(pool.add(solution))

    def _among_terms(self) -> None:
        """Clauses that rule out the known solutions would hobble the methods for plain terms."""
        pool = self._pool
        self._surroundings(_KICK_SHARE).kick()
        for algorithm in ("ils", "anneal"):
            if not self._is_over:
                settings = replace(self._settings(_RESTART_SHARE), algorithm=algorithm)
                problem = replace(pool.problem, optimum=None)
                findings = solve(problem, settings, None, self._progress.silent()).findings
                pool.take_elites(findings)
                self._surroundings(_BORROWING_SHARE).borrow(findings)
        self._around.search()

    def _surroundings(self, share: float) -> Surroundings:
        end = self._left - share * self._seconds
        return Surroundings(self._pool, lambda: self._should_stop() or self._left < end)

    def _solve_branches(self) -> None:
        """Lawler's method: any other solution follows a listed one up to some variable.

        It takes an exact solve for each such branch, and is dropped if they will not all fit.
        """
        pool, problem = self._pool, replace(self._pool.problem, held={}, optimum=None)
        settled, known = self._settled()[0], np.array(self._anchored())
        # The variables that all share go first, so that their branches are made only once.
        order = np.argsort((known != known[0]).any(axis=0), kind="stable")
        order = order[~np.isin(order, settled)]
        branches = []
        for at, solution in enumerate(known if len(order) else ()):
            partings = (known != solution)[:, order].argmax(axis=1)
            depths = range(partings[:at].max(initial=-1) + 1, len(order))
            branches += [(solution, depth) for depth in set(depths) - set(partings[at + 1 :])]
        ceiling, began = -math.inf, self._left
        for done, (solution, depth) in enumerate(branches):
            needed = (began - self._left) / max(done, _FIRST_BRANCHES) * (len(branches) - done)
            if self._should_stop() or needed > self._left:
                return
            places, numbers = order[: depth + 1], solution[order[: depth + 1]]
            numbers[-1] ^= 1
            part = self._with_settled(problem, places, numbers)
            if not is_in_reach(part):
                return
            result = solve(
                part, replace(self._settings(1), algorithm="exact"), None, self._progress.silent()
            )
            if not result.proved:
                return
            best = result.solution.copy()
            best[places], best[settled] = numbers, solution[settled]
            if pool.exceeds(pool.fitness(best), pool.threshold):
                pool.add(best)
                branches += [(best, deeper) for deeper in range(depth + 1, len(order))]
            else:
                ceiling = max(ceiling, pool.fitness(best))
        pool.lower_ceiling(ceiling)

    def _solve_remainders(self) -> None:
        """Solving all that is left gives proofs. Where that is too slow, parts fill the list."""
        pool = self._pool
        while not self._is_over:
            before = self._left
            # A second solution is worth as long as the first took; a large model gives none sooner.
            first = min(_FIRST_SHARE, pool.closing_seconds / self._seconds) * (len(pool.listed) < 2)
            has_next = self._solve_whole(max(_WHOLE_SHARE, first))
            if len(pool.listed) <= _MOST_PARTS:
                self._take_apart()
            if not has_next:
                self._solve_parts()
                return
            needed = (before - self._left) * (pool.count - len(pool.listed))
            if self._left < min(needed, _FILLING_SHARE * self._seconds):
                self._solve_parts()

    def _solve_whole(self, share: float) -> bool:
        """Whether that gave the next best solution, or a proof."""
        # Choices that are ruled out before their reals are the best would escape the bound.
        is_settled = self._amounts.settle()
        pool, remainder = self._pool, self._remainder()
        result, is_new = self._solve(self._with_settled(remainder.near), share)
        bound, is_rough = fitness_bound(pool.problem, result), rests_on_highs(result)
        if remainder.far and not pool.exceeds(bound, pool.threshold):
            far, is_new = self._solve(self._with_settled(remainder.far), share)
            bound = max(bound, fitness_bound(pool.problem, far))
        elif remainder.far:
            bound = math.inf
        if remainder.is_all and is_settled:
            pool.lower_ceiling(bound, is_rough)
        return is_new and result.ending != "time limit"

    def _solve_parts(self) -> None:
        """Keep most of a listed solution's choices, and make the rest afresh."""
        pool, random, freed, fruitless = self._pool, self._random, float(_FIRST_FREED), 0
        is_free = pool.is_discrete.copy()
        is_free[self._settled()[0]] = False
        while fruitless < _MOST_FRUITLESS and not self._is_over:
            solution = self._anchored()[int(len(pool.listed) * random.random() ** 2)]
            chosen = np.flatnonzero(is_free & (solution[: len(is_free)] != 0))
            kept = random.permutation(chosen)[round(freed) :]
            part = self._with_settled(self._remainder().near, kept, solution[kept])
            result, is_new = self._solve(part, _PART_SHARE)
            fruitless = 0 if is_new else fruitless + 1
            if result.ending == "time limit":
                freed = max(1, freed / _GROWTH)
            elif not is_new:
                freed = min(len(chosen), freed * _GROWTH)

    def _remainder(self) -> Remainder:
        return without(self._pool.problem, self._anchored())

    def _anchored(self) -> list[np.ndarray]:
        """The listed solutions, mirrored so as to have the settled values."""
        pool, solutions = self._pool, [one.solution for one in self._pool.listed]
        if pool.parts is not None:
            votes = np.isin(np.arange(len(pool.own)), anchors_of(pool.parts)).astype(float)
            solutions = [aligned(one, pool.own, pool.parts, votes) for one in solutions]
        return solutions

    def _settled(self) -> tuple[np.ndarray, np.ndarray]:
        """The places and values of the user's holds, and of a variable in each mirrored part."""
        pool, places = self._pool, self._pool.problem.held_numbers[0]
        if pool.parts is not None:
            places = np.append(places, anchors_of(pool.parts))
        return places, pool.own[places]

    def _with_settled(self, problem: Problem, *more: np.ndarray) -> Problem:
        """`more` is further places, and their values."""
        settled = self._settled()
        return pinned(problem, *(map(np.append, settled, more) if more else settled))

    def _solve(self, problem: Problem, share: float) -> tuple[Result, bool]:
        """Also says whether the list has changed."""
        pool = self._pool
        target = problem.sign * pool.ceiling if math.isfinite(pool.ceiling) else None
        settings, before = replace(self._settings(share), target=target), pool.listed
        result = solve_above(problem, pool.threshold, settings, self._progress)
        pool.add(result.solution)
        pool.take_elites(result.findings)
        self._around.search()
        self._amounts.settle()
        return result, [one.fitness for one in pool.listed] != [one.fitness for one in before]

    def _settings(self, share: float) -> Settings:
        seconds = max(1e-3, min(self._left, share * self._seconds))
        return Settings(seed=next(self._seeds), time_limit=seconds)
