"""Clauses and inequalities over literals. Literal 2v + b holds when variable v has the value b."""

from typing import NamedTuple

import numpy as np

from solver.problems.rows import starts_of


class ClauseList(NamedTuple):
    """Clause c holds if any of `literals[starts[c]:starts[c + 1]]` does."""

    starts: np.ndarray  # int64
    literals: np.ndarray  # int32

    @classmethod
    def uniform(cls, literals: np.ndarray) -> "ClauseList":
        """From an array (clauses, length)."""
        count, length = literals.shape
        return cls(length * np.arange(count + 1), literals.astype(np.int32).ravel())

    @classmethod
    def joined(cls, *parts: "ClauseList") -> "ClauseList":
        lengths = np.concatenate([part.lengths for part in parts])
        return cls(starts_of(lengths), np.concatenate([part.literals for part in parts]))

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.starts)

    @property
    def total(self) -> int:
        return len(self.starts) - 1

    @property
    def owners(self) -> np.ndarray:
        """The clause of each literal."""
        return np.repeat(np.arange(self.total, dtype=np.int32), self.lengths)

    def selected(self, kept: np.ndarray) -> "ClauseList":
        lengths = self.lengths
        return ClauseList(starts_of(lengths[kept]), self.literals[np.repeat(kept, lengths)])

    def sums(self, entries: np.ndarray) -> np.ndarray:
        """Each clause's sum of whole numbers that stand beside `literals`."""
        # Differences of running sums are right even where those wrap around.
        return np.diff(np.append(0, np.cumsum(entries, dtype=np.int64))[self.starts])

    def broken(self, bits: np.ndarray) -> np.ndarray:
        return self.sums(holding(self.literals, bits)) == 0


class Inequalities(NamedTuple):
    """In each row of `terms`, the coefficients of the true literals sum to at most its limit."""

    terms: ClauseList
    coefficients: np.ndarray  # int64, above 0, and falling within a row
    limits: np.ndarray  # int64

    @classmethod
    def of_clauses(cls, clauses: ClauseList) -> "Inequalities":
        terms = ClauseList(clauses.starts, clauses.literals ^ 1)
        return cls(terms, np.ones(len(terms.literals), np.int64), clauses.lengths - 1)

    @classmethod
    def joined(cls, *parts: "Inequalities") -> "Inequalities":
        terms, coefficients, limits = zip(*parts, strict=True)
        return cls(ClauseList.joined(*terms), np.concatenate(coefficients), np.concatenate(limits))

    def selected(self, kept: np.ndarray) -> "Inequalities":
        coefficients = self.coefficients[np.repeat(kept, self.terms.lengths)]
        return Inequalities(self.terms.selected(kept), coefficients, self.limits[kept])

    def broken(self, bits: np.ndarray) -> np.ndarray:
        return self.terms.sums(self.coefficients * holding(self.terms.literals, bits)) > self.limits

    def at_most_ones(self) -> np.ndarray:
        """Which rows allow any one of their literals, and no two."""
        starts, sizes = self.terms.starts, self.coefficients
        smallest_two = sizes[starts[1:] - 1] + sizes[starts[1:] - 2]
        return (sizes[starts[:-1]] <= self.limits) & (smallest_two > self.limits)


def holding(literals: np.ndarray, bits: np.ndarray) -> np.ndarray:
    return truth(bits)[literals]


def truth(bits: np.ndarray) -> np.ndarray:
    """Whether each literal holds."""
    return np.column_stack([bits == 0, bits == 1]).ravel()


def signed(literals: np.ndarray) -> np.ndarray:
    """As DIMACS writes them."""
    return ((literals >> 1) + 1) * (2 * (literals & 1) - 1)
