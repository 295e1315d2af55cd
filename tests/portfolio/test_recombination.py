from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from solver.portfolio.low_degree import Reduction
from solver.portfolio.recombination import Recombiner
from solver.problems import families
from solver.problems.distances import graph_of
from solver.problems.generators import generate
from solver.problems.landscape import fitness_of, landscape_of
from solver.problems.problem import Clauses
from tests.problems.oracles import small_problems, solutions

seeds = st.integers(0, 2**32)


def fitness(problem, bits):
    return problem.sign * problem.evaluate(bits) - problem.violations(bits) * problem.scale.penalty


def recombiner_for(problem):
    land = landscape_of(problem)
    return Recombiner(land, graph_of(land))


@given(small_problems(), seeds)
def test_a_region_gets_its_best_values_and_the_rest_stay(problem, seed):
    random = np.random.default_rng(seed)
    start = random.integers(2, size=problem.size, dtype=np.uint8)
    is_free, found = random.random(problem.size) < 0.7, start.copy()
    move = recombiner_for(problem).optimise(found, np.flatnonzero(is_free), width=8)
    within = [bits for bits in solutions(problem.size) if (bits == start)[~is_free].all()]
    assert move.is_exact and (found == start)[~is_free].all()
    assert fitness(problem, found) == pytest.approx(max(fitness(problem, b) for b in within))
    assert fitness(problem, start) + move.gain == pytest.approx(fitness(problem, found))


@given(small_problems(), seeds, st.integers(0, 3))
def test_too_narrow_a_width_freezes_variables_but_never_loses(problem, seed, width):
    found = np.random.default_rng(seed).integers(2, size=problem.size, dtype=np.uint8)
    before = fitness(problem, found)
    move = recombiner_for(problem).optimise(found, np.arange(problem.size), width)
    assert move.gain >= 0 and before + move.gain == pytest.approx(fitness(problem, found))


@given(small_problems() | small_problems(order=2, hard=False), seeds, st.integers(2, 5))
def test_a_child_is_no_worse_than_any_parent(problem, seed, count):
    parents = np.random.default_rng(seed).integers(2, size=(count, problem.size), dtype=np.uint8)
    child = recombiner_for(problem).child(list(parents))
    assert fitness(problem, child) >= max(fitness(problem, one) for one in parents) - 1e-9


def test_a_long_ring_is_solved_as_one_region():
    problem, found = generate("nk", size=400, k=5), np.zeros(400, np.uint8)
    assert recombiner_for(problem).optimise(found, np.arange(400), width=10).is_exact
    assert problem.evaluate(found) == pytest.approx(problem.optimum)


@given(small_problems(order=2, hard=False))
def test_eliminating_low_degrees_keeps_the_optimum_and_every_value(problem):
    problem = replace(problem, clauses=Clauses.of())
    reduction = Reduction(landscape_of(problem))
    list(reduction.reduce())
    found = []
    for bits in solutions(len(reduction.kept)):
        found.append(fitness(problem, reduction.restored(bits)))
        assert fitness_of(reduction.land, bits) == pytest.approx(found[-1], abs=1e-9)
    assert max(found) == pytest.approx(max(fitness(problem, b) for b in solutions(problem.size)))


def test_a_cubic_graph_shrinks_and_a_forest_vanishes():
    ring = np.arange(14)
    ladder = np.vstack([np.c_[ring, np.roll(ring, 1)], np.c_[ring[:7], ring[7:]]])
    for edges, most in ((ladder, 8), (np.c_[ring[2:], ring[2:] // 3], 0)):
        problem = families.max_cut(14, edges, np.ones(len(edges)))
        reduction = Reduction(landscape_of(problem))
        list(reduction.reduce())
        assert len(reduction.kept) <= most
        sides = solutions(14)[:, edges]
        cuts = [problem.evaluate(reduction.restored(b)) for b in solutions(len(reduction.kept))]
        assert max(cuts) == (sides[..., 0] != sides[..., 1]).sum(axis=1).max()
