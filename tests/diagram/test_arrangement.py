import functools

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import pdist

from fca.context.context import Context
from fca.diagram.diagram import draw
from fca.diagram.measures import slopes
from tests.diagram.contexts import (
    keeps_the_order,
    nearest_foreign_edge,
    overlaps,
    places,
    random_context,
)

CONTEXT = random_context(5, 8, 6)


@functools.cache
def tidied():
    diagram = draw(CONTEXT)
    tidy = diagram.dragged(np.arange(len(diagram.part)) == 3, 17, 7).settled()
    assert nearest_foreign_edge(tidy) > 6
    return tidy


@given(st.lists(st.tuples(st.integers(0, 99), st.floats(-900, 900), st.booleans()), max_size=6))
def test_no_drag_breaks_the_order_or_leaves_labels_overlapping(drags):
    diagram = tidied()
    order = diagram.part.order
    for node, shift, with_ideal in drags:
        node %= order.size
        moving = order.ideal(node) if with_ideal else np.arange(order.size) == node
        moved = diagram.dragged(moving, shift / 3, shift).settled()
        assert np.array_equal(moved.positions[~moving], diagram.positions[~moving])
        assert np.allclose(moved.positions[moving, 0], diagram.positions[moving, 0] + shift / 3)
        assert keeps_the_order(moved) and overlaps(moved) == 0
        diagram = moved


@settings(max_examples=15)
@given(st.lists(st.tuples(st.integers(0, 7), st.integers(0, 5)), min_size=1, max_size=12))
def test_a_diagram_never_collapses_under_edits(cells):
    diagram, incidence = tidied(), CONTEXT.incidence.copy()
    for cell in cells:
        incidence[cell] ^= True
        before = places(diagram)
        edited = Context(CONTEXT.objects, CONTEXT.attributes, incidence)
        diagram = draw(edited, arrangement=diagram.arrangement())
        assert keeps_the_order(diagram) and overlaps(diagram) == 0
        assert pdist(diagram.positions).min() > 12
        assert nearest_foreign_edge(diagram) > 5.99
        after = places(diagram)
        kept = [intent for intent in after if intent in before]
        assert sum(after[intent][0] == before[intent][0] for intent in kept) >= 0.7 * len(kept)


def test_renaming_and_removing_move_nothing():
    diagram = tidied()
    renamed = Context(CONTEXT.objects, ["other", *CONTEXT.attributes[1:]], CONTEXT.incidence)
    assert np.array_equal(
        draw(renamed, arrangement=diagram.arrangement()).positions, diagram.positions
    )
    fewer = places(draw(CONTEXT.sub(objects=range(7)), arrangement=diagram.arrangement()))
    assert len(fewer) < len(diagram.part)
    assert fewer.items() <= places(diagram).items()


def test_a_new_attribute_moves_no_node_and_completes_the_parallelograms():
    cube = Context("wxyz", "abcd", ~np.eye(4, dtype=bool))
    square = draw(cube.sub(attributes=["a", "b"]))
    grown = draw(cube.sub(attributes=["a", "b", "c"]), arrangement=square.arrangement())
    assert places(square).items() <= places(grown).items()
    assert slopes(grown.part.order, grown.positions) == 3


def test_the_dual_is_the_diagram_upside_down():
    diagram = tidied()
    dual = draw(CONTEXT.dual(), arrangement=diagram.dual_arrangement())
    for node, position in enumerate(diagram.positions * (1, -1)):
        assert places(dual)[frozenset(diagram.part.concept(node).extent)] == tuple(position)


def test_a_dragged_label_stays_and_others_give_way():
    diagram = tidied()
    centres = (diagram.label_boxes[:, :2] + diagram.label_boxes[:, 2:]) / 2
    far = np.array([2000.0, 0])
    moved = diagram.label_dragged(1, *(far - centres[1])).label_dragged(0, *(far - centres[0]))
    settled = moved.settled(first=0)
    assert np.array_equal(settled.offsets[0], moved.offsets[0])
    assert np.array_equal(settled.offsets[2:], diagram.offsets[2:])
    assert overlaps(moved) > 0 == overlaps(settled)
