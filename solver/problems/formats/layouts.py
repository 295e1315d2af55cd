"""The ways to lay out a graph or a sparse matrix, whatever the problem on it is."""

from collections.abc import Callable
from typing import NamedTuple

from solver.problems.formats import counted, edge_list, market, matrix, metis
from solver.problems.formats.graph import EdgeList
from solver.problems.formats.source import InstanceFile


class GraphLayout(NamedTuple):
    name: str
    # Whether a file so laid out has weights on its edges; None if it is laid out otherwise.
    weighted: Callable[[InstanceFile], bool | None]
    read: Callable[[InstanceFile], EdgeList]


_HEADED = (
    GraphLayout("market", market.weighted, market.read),
    GraphLayout("metis", metis.weighted, metis.read),
    GraphLayout("counted", counted.weighted, counted.read),
)
MATRIX = GraphLayout("matrix", matrix.weighted, matrix.read)
LIST = GraphLayout("list", edge_list.weighted, edge_list.read)


def layouts_of(file: InstanceFile) -> dict[GraphLayout, bool]:
    """The layouts that fit, and whether they have weights. Only a tiny matrix fits two."""
    for layout in _HEADED:
        if (weighted := layout.weighted(file)) is not None:
            return {layout: weighted}
    found = {layout: layout.weighted(file) for layout in (LIST, MATRIX)}
    fitting = {layout: weighted for layout, weighted in found.items() if weighted is not None}
    if len(fitting) > 1 and file.suffix in edge_list.SUFFIXES:
        del fitting[MATRIX]
    elif len(fitting) > 1 and matrix.has_names_twice(file):
        del fitting[LIST]
    return fitting
