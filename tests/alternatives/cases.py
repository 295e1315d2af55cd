"""Small problems, and all their solutions by brute force."""

from itertools import product

import numpy as np

from solver import Clauses, Problem, Settings, Tables, from_coefficients

UNTIMED = Settings(time_limit=None, generations=300)
# Long enough that only a proof ends a search.
PATIENT = 600


def tables(seed, size=10):
    random = np.random.default_rng(seed)
    scopes = [random.choice(size, 1 + at % 4, replace=False).tolist() for at in range(2 * size)]
    terms = [(scope, random.integers(0, 4, 1 << len(scope)).tolist()) for scope in scopes]
    return Problem(size=size, tables=Tables.of(terms), sense=("max", "min")[seed % 2])


def clauses(seed, size=10):
    random = np.random.default_rng(seed)

    def literals(count):
        return (
            (1 + random.choice(size, count, replace=False)) * random.choice([-1, 1], count)
        ).tolist()

    soft = [(literals(2), int(random.integers(1, 5))) for _ in range(3 * size)]
    hard = [(literals(3), None) for _ in range(size)]
    return Problem(size=size, clauses=Clauses.of(soft + hard), sense="min")


def knapsack(seed, size=10):
    random, names = np.random.default_rng(seed), [f"item{at}" for at in range(size)]
    worth, *loads = (
        dict(zip(names, row, strict=True)) for row in random.integers(1, 9, (3, size)).tolist()
    )
    return from_coefficients(worth, [(load, "<=", 2 * size) for load in loads], sense="max")


def cut(seed, size=10):
    random = np.random.default_rng(seed)
    edges = [(a, b) for a in range(size) for b in range(a) if a - b == 1 or random.random() < 0.3]
    terms = [
        (edge, [0, w, w, 0])
        for edge, w in zip(edges, random.integers(1, 4, 99).tolist(), strict=False)
    ]
    return Problem(size=size, tables=Tables.of(terms))


def ranked(problem, keep=lambda bits: True):
    """Every valid solution with its value, the best first."""
    each = (np.array(bits, np.uint8) for bits in product((0, 1), repeat=problem.shown))
    valid = [
        one for one in map(problem.completed, each) if not problem.violations(one) and keep(one)
    ]
    return sorted(
        ((problem.evaluate(one), one) for one in valid), key=lambda pair: -problem.sign * pair[0]
    )
