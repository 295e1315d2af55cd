"""Drawings of tables whose columns are scales."""

from itertools import product

import numpy as np
import pytest

from fca import Document, ManyValuedContext
from fca.diagram.measures import slopes, touches
from fca.diagram.options import View
from fca.diagram.products import product_positions
from tests.diagram.contexts import keeps_the_order, overlaps

VALUES = {"soil": ["clay", "loam", "sand"], "side": ["north", "south"], "wet": ["x", ""]}
PLOTS = list(product(*VALUES.values()))


def document(rows, layout="auto"):
    columns = dict(zip(VALUES, zip(*rows, strict=True), strict=True))
    table = ManyValuedContext.from_columns(map(str, range(len(rows))), columns)
    return Document(table.context, View(layout=layout), table=table)


def heights(positions, part, column):
    return {positions[part.find([f"{column} = {value}"]), 1].round(3) for value in VALUES[column]}


@pytest.mark.parametrize("layout", ["auto", "additive"])
def test_a_product_of_scales_is_drawn_as_a_sum(layout):
    diagram = document(PLOTS, layout).draw()
    part, inhabited = diagram.part, diagram.part.supports > 0
    intents, places = part.intents[inhabited], diagram.positions[inhabited] - diagram.positions[0]
    vectors = np.linalg.lstsq(intents.astype(float), places)[0]
    np.testing.assert_allclose(intents @ vectors, places, atol=0.01)
    assert slopes(part.order, diagram.positions) <= len(vectors) + 6
    assert keeps_the_order(diagram) and not touches(part.order, diagram.positions)


@pytest.mark.parametrize("layout", ["auto", "additive", "layered"])
@pytest.mark.parametrize("rows", [PLOTS, [PLOTS[at] for at in (0, 3, 5, 6, 8, 9)]])
def test_the_values_of_a_scale_sit_level(rows, layout):
    diagram = document(rows, layout).draw()
    assert len(heights(diagram.positions, diagram.part, "side")) == 1
    assert keeps_the_order(diagram)
    if rows is PLOTS:
        assert len(heights(diagram.positions, diagram.part, "soil")) == 1


def test_columns_that_depend_on_each_other_are_no_product():
    assert product_positions(document([PLOTS[at] for at in (0, 7, 9)]).draw().part) is None


@pytest.mark.parametrize(("outer", "inner"), [("soil,side", "wet"), ("side", "soil,wet")])
def test_labels_stay_clear_of_the_ovals(outer, inner):
    diagram = document(PLOTS * 9).showing(outer, inner).draw()
    assert len(heights(diagram.centres, diagram.factors[0], "side")) == 1
    angles = np.linspace(0, 2 * np.pi, 720)
    rims = diagram.centres[:, None] + diagram.oval_radii * np.c_[np.cos(angles), np.sin(angles)]
    for box in diagram.label_boxes:
        assert not ((rims > box[:2]) & (rims < box[2:])).all(axis=2).any()
    assert not overlaps(diagram)
