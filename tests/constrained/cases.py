"""Small problems of every kind, with weights far apart, and their optima by brute force."""

import itertools
from dataclasses import replace
from fractions import Fraction

import numpy as np
from hypothesis import strategies as st

from solver.problems import families
from solver.problems.constraints import Constraints
from solver.problems.exact import joined_numbers
from solver.problems.problem import Clauses, Problem, Tables

KINDS = ("tables", "clauses", "cover", "cut", "constraints")


def weight_source(random, spread):
    """Whole or real weights, either alike or across 18 orders of magnitude."""
    return {
        "small": lambda: int(random.integers(1, 9)),
        "whole": lambda: 10 ** int(random.choice([0, 1, 9, 17, 18])) + int(random.integers(9)),
        "real": lambda: float(10.0 ** random.choice([-9, -3, 0, 9]) * (1 + random.random())),
    }[spread]


def random_problem(kind, spread, size, seed):
    random = np.random.default_rng(seed)
    weight = weight_source(random, spread)

    def signed():
        return weight() * int(random.choice([-1, 1]))

    def scope(most):
        return random.permutation(size)[: random.integers(1, most + 1)].tolist()

    def clause():
        literals = [(variable + 1) * int(random.choice([-1, 1])) for variable in scope(4)]
        is_hard = len(literals) > 1 and random.random() < 0.4
        return literals, None if is_hard else signed() if random.random() < 0.2 else weight()

    def row():
        unit = float(random.choice([1, 1, 0.1, 1 / 3, 1e9]))
        terms = {variable: unit * int(random.integers(-3, 6)) for variable in scope(size)}
        met = sum(coefficient for coefficient in terms.values() if random.random() < 0.5)
        return terms, *[(None, met), (met, None), (met, met), (met - unit, met)][random.integers(4)]

    if kind in ("cover", "cut"):
        edges = random.integers(size, size=(2 * size, 2))
        if kind == "cut":
            return families.max_cut(size, edges, np.array([float(signed()) for _ in edges]))
        return families.vertex_cover(size, edges, np.array([float(weight()) for _ in range(size)]))
    problem = Problem(size=size, sense=str(random.choice(["min", "max"])), constant=signed())
    if kind != "clauses":
        scopes = [scope(int(random.integers(1, 4))) for _ in range(size)]
        tables = Tables.of((one, [signed() for _ in range(2 ** len(one))]) for one in scopes)
        problem = replace(problem, tables=tables)
    if kind != "tables":
        count = 4 * size if kind == "clauses" else 2
        problem = replace(problem, clauses=Clauses.of(clause() for _ in range(count)))
    if kind == "constraints":
        problem = replace(problem, constraints=Constraints.of(row() for _ in range(3)))
    return problem


def problems(kinds=KINDS, spreads=("small", "whole", "real")):
    kinds, spreads = st.sampled_from(kinds), st.sampled_from(spreads)
    return st.builds(random_problem, kinds, spreads, st.integers(2, 8), st.integers(0, 2**32))


def value(problem, bits):
    """In fractions and by plain loops, apart from the product's own; None if it is not valid."""
    tables, clauses, rows = problem.tables, problem.clauses, problem.constraints
    bits, total = [int(bit) for bit in bits], Fraction(problem.constant)
    entries = joined_numbers(tables.values, tables.remainders)
    for (start, end), at in zip(
        itertools.pairwise(tables.starts), tables.value_starts, strict=False
    ):
        index = int("".join(str(bits[v]) for v in tables.variables[start:end]), 2)
        total += Fraction(entries[at + index])
    for clause, weight in enumerate(clauses.exact_weights()):
        places = range(clauses.starts[clause], clauses.starts[clause + 1])
        if all(bits[clauses.variables[place]] != clauses.wanted[place] for place in places):
            if clauses.hard[clause]:
                return None
            total += Fraction(weight)
    for row, (start, end) in enumerate(itertools.pairwise(rows.starts)):
        load = sum(rows.coefficients[at] * bits[rows.variables[at]] for at in range(start, end))
        if not rows.lower[row] - 1e-10 <= load <= rows.upper[row] + 1e-10:
            return None
    return total


def optimum(problem):
    values = (value(problem, bits) for bits in itertools.product((0, 1), repeat=problem.size))
    return (max if problem.sense == "max" else min)(
        (v for v in values if v is not None), default=None
    )
