"""An objective in the forms that special methods need. Both are maximised, like fitness."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from solver.problems.families import merged_edges
from solver.problems.problem import Problem, Tables, starts_of


def highest_order(problem: Problem) -> int:
    return int(np.diff(problem.scopes()[0]).max(initial=0))


def as_tables(problem: Problem, penalty: float) -> Tables:
    """Fitness less its constant, with each clause as a table: for short clauses only."""
    clauses = problem.clauses
    lengths = np.diff(clauses.starts)
    shifts = np.repeat(clauses.starts[1:], lengths) - 1 - np.arange(len(clauses.variables))
    broken = np.add.reduceat((1 - clauses.wanted.astype(np.int64)) << shifts, clauses.starts[:-1])
    starts = starts_of(1 << lengths)
    values = np.zeros(starts[-1])
    values[starts[:-1] + broken] = np.where(clauses.hard, -penalty, problem.sign * clauses.weights)
    return Tables(*problem.scopes(), np.append(problem.sign * problem.tables.values, values))


@dataclass(frozen=True, eq=False)
class Cut:
    """Fitness as `constant` plus the weight of the edges whose ends differ.

    The last node is not a variable: it stands for 0, so that edges to it are linear terms.
    """

    nodes: int
    edges: np.ndarray  # int64 (edges, 2)
    weights: np.ndarray  # float64 (edges), none zero
    constant: float

    @cached_property
    def adjacency(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Node v's `neighbours[starts[v]:starts[v + 1]]`, and the edge that leads to each."""
        ends = self.edges.ravel()
        order = np.argsort(ends, kind="stable")
        starts = starts_of(np.bincount(ends, minlength=self.nodes))
        return starts, ends[order ^ 1].astype(np.int32), order >> 1

    def weight(self, sides: np.ndarray) -> float:
        return float(self.weights[sides[self.edges[:, 0]] != sides[self.edges[:, 1]]].sum())


def as_cut(problem: Problem, penalty: float) -> Cut:
    """For a problem whose subfunctions have at most two variables."""
    tables = as_tables(problem, penalty)
    single, at, value_at = tables.orders == 1, tables.starts[:-1], tables.value_starts[:-1]
    if_0, if_1 = (tables.values[value_at[single] + index] for index in range(2))
    if_00, if_01, if_10, if_11 = (tables.values[value_at[~single] + index] for index in range(4))
    first, second = tables.variables[at[~single]], tables.variables[at[~single] + 1]
    linear = np.concatenate([tables.variables[at[single]], first, second])
    edges = np.column_stack(
        [np.append(first, linear), np.append(second, np.full(len(linear), problem.size))]
    )
    # Grouped so that a symmetric table leaves exactly no linear term.
    both, tilt = (if_11 - if_00) / 2, (if_10 - if_01) / 2
    coupling = (if_01 - if_00) / 2 + (if_10 - if_11) / 2
    weights = np.concatenate([coupling, if_1 - if_0, both + tilt, both - tilt])
    constant = problem.sign * problem.constant + float(if_0.sum() + if_00.sum())
    return Cut(problem.size + 1, *merged_edges(problem.size + 1, edges, weights), constant)
