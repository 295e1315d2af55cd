"""Layout time and quality, frame times, and export times of line diagrams.

    python benchmarks/diagram.py [FOLDER OF CONTEXTS]

Graphviz's `dot` is timed beside it if it is installed.
"""

import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from fca.context.formats import read_context
from fca.diagram.diagram import Diagram, draw
from fca.diagram.export import FORMATS, save_figure
from fca.diagram.figure import Marks, figure_of
from fca.diagram.measures import crossings, touches
from fca.diagram.options import View
from fca.diagram.order import Order
from gui.panels.lattice.canvas import Canvas
from gui.panels.lattice.rendering import render

Outcome = TypeVar("Outcome")

CONTEXTS = Path(__file__).parents[2] / "shared" / "data" / "contexts"
# Each file, and the least support at which it is drawn.
LAID_OUT = [
    ("livingbeings_en.cxt", 0),
    ("tealady.cxt", 0),
    ("music_en.cxt", 0),
    ("chess.dat", 2877),
    ("seasoningplanner_de.cxt", 0),
    ("zoo.ctx", 0),
    ("chess.dat", 2557),
]
DOT_SECONDS = 15
FRAMES = 100


def timed(work: Callable[[], Outcome]) -> tuple[Outcome, float]:
    start = time.process_time()
    return work(), time.process_time() - start


def dot_layout(order: Order) -> str:
    """CPU seconds, and the crossings of its node positions joined by straight lines."""
    if not shutil.which("dot"):
        return "– | –"
    edges = "".join(f"{upper}->{lower};" for upper, lower in order.edges)
    graph = f"digraph {{splines=line; node [shape=point, width=0.17]; {edges}}}"
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    try:
        output = subprocess.check_output(
            ["dot", "-Tplain"], input=graph, text=True, timeout=DOT_SECONDS
        )
    except subprocess.TimeoutExpired:
        return "gave up | –"
    seconds = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before
    positions = np.zeros((order.size, 2))
    for words in map(str.split, output.splitlines()):
        if words[0] == "node":
            positions[int(words[1])] = 72 * float(words[2]), -72 * float(words[3])
    return f"{seconds:.2f} | {crossings(order, positions):,} / {touches(order, positions):,}"


def layouts(folder: Path) -> list[Diagram]:
    titles = " | ".join(f"{name} s | crossings / through a node" for name in ("layered", "dot"))
    print(f"| context | concepts | {titles} |\n|{'---|' * 6}")
    diagrams = []
    for name, support in LAID_OUT:
        context = read_context(folder / name)
        diagram, seconds = timed(partial(draw, context, View("layered", support)))
        drawing = diagram.part.order, diagram.positions
        cells = [f"{seconds:.2f} | {crossings(*drawing):,} / {touches(*drawing):,}"]
        diagrams.append(diagram)
        title = f"{name} ≥ {support}" if support else name
        cells.append(dot_layout(diagram.part.order))
        print(f"| {title} | {len(diagram.part):,} | {' | '.join(cells)} |", flush=True)
    return diagrams


def frames(diagram: Diagram) -> str:
    """Each frame is one mouse event and all the painting that follows it."""
    canvas = Canvas()
    canvas.resize(1280, 720)
    canvas.show()
    canvas.show_diagram(diagram, Marks(), refit=True)

    def sharpen() -> None:
        QApplication.processEvents()
        while not canvas.backdrop.is_sharp:
            QTest.qWait(1)

    def gesture(step: Callable[[int], None]) -> str:
        def frame(number: int) -> None:
            step(number)
            QApplication.processEvents()

        sharpen()
        seconds = [timed(partial(frame, number))[1] for number in range(FRAMES)]
        return f"{1000 * np.median(seconds):.1f} / {1000 * max(seconds):.0f}"

    def drag(start: QPoint) -> str:
        QTest.mousePress(canvas, Qt.MouseButton.LeftButton, pos=start)
        cell = gesture(lambda number: QTest.mouseMove(canvas, start + QPoint(10 + number, number)))
        QTest.mouseRelease(canvas, Qt.MouseButton.LeftButton, pos=start)
        return cell

    cells = [f"{1000 * timed(sharpen)[1]:.0f}", drag(QPoint(2, 2))]
    cells.append(gesture(lambda number: canvas.zoom(1.04 if number < FRAMES / 2 else 1 / 1.04)))
    cells.append(drag(canvas.on_screen(len(diagram.part) // 2).toPoint()))
    canvas.close()
    return " | ".join(cells)


def exports(diagram: Diagram) -> str:
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"figure{suffix}") for suffix in FORMATS]
        jobs = (partial(save_figure, figure_of(diagram), path, render) for path in paths)
        return " | ".join(f"{timed(job)[1]:.2f}" for job in jobs)


def main() -> None:
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    folder = Path(sys.argv[1]) if sys.argv[1:] else CONTEXTS
    application = QApplication([])
    draw(read_context(folder / LAID_OUT[0][0]), View("layered"))
    diagrams = layouts(folder)
    gestures = " | ".join(f"{name} ms (median / worst)" for name in ("pan", "zoom", "drag"))
    formats = " | ".join(f"{name} s" for name in FORMATS.values())
    print(f"\n| concepts | first paint ms | {gestures} | {formats} |\n|{'---|' * 9}")
    for diagram in (diagrams[1], *diagrams[-3:]):
        print(f"| {len(diagram.part):,} | {frames(diagram)} | {exports(diagram)} |", flush=True)
    application.quit()


if __name__ == "__main__":
    main()
