"""Finding a function's exact terms by adaptive group testing, a variable at a time.

The polynomial is right for any flips of the variables taken in so far. To take in another, flip
it with all of those: if the polynomial is wrong there, binary splitting finds a smallest set of
flips at which it is wrong, and that is a new monomial.
"""

import math
from collections import Counter, deque
from collections.abc import Generator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from solver.functions.archive import Archive, Move, bits_of, mask_of, members, point_of
from solver.functions.evidence import Evidence
from solver.functions.monomials import Polynomial
from solver.functions.partners import Partners
from solver.problems.walsh import LEAST_PROBED, MAX_ORDER, Terms

# A group test tells most when it expects about this many partners.
_PARTNERS_A_TEST = 0.7
# Larger monomials are guessed while this share of guesses is right; below it, splitting is cheaper.
_LEAST_HIT_RATE = 0.25
# The spot checks in a row that a variable must pass, if every check caught something.
_SPOT_CHECKS = 8
# A sparse sum takes at most this many calls for a variable, and one more for each earlier one.
_SPARSE_CALLS_A_VARIABLE = 24


class _Unmeasurable(Exception):
    """A call that a probe needs has failed, or the interaction is of too high an order."""


class Prober:
    def __init__(
        self, archive: Archive, base: int, order: np.ndarray, effect: float, hints: Terms | None
    ) -> None:
        """It works round `base`, where a flip typically costs `effect`."""
        self._archive = archive
        self._polynomial = Polynomial(archive.size, base, archive.fitness[base])
        self._partners = Partners(self._polynomial.neighbours, hints)
        self._rounding, self._least = archive.rounding(effect), 1e-9 * effect
        self._waiting = deque(order.tolist())
        self._setbacks: Counter[int] = Counter()
        # The mask of the variables taken in.
        self.known = self._joining = 0
        self._spot_checks, self._catches = 16, 1
        # By order: how many extensions were tested, and how many were monomials.
        self._trials, self._hits = np.full(MAX_ORDER + 1, 2), np.ones(MAX_ORDER + 1)
        # The calls that each variable in hand has cost, and a running mean of the others'.
        self._costs: Counter[int] = Counter()
        self._usual_cost = 0.0
        # Wrong predictions after every variable was in; right ones make up for them.
        self._repairs, self._is_repairing = 0.0, False
        self._unchecked = list(archive.fitness)[-2 * archive.size :]
        # How many of the archive's calls have been compared with the polynomial as it now stands.
        self._compared = 0
        self.evidence = Evidence(archive)

    @property
    def is_complete(self) -> bool:
        return self.known.bit_count() == self._archive.size

    @property
    def is_exact(self) -> bool:
        return self.is_complete and self.evidence.is_enough

    @property
    def order(self) -> int:
        """The number of variables in the largest term so far."""
        return self._polynomial.order

    def calls_to_go(self) -> float:
        left = self._archive.size - self.known.bit_count()
        return left * (self._usual_cost + 1) if self.promise() > 0.3 else math.inf

    @property
    def has_work(self) -> bool:
        return bool(self._waiting) or not (self._costs or self._is_repairing)

    @property
    def version(self) -> int:
        return self._polynomial.version

    @property
    def base(self) -> int:
        return self._polynomial.base

    def terms(self) -> Terms:
        is_wide = self.known.bit_count() >= LEAST_PROBED * self._archive.size
        return replace(
            self._polynomial.terms(self._least + self._rounding),
            is_exact=self.is_exact,
            is_measured=self.is_exact or (is_wide and self.promise() > 0.5),
        )

    def promise(self) -> float:
        """Near 1 while the function looks like a sparse sum, and falling as it does not."""
        size, count = self._archive.size, self.known.bit_count()
        linked = (
            sum(map(bool, self._polynomial.neighbours)) if len(self._polynomial) < 2**12 else size
        )
        if size > 12 and linked >= 4 and len(self._polynomial) - count > 0.6 * 2**linked:
            return 0.0
        cost = max(self._usual_cost, max(self._costs.values(), default=0) / 2)
        allowed = _SPARSE_CALLS_A_VARIABLE + count
        trouble = len(self._setbacks) / (2 + count / 4) + self._repairs / (8 + count / 2)
        return 1 / (1 + (cost / allowed) ** 4 + trouble**4)

    def move(self) -> Move:
        if self._waiting:
            yield from self._counted(self._waiting.popleft())
            return
        if self.is_complete and self.evidence.is_settled:
            self._compare_with_all_calls()
        if self._unchecked:
            yield from self._check(self._unchecked.pop(), False)
        else:
            yield from self._check(*self.evidence.draw())

    def _compare_with_all_calls(self) -> None:
        """Any call that the other moves made may refute the polynomial, at no cost."""
        archive = self._archive
        while self._compared < len(archive):
            point, fitness = archive.points[self._compared], archive.values[self._compared]
            self._compared += 1
            if math.isfinite(fitness) and self._miss(point ^ self.base, fitness):
                self._unchecked.append(point)
                return

    def try_out(self, point: int) -> Move:
        """Call the model's optimum, with the variables that it does not know left at the base."""
        point = point & self.known | self.base & ~self.known
        yield point
        self._unchecked.append(point)

    def _check(self, point: int, confirms: bool) -> Move:
        """Call a point, and mend the polynomial if it is wrong there."""
        flips = (point ^ self.base) & self.known
        with suppress(_Unmeasurable):
            if not (yield from self._error(flips)):
                if confirms:
                    self.evidence.confirm()
                    self._repairs -= self._repairs / 8
                return
            self.evidence.refute()
            self._compared = 0
            if self._is_repairing:
                # Two repairs at once would mostly find the same monomial.
                self._unchecked.append(point)
                return
            self._repairs += 1
            suspects = self._archive.random.permutation(members(flips))
            self._is_repairing = True
            if (yield from self._isolate(0, suspects, np.ones(len(suspects)))):
                self._unchecked.append(point)
        self._is_repairing = False

    def _counted(self, variable: int) -> Move:
        self._costs[variable] = 0
        move = self._take_in(variable)
        try:
            point = next(move)
            while True:
                self._costs[variable] += point not in self._archive.fitness
                point = move.send((yield point))
        except StopIteration:
            self.known |= 1 << variable
        except _Unmeasurable:
            self._setbacks[variable] += 1
            if self._setbacks[variable] < 3:
                self._waiting.append(variable)
        self._usual_cost += 0.3 * (self._costs.pop(variable) - self._usual_cost)

    def _take_in(self, variable: int) -> Move:
        archive, own = self._archive, 1 << variable
        yield from self._record(own)
        # Where flipping all the others fails, a random half of them may not.
        allowed = archive.random_point() if variable in self._setbacks else -1
        cleared = yield from self._explain(variable, self.known & allowed, 0)
        # Monomials may cancel when all are flipped; spot checks grow with what they catch.
        passes = archive.random.random()
        while passes < _SPOT_CHECKS * self._catches / self._spot_checks:
            others = self.known & archive.random_point(0.6) & allowed
            is_caught = bool((yield from self._error(own | others)))
            self._spot_checks += 1
            self._catches += is_caught
            passes = passes % 1 if is_caught else passes + 1
            cleared = yield from self._explain(variable, others, cleared)
        # Variables that are taken in side by side must also be tried against each other.
        while True:
            company = (self.known | self._joining) & allowed
            self._joining |= own
            try:
                if not (yield from self._error(own | company)):
                    return
            finally:
                self._joining &= ~own
            cleared = yield from self._explain(variable, company, cleared)

    def _explain(self, variable: int, others: int, cleared: int) -> Generator[int, float, int]:
        """Add monomials until it is right with these flipped. Returns who is no partner."""
        polynomial, own = self._polynomial, 1 << variable
        extensions: deque[int] = deque()
        while True:
            if extensions:
                found = yield from self._test(extensions.popleft())
            elif not (yield from self._error(own | others)):
                return cleared
            elif unsure := others & ~cleared & ~polynomial.neighbours[variable]:
                found, strangers = yield from self._find_partner(variable, unsure)
                cleared |= strangers
            else:
                suspects = self._variables(others)
                is_partner = bits_of(polynomial.neighbours[variable], polynomial.size)[suspects]
                masses = 1 + is_partner * (len(suspects) / max(is_partner.sum(), 1))
                order = np.argsort(-masses, kind="stable")
                found = yield from self._isolate(own, suspects[order], masses[order])
            extensions.extend(polynomial.extensions(found) if found else ())

    def _test(self, monomial: int) -> Generator[int, float, int]:
        order = monomial.bit_count()
        if (
            monomial in self._polynomial
            or self._hits[order] < _LEAST_HIT_RATE * self._trials[order]
        ):
            return 0
        is_monomial = bool(error := (yield from self._error(monomial)))
        self._trials[order] += 1
        self._hits[order] += is_monomial
        if is_monomial:
            yield from self._add(monomial, error)
        return monomial * is_monomial

    def _find_partner(self, variable: int, unsure: int) -> Generator[int, float, tuple[int, int]]:
        """Test the likeliest partners as a group; returns a monomial or 0, and those cleared."""
        others = self._variables(unsure)
        kinds = self._partners.kinds(variable, others)
        chances = self._partners.chances(kinds)
        order = np.argsort(-chances, kind="stable")
        order = order[: 1 + np.cumsum(chances[order]).searchsorted(_PARTNERS_A_TEST)]
        others, kinds, own = others[order], kinds[order], 1 << variable
        found, cleared = 0, len(others)
        if (yield from self._error(own | self._mask(others))):
            cleared = yield from self._first_culprit(own, others, chances[order])
            partner = int(others[cleared])
            found = yield from self._isolate(
                own | 1 << partner, others[:cleared], chances[order][:cleared]
            )
            if found & own and found.bit_count() == 2:
                self._partners.note_partner(kinds[cleared], abs(partner - variable))
        self._partners.note_strangers(kinds[:cleared])
        return found, self._mask(others[:cleared])

    def _isolate(
        self, needed: int, suspects: np.ndarray, masses: np.ndarray
    ) -> Generator[int, float, int]:
        """The polynomial is wrong with all these flipped. Find a monomial that it lacks."""
        while not (yield from self._error(needed)):
            # Another probe may have mended it meanwhile.
            if not (yield from self._error(needed | self._mask(suspects))):
                return 0
            if needed.bit_count() == MAX_ORDER:
                raise _Unmeasurable
            place = yield from self._first_culprit(needed, suspects, masses)
            culprit = 1 << int(suspects[place])
            suspects, masses = suspects[:place], masses[:place]
            # Errors that cancel can make a variable seem needed when it is not.
            if needed.bit_count() > 1 and (yield from self._error(culprit | self._mask(suspects))):
                needed = 0
            needed |= culprit
        return (yield from self._record(needed))

    def _first_culprit(
        self, needed: int, suspects: np.ndarray, masses: np.ndarray
    ) -> Generator[int, float, int]:
        """Binary splitting, by equal masses, for the suspect whose flip first makes it wrong."""
        totals = np.append(0, np.cumsum(masses))
        right, wrong = 0, len(suspects)
        while wrong - right > 1:
            half = np.abs(totals[right + 1 : wrong] - (totals[right] + totals[wrong]) / 2)
            middle = right + 1 + int(half.argmin())
            if (yield from self._error(needed | self._mask(suspects[:middle]))):
                wrong = middle
            else:
                right = middle
        return right

    def _record(self, flips: int) -> Generator[int, float, int]:
        """Make the polynomial right at these flips, blaming a subset of them where one is wrong."""
        found = 0
        for variable in members(flips):
            if (yield from self._error(flips ^ 1 << variable)):
                found = yield from self._record(flips ^ 1 << variable)
        if error := (yield from self._error(flips)):
            yield from self._add(flips, error)
            return flips
        return found

    def _add(self, monomial: int, error: float) -> Move:
        self._polynomial.add(monomial, error)
        for larger in self._polynomial.supersets(monomial):
            if error := (yield from self._error(larger)):
                self._polynomial.add(larger, error)

    def _error(self, flips: int) -> Generator[int, float, float]:
        fitness = yield self.base ^ flips
        if not math.isfinite(fitness):
            raise _Unmeasurable
        return self._miss(flips, fitness)

    def _miss(self, flips: int, fitness: float) -> float:
        """The function less the polynomial; 0 if rounding explains the difference."""
        predicted, count = self._polynomial.at(flips)
        error = fitness - predicted
        slack = self._least + (self._rounding + 2e-15 * abs(fitness)) * (8 + count)
        return error if abs(error) > slack else 0.0

    def _variables(self, mask: int) -> np.ndarray:
        return np.flatnonzero(bits_of(mask, self._archive.size))

    def _mask(self, variables: np.ndarray) -> int:
        if len(variables) < 16:
            return mask_of(variables)
        return point_of(np.bincount(variables))
