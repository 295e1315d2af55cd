"""Nesting, zooming, and arranging by hand."""

import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fca import Document, build_lattice, read_context, read_many_valued
from fca.context.conexp import format_conexp
from fca.diagram import editing, navigation
from fca.diagram.dot import to_dot
from fca.diagram.figure import figure_of
from fca.diagram.options import View
from fca.diagram.svg import to_svg
from tests.diagram.contexts import keeps_the_order, overlaps, places, random_context
from tests.diagram.test_files import AWKWARD, SVG
from tests.fca.test_files import EXAMPLES

TENTS = Document.of(read_many_valued(EXAMPLES / "tents.xlsx", {"*": "auto"}))


def concepts_of(part):
    names = part.context.attribute_names
    return {names(part.intents[n]): part.supports[n] for n in np.flatnonzero(part.realised)}


@given(
    st.integers(0, 10**6), st.sampled_from([0, 5, 9, 2500]), st.integers(1, 4), st.integers(0, 3)
)
def test_the_realised_nodes_are_the_plain_lattice(seed, objects, split, support):
    context = random_context(seed, objects, 5)
    view = View(min_support=support, inner=frozenset(context.attributes[split:]))
    diagram = Document(context, view).draw()
    part, plain = diagram.part, build_lattice(context, min(support, objects))
    assert concepts_of(part) == {concept.intent: concept.support for concept in plain}
    for node, names in part.object_names.items():
        assert context.intent(names[:1]) == context.attribute_names(part.intents[node])
    assert keeps_the_order(diagram)
    apart = (diagram.centres[:, None] - diagram.centres) / diagram.oval_radii
    assert (np.hypot(*apart.T) + 9 * np.eye(len(apart))).min() > 2


def test_every_export_of_a_nested_diagram_marks_the_unrealised(cli, tmp_path):
    outputs = [tmp_path / f"a.{suffix}" for suffix in ("svg", "tex", "dot", "lattice")]
    options = "--scale", "*=auto", "--outer", "Shape", "--inner", "rain, freestanding"
    words = [word for path in outputs for word in ("-o", path)]
    source = EXAMPLES / "tents.xlsx"
    record = cli("diagram", source, *options, *words, "--black-and-white", "--json").records[0]
    shown = TENTS.showing("shape, rain, freestanding").draw().part
    assert record["concepts"] == len(shown) < record["outer"] * record["inner"]
    unrealised = record["outer"] * record["inner"] - len(shown)
    svg, tikz, dot, _ = (path.read_text() for path in outputs)
    root = ElementTree.fromstring(svg)
    assert len(list(root.iter(f"{SVG}ellipse"))) == tikz.count("ellipse") == record["outer"]
    assert dot.count("subgraph cluster") == record["outer"]
    assert svg.count('r="1.8"') == tikz.count("(1.8bp)") == dot.count("shape=point") == unrealised
    assert all(len({*re.findall("..", c)}) == 1 for c in re.findall("#([0-9a-f]{6})", svg))
    assert to_svg(figure_of(Document.load(outputs[3]).draw())) == svg
    assert "--force" in cli("diagram", source, "-o", outputs[0], status=2).stderr
    assert "inputs" in cli("diagram", outputs[3], "-o", outputs[3], "--force", status=2).stderr


def test_graphviz_gets_the_plain_lattice_with_its_text_as_text():
    diagram = Document(AWKWARD).draw()
    dot = to_dot(diagram)
    edges = [pair for pair in re.findall(r"c(\d+) -> c(\d+)", dot) if pair[0] != pair[1]]
    assert len(edges) == len(diagram.part.order.edges)
    assert r'"\\input{x}"' in dot and r'''"#~|\"'"''' in dot and '"<b>&amp;"' in dot


def test_zooming_goes_on_to_the_next_columns_and_back():
    opened = navigation.opened(TENTS)
    part = opened.draw().part
    zoomed = navigation.zoomed_into(opened, part, part.find(["shape = dome"]))
    assert navigation.trail_words(zoomed) == [("All", 12), ("shape = dome", 5)]
    closer = zoomed.draw().part
    assert closer.context.objects == TENTS.context.extent(["shape = dome"])
    assert closer.factors[0].context.attributes == part.factors[1].context.attributes
    assert len(concepts_of(closer)) == len(build_lattice(closer.context))
    assert navigation.stepped_back(zoomed, 0).view == opened.view


