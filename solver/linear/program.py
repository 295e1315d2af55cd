"""A model's rows and costs in floating point, as HiGHS and the heuristics read them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from solver.constrained.highs_server import Job
from solver.linear.products import Ties
from solver.problems.mixed import ROW_TOLERANCE, Domains, MixedProblem
from solver.problems.problem import Problem
from solver.search import costs

# An integer with more values than this is an amount, while at most this share of them is.
_WIDE = 100
_FEW = 0.25


@dataclass(frozen=True, eq=False)
class LinearProgram:
    """Minimise `prices · x + offset`, which is minus the fitness but for any products."""

    prices: np.ndarray
    offset: float
    domains: Domains
    matrix: sparse.csr_array
    row_lower: np.ndarray
    row_upper: np.ndarray
    ties: Ties | None = None

    @classmethod
    def of(cls, problem: Problem) -> "LinearProgram":
        """Its rows are the constraints, and then the hard clauses or the ties of products."""
        size, clauses = problem.size, problem.clauses
        rows = problem.constraints.with_clauses(clauses, clauses.hard)
        terms = problem.tables.quadratic(size)
        domains, ties = Domains(np.zeros(size), np.ones(size), np.ones(size, np.bool_)), None
        if isinstance(problem, MixedProblem):
            domains = problem.domains
            if len(problem.definitions):
                ties = Ties(problem)
                named = replace(ties.rows, names=[f"tie {at}" for at in range(len(ties.rows))])
                domains, rows = ties.domains, rows.joined(named)
        entries = rows.coefficients, rows.variables, rows.starts
        return cls(
            np.pad(-problem.sign * terms.linear, (0, len(domains) - size)),
            -problem.sign * (terms.constant + problem.constant),
            domains,
            sparse.csr_array(entries, (len(rows), len(domains))),
            rows.lower,
            rows.upper,
            ties,
        )

    def lifted(self, solution: np.ndarray) -> np.ndarray:
        """The columns' values for a solution of the problem."""
        return self.ties.lifted(solution) if self.ties else solution.astype(float)

    @property
    def entries(self) -> int:
        return int(self.matrix.nnz) + len(self.prices)

    @cached_property
    def by_column(self) -> sparse.csc_array:
        return self.matrix.tocsc()

    @cached_property
    def is_amount(self) -> np.ndarray:
        """Reals, and a few wide integers: they follow from the decisions, and are never held."""
        domains = self.domains
        is_wide = domains.is_integer & (domains.upper - domains.lower > _WIDE)
        are_few = is_wide.sum() <= _FEW * domains.is_integer.sum()
        is_amount: np.ndarray = ~domains.is_integer | (is_wide & are_few)
        if self.ties:
            is_amount[self.ties.first_hidden :] = True
        return is_amount

    def beyond_reach(self, values: np.ndarray) -> np.ndarray:
        """The rows that these decisions break, whatever the amounts are."""
        lower, upper = np.where(self.is_amount, [self.domains.lower, self.domains.upper], values)
        rising, falling = self.matrix.maximum(0), self.matrix.minimum(0)
        least, most = rising @ lower + falling @ upper, rising @ upper + falling @ lower
        with np.errstate(invalid="ignore"):
            return np.fmax(self.row_lower - most, least - self.row_upper) > ROW_TOLERANCE

    def cost(self, values: np.ndarray) -> float:
        return float((self.prices * values).sum() + self.offset)

    def broken(self, values: np.ndarray) -> np.ndarray:
        sums = self.matrix @ values
        return np.maximum(self.row_lower - sums, sums - self.row_upper) > ROW_TOLERANCE

    def with_rows(self, rows: np.ndarray) -> "LinearProgram":
        lower, upper = self.row_lower[rows], self.row_upper[rows]
        return replace(self, matrix=self.matrix[rows], row_lower=lower, row_upper=upper)

    def part(self, free: np.ndarray, values: np.ndarray) -> "LinearProgram":
        """Over the free columns, with the others at their values; without rows that say nothing."""
        held, domains = np.where(free, 0, values), self.domains
        sums, matrix = self.matrix @ held, self.by_column[:, np.flatnonzero(free)].tocsr()
        return LinearProgram(
            self.prices[free],
            self.cost(held),
            Domains(domains.lower[free], domains.upper[free], domains.is_integer[free]),
            matrix,
            self.row_lower - sums,
            self.row_upper - sums,
        ).with_rows(np.flatnonzero((np.diff(matrix.indptr) > 0) | self.broken(held)))

    def job(
        self, options: Mapping[str, Any], start: np.ndarray | None = None, is_part: bool = False
    ) -> Job:
        domains, matrix = self.domains, self.matrix
        return Job(
            self.prices,
            self.offset,
            (domains.lower, domains.upper, domains.is_integer),
            (self.row_lower, self.row_upper, matrix.indptr[:-1], matrix.indices, matrix.data),
            start,
            dict(options),
            costs.mip_work(self.entries, is_part),
        )
