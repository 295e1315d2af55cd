"""Times the questions that the Lattice page answers without building the whole lattice.

Each figure is CPU time over all threads, from the user's action to the painted result.
"""

import argparse
import os
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

from PySide6.QtCore import QEventLoop
from PySide6.QtWidgets import QApplication

from fca import Document, ManyValuedContext, read_context
from fca.diagram import navigation
from gui.panels.lattice.page import LatticePage
from gui.window import MainWindow
from gui.workers import any_job_running

SHARED = Path(__file__).parents[2] / "shared" / "data" / "contexts"
TRIES = 12
LARGE = 100_000


def survey(objects: int, columns: int = 23) -> Document:
    """Answers with 2 to 9 values, each following one of 12 hidden kinds of object 4 times in 5."""
    random = np.random.default_rng(0)
    kinds, cells = random.integers(12, size=objects), {}
    for column in range(columns):
        values = 2 + column % 8
        typical, noise = (
            random.integers(values, size=12)[kinds],
            random.integers(values, size=objects),
        )
        cells[f"q{column}"] = np.where(random.random(objects) < 0.8, typical, noise).tolist()
    return Document.of(ManyValuedContext.from_columns(map(str, range(objects)), cells))


def milliseconds(page: LatticePage, act: Callable[[], object]) -> float:
    started = time.process_time()
    act()
    while any_job_running():
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    QApplication.processEvents()
    page.canvas.repaint()
    return 1000 * (time.process_time() - started)


def actions(page: LatticePage, seed: int) -> Iterator[tuple[str, float]]:
    random, bench, timed = np.random.default_rng(seed), page.bench, partial(milliseconds, page)
    names = [name for name, values in bench.document.columns.items() if len(values) > 1]
    outer, inner = random.choice(names, 2, replace=False).tolist()
    page.tabs.setCurrentIndex(0)
    yield "show a column", timed(lambda: bench.look(bench.document.showing([outer])))
    yield "nest another", timed(lambda: bench.look(bench.document.showing([outer], [inner])))
    assert bench.diagram
    part = bench.diagram.part
    nodes = np.flatnonzero(part.realised & (part.supports > 0))[1:]
    first, second = random.choice(nodes, 2).tolist()
    yield "a concept and its generators", timed(lambda: page.canvas.select(first))
    yield "join and meet", timed(lambda: page.canvas.select(first, second))
    yield "zoom into a concept", timed(lambda: page.canvas.activated.emit(first))
    yield "step back", timed(lambda: bench.look(navigation.stepped_back(bench.document, 0)))
    timed(lambda: page.tabs.setCurrentIndex(1))
    row = bench.context.intent([int(random.integers(bench.context.shape[0]))])
    for count in (2, 6):
        page.ask.field.setText(" and ".join(random.choice(row, count, replace=False)))
        yield f"ask for {count} attributes", timed(page.ask.ask)
    page.ask.field.clear()
    page.rules.only_shown.setChecked(True)
    yield "rules of the shown columns", timed(lambda: page.tabs.setCurrentIndex(2))
    if bench.context.shape[0] < LARGE:
        yield "rules of all columns", timed(lambda: page.rules.only_shown.setChecked(False))
    for side, field in (("premise", page.rules.premise), ("conclusion", page.rules.conclusion)):
        yield f"filter them by {side}", timed(partial(field.setText, random.choice(row)))
        field.clear()


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    application = QApplication([])
    documents = {"mushroom": Document(read_context(SHARED / "mushroom.cxt"))}
    documents["100,000 objects"] = survey(LARGE)
    times: dict[str, dict[str, list[float]]] = {}
    with tempfile.TemporaryDirectory() as folder:
        window = MainWindow(Path(folder) / "workspace.db")
        window.resize(1280, 720)
        window.show()
        window.studio.open("lattice")
        page = window.pages["lattice"]
        assert isinstance(page, LatticePage)
        for title, document in documents.items():
            milliseconds(page, partial(page.receive, navigation.opened(document)))
            list(actions(page, TRIES))
            for seed in range(TRIES):
                for action, spent in actions(page, seed):
                    times.setdefault(action, {}).setdefault(title, []).append(spent)
        window.close()
    application.processEvents()
    print(f"| ms, median / worst | {' | '.join(documents)} |\n|---|---|---|")
    for action, spent in times.items():
        cells = (spent.get(title) for title in documents)
        words = (f"{statistics.median(c):.0f} / {max(c):.0f}" if c else "–" for c in cells)
        print(f"| {action} | {' | '.join(words)} |")


if __name__ == "__main__":
    main()
