"""Slow, plain answers to check the product against."""

import csv
import itertools
from dataclasses import replace

import numpy as np
from hypothesis import strategies as st

from solver.problems.problem import Clauses, Problem, Tables
from solver.problems.readers import read_problem


def solutions(size):
    return np.array(list(itertools.product((0, 1), repeat=size)), np.uint8)


def values_of(problem):
    """The value of every solution in counting order, with None for an invalid one."""
    every = solutions(problem.size)
    return [None if problem.violations(bits) else problem.evaluate(bits) for bits in every]


def brute_force(problem):
    valid = [value for value in values_of(problem) if value is not None]
    return (max if problem.sense == "max" else min)(valid, default=None)


def listed(folder):
    with (folder / "optima.csv").open(encoding="utf-8") as stream:
        return {row["file"]: row for row in csv.DictReader(stream)}


def public_instance(shared, name):
    """With the optimum that its folder lists."""
    path = shared / "instances" / name
    row = listed(path.parent)[path.name]
    return replace(
        read_problem(path, maximize=row["sense"] == "max"), optimum=float(row["optimum"])
    )


@st.composite
def small_problems(draw, order=4, hard=True):
    """Tables and clauses of mixed orders, with whole or real values of either sign."""
    size = draw(st.integers(1, 8))
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    decimals = draw(st.sampled_from([0, 3]))

    def scope():
        return random.permutation(size)[: random.integers(1, order + 1)]

    def weight():
        return None if hard and random.random() < 0.3 else round(random.normal(0, 4), decimals)

    scopes = [scope() for _ in range(draw(st.integers(0, 20)))]
    clauses = [
        ([(v + 1) * random.choice([-1, 1]) for v in scope()], weight())
        for _ in range(draw(st.integers(0, 12)))
    ]
    return Problem(
        size=size,
        sense=draw(st.sampled_from(["max", "min"])),
        tables=Tables.of((s, random.normal(0, 3, 2 ** len(s)).round(decimals)) for s in scopes),
        clauses=Clauses.of(clauses),
        constant=draw(st.integers(-5, 5)),
    )


def named_values(problem):
    """{the names that are 1: the value, or None if invalid}, over the user's own variables."""
    outcomes = {}
    for bits in solutions(problem.shown):
        solution = problem.completed(bits)
        chosen = frozenset(name for name, bit in problem.by_name(solution).items() if bit)
        outcomes[chosen] = None if problem.violations(solution) else problem.evaluate(solution)
    return outcomes


def written_out(names, objective):
    """As `named_values`, from a function of the bits in the order of `names`."""
    return {
        frozenset(name for name, bit in zip(names, bits, strict=True) if bit): objective(*bits)
        for bits in solutions(len(names)).tolist()
    }
