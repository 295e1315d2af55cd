"""Diagrams in Graphviz's DOT language, for `dot` to lay out."""

from collections.abc import Iterator, Sequence
from functools import partial

from fca.diagram.diagram import Diagram
from fca.diagram.part import Part
from fca.lattice.bridge import to_concepts

# By node, and whether it stands below.
_Texts = dict[tuple[int, bool], str]


def to_dot(diagram: Diagram) -> str:
    part = diagram.part
    texts = {
        (label.node, label.below): r"\n".join(
            " ".join(plate).replace("\\", "\\\\").replace('"', r"\"") for plate in label.plates
        )
        for label in diagram.labels
    }
    lattice = part.lattice
    below = {node for node, is_below in texts if is_below}
    names_only = (
        part.factors is None and below == set(part.object_names) and diagram.style.attributes
    )
    if lattice is None or lattice.bottom is None or 0 in lattice.context.shape or not names_only:
        return "\n".join(["digraph Lattice {", *_statements(part, texts), "}", ""])
    labelled = to_concepts(lattice)

    def label(is_below: bool, names: Sequence[str]) -> str:
        nodes = lattice.object_concepts if is_below else lattice.attribute_concepts
        node = nodes[(labelled.objects if is_below else labelled.properties).index(names[0])]
        # Graphviz would take text between angle brackets for HTML.
        return texts[node, is_below] + " " * texts[node, is_below].endswith(">")

    graph = labelled.lattice.graphviz(
        make_object_label=partial(label, True), make_property_label=partial(label, False)
    )
    graph.comment = None  # It holds a memory address.
    return str(graph.source)


def _statements(part: Part, texts: _Texts) -> Iterator[str]:
    """For what `concepts` cannot draw: icebergs, counts, and nested diagrams as clusters."""
    yield 'compound=true; node [shape=circle label="" style=filled width=.25]; edge [dir=none]'
    inner = part.factors[1].order if part.factors else part.order
    for top in range(0, len(part), inner.size):
        yield f"subgraph cluster_{top} {{ style=rounded" if part.factors else "{"
        for node in range(top, top + inner.size):
            yield f"c{node}" + (
                "" if part.realised[node] else " [shape=point width=.06 color=gray]"
            )
            for below, end, angle in ((False, "tail", 90), (True, "head", 270)):
                if text := texts.get((node, below)):
                    look = f"labelangle={angle} labeldistance=1.5 color=transparent"
                    yield f'c{node} -> c{node} [{end}label="{text}" {look}]'
        yield from (f"c{top + upper} -> c{top + lower}" for upper, lower in inner.edges.tolist())
        yield "}"
    for upper, lower in (part.factors[0].order.edges * inner.size).tolist() if part.factors else ():
        ends = f"ltail=cluster_{upper} lhead=cluster_{lower}"
        yield f"c{upper + inner.size - 1} -> c{lower} [{ends} minlen=2]"
