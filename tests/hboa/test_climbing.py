import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from solver.hboa.evaluation import evaluate
from solver.hboa.fields import fields_of
from solver.hboa.steepest import climb_steepest
from solver.hboa.sweeps import climb_by_sweeps, swings_of
from solver.problems.distances import interaction_graph
from solver.problems.landscape import flip, landscape_of, new_position, place
from solver.problems.problem import Problem, Tables
from solver.runtime.bits import unpack_rows
from solver.runtime.kernel import kernel
from tests.hboa.samples import fitness, flipped, mixed
from tests.hboa.test_model import packed, seeds


@kernel
def walk(landscape, position, variables):
    total = place(landscape, position)
    for variable in variables:
        total += flip(landscape, position, variable)
    return total


def random_solutions(seed, count, size):
    return np.random.default_rng(seed).integers(0, 2, (count, size), np.uint8)


def solutions_in(columns, count, size):
    return unpack_rows(columns[:size], count).T.astype(np.uint8)


@given(seeds, st.integers(1, 12))
def test_incremental_gains_equal_full_evaluation(seed, size):
    problem = mixed(seed, size)
    landscape = landscape_of(problem)
    position = new_position(landscape)
    position.solution[:] = random_solutions(seed, 1, size)
    total = walk(landscape, position, np.random.default_rng(seed).integers(size, size=seed % 30))
    solution = position.solution
    assert total == approx(fitness(problem, solution), abs=1e-9)
    gains = [fitness(problem, flipped(solution, variable)) - total for variable in range(size)]
    assert position.gains == approx(gains, abs=1e-9)
    penalties = problem.violations(solution) * problem.scale.penalty
    assert problem.sign * problem.evaluate(solution) - penalties == approx(total, abs=1e-9)


@given(seeds)
def test_a_population_is_evaluated_like_its_members(seed):
    problem, solutions = mixed(seed), random_solutions(seed, 70, 10)
    values = evaluate(landscape_of(problem), packed(solutions.T), 70)
    assert values == approx([fitness(problem, solution) for solution in solutions], abs=1e-9)


@given(seeds)
def test_steepest_ascent_takes_the_best_flip_each_time(seed):
    problem, solutions = mixed(seed, hard=False), random_solutions(seed, 3, 10)
    landscape, columns = landscape_of(problem), packed(solutions.T)
    steps = climb_steepest(landscape, new_position(landscape), columns, 0, 3)
    for solution, climbed in zip(solutions, solutions_in(columns, 3, 10), strict=True):
        while True:
            best = max((flipped(solution, v) for v in range(10)), key=lambda s: fitness(problem, s))
            if fitness(problem, best) <= fitness(problem, solution) + 1e-9:
                break
            solution, steps = best, steps - 1
        assert fitness(problem, climbed) == approx(fitness(problem, solution))
    assert steps == 0


@given(seeds, st.booleans())
def test_sweeps_never_go_downhill_and_end_on_a_top(seed, whole):
    problem = mixed(seed, size=12, widest=11, whole=whole, hard=False)
    landscape, columns = landscape_of(problem), packed(random_solutions(seed, 70, 12).T)
    climber = landscape, fields_of(landscape), swings_of(interaction_graph(problem))
    for _ in range(6):
        before = evaluate(landscape, columns, 70)
        climb_by_sweeps(*climber, columns, 0, 70)
        assert (evaluate(landscape, columns, 70) >= before - 1e-9).all()
    for solution in solutions_in(columns, 2, 12):
        best = max(fitness(problem, flipped(solution, variable)) for variable in range(12))
        assert best <= fitness(problem, solution) + 0.1


def test_weights_too_unequal_for_sweeps_are_left_to_steepest_ascent():
    tables = Tables.of([([0], [0, 1e12]), *(([variable], [0, 1]) for variable in range(1, 9))])
    assert fields_of(landscape_of(Problem(size=9, tables=tables))) is None
