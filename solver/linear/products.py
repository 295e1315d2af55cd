"""Rows that tie a mixed model's products to their factors, exactly.

McCormick's four rows are exact where one factor has two values. A wider integer is first written
in binary digits. The digits and the partial products are hidden columns, after the problem's own.
"""

from itertools import pairwise, product

import numpy as np

from solver.problems.mixed import Domains, MixedProblem, MixedRows
from solver.problems.rows import starts_of


class Ties:
    def __init__(self, problem: MixedProblem) -> None:
        domains, definitions = problem.domains, problem.definitions
        self._bounds = list(zip(domains.lower.tolist(), domains.upper.tolist(), strict=True))
        self.first_hidden = problem.size
        self._rows: list[tuple[dict[int, float], float | None, float | None]] = []
        # The columns of an integer's digits, lowest first; and each hidden product's factors.
        self._digits: dict[int, list[int]] = {}
        self._factors: dict[int, list[int]] = {}
        widths = np.where(domains.is_integer, domains.upper - domains.lower, np.inf)
        for column, span in enumerate(pairwise(definitions.starts.tolist()), problem.shown):
            # The widest is never written in digits.
            *others, result = sorted(definitions.variables[slice(*span)], key=widths.__getitem__)
            for factor in others[1:]:
                result = self._multiply(factor, result, self._hidden(factor, result))
            self._multiply(others[0], result, column)
        digits = [(at, of, k) for of, own in self._digits.items() for k, at in enumerate(own)]
        self._digit_places = np.array(digits, int).reshape(-1, 3).T
        self._starts = starts_of([len(own) for own in self._factors.values()])[:-1]
        self._members = np.array([one for own in self._factors.values() for one in own], int)
        is_integer = np.zeros(len(self._bounds), np.bool_)
        is_integer[: problem.shown] = domains.is_integer[: problem.shown]
        is_integer[self._digit_places[0]] = True
        lower, upper = np.array(self._bounds).T
        self.domains, self.rows = Domains(lower, upper, is_integer), MixedRows.of(self._rows)

    def lifted(self, solution: np.ndarray) -> np.ndarray:
        """A solution of the problem, followed by the hidden columns that it implies."""
        values = np.append(solution, np.zeros(len(self.domains) - len(solution)))
        digits, integers, powers = self._digit_places
        values[digits] = (values[integers] - self.domains.lower[integers]) // 2.0**powers % 2
        values[[*self._factors]] = np.multiply.reduceat(values[self._members], self._starts)
        return values

    def _hidden(self, factor: int, other: int) -> int:
        self._factors[len(self._bounds)] = [factor, *self._factors.get(other, [other])]
        self._bounds.append((0, 0))
        return len(self._bounds) - 1

    def _multiply(self, integer: int, other: int, result: int) -> int:
        (lower, upper), bounds = self._bounds[integer], self._bounds[other]
        corners = list(product((lower, upper), bounds))
        self._bounds[result] = min(a * b for a, b in corners), max(a * b for a, b in corners)
        # (integer − a) · (other − b) has a known sign at each corner.
        for is_above, (a, b) in zip((True, False, False, True), corners, strict=True):
            terms = {result: 1.0, other: -a}
            terms[integer] = terms.get(integer, 0) - b
            self._add(terms, -a * b if is_above else None, None if is_above else -a * b)
        if upper - lower > 1:
            terms = {result: 1.0, other: -lower}
            for power, digit in enumerate(self._digits_of(integer)):
                terms[self._multiply(digit, other, self._hidden(digit, other))] = -(2.0**power)
            self._add(terms, 0, 0)
        return result

    def _digits_of(self, integer: int) -> list[int]:
        if integer not in self._digits:
            (lower, upper), first = self._bounds[integer], len(self._bounds)
            powers = range(int(upper - lower).bit_length())
            self._digits[integer] = [first + power for power in powers]
            self._bounds += [(0, 1)] * len(powers)
            self._add({integer: 1} | {first + k: -(2.0**k) for k in powers}, lower, lower)
        return self._digits[integer]

    def _add(self, terms: dict[int, float], lower: float | None, upper: float | None) -> None:
        self._rows.append(({at: value for at, value in terms.items() if value}, lower, upper))
