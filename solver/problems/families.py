"""The standard problems as additive objectives, built alike for readers and generators.

`edges` is an integer array (edges, 2) of variables counted from 0.
"""

import numpy as np

from solver.problems.pairs import PairTables
from solver.problems.problem import Clauses, Problem, Sense, Tables, starts_of

_COMPACT_FROM = 200_000


def uniform_tables(variables: np.ndarray, values: np.ndarray) -> Tables:
    """Tables of one order, from variables (tables, order) and values (tables, 2**order)."""
    count, order = variables.shape
    starts = np.arange(count + 1, dtype=np.int64) * order
    # Adding zero turns -0.0 into 0.0.
    return Tables(starts, variables.astype(np.int32).ravel(), values.ravel() + 0.0)


def merged_edges(
    size: int, edges: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each pair of different variables once, with its total weight, unless that is zero."""
    low, high = np.minimum(*edges.T).astype(np.int64), np.maximum(*edges.T)
    keys, which = np.unique(low * size + high, return_inverse=True)
    totals = np.bincount(which, weights, len(keys))
    pairs = np.column_stack(np.divmod(keys, size))
    kept = (totals != 0) & (pairs[:, 0] != pairs[:, 1])
    return pairs[kept], totals[kept]


def _quadratic_tables(
    size: int, edges: np.ndarray, weights: np.ndarray, loop: list[int], pair: list[int]
) -> Tables:
    """Each edge's weight times the table `pair`, and each loop's times the table `loop`."""
    loops = edges[:, 0] == edges[:, 1]
    totals = np.bincount(edges[loops, 0], weights[loops], size) * any(loop)
    singles = np.flatnonzero(totals)
    pairs, weights = merged_edges(size, edges, weights)
    variables = np.concatenate([singles, pairs.ravel()], dtype=np.int32)
    weights = np.append(totals[singles], weights)
    tables = PairTables(len(singles), variables, weights, np.array(loop + pair, np.float64))
    return tables if len(tables) >= _COMPACT_FROM else tables.expanded()


def spin_glass(size: int, edges: np.ndarray, couplings: np.ndarray) -> Problem:
    """Minimise −Σ J s_i s_j − Σ h s_i, where bit 0 is spin +1 and a loop gives a field h."""
    tables = _quadratic_tables(size, edges, couplings, [-1, 1], [-1, 1, 1, -1])
    return Problem(size=size, sense="min", family="spinglass", tables=tables)


def max_cut(size: int, edges: np.ndarray, weights: np.ndarray) -> Problem:
    tables = _quadratic_tables(size, edges, weights, [0, 0], [0, 1, 1, 0])
    return Problem(size=size, sense="max", family="maxcut", tables=tables)


def qubo(size: int, edges: np.ndarray, weights: np.ndarray, sense: Sense) -> Problem:
    """Σ q x_i x_j, with each entry counted once."""
    tables = _quadratic_tables(size, edges, weights, [0, 1], [0, 0, 0, 1])
    return Problem(size=size, sense=sense, family="qubo", tables=tables)


def vertex_cover(size: int, edges: np.ndarray, costs: np.ndarray | None = None) -> Problem:
    """Minimise the cost of the chosen vertices; each edge is a hard clause, and a loop forces."""
    forced = np.unique(edges[edges[:, 0] == edges[:, 1], 0])
    pairs, _ = merged_edges(size, edges, np.ones(len(edges)))
    variables = np.append(forced, pairs).astype(np.int32)
    count = len(forced) + len(pairs)
    clauses = Clauses(
        starts_of(np.repeat([1, 2], [len(forced), len(pairs)])),
        variables,
        np.ones(len(variables), np.uint8),
        np.zeros(count),
        np.ones(count, np.bool_),
    )
    values = np.outer(np.ones(size) if costs is None else costs, [0, 1])
    tables = uniform_tables(np.arange(size)[:, None], values)
    return Problem(size=size, sense="min", family="vertexcover", tables=tables, clauses=clauses)


def normal_clauses(
    lengths: np.ndarray, literals: np.ndarray, weights: np.ndarray
) -> tuple[Clauses, float]:
    """Clauses without repeated literals or tautologies, and the weight of the empty ones.

    Literals are signed and count from 1. An infinite weight marks a hard clause, never empty.
    """
    owners = np.repeat(np.arange(len(lengths), dtype=np.int64), lengths)
    keys = owners << 32 | (np.abs(literals) - 1) << 1 | (literals > 0)
    keys.sort()
    keys = keys[np.diff(keys, prepend=-1) != 0]
    kept = (lengths > 0) & (weights != 0)
    kept[keys[1:][keys[1:] >> 1 == keys[:-1] >> 1] >> 32] = False
    keys = keys[kept[keys >> 32]]
    hard = np.isinf(weights[kept])
    clauses = Clauses(
        starts_of(np.bincount(keys >> 32, minlength=len(lengths))[kept]),
        keys.astype(np.int32) >> 1,
        (keys & 1).astype(np.uint8),
        np.where(hard, 0.0, weights[kept]),
        hard,
    )
    return clauses, float(weights[lengths == 0].sum())


def max_sat(size: int, lengths: np.ndarray, literals: np.ndarray, weights: np.ndarray) -> Problem:
    """Minimise the weight of the broken clauses, which are given as to `normal_clauses`."""
    clauses, constant = normal_clauses(lengths, literals, weights)
    return Problem(size=size, sense="min", family="maxsat", clauses=clauses, constant=constant)
