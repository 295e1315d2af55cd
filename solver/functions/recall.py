"""A function whose terms are known from earlier ones: only the weights are left to learn.

Each call is the best point under weights drawn from the posterior, so the optimum often turns
up before there has been a call for every term.
"""

import math

import numpy as np

from solver.functions.archive import Archive, Move, mask_of, members, spins_of
from solver.functions.evidence import Evidence
from solver.functions.posterior import Posterior
from solver.functions.regression import sparse_fit
from solver.problems.walsh import Expected, Scope, Terms, reaches_most

# An update costs the square of this.
MAX_TERMS = 2000
# Tests of independence, of three calls each, that settle a clear case.
_LEAST_TESTS = 3
# Those that settle a case in which a little is unexplained.
_MOST_TESTS = 7
# Of the variance in those tests, the share that may be unexplained: a few terms can be mended.
_TOLERATED_MISFIT = 0.08
# While weights are being learned, one more test after this many calls.
_CALLS_A_TEST = 60
# The error that a right prediction may have: as a share of the values' deviation, which is what
# the regression's arithmetic allows, and in rounding errors of one value, which it magnifies.
_PRECISION = 1e-6
_ROUNDINGS = 300
# In deviations: how far drawn weights lie from the mean. A full draw explores more than pays.
_DRAW_WIDTH = 0.5
# Tabu moves a variable for each proposal, which keep our own time near a millisecond a call.
_TABU_MOVES = 4


