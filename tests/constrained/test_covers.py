import itertools
from dataclasses import replace
from functools import partial

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from solver.constrained.bounds import Bounds
from solver.constrained.covers.branching import branch_on_components
from solver.constrained.covers.edge_weighting import swap_vertices
from solver.constrained.covers.folding import fold
from solver.constrained.covers.graph import ConflictGraph, as_graph
from solver.constrained.covers.insertion import anneal_cover
from solver.constrained.formula import formula_of
from solver.portfolio.members import specialist_share
from solver.problems import families
from solver.problems.constraints import Constraints
from solver.problems.problem import Clauses, Problem
from solver.search.run import solve
from solver.search.settings import Settings
from tests.constrained.test_methods import finished


def random_graph(size, degree, heaviest, seed):
    random = np.random.default_rng(seed)
    edges = random.integers(size, size=(size * degree // 2, 2))
    return edges[edges[:, 0] != edges[:, 1]], random.integers(1, heaviest + 1, size)


def heaviest_set(edges, weights):
    graph = nx.complete_graph(len(weights))
    graph.remove_edges_from(edges.tolist())
    nx.set_node_attributes(graph, dict(enumerate(weights.tolist())), "weight")
    graph.remove_nodes_from(np.flatnonzero(weights <= 0).tolist())
    return nx.max_weight_clique(graph)[1]


def searched(method, graph, steps):
    bounds = Bounds(graph.formula(), 0, lambda: False, graph)
    bounds.step_nanoseconds = 2e5
    bounds.offer(graph.maximal(np.zeros(graph.size)), "greedy")
    list(itertools.islice(method(bounds), steps))
    return bounds


graphs = partial(st.builds, random_graph, st.integers(2, 36), st.integers(1, 7))


@pytest.mark.parametrize("heaviest", [1, 3, 50])
@given(data=st.data())
def test_folding_and_then_branching_give_a_heaviest_set(heaviest, data):
    edges, weights = data.draw(graphs(st.just(heaviest), st.integers(0, 2**32)))
    weights -= heaviest // 3
    folded = finished(fold(ConflictGraph.of(edges, weights)))
    chosen = np.zeros(0, np.uint8)
    if folded.graph.size:
        bounds = searched(branch_on_components, folded.graph, None)
        assert bounds.is_closed
        chosen = bounds.best
    whole = folded.unfolded(chosen)
    assert not whole[edges].all(axis=1).any()
    assert weights @ whole == heaviest_set(edges, weights)


@pytest.mark.parametrize("method", [swap_vertices, anneal_cover, branch_on_components])
@pytest.mark.parametrize("heaviest", [1, 20])
def test_each_search_betters_the_greedy_set_to_the_optimum(method, heaviest):
    edges, weights = random_graph(60, 12, heaviest, seed=2)
    graph = ConflictGraph.of(edges, weights)
    optimum = heaviest_set(edges, weights)
    assert weights @ graph.maximal(np.zeros(60)) < optimum
    assert weights @ searched(method, graph, 60).best == optimum


def _forms(edges, weights):
    """One cover problem as people write it, and what to add to each form's value."""
    size, total, pairs = len(weights), int(weights.sum()), edges.tolist()
    loops = np.column_stack([np.arange(size)] * 2)
    penalty, degrees = int(weights.max()), np.bincount(edges.ravel(), minlength=size)
    cover = families.vertex_cover(size, edges, weights.astype(float))
    rows = Constraints.of(({a: 1, b: 1}, 1, None) for a, b in pairs)
    rewards = [([v + 1], int(weight)) for v, weight in enumerate(weights)]

    def qubo(linear):
        terms = np.append(linear, np.full(len(edges), penalty)).astype(float)
        return families.qubo(size, np.concatenate([loops, edges]), terms, "min")

    yield cover, 0
    yield replace(cover, clauses=Clauses.of(), constraints=rows), 0
    for weight in (None, penalty):
        conflicts = [([-a - 1, -b - 1], weight) for a, b in pairs]
        yield Problem(size=size, sense="min", clauses=Clauses.of(rewards + conflicts)), 0
    yield qubo(-weights), total
    yield qubo(weights - penalty * degrees), penalty * len(edges)


def test_a_cover_is_recognised_in_every_form():
    edges, weights = random_graph(70, 40, 5, seed=1)
    optimum = weights.sum() - heaviest_set(edges, weights)
    for problem, offset in _forms(edges, weights):
        assert specialist_share(problem)
        assert as_graph(formula_of(problem))[0].weights.tolist() == weights.tolist()
        result = solve(problem, Settings(algorithm="exact"))
        assert (result.best + offset, result.proved) == (optimum, True)


def test_a_cut_is_not_taken_for_a_cover():
    edges, _ = random_graph(30, 10, 1, seed=1)
    problem = families.max_cut(30, edges, np.ones(len(edges)))
    assert not specialist_share(problem)
    assert as_graph(formula_of(problem)) is None
