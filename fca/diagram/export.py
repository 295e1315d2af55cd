"""Saving a figure in the format that its file name asks for."""

from collections.abc import Callable
from pathlib import Path

from fca.diagram.diagram import Diagram
from fca.diagram.figure import DiagramFigure, Marks, figure_of
from fca.diagram.svg import to_svg
from fca.diagram.tikz import to_tikz
from solver.runtime.errors import InputError
from solver.runtime.files import AnyPath
from solver.runtime.saving import save_text, saving

FORMATS = {".svg": "SVG", ".pdf": "PDF", ".png": "PNG", ".tex": "TikZ"}
DIAGRAM_FORMATS = FORMATS | {".dot": "Graphviz"}
WRITERS = {".svg": to_svg, ".tex": to_tikz, ".tikz": to_tikz}

# PDF and PNG need fonts, and so a toolkit: `gui.panels.lattice.rendering.render` is one.
Renderer = Callable[[DiagramFigure, Path], None]


def save_diagram(
    diagram: Diagram, path: AnyPath, marks: Marks | None = None, render: Renderer | None = None
) -> None:
    if Path(path).suffix.lower() == ".dot":
        from fca.diagram.dot import to_dot

        save_text(path, to_dot(diagram))
    else:
        save_figure(figure_of(diagram, marks), path, render)


def save_figure(figure: DiagramFigure, path: AnyPath, render: Renderer | None = None) -> None:
    suffix = Path(path).suffix.lower()
    if suffix in WRITERS:
        save_text(path, WRITERS[suffix](figure))
    elif suffix not in FORMATS:
        raise InputError(f"the name must end in one of {', '.join(FORMATS)}", path)
    elif render is None:
        raise InputError(f"{FORMATS[suffix]} needs a renderer", path)
    else:
        with saving(path) as scratch:
            render(figure, scratch)
