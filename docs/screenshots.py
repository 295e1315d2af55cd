"""Regenerates the manual's screenshots by driving the real window on the bundled examples.

python docs/screenshots.py [SCENE...]

It needs no display, and leaves your workspace and window settings alone.
"""

import contextlib
import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtGui import QImage

import resources
from fca import Document, read_many_valued
from fca.advisor.performance.importing import import_results
from fca.advisor.studies import Studies
from gui.launch import start_application
from gui.panels.instances.function_form import open_function
from gui.theme import LIGHT, themes
from gui.window import MainWindow
from gui.workers import any_job_running
from solver.operations.functions import FunctionInstance

IMAGES = Path(__file__).parent / "images"
EXAMPLES = Path(resources.__file__).parent / "examples"
# Longer than the window waits before it starts a job or redraws.
QUIET_MS = 500
HIFF = """
import numpy as np

ORDER, WIDTHS = np.random.default_rng(0).permutation(64), 2 ** np.arange(1, 7)

def score(bits):
    return sum(w * np.sum(bits[ORDER].reshape(-1, w).sum(axis=1) % w == 0) for w in WIDTHS)
"""


def settle() -> None:
    """Run the event loop until no job has been at work for a while."""
    loop = QEventLoop()
    quiet = 0
    while quiet < 2:
        QTimer.singleShot(QUIET_MS, loop.quit)
        loop.exec()
        quiet = 0 if any_job_running() else quiet + 1


def solve(window: MainWindow) -> None:
    """The first example of each family, with default settings."""
    page = window.show_page("solve")
    settle()
    firsts = {entry.problem.family: entry for entry in reversed(page.instances.table.rows)}
    page.run.setup.details.seed.setText("1")
    page.instances.table.select(firsts.values())
    page.run.solve()
    settle()
    glass = firsts["spinglass"]
    page.instances.table.select([glass])
    page.run.runs.table.select(run for run in page.run.queue.runs if run.problem is glass.problem)


def solution(window: MainWindow) -> None:
    """The example roster, solved again after one nurse has asked for a shift less."""
    with tempfile.TemporaryDirectory() as folder:
        file, text = Path(folder, "roster.lp"), (EXAMPLES / "roster.lp").read_text()
        file.write_text(text)
        window.open_files([file])
        settle()
        run = window.pages["solve"].run
        run.tabs.setCurrentWidget(run.solution)
        run.solve()
        settle()
        file.write_text(text.replace("<= 3", "<= 1", 1))
        run.solve()
        settle()
    variables = run.solution.variables
    variables.which.setCurrentText("Set to 1")
    settle()
    variables.table.select(variables.table.rows[:1])


def watch(window: MainWindow) -> None:
    """The first example, at the moment when the run with the bias ends."""
    live = window.show_page("solve", "watch").run.live
    settle()
    live.player.hold()
    ends = [run.trace()["cpu_seconds"] for run in live.runs]
    live.player.slider.setValue(int(np.unique(np.concatenate(ends)).searchsorted(ends[1][-1])))


def model(window: MainWindow) -> None:
    """The search is told nothing about this function."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "hiff.py").write_text(HIFF)
        page = window.show_page("solve")
        settle()
        hiff = FunctionInstance(reference=f"{folder}/hiff.py:score", variables=64)
        page.library.add([open_function(hiff)])
        page.run.setup.details.seed.setText("1")
        page.run.setup.budget.calls.setText("3000")
        page.run.solve()
        page.run.tabs.setCurrentWidget(page.run.model)
        settle()
    page.run.model.groups.level.setValue(2)


def series(window: MainWindow) -> None:
    window.show_page("solve", "series")


def lattice(window: MainWindow) -> None:
    tents = Path(resources.__file__).parent / "contexts" / "tents.xlsx"
    table = read_many_valued(tents, {"*": "auto", "weight kg": "ordinal-down:2,5"})
    page = window.show_page("lattice")
    page.bench.open(Document.of(table).showing("shape", "weight kg"), "tents")
    page.values.grid.selectColumn(2)


def advise(window: MainWindow) -> None:
    """On the table that the tutorial writes."""
    tutorial = (Path(__file__).parent / "guides" / "advice.md").read_text("utf-8")
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        exec(tutorial.split("```python")[1].split("```")[0], {})
        Studies(window.studio.workspace()).keep(import_results("routes.csv"))
    page = window.show_page("advise")
    page.model.show_study("routes")
    settle()
    page.show_tab("advice").describe({"stops": 400, "tightness": 0.9})


def function(window: MainWindow) -> None:
    page = window.show_page("solve")
    settle()
    page.instances.open_example_function()
    page.run.setup.budget.calls.setText("600")
    page.run.solve()


SCENES: dict[str, Callable[[MainWindow], None]] = {
    scene.__name__: scene
    for scene in (watch, solve, solution, model, series, lattice, advise, function)
}


def with_palette(image: QImage) -> QImage:
    """In its 256 commonest colours, it looks the same and takes a third of the space."""
    image = image.convertToFormat(QImage.Format.Format_ARGB32)
    colours, counts = np.unique(np.frombuffer(image.constBits(), np.uint32), return_counts=True)
    palette = colours[np.argsort(-counts)[:256]].tolist()
    return image.convertToFormat(QImage.Format.Format_Indexed8, palette)


def photograph(name: str, folder: Path) -> None:
    # Each scene starts as for a newcomer.
    os.environ["XDG_CONFIG_HOME"] = str(folder / name)
    window = MainWindow(folder / f"{name}.db")
    window.studio.warned.connect(lambda text, _details: sys.exit(f"{name}: {text}"))
    themes.apply(LIGHT)
    window.resize(1280, 720)
    window.show()
    SCENES[name](window)
    settle()
    window.messages.clear()
    image = with_palette(window.grab().toImage())
    IMAGES.mkdir(exist_ok=True)
    image.save(str(IMAGES / f"{name}.png"), quality=0)
    window.close()


if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_DATA_HOME"] = scratch
        application = start_application()
        for wanted in sys.argv[1:] or SCENES:
            photograph(wanted, Path(scratch))
