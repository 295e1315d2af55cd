"""A picture of any context that can be taken in at a glance."""

from fca.context.context import Context
from fca.diagram.diagram import draw
from fca.diagram.figure import figure_of
from fca.diagram.options import View
from fca.diagram.svg import to_svg
from fca.lattice.lattice import support_for

_MOST_CONCEPTS = 150


def overview_svg(context: Context) -> str:
    """The whole lattice if it is small, and else its top."""
    return to_svg(figure_of(draw(context, View(min_support=support_for(context, _MOST_CONCEPTS)))))
