"""Random objectives with every kind of term, and a plain way to evaluate them."""

import itertools

import numpy as np

from solver.problems.problem import Clauses, Problem, Tables


def mixed(seed, size=10, widest=8, whole=False, hard=True):
    random = np.random.default_rng(seed)

    def scope(most):
        return random.permutation(size)[: random.integers(1, min(most, size) + 1)]

    def numbers(count):
        return random.integers(-3, 4, count) if whole else random.normal(size=count)

    scopes = [scope(widest if random.random() < 0.3 else 3) for _ in range(size)]
    clauses = []
    for _ in range(size):
        literals = [(variable + 1) * random.choice([-1, 1]) for variable in scope(size)]
        is_hard = hard and len(literals) > 1 and random.random() < 0.3
        clauses.append((literals, None if is_hard else float(numbers(1)[0])))
    return Problem(
        size=size,
        sense=["max", "min"][seed % 2],
        tables=Tables.of((variables, numbers(2 ** len(variables))) for variables in scopes),
        clauses=Clauses.of(clauses),
        constant=float(numbers(1)[0]),
    )


def fitness(problem, solution):
    value, broken = problem.constant, 0
    tables, clauses, offset = problem.tables, problem.clauses, 0
    for first, end in itertools.pairwise(tables.starts):
        index = int("".join(str(int(solution[v])) for v in tables.variables[first:end]), 2)
        value += tables.values[offset + index]
        offset += 2 ** (end - first)
    for clause, (first, end) in enumerate(itertools.pairwise(clauses.starts)):
        if not any(
            solution[clauses.variables[at]] == clauses.wanted[at] for at in range(first, end)
        ):
            broken += clauses.hard[clause]
            value += 0 if clauses.hard[clause] else clauses.weights[clause]
    return problem.sign * value - broken * problem.scale.penalty


def flipped(solution, variable):
    other = solution.copy()
    other[variable] ^= 1
    return other
