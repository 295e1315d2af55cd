"""What is read from a stated problem, against brute force."""

from itertools import combinations, product

import networkx as nx
import numpy as np
import pytest

from solver import Experience, learn_bias, solve
from solver.experience.categories import Scheme
from solver.experience.splits import SplitCounts
from solver.inspection import interactions
from solver.inspection.groups import Hierarchy
from solver.inspection.interactions import Pairs, read_structure
from solver.inspection.pictures import picture_problem
from solver.inspection.record import Record
from solver.inspection.runs import inspect
from solver.problems.constraints import Constraints
from solver.problems.generators import generate
from solver.problems.problem import Clauses, Problem, Tables
from solver.runtime.progress import Progress
from solver.search.settings import Settings


def scopes_of(problem):
    starts, variables = problem.scopes()
    return [sorted(scope.tolist()) for scope in np.split(variables, starts[1:-1])]


def as_set(pairs):
    return set(zip(*(ends.tolist() for ends in pairs), strict=True))


@pytest.mark.parametrize("seed", range(12))
def test_couplings_effects_and_importance_agree_with_the_whole_walsh_transform(seed):
    random, size = np.random.default_rng(seed), 7
    scopes = [random.permutation(size)[: random.integers(1, 5)] for _ in range(3)]
    tables = [(scope, random.integers(-2, 3, 1 << len(scope)).tolist()) for scope in scopes]
    # One table takes another back, with its variables the other way round.
    cube = np.reshape(tables[0][1], [2] * len(scopes[0]))
    tables.append((scopes[0][::-1], (-cube.T).ravel().tolist()))
    literals = (random.permutation(size)[:3] + 1) * random.choice([-1, 1], 3)
    problem = Problem(size=size, tables=Tables.of(tables), clauses=Clauses.of([(literals, 3)]))

    points = np.array(list(product((0, 1), repeat=size)), np.uint8)
    values = np.array([problem.evaluate(point) for point in points])
    every = (one for order in range(1, size + 1) for one in combinations(range(size), order))
    weights = {one: np.mean(values * (2.0 * points[:, one] - 1).prod(axis=1)) for one in every}
    couplings = {
        pair: sum(weight**2 for one, weight in weights.items() if set(pair) <= set(one))
        for pair in combinations(range(size), 2)
    }
    found, effects = read_structure(problem)
    assert as_set(found.pairs) == {pair for pair, strength in couplings.items() if strength}
    strengths = np.array([couplings[pair] for pair in sorted(as_set(found.pairs))])
    assert found.strengths == pytest.approx(strengths / strengths.max())
    shares = [sum(w**2 / len(one) for one, w in weights.items() if at in one) for at in range(size)]
    assert effects.importance == pytest.approx(shares / values.var())
    assert effects.slopes == pytest.approx([2 * weights[(at,)] for at in range(size)])
    joint = {one: weight for one, weight in weights.items() if weight and len(one) > 1}
    assert {term.variables: term.weight for term in effects.terms} == pytest.approx(joint)


def test_only_a_constraint_that_can_be_broken_ties_its_variables():
    rows = Constraints.of([({0: 1, 2: 1, 3: 1, 4: 0}, None, 1), ({1: 1, 4: 1}, 0, 2)])
    found = picture_problem(Problem(size=5, constraints=rows), Progress()).interactions
    assert as_set(found.pairs) == {(0, 2), (0, 3), (2, 3)}


def test_a_row_too_wide_to_list_is_still_one_group_of_true_pairs():
    rows = Constraints.of([(dict.fromkeys(range(1, 400), 1), None, 7)])
    found = inspect(Record(Problem(size=400, constraints=rows), Settings()))
    assert found.levels() == [[[str(at) for at in range(1, 400)]]]
    strengths = found.known.strengths_of(Pairs(np.array([0, 5]), np.array([9, 300])))
    assert (strengths > 0).tolist() == [False, True]


