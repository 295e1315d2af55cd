"""Asking what to benchmark on BBOB."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from fca.advisor.optimisers.benchmark import BUDGET, BUILT_IN, DIMENSIONS, RUNS, benchmark
from fca.advisor.optimisers.measure import OPTIMISER_ARGUMENTS
from gui import dialogs
from gui.studio import Studio
from gui.widgets.controls import check_box, whole_number
from gui.widgets.layout import column, form, holder, row
from gui.widgets.text import label
from solver.calling.files import functions_in
from solver.runtime.errors import InputError
from solver.runtime.progress import Progress

CALLING = (
    "Your optimiser is called as optimiser(function, lower, upper, budget, seed), and again "
    "whenever it returns with evaluations left. "
)
RESUMING = (
    "It runs on the 24 BBOB functions, on all cores. You can stop at any time: with the same "
    "settings it carries on where it stopped."
)


def ask_for_benchmark(
    parent: QWidget, studio: Studio, own: bool
) -> Callable[[Progress], object] | None:
    """A job that keeps its results in the workspace."""
    optimisers, heading = list(BUILT_IN), "Measure the built-in optimisers again"
    if own:
        if not (reference := _choose_optimiser(parent, studio)):
            return None
        optimisers, heading = [reference], f"Benchmark {reference.rpartition(':')[2]}"
    boxes = {size: check_box(str(size), f"Measure in {size}-D", True) for size in DIMENSIONS}
    sizes = holder(row(*boxes.values()), "The numbers of variables to measure in")
    fair = f"The built-in results used {BUDGET:,}; keep it for a fair comparison."
    budget = whole_number(BUDGET, 1, 10**7, f"Evaluations a variable, in a run. {fair}")
    runs = whole_number(RUNS, 1, 100, "Runs on each function, each on another instance")
    fields = form({"Dimensions": sizes, "Evaluations a variable": budget, "Runs": runs})
    body = holder(column(label(CALLING * own + RESUMING, "muted", wrap=True), fields))
    if not dialogs.ask_form(parent, heading, body, "Start"):
        return None
    dimensions = [size for size, box in boxes.items() if box.isChecked()]
    if not dimensions:
        studio.warn("Tick at least one dimension.")
        return None
    settings = optimisers, dimensions, budget.value(), runs.value()
    return lambda progress: benchmark(*settings, studio.workspace(), progress)


def _choose_optimiser(parent: QWidget, studio: Studio) -> str | None:
    """Ask for a function of a Python file, as "file.py:name", without running the file."""
    path = dialogs.open_file(parent, "Choose a Python file to run", "Python files (*.py)")
    if not path:
        return None
    try:
        names = functions_in(path, OPTIMISER_ARGUMENTS)
    except InputError as error:
        studio.show_error(error)
        return None
    studio.note_opened("advise", [path])
    if len(names) > 1:
        name = dialogs.choose(parent, "Which function?", {name: name for name in names})
    else:
        name = names[0] if names else dialogs.ask_text(parent, "What is the function's name?")
    return f"{path.absolute()}:{name}" if name else None
