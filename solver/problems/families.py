"""The standard problems as additive objectives, built alike for readers and generators.

`edges` is an integer array (edges, 2) of variables counted from 0. Weights are floats, or Python
numbers in an object array where floats would round.
"""

from collections.abc import Iterable

import numpy as np

from solver.problems.exact import EXACT_BELOW, plain_number, split_numbers
from solver.problems.pairs import PairTables
from solver.problems.problem import Clauses, Problem, Sense, Tables, starts_of

_COMPACT_FROM = 200_000
_BLOCK = 2**20


def uniform_tables(variables: np.ndarray, values: np.ndarray) -> Tables:
    """Tables of one order, from variables (tables, order) and values (tables, 2**order)."""
    count, order = variables.shape
    starts = np.arange(count + 1, dtype=np.int64) * order
    # Adding zero turns -0.0 into 0.0.
    return Tables(starts, variables.astype(np.int32).ravel(), values.ravel() + 0.0)


def summable(weights: np.ndarray) -> np.ndarray:
    """The weights in a form in which adding up whole ones is exact."""
    floats = weights.astype(float, copy=False)
    blocks = (floats[start : start + _BLOCK] for start in range(0, len(floats), _BLOCK))
    if sum(np.abs(block).sum() for block in blocks) < EXACT_BELOW / 2:
        return floats
    return np.array([w if w % 1 else int(w) for w in weights.tolist()], object)


def as_floats(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
    """Floats, and the remainders that make them exact."""
    return (
        split_numbers(weights.tolist(), "weights") if weights.dtype == object else (weights, None)
    )


def merged_edges(
    size: int, edges: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each pair of different variables once and in order, with its total weight unless zero."""
    keys = np.minimum(*edges.T).astype(np.int64)
    keys *= size
    keys += np.maximum(*edges.T)
    if not (keys[1:] > keys[:-1]).all():
        order = keys.argsort(kind="stable")
        keys = keys[order]
        weights = weights[order]
        del order
        is_first = np.append(True, keys[1:] != keys[:-1])
        if not is_first.all():
            keys, weights = keys[is_first], np.add.reduceat(weights, np.flatnonzero(is_first))
    pairs = np.empty((len(keys), 2), np.int32)
    np.divmod(keys, size, out=(pairs[:, 0], pairs[:, 1]), casting="unsafe")
    del keys
    kept = (weights != 0) & (pairs[:, 0] != pairs[:, 1])
    return (pairs, weights) if kept.all() else (pairs[kept], weights[kept])


def _quadratic_tables(
    size: int, edges: np.ndarray, weights: np.ndarray, loop: list[int], pair: list[int]
) -> Tables:
    """Each edge's weight times the table `pair`, and each loop's times the table `loop`."""
    weights = summable(weights)
    loops = np.flatnonzero(edges[:, 0] == edges[:, 1]) if any(loop) else np.zeros(0, int)
    totals = np.zeros(size, weights.dtype)
    np.add.at(totals, edges[loops, 0], weights[loops])
    singles = np.flatnonzero(totals)
    pairs, weights = merged_edges(size, edges, weights)
    variables = np.concatenate([singles, pairs.ravel()], dtype=np.int32)
    del pairs
    weights, remainders = as_floats(np.append(totals[singles], weights))
    shape = np.array(loop + pair, np.float64)
    tables = PairTables(len(singles), variables, weights, shape)
    if remainders is not None:
        remainders = PairTables(len(singles), variables, remainders, shape).values
        return Tables(tables.starts, variables, tables.values, remainders)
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
    values, remainders = as_floats(
        np.outer(np.ones(size) if costs is None else costs, [0, 1]).ravel()
    )
    tables = Tables(np.arange(size + 1), np.arange(size, dtype=np.int32), values + 0.0, remainders)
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
    hard = weights[kept] == np.inf
    soft, remainders = as_floats(np.where(hard, 0.0, weights[kept]))
    clauses = Clauses(
        starts_of(np.bincount(keys >> 32, minlength=len(lengths))[kept]),
        keys.astype(np.int32) >> 1,
        (keys & 1).astype(np.uint8),
        soft,
        hard,
        remainders,
    )
    return clauses, plain_number(summable(weights[lengths == 0]).sum())


def joined_clauses(blocks: Iterable[tuple[Clauses, float]]) -> tuple[Clauses, float]:
    """Several results of `normal_clauses` as one."""
    parts, constants = zip((Clauses.of(), 0.0), *blocks, strict=True)
    remainders = None
    if any(part.remainders is not None for part in parts):
        rests = [np.zeros(len(p)) if p.remainders is None else p.remainders for p in parts]
        remainders = np.concatenate(rests)
    clauses = Clauses(
        starts_of(np.concatenate([np.diff(part.starts) for part in parts])),
        np.concatenate([part.variables for part in parts]),
        np.concatenate([part.wanted for part in parts]),
        np.concatenate([part.weights for part in parts]),
        np.concatenate([part.hard for part in parts]),
        remainders,
    )
    return clauses, plain_number(summable(np.array(constants, object)).sum())


def max_sat(size: int, lengths: np.ndarray, literals: np.ndarray, weights: np.ndarray) -> Problem:
    """Minimise the weight of the broken clauses, which are given as to `normal_clauses`."""
    clauses, constant = normal_clauses(lengths, literals, weights)
    return Problem(size=size, sense="min", family="maxsat", clauses=clauses, constant=constant)
