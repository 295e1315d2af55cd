from collections import Counter
from itertools import combinations

import networkx as nx
import numpy as np
import pytest

from solver.inspection import interactions
from solver.inspection.pictures import picture_models, picture_problem
from solver.problems.constraints import Constraints
from solver.problems.generators import generate
from solver.problems.problem import BlackBox, Problem
from solver.runtime.progress import Progress
from solver.search.run import solve
from solver.search.settings import Settings


def scopes_of(problem):
    starts, variables = problem.scopes()
    return [sorted(scope.tolist()) for scope in np.split(variables, starts[1:-1])]


def graph_of(problem):
    graph = nx.empty_graph(problem.size)
    graph.add_edges_from(pair for scope in scopes_of(problem) for pair in combinations(scope, 2))
    return graph


def as_set(pairs):
    return set(zip(*(ends.tolist() for ends in pairs), strict=True))


def random_models(size, count):
    random = np.random.default_rng(0)
    trees = random.integers(size, size=(count, 150))
    return [(own, (own + random.integers(1, size, 150)) % size) for own in trees]


@pytest.mark.parametrize("kind", ["nk", "trap", "vertexcover"])
def test_links_and_distances_agree_with_networkx(kind):
    problem = generate(kind, size=60, prove=False)
    graph, models = graph_of(problem), random_models(60, 3)
    picture = picture_models(problem, models, None, Progress())
    edges, lengths = set(graph.edges), dict(nx.all_pairs_shortest_path_length(graph))
    for place, model in enumerate(models):
        splits = [tuple(sorted(pair)) for pair in zip(*np.array(model).tolist(), strict=True)]
        network = picture.linkage.network(place)
        assert as_set(network.true) == set(splits) & edges
        assert as_set(network.spurious) == set(splits) - edges
        assert as_set(network.missed) == edges - set(splits)
        counts = Counter(str(lengths[one].get(other, "no path")) for one, other in splits)
        expected = [counts[label] / len(splits) for label in picture.histogram.labels]
        assert picture.histogram.by_model[place] == pytest.approx(expected)


@pytest.mark.parametrize(("size", "k"), [(100, 5), (48, 3), (48, 6)])
def test_a_traps_blocks_are_its_groups_even_if_its_terms_are_hidden(size, k):
    problem, models = generate("trap", 7, size=size, k=k), []

    def watch(_point, optimiser):
        if model := optimiser.model():
            models.append(model.splits())

    solve(problem, Settings(algorithm="hboa", seed=11, hill_climbing=False), watch=watch)
    for seen in (problem, BlackBox(size=size, function=sum)):
        picture = picture_models(seen, models, None, Progress())
        assert sorted(group.tolist() for group in picture.groups) == sorted(scopes_of(problem))
        assert np.array_equal(np.concatenate(picture.groups), picture.linkage.order)


def test_a_model_without_splits_has_no_groups():
    nothing = np.zeros(0, np.int32)
    for problem in (generate("nk", size=20), BlackBox(size=5, function=sum), Problem(size=1)):
        picture = picture_models(problem, [(nothing, nothing)], None, Progress())
        assert picture.groups == [] and sorted(picture.linkage.order) == list(range(problem.size))


def test_variables_of_one_constraint_interact():
    rows = Constraints.of([({0: 1, 2: 1, 3: 1}, None, 1)])
    found = picture_problem(Problem(size=4, constraints=rows), Progress()).interactions
    assert as_set(found.pairs) == {(0, 2), (0, 3), (2, 3)}


def test_a_graph_past_the_limit_is_not_listed(monkeypatch):
    monkeypatch.setattr(interactions, "MOST_PAIRS", 50)
    picture = picture_problem(generate("nk", size=30), Progress())
    assert picture.interactions.is_too_large and picture.places is None


@pytest.mark.parametrize("side", [8, 30])
def test_the_picture_keeps_neighbours_close(side):
    found, places = picture_problem(generate("spinglass", side=side, prove=False), Progress())
    lengths = np.linalg.norm(places[found.pairs.first] - places[found.pairs.second], axis=1)
    typical = np.linalg.norm(places[:, None] - places, axis=2).mean()
    # In a random layout the two would be equal.
    assert len(lengths) == 2 * side**2 and lengths.mean() < typical * 4 / side


def test_the_parts_of_a_graph_do_not_overlap():
    problem = generate("trap", size=104, k=8)
    places = picture_problem(problem, Progress()).places
    boxes = [(places[scope].min(axis=0), places[scope].max(axis=0)) for scope in scopes_of(problem)]
    for (low, high), (other_low, other_high) in combinations(boxes, 2):
        assert ((high < other_low) | (other_high < low)).any()
