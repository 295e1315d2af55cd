import math
import weakref
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given

from solver.portfolio import anneal, ils
from solver.portfolio.black_box import Annealing, LocalSearch
from solver.portfolio.crossover import cross, new_scratch
from solver.portfolio.landscape_chain import LandscapeChain
from solver.portfolio.quadratic_chains import QuadraticChains, suits_lanes
from solver.problems import families
from solver.problems.distances import interaction_graph
from solver.problems.generators import generate
from solver.problems.landscape import landscape_of, new_position
from solver.problems.problem import BlackBox, Clauses, Problem, Tables
from solver.runtime.progress import Progress
from solver.search.optimiser import Task
from solver.search.run import solve
from solver.search.settings import Settings
from tests.problems.oracles import brute_force, public_instance, small_problems, values_of

both = pytest.mark.parametrize("algorithm", ["anneal", "ils"])


def run(problem, algorithm, generations, seed=0):
    settings = Settings(algorithm=algorithm, seed=seed, time_limit=None, generations=generations)
    return solve(problem, settings)


@both
@given(problem=small_problems() | small_problems(order=2, hard=False))
def test_small_problems_reach_their_optimum_and_invalid_ones_get_no_value(algorithm, problem):
    assert run(problem, algorithm, 40).best == pytest.approx(brute_force(problem))


@both
@pytest.mark.parametrize(
    "name",
    [
        "spinglass_p3/IsingSpinGlass_pm_400_0.txt",
        "spinglass_dsmga/196_2",
        "nk/pnk50_4_1_0",
        "nk/pnk100_4_5_0",
        "maxcut/g05_60.0",
        "maxcut/t2g10_5555",
        "qubo/bqp250-1.sparse",
        "qubo/bqp100_1.qubo",
        "satlib/uf100-01.cnf",
        "wcnf/small.wcnf",
        "wcnf/MANN_a9.clq.wcnf.xz",
        "wcnf/auctions_wt-cat_sched_60_70_0003.txt.wcnf",
        "wcnf/pre-processing_c_inference_50_54_fq15.wcnf",
        "vertexcover/C125.9.gph",
        "vertexcover/vc-exact_031.gr",
    ],
)
def test_every_public_family_reaches_its_listed_optimum(shared, algorithm, name):
    problem = public_instance(shared, name)
    result = run(problem, algorithm, 3000)
    assert result.reached
    assert result.best == pytest.approx(problem.optimum, abs=1e-8)


@both
@pytest.mark.parametrize("kind", ["spinglass", "vertexcover"])
def test_a_seed_decides_the_run(algorithm, kind):
    problem = generate(kind, prove=False, **{"side" if kind == "spinglass" else "size": 60})
    first, again, other = (run(problem, algorithm, 5, seed) for seed in (1, 1, 2))
    assert (first.bits, first.evaluations) == (again.bits, again.evaluations)
    assert first.bits != other.bits


@both
def test_a_large_vertex_cover_is_valid_from_the_start(algorithm):
    assert run(generate("vertexcover", size=20_000, prove=False), algorithm, 3).valid


@both
def test_hard_clauses_are_met_where_soft_ones_pull_against_them(algorithm):
    formula = generate("maxsat", size=80, ratio=3.6).clauses
    clauses = replace(formula, hard=np.ones(len(formula), np.bool_))
    tables = Tables.of(([v], [0, 10 ** (v % 7)]) for v in range(80))
    assert run(Problem(size=80, tables=tables, clauses=clauses), algorithm, 60).valid


@both
@pytest.mark.parametrize("unit", [1e-60, 1e60])
def test_the_units_of_an_objective_do_not_matter(algorithm, unit):
    problem = generate("spinglass", side=8)
    scaled = replace(problem.tables, values=problem.tables.values * unit)
    result = run(replace(problem, tables=scaled, optimum=None), algorithm, 20)
    assert result.best / unit == pytest.approx(problem.optimum)


def test_weights_too_unequal_for_single_precision_avoid_the_lanes():
    edges = np.column_stack(np.triu_indices(10))
    weights = np.where(np.arange(len(edges)) % 9, np.cos(np.arange(len(edges))), -1e9)
    problem = families.qubo(10, edges, weights, "min")
    assert not suits_lanes(landscape_of(problem))
    assert run(problem, "anneal", 20).best == pytest.approx(brute_force(problem), abs=1e-4)


@pytest.mark.parametrize("lanes", [True, False])
def test_a_chain_settles_near_the_boltzmann_mean(lanes):
    problem = generate("spinglass", side=3, couplings="gaussian")
    land, temperature = landscape_of(problem), 2.0
    chain = QuadraticChains(land, 0) if lanes else LandscapeChain(land, 1.0, 0, math.inf)
    means = []
    for _ in range(3000):
        chain.sweep(np.full(3, temperature))
        means.append(chain.mean_fitness)
    fitness = -np.array(values_of(problem))
    expected = np.average(fitness, weights=np.exp(fitness / temperature))
    assert np.mean(means) == pytest.approx(expected, rel=0.08)


def test_partition_crossover_takes_the_better_parent_in_each_independent_part():
    problem = Problem(size=6, tables=Tables.of(([v, v + 1], [1, 0, 0, 2]) for v in (0, 2, 4)))
    problem = replace(problem, clauses=Clauses.of([([-5, -6], None)]))
    land = landscape_of(problem)
    position = new_position(land)
    position.solution[:] = [1, 1, 0, 0, 0, 0]
    other = np.array([0, 0, 1, 1, 1, 1], np.uint8)
    assert cross(land, position, new_scratch(interaction_graph(problem)), other) == 5
    assert position.solution.tolist() == [1, 1, 1, 1, 0, 0]


@pytest.mark.parametrize("optimiser_type", [Annealing, LocalSearch])
def test_a_users_function_is_solved_and_every_call_counted(optimiser_type):
    hidden, calls = generate("spinglass", side=4), []

    def energy(bits):
        calls.append(None)
        return hidden.evaluate(bits)

    problem = BlackBox(size=16, sense="min", function=energy)
    optimiser = optimiser_type(Task(problem, Settings(), None, Progress(), -hidden.optimum))
    for _ in range(500):
        optimiser.step()
    assert hidden.evaluate(optimiser.best_solution) == hidden.optimum
    assert optimiser.evaluations == len(calls)


@pytest.mark.parametrize("optimiser_type", [anneal.alone, ils.alone])
def test_a_dropped_run_is_freed_without_the_garbage_collector(optimiser_type):
    optimiser = optimiser_type(Task(generate("trap"), Settings(), None, Progress(), math.inf))
    for _ in range(3):
        optimiser.step()
    alive = weakref.ref(optimiser)
    del optimiser
    assert alive() is None
