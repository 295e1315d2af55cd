from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from scipy.spatial.distance import pdist

from fca.context.context import Context
from fca.context.formats import read_context
from fca.diagram.additive import additive
from fca.diagram.diagram import draw
from fca.diagram.measures import crossings, slopes, touches
from fca.diagram.options import LAYOUTS, Style, View
from fca.diagram.order import RADIUS, Order
from fca.diagram.placement import covering
from tests.diagram.contexts import (
    contexts,
    keeps_the_order,
    nearest_foreign_edge,
    overlaps,
    random_context,
)


def check_readable(diagram):
    assert keeps_the_order(diagram)
    assert overlaps(diagram) == 0
    assert nearest_foreign_edge(diagram) >= RADIUS - 0.01
    assert pdist(diagram.positions).min(initial=np.inf) > 2 * RADIUS


@pytest.mark.parametrize("layout", LAYOUTS)
@settings(max_examples=25)
@given(context=contexts)
def test_random_lattices_are_readable(context, layout):
    check_readable(draw(context, View(layout)))


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    "name", ["livingbeings_en.cxt", "tealady.cxt", "music_en.cxt", "seasoningplanner_de.cxt"]
)
def test_public_lattices_are_readable(shared, name, layout):
    check_readable(draw(read_context(shared / "contexts" / name), View(layout)))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_icebergs_and_neighbourhoods_are_readable(layout):
    context = random_context(1, 30, 8)
    iceberg = draw(context, View(layout, min_support=5))
    check_readable(iceberg)
    counts = {label.node: label.plates for label in iceberg.labels if label.below}
    for node, intent in enumerate(iceberg.part.intents):
        assert counts[node] == ((str(len(context.extent(intent))),),)

    whole, near = draw(context).part, draw(context, View(layout, focus=("has 1", "has 2")))
    check_readable(near)
    centre = whole.find(["has 1", "has 2"])
    expected = [centre, *whole.order.parents(centre), *whole.order.children(centre)]
    assert sorted(near.part.intents.tolist()) == sorted(whole.intents[expected].tolist())


def test_a_planar_lattice_has_no_crossings():
    steps = np.arange(4)
    rows = [np.r_[steps < a, steps < b] for a in range(5) for b in range(5)]
    grid = Context(map(str, range(25)), "abcdefgh", np.random.default_rng(0).permutation(rows))
    for layout in LAYOUTS:
        diagram = draw(grid, View(layout))
        assert len(diagram.part) == 25
        assert crossings(diagram.part.order, diagram.positions) == 0


def test_the_additive_cube_has_one_vector_for_each_attribute():
    part = draw(Context("wxyz", "abcd", ~np.eye(4, dtype=bool))).part
    positions, order = additive(part.order)[0], part.order
    added = (part.intents[order.lower] ^ part.intents[order.upper]).argmax(axis=1)
    vectors = positions[order.lower] - positions[order.upper]
    assert len(np.unique(np.column_stack([added, vectors]), axis=0)) == 4


def is_mirrored(diagram):
    x, y = (diagram.positions - diagram.positions[0]).T.round(2)
    ends = diagram.part.order.edges
    segments = [{tuple(row) for row in np.hstack([side * x[ends], y[ends]])} for side in (1, -1)]
    return segments[0] == segments[1]


@pytest.mark.parametrize("size", [2, 3, 4])
def test_a_boolean_lattice_is_drawn_as_in_the_textbooks(size):
    diagram = draw(Context("wxyz"[:size], "abcd"[:size], ~np.eye(size, dtype=bool)))
    drawing = diagram.part.order, diagram.positions
    assert is_mirrored(diagram) and slopes(*drawing) == size
    assert covering(*drawing, diagram.label_boxes) == 0


def test_the_values_of_a_column_stand_in_a_row():
    diagram = draw(Context("uvwxyz", "abcdef", np.eye(6, dtype=bool)))
    assert is_mirrored(diagram) and len(set(diagram.positions[1:-1, 1])) == 1


@pytest.mark.parametrize("name", ["planets_en.cxt", "livingbeings_en.cxt", "ForumRomanum.cex"])
def test_the_textbook_lattices_have_few_slopes(shared, name):
    diagram = draw(read_context(shared / "contexts" / name))
    assert slopes(diagram.part.order, diagram.positions) <= 7


def test_the_measures_agree_with_plain_geometry():
    order = draw(random_context(3, 8, 7)).part.order
    positions = np.random.default_rng(0).random((order.size, 2)) * 500
    expected = 0
    for (a, b), (c, d) in combinations(order.edges.tolist(), 2):
        if len({a, b, c, d}) == 4:
            spans = np.column_stack([positions[b] - positions[a], positions[c] - positions[d]])
            shares = np.linalg.solve(spans, positions[c] - positions[a])
            expected += bool(((shares > 0) & (shares < 1)).all())
    assert crossings(order, positions) == expected > 0
    edge = Order(3, np.array([[0, 1]]))
    assert [touches(edge, np.array([[0, 0], [0, 99], [x, 50.0]])) for x in (5, 7)] == [1, 0]


def test_layouts_repeat():
    context = random_context(2, 8, 6)
    assert np.array_equal(draw(context).positions, draw(context).positions)


@given(context=contexts)
@settings(max_examples=15)
def test_each_name_labels_its_own_concept(context):
    diagram = draw(context, style=Style(most_names=99))
    named = []
    for label in diagram.labels:
        concept = diagram.part.concept(label.node)
        for name in map(" ".join, label.plates):
            named.append(name)
            if label.below:
                assert concept.intent == context.intent([name])
            else:
                assert concept.extent == context.extent([name])
    assert sorted(named) == sorted(context.objects + context.attributes)


def test_a_long_label_ends_in_a_count():
    diagram = draw(Context(map(str, range(50)), [], []))
    assert diagram.labels[0].plates[-1] == ("and 42 more",)