def test_a_stated_hiff_shows_its_blocks_and_no_others():
    widths = [2, 4, 8, 16, 32]
    levels = [np.random.default_rng(0).permutation(32).reshape(-1, width) for width in widths]
    blocks = [block + 1 for level in levels for block in level]
    clauses = Clauses.of([(sign * block, len(block)) for block in blocks for sign in (1, -1)])
    found = inspect(Record(Problem(size=32, clauses=clauses), Settings()))
    shown = [{frozenset(map(int, group)) for group in level} for level in found.levels()]
    assert shown == [set(map(frozenset, level.tolist())) for level in levels]


def test_uneven_groups_nest_and_links_of_like_strength_make_no_level():
    links = {(0, 1): 9, (2, 3): 4, (3, 4): 3.5, (1, 2): 1, (5, 6): 1, (6, 7): 1.2}
    tree = Hierarchy.of(9, Pairs(*np.transpose(list(links))), np.array(list(links.values())))
    levels = [sorted(group.tolist() for group in tree.groups(level)) for level in range(len(tree))]
    assert levels == [[[0, 1], [2, 3, 4], [5, 6, 7]], [[0, 1, 2, 3, 4], [5, 6, 7]]]


@pytest.mark.parametrize("kind", ["nk", "trap", "vertexcover"])
def test_links_and_distances_agree_with_networkx(kind):
    problem, random = generate(kind, size=60, prove=False), np.random.default_rng(0)
    graph = nx.empty_graph(60)
    graph.add_edges_from(pair for scope in scopes_of(problem) for pair in combinations(scope, 2))
    lengths = dict(nx.all_pairs_shortest_path_length(graph))
    models = [
        (own, (own + random.integers(1, 60, 150)) % 60)
        for own in random.integers(60, size=(3, 150))
    ]
    found = inspect(Record(problem, Settings(), splits=SplitCounts.of_models(models, 60)))
    for place, model in enumerate(models):
        splits = {tuple(sorted(pair)) for pair in np.transpose(model).tolist()}
        links = found.links_at(place)
        assert as_set(links.true.pairs) <= splits & set(graph.edges)
        assert as_set(links.spurious.pairs) <= splits - set(graph.edges)
        assert as_set(found.missed(place).pairs) == set(graph.edges) - as_set(links.pairs)
        apart = [str(lengths[one].get(other, "no path")) for one, other in np.transpose(model)]
        expected = [apart.count(label) / len(apart) for label in found.histogram.labels]
        assert found.histogram.shares(place) == pytest.approx(expected)


def test_a_problem_past_the_limit_is_not_listed(monkeypatch):
    monkeypatch.setattr(interactions, "MOST_VALUES", 50)
    problem = generate("nk", size=30)
    picture = picture_problem(problem, Progress())
    assert picture.interactions.is_too_large and picture.places is None
    assert "too many" in inspect(Record(problem, Settings())).to_json()["notes"][0]


def test_a_random_graph_is_a_blob_and_a_grid_is_not():
    pairs = np.random.default_rng(0).permuted(np.tile(np.arange(300), (1500, 1)), axis=1)[:, :2]
    tangle = Problem(size=300, tables=Tables.of((pair, [0, 0, 0, 1]) for pair in pairs))
    assert picture_problem(tangle, Progress()).is_blob
    assert not picture_problem(generate("spinglass", side=20, prove=False), Progress()).is_blob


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


def test_a_bias_that_counts_by_strength_still_has_its_line():
    random = np.random.default_rng(0)
    weights = zip(combinations(range(30), 2), random.standard_cauchy(435), strict=True)
    problem = Problem(size=30, tables=Tables.of((pair, [w, 0, 0, w]) for pair, w in weights))
    settings = Settings(algorithm="hboa", population=200, hill_climbing=False, generations=3)
    result = solve(problem, settings)
    bias = learn_bias([Experience.of(problem, result)], Scheme("strength")).splits
    assert bias.scheme.categories == "strength"
    histogram = inspect(Record(problem, settings, splits=result.splits, expected=bias)).histogram
    assert histogram.expected == pytest.approx(histogram.shares())
