"""Figures as SVG, with text that stays text."""

from collections.abc import Iterator
from html import escape
from typing import Any

from fca.diagram.figure import PLATE_OPACITY, DiagramFigure, Discs, Ovals, Plate, Strokes
from fca.diagram.text import FONTS


def to_svg(figure: DiagramFigure) -> str:
    left, top, width, height = figure.bounds
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.2f}pt" height="{height:.2f}pt"'
        f' viewBox="{left:.2f} {top:.2f} {width:.2f} {height:.2f}"'
        f' font-family="{", ".join(FONTS[figure.font])}" text-anchor="middle">',
        f'<rect {_box(figure.bounds)} fill="{figure.background}"/>',
    ]
    writers: dict[type, Any] = {Strokes: _strokes, Discs: _discs, Ovals: _ovals, Plate: _plate}
    lines += (line for shape in figure.shapes for line in writers[type(shape)](shape))
    return "\n".join([*lines, "</svg>", ""])


def _box(box: tuple[float, float, float, float]) -> str:
    return 'x="{:.2f}" y="{:.2f}" width="{:.2f}" height="{:.2f}"'.format(*box)


def _strokes(strokes: Strokes) -> Iterator[str]:
    yield f'<g stroke="{strokes.colour}" stroke-width="{strokes.width:g}">'
    for line in strokes.lines.tolist():
        yield '<line x1="{:.2f}" y1="{:.2f}" x2="{:.2f}" y2="{:.2f}"/>'.format(*line)
    yield "</g>"


def _discs(discs: Discs) -> Iterator[str]:
    radius = discs.radius
    yield f'<g stroke="{discs.outline}" stroke-width="{discs.width:g}" fill="{discs.lower_fill}">'
    for x, y in discs.centres.tolist():
        yield f'<circle cx="{x:.2f}" cy="{y:.2f}" r="{radius:g}"/>'
        if discs.upper_fill != discs.lower_fill:
            arc = f"M{x - radius:.2f} {y:.2f}a{radius:g} {radius:g} 0 0 1 {2 * radius:g} 0"
            yield f'<path d="{arc}" fill="{discs.upper_fill}"/>'
    yield "</g>"


def _ovals(ovals: Ovals) -> Iterator[str]:
    radii = 'rx="{:.2f}" ry="{:.2f}"'.format(*ovals.radii)
    yield f'<g stroke="{ovals.outline}" stroke-width="{ovals.width:g}" fill="{ovals.fill}">'
    for x, y in ovals.centres.tolist():
        yield f'<ellipse cx="{x:.2f}" cy="{y:.2f}" {radii}/>'
    yield "</g>"


def _plate(plate: Plate) -> Iterator[str]:
    fill = f'fill="{plate.fill}" fill-opacity="{PLATE_OPACITY}"'
    yield f'<rect {_box(plate.box)} rx="{plate.corner:.2f}" {fill}/>'
    style = f'font-size="{plate.text_size:g}" fill="{plate.colour}"'
    style += ' font-style="italic"' if plate.italic else ""
    for baseline, line in plate.lines:
        yield f'<text x="{plate.middle:.2f}" y="{baseline:.2f}" {style}>{escape(line)}</text>'
