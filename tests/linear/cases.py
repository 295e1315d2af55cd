"""Small mixed models, and what an independent solver says of them."""

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp

from solver import Settings, from_coefficients

UNTIMED = Settings(time_limit=None, generations=600)
# Make 3 and 4.5 at once, and store: 10 + 2 · 7.5 + 4.5. Setting up twice would cost 35.
LOTS = """Minimize
 cost: 10 run1 + 10 run2 + 2 make1 + 2 make2 + stock + 0 crates
Subject To
 week1: make1 - stock = 3
 week2: make2 + stock = 4.5
 set_up1: make1 - 100 run1 <= 0
 set_up2: make2 - 100 run2 <= 0
 packing: 2 crates - make1 - make2 >= 0
Bounds
 crates <= 4
Binaries
 run1 run2
Generals
 crates
End
"""
LOTS_ANSWER = {"run1": 1, "run2": 0, "make1": 7.5, "make2": 0, "stock": 4.5, "crates": 4}


def random_model(seed, size=9, count=5):
    """The problem, its rows, and its least value or None."""
    random = np.random.default_rng(seed)
    matrix = random.integers(-9, 10, (count, size)) * (random.random((count, size)) < 0.7) / 2
    lower, upper = -random.integers(0, 4, size), random.integers(0, 6, size)
    is_integer, prices = np.arange(size) % 3 > 0, random.integers(-20, 20, size) / 4
    centres = matrix @ random.uniform(lower, upper) + random.normal(0, 2, count)
    rows = LinearConstraint(
        matrix, centres.round(1) - random.integers(0, 3, count), centres.round(1)
    )
    domains = [
        {at: (lower[at], upper[at]) for at in np.flatnonzero(chosen).tolist()}
        for chosen in (is_integer, ~is_integer)
    ]
    problem = from_coefficients(prices, rows, integers=domains[0], reals=domains[1])
    return problem, rows, least(prices, rows, is_integer, lower, upper)


def least(prices, rows, is_integer, lower, upper):
    options = {"presolve": False, "mip_rel_gap": 0}
    bounds = Bounds(lower, upper)
    return milp(
        prices, constraints=rows, integrality=is_integer, bounds=bounds, options=options
    ).fun


def assignment(seed, agents=5, jobs=40, drift=0):
    """Generalised assignment with tight capacities; `drift` seeds a change of the costs."""
    random = np.random.default_rng(seed)
    loads = random.integers(1, 100, (agents, jobs))
    prices = 111 - loads + random.integers(-10, 11, loads.shape)
    prices += np.random.default_rng(drift).integers(0, 3, loads.shape) * bool(drift)
    names = np.array(
        [[f"x{agent}_{job}" for job in range(jobs)] for agent in range(agents)]
    ).tolist()
    rows = [({own[job]: 1 for own in names}, "==", 1) for job in range(jobs)]
    for own, load in zip(names, loads, strict=True):
        rows.append((dict(zip(own, load, strict=True)), "<=", int(0.8 * load.sum() / agents)))
    return from_coefficients(dict(zip(np.ravel(names).tolist(), prices.ravel(), strict=True)), rows)