class Recall:
    def __init__(self, archive: Archive, expected: Expected) -> None:
        self._archive, terms = archive, expected.terms
        self._neighbours = [0] * archive.size
        for first, second in terms.pairs():
            self._neighbours[first] |= 1 << second
            self._neighbours[second] |= 1 << first
        self._expected = expected
        # Variables that no remembered term holds should change nothing; a few are mended later.
        idle = mask_of(range(archive.size)) ^ mask_of(np.unique(terms.variables))
        self._idle = 0 if reaches_most(terms.scopes, archive.size) else idle
        self._posterior: Posterior | None = None
        self._observed = self._tested_at = self._mended_at = self._attempts = 0
        # Of each test: its squared second difference, and the sum of squares of its values.
        self._tests: list[tuple[float, float]] = []
        self._noise = 0.0
        self._suspects: list[Scope] = []
        self.is_believed = self._is_lacking = self._is_blurred = False
        # How much further the weights are from those expected than was thought, squared.
        self._surprise = 1.0
        self._last = archive.best
        self.has_failed = False
        self.version = 0
        self.evidence = Evidence(archive)

    @property
    def is_complete(self) -> bool:
        posterior = self._posterior
        return bool(
            posterior
            and posterior.rank > self._count
            and not (self._is_lacking or self._is_blurred)
        )

    @property
    def is_exact(self) -> bool:
        return self.is_complete and self.evidence.is_enough

    def terms(self) -> Terms | None:
        if not self._posterior or self.has_failed:
            return None
        terms = self._posterior.terms()
        kept = np.flatnonzero(np.abs(terms.weights) > self._slack * self.is_complete / 10)
        scopes = [terms.scopes[term] for term in kept.tolist()]
        return Terms(terms.size, scopes, terms.weights[kept], self.is_exact, is_measured=True)

    def try_out(self, point: int) -> Move:
        yield point

    def move(self) -> Move:
        archive = self._archive
        is_due = len(archive) > self._tested_at + _CALLS_A_TEST and not self.is_complete
        if not self.is_believed or (is_due and not self._is_lacking):
            yield from self._test_independence()
            return
        posterior = self._up_to_date()
        if self.is_complete or self._is_lacking:
            yield from self._check()
            return
        boldness = _DRAW_WIDTH * math.sqrt(self._surprise)
        for _ in range(8):
            start = self._last if archive.random.random() < 0.5 else archive.best
            self._last = posterior.proposal(start, boldness, _TABU_MOVES * archive.size)
            if self._last not in archive.fitness and posterior.doubt(self._last):
                yield self._last
                self._up_to_date()
                return
            boldness *= 2
        yield archive.random_point()

    def _check(self) -> Move:
        """Call a random point. It confirms a whole model if that stays just as it was."""
        point, is_new = self.evidence.draw()
        was_complete, version = self.is_complete, self.version
        fitness = yield point
        self._up_to_date()
        is_unchanged = was_complete and self.is_complete and version == self.version
        if is_new and is_unchanged and math.isfinite(fitness):
            self.evidence.confirm()

    def _test_independence(self) -> Move:
        """Two groups of variables that share no term must have a second difference of 0.

        Idle variables vary in one of the four calls, so that any effect of theirs shows too.
        """
        archive, random = self._archive, self._archive.random
        self._tested_at, self._attempts = len(archive), self._attempts + 1
        group, rest = self._independent_groups()
        is_split = bool(rest)
        if not is_split:
            # Everything is said to interact, which can be tested too.
            group, rest = (1 << int(one) for one in random.permutation(archive.size)[[0, -1]])
        base = archive.best if archive.best_fitness > -math.inf else archive.random_point()
        values = []
        for flips in (0, group, rest, (group | rest) ^ self._idle & archive.random_point()):
            values.append((yield base ^ flips))
        if math.isfinite(sum(values)):
            mismatch = (values[0] - values[1] - values[2] + values[3]) ** 2
            effect = 4 * float(np.var(values))
            self._tests.append(
                (mismatch if is_split else effect * (mismatch <= 1e-8 * effect), effect)
            )
        self._judge()

    def _judge(self) -> None:
        """A few missing terms leave small second differences, and then count as noise."""
        mismatches, effects = np.array([(0, 1e-300), *self._tests]).sum(axis=0)
        share, count = mismatches / effects, len(self._tests)
        self._noise = mismatches / max(count, 1) if share > 1e-8 else 0.0
        if count >= (_MOST_TESTS if self._noise else _LEAST_TESTS) and share < _TOLERATED_MISFIT:
            self.is_believed = True
        elif count >= _MOST_TESTS or (count >= _LEAST_TESTS and share > 3 * _TOLERATED_MISFIT):
            self.has_failed = True
        self.has_failed |= not self.is_believed and self._attempts > 2 * _MOST_TESTS + count

    def _independent_groups(self) -> tuple[int, int]:
        size, random = self._archive.size, self._archive.random
        group = reach = 0
        while group.bit_count() < size / 4 and reach.bit_count() < size / 2:
            border = members(reach & ~group)
            variable = int(random.choice(border) if border else random.integers(size))
            group |= 1 << variable
            reach |= group | self._neighbours[variable]
        return group, mask_of(range(size)) & ~reach

    def _up_to_date(self) -> Posterior:
        archive = self._archive
        posterior = self._posterior = self._posterior or self._prior()
        for row in range(self._observed, len(archive)):
            if math.isfinite(archive.values[row]):
                self._note(*posterior.observe(archive.points[row], archive.values[row]))
        self._observed = len(archive)
        if self._is_lacking and len(archive) > 1.03 * self._mended_at + 8:
            self._mend(posterior)
        return self._posterior

    def _note(self, error: float, variance: float) -> None:
        if self._is_blurred and len(self._archive) > self._count + 8:
            self._is_lacking = True
        elif variance:
            self._surprise += 0.1 * (error**2 / variance - self._surprise)
            self.version += 1
            self.evidence.refute()
        elif abs(error) > self._slack:
            self._is_lacking = True
            self.evidence.refute()

    def _prior(self) -> Posterior:
        archive, (terms, spreads) = self._archive, self._expected
        values = np.array(archive.values)
        values = values[np.isfinite(values)]
        self._count, spread = len(terms), float(values.std())
        self._slack = _PRECISION * spread + _ROUNDINGS * archive.rounding(spread)
        # The function may be in other units than those remembered.
        length = math.hypot(*terms.weights, *spreads)
        scale = max(float(values.std()), 1e-300) / length
        scale = 1.0 if 0.2 < scale < 5 else scale
        root = np.diag(scale * np.append(3 * length, spreads))
        # The last weights count as one more feature, whose own weight is to be learned.
        root = np.column_stack([root, np.append(0, 0.5 * scale * terms.weights)])
        mean = np.append(values.mean(), 0.5 * scale * terms.weights)
        self._is_blurred = self._noise > 0
        return Posterior(archive.size, terms.scopes, mean, root, self._noise, archive.random)

    def _mend(self, posterior: Posterior) -> None:
        """Look for the few terms that are missing."""
        archive, scopes = self._archive, posterior.terms().scopes
        self._mended_at = len(archive)
        rows = np.flatnonzero(np.isfinite(archive.values))
        spins = spins_of([archive.points[row] for row in rows], archive.size)
        values = np.array(archive.values)[rows]
        fit = sparse_fit(
            spins, values, [*scopes, *self._suspects], len(scopes), 1e-9, len(rows) - 8
        )
        self._suspects = fit.scopes[len(scopes) :]
        if np.abs(fit.residuals).max() > self._slack:
            self.has_failed = len(archive) > 1.5 * self._count + 80
            return
        # Where the calls so far leave weights open, the ridge alone bounds them.
        root = fit.root * (float(values.std()) * 1e-4)
        posterior = Posterior(archive.size, fit.scopes, fit.weights, root, 0.0, archive.random)
        self._posterior, self._count, self._is_lacking = posterior, len(fit.scopes), False
        self._is_blurred, self._suspects = False, []
        posterior.rank, self.version = self._count + 1, self.version + 1
