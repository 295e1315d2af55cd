"""Saving a figure in the format that its file name asks for."""

from collections.abc import Callable
from pathlib import Path

from fca.diagram.figure import Figure
from fca.diagram.svg import to_svg
from fca.diagram.tikz import to_tikz
from solver.runtime.errors import InputError
from solver.runtime.files import AnyPath
from solver.runtime.saving import save_text, saving

FORMATS = {".svg": "SVG", ".pdf": "PDF", ".png": "PNG", ".tex": "TikZ"}
WRITERS = {".svg": to_svg, ".tex": to_tikz, ".tikz": to_tikz}

# PDF and PNG need fonts, and so a toolkit: `gui.panels.lattice.rendering.render` is one.
Renderer = Callable[[Figure, Path], None]


def save_figure(figure: Figure, path: AnyPath, render: Renderer | None = None) -> None:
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
