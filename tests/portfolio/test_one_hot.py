from itertools import combinations, permutations, product

import numpy as np
import pytest

from solver.portfolio import swaps
from solver.portfolio.one_hot import find_groups
from solver.portfolio.solo import Solo
from solver.problems.constraints import Constraints
from solver.problems.generators import generate
from solver.problems.landscape import landscape_of
from solver.problems.problem import Clauses, Problem, Tables
from solver.problems.readers import read_problem
from solver.runtime.progress import Progress
from solver.search.optimiser import Task
from solver.search.run import solve
from solver.search.settings import Settings

SIDE = 6
FORMS = ("penalties", "clauses", "constraints")


def with_groups(form, size, costs, groups, at_most=()):
    """Minimise pair costs, with exactly one 1 in each group and at most one in `at_most`."""
    tables = [(pair, [0, 0, 0, cost]) for pair, cost in costs.items()]
    clashes = [pair for group in [*groups, *at_most] for pair in combinations(group, 2)]
    parts = {}
    if form == "penalties":
        tables += [([variable], [0, -500]) for group in groups for variable in group]
        tables += [(pair, [0, 0, 0, 1000]) for pair in clashes]
        parts["constant"] = 500 * len(groups)
    elif form == "clauses":
        hard = [[v + 1 for v in group] for group in groups] + [[-a - 1, -b - 1] for a, b in clashes]
        parts["clauses"] = Clauses.of((literals, None) for literals in hard)
    else:
        rows = [(dict.fromkeys(group, 1), 1, 1) for group in groups]
        rows += [(dict.fromkeys(group, 1), None, 1) for group in at_most]
        parts["constraints"] = Constraints.of(rows)
    return Problem(size=size, sense="min", tables=Tables.of(tables), **parts)


def grid_and_costs(rows, columns):
    random = np.random.default_rng(0)
    grid = random.permutation(rows * columns).reshape(rows, columns)
    pairs = [(a, b) for one, other in combinations(grid.tolist(), 2) for a in one for b in other]
    return grid, {pair: int(random.integers(20)) for pair in pairs}


def least_cost(grid, costs, choices):
    chosen = (grid[np.arange(len(grid)), choice].tolist() for choice in choices)
    return min(sum(costs[pair] for pair in combinations(one, 2)) for one in chosen)


def by_swaps(problem):
    optimiser = Solo(Task(problem, Settings(), None, Progress(), np.inf), swaps.search)
    for _ in range(30):
        optimiser.step()
    assert not problem.violations(optimiser.best_solution)
    return problem.evaluate(optimiser.best_solution)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("columns", [SIDE, SIDE + 1])
def test_swaps_solve_an_assignment_in_any_form(form, columns):
    if form == "clauses" and columns > SIDE:
        columns = SIDE - 2
    grid, costs = grid_and_costs(min(SIDE, columns), columns)
    is_square = columns == len(grid)
    exact, at_most = grid.tolist() + grid.T.tolist() * is_square, grid.T.tolist() * (not is_square)
    problem = with_groups(form, grid.size, costs, exact, at_most)
    assert find_groups(problem, landscape_of(problem)).cells.shape == grid.shape
    assert by_swaps(problem) == least_cost(grid, costs, permutations(range(columns), len(grid)))


@pytest.mark.parametrize("form", FORMS)
def test_swaps_solve_separate_groups_in_any_form(form):
    grid, costs = grid_and_costs(SIDE, 4)
    problem = with_groups(form, grid.size, costs, grid.tolist())
    rows = find_groups(problem, landscape_of(problem)).rows[grid]
    assert (rows == rows[:, :1]).all() and len(set(rows[:, 0])) == SIDE
    assert by_swaps(problem) == least_cost(grid, costs, product(range(4), repeat=SIDE))


def test_a_spin_glass_and_a_knapsack_have_no_groups():
    knapsack = Problem(size=3, constraints=Constraints.of([({0: 2, 1: 3, 2: 4}, None, 5)]))
    for problem in (generate("spinglass", side=8, prove=False), knapsack):
        assert find_groups(problem, landscape_of(problem)) is None


def test_the_public_tour_is_found_by_swaps(shared):
    problem = read_problem(shared / "hard" / "TSP48cities.qubo")
    result = solve(problem, Settings(target=-782_117, time_limit=None, generations=200))
    assert result.reached and result.trace["method"][-1] == "one-hot"