def test_hand_placed_ovals_outlive_an_edit():
    document = TENTS.showing("shape", "rain")
    diagram = document.draw()
    nodes = np.arange(len(diagram.part)) == diagram.part.find(["shape = dome"])
    diagram = diagram.dragged(diagram.linked(nodes, ovals=True), 0, -15).settled()
    document = document.arranged(diagram.arrangement())
    after = places(document.with_table(document.table.with_value("Lark", "shape", "tipi")).draw())
    tops = [key for key in places(diagram) if len(key) == 2 and "shape = dome" in key]
    assert len(after) > len(diagram.part)
    assert after[tops[0]][1] == pytest.approx(places(diagram)[tops[0]][1], abs=10)


@given(st.integers(0, 10**6), st.integers(0, 100), st.integers(-90, 90))
def test_an_additive_drag_follows_the_pointer_and_keeps_edges_parallel(seed, pick, dy):
    diagram = Document(random_context(seed, 6, 5)).draw()
    part = diagram.part
    vectors = np.random.default_rng(seed).uniform((-40, 20), (40, 60), (5, 2))
    diagram, node = replace(diagram, positions=part.intents @ vectors), pick % len(part)
    moved = diagram.dragged(editing.additive_shares(part.order, node), 30, dy)
    assert moved.positions[node, 0] == pytest.approx(diagram.positions[node, 0] + 30)
    basis = np.column_stack([part.intents, np.ones(len(part))])
    fitted = basis @ np.linalg.lstsq(basis, moved.positions)[0]
    assert np.allclose(fitted, moved.positions) and keeps_the_order(moved)


@pytest.mark.parametrize("inner", ["", "rain"])
def test_grid_and_alignment_keep_the_order(inner):
    diagram = TENTS.showing("shape", inner).draw()
    snapped = editing.snapped(diagram)
    assert np.allclose(snapped.positions % editing.GRID, 0) and keeps_the_order(snapped)
    nodes = [diagram.part.find([f"shape = {shape}"]) for shape in ("dome", "ridge")]
    assert (
        np.ptp(editing.aligned(diagram, [0, nodes[0]], "column").positions[[0, nodes[0]], 0]) == 0
    )
    assert keeps_the_order(editing.aligned(diagram, [0, *nodes], "row"))


def test_larger_nodes_push_their_labels_away():
    diagram = Document(random_context(0, 6, 4)).styled(node_percent=200).draw()
    boxes, points = diagram.label_boxes[:, None], diagram.positions
    gaps = np.abs(np.clip(points, boxes[..., :2], boxes[..., 2:]) - points).max(axis=2)
    assert gaps.min() >= 12 and overlaps(diagram) == 0


def test_a_layout_saved_by_conexp_is_read(cli, tmp_path):
    context = read_context(EXAMPLES / "instruments.cxt").sub(range(4), range(4))
    intents = build_lattice(context).intent_masks()
    positions = intents @ [(-70, 40), (-20, 55), (35, 45), (90, 50)]
    figures = "".join(
        f'<LineDiagramFigure Type="Concept"><FigureCooords><Point2D x="{x}" y="{y}"/>'
        "</FigureCooords><Intent>"
        + "".join(f'<HasAttribute AttributeIdentifier="{m}"/>' for m in np.flatnonzero(intent))
        + "</Intent></LineDiagramFigure>"
        for intent, (x, y) in zip(intents, positions, strict=True)
    )
    saved = f"<Lattices><Lattice><LineDiagram>{figures}</LineDiagram></Lattice></Lattices>"
    (tmp_path / "a.cex").write_text(format_conexp(context).replace("<Lattices/>", saved))
    cli("diagram", tmp_path / "a.cex", "-o", tmp_path / "a.lattice")
    assert np.allclose(Document.load(tmp_path / "a.lattice").draw().positions, positions, atol=6)
