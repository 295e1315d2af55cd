"""Random instances of the standard families. `solver.problems.generators` describes them."""

import numpy as np
from numpy.random import Generator as Random

from solver.problems import families
from solver.problems.chain import chain_maximum
from solver.problems.limits import MAX_GENERATED_NUMBERS, checked_size
from solver.problems.problem import Problem
from solver.runtime.errors import InputError

# Few enough for short files, and enough that ties are rare.
DECIMALS = 6


def nearest_neighbour_nk(random: Random, size: int, k: int) -> Problem:
    """Each variable interacts with the next k around a ring, and the ring is shuffled."""
    values = _nk_values(random, size, k)
    variables = random.permutation(size)[(np.arange(size)[:, None] + np.arange(k + 1)) % size]
    maximum = chain_maximum(values, size, k, step=1, wraps=True)
    optimum = None if maximum is None else round(maximum, DECIMALS)
    tables = families.uniform_tables(variables, values)
    return Problem(size=size, family="nk", tables=tables, optimum=optimum)


def unrestricted_nk(random: Random, size: int, k: int) -> Problem:
    values = _nk_values(random, size, k)
    own = np.arange(size)[:, None]
    others = (own + 1 + _samples(random, size, k, size - 1)) % size
    tables = families.uniform_tables(np.hstack([own, others]), values)
    return Problem(size=size, family="nk", tables=tables)


def lattice_spin_glass(random: Random, side: int, dimensions: int, couplings: str) -> Problem:
    """A periodic grid, numbered row by row."""
    size = checked_size(side**dimensions)
    _check_numbers(6 * size * dimensions)
    sites = np.arange(size).reshape((side,) * dimensions)
    following = [np.roll(sites, -1, axis).ravel() for axis in range(dimensions)]
    edges = np.column_stack([np.tile(sites.ravel(), dimensions), np.concatenate(following)])
    if couplings == "gaussian":
        weights = random.standard_normal(len(edges)).round(DECIMALS)
    else:
        weights = 2.0 * random.integers(2, size=len(edges)) - 1
    return families.spin_glass(size, edges, weights)


def concatenated_traps(random: Random, size: int, k: int) -> Problem:
    """A block of k scattered bits scores k if all are 1, and otherwise k − 1 less its ones."""
    if size % k:
        raise InputError(f"the size must be a multiple of k, such as {(size // k + 1) * k}")
    _check_numbers(size // k << k)
    ones = np.bitwise_count(np.arange(1 << k)).astype(np.float64)
    values = np.tile(np.where(ones == k, k, k - 1 - ones), (size // k, 1))
    tables = families.uniform_tables(random.permutation(size).reshape(-1, k), values)
    return Problem(size=size, family="trap", tables=tables, optimum=float(size))


def random_max_sat(random: Random, size: int, k: int, ratio: float, max_weight: int) -> Problem:
    if k > size:
        raise InputError("a clause cannot have more literals than there are variables")
    count = max(1, round(ratio * size))
    _check_numbers(count * (2 * k + 1))
    literals = (_samples(random, count, k, size) + 1) * (
        2 * random.integers(2, size=(count, k)) - 1
    )
    weights = random.integers(1, max_weight + 1, count).astype(np.float64)
    return families.max_sat(size, np.full(count, k), literals.ravel(), weights)


def random_vertex_cover(random: Random, size: int, degree: float) -> Problem:
    """Edges are drawn evenly from all pairs of vertices."""
    if degree > size - 1:
        raise InputError("the mean degree must be below the number of vertices")
    pairs = size * (size - 1) // 2
    count = min(pairs, round(size * degree / 2))
    _check_numbers(4 * count + 3 * size)
    # Pair p joins vertex p mod n to the one 1 + p div n further around a ring.
    gap, first = np.divmod(random.choice(pairs, count, replace=False), size)
    return families.vertex_cover(size, np.column_stack([first, (first + gap + 1) % size]))


def _nk_values(random: Random, size: int, k: int) -> np.ndarray:
    if k >= size:
        raise InputError("k must be below the number of variables")
    _check_numbers(size * (k + 1 + (2 << k)))
    return random.random((size, 2 << k)).round(DECIMALS)


def _samples(random: Random, rows: int, count: int, bound: int) -> np.ndarray:
    """Rows of `count` different integers below `bound`, by Floyd's method."""
    samples = np.zeros((rows, count), np.int64)
    for column, top in enumerate(range(bound - count, bound)):
        drawn = random.integers(top + 1, size=rows)
        taken = (samples[:, :column] == drawn[:, None]).any(axis=1)
        samples[:, column] = np.where(taken, top, drawn)
    return samples


def _check_numbers(count: int) -> None:
    if count > MAX_GENERATED_NUMBERS:
        raise InputError(
            f"the instance would hold {count:,} numbers; the limit is {MAX_GENERATED_NUMBERS:,}"
        )
