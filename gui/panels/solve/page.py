"""The Solve page: instances on the left; beside them their runs, solutions and models."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt

from gui.page import LEFT, Page
from gui.panels.experiments.quick_test import QuickTest
from gui.panels.instances.function_form import open_function
from gui.panels.instances.listing import InstanceList
from gui.panels.solve.instance_view import InstanceView
from gui.panels.solve.queued_run import QueuedRun
from gui.panels.solve.run_panel import RunPanel
from gui.studio import Studio
from gui.widgets.text import free_name
from solver.operations.functions import example_series
from solver.operations.solving import RunRequest, random_seed
from solver.operations.sources import InstanceSource, OpenInstance
from solver.problems.examples import example_files
from solver.problems.problem import AnyProblem
from solver.runtime.progress import Progress
from solver.search.settings import Settings
from solver.store.biases import BiasRow
from solver.store.run_filter import RunRow

DOCK_WIDTH = 250
SERIES_HINT = (
    "Each week's function is solved with what the weeks before have taught. "
    "For a series of your own, tick “Learn from each run”."
)
# Pairs of runs in the first example: enough to tell its gain from chance.
EXAMPLE_PAIRS = 5


class SolvePage(Page):
    """Receives a `RunRow` to replay, a list of them to open, or a `BiasRow` to use.

    Home sends "watch" or "series" to run an example, and "function" to open one.
    """

    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self.instances = InstanceList(studio)
        self.library = self.instances.library
        self.instance = InstanceView(studio)
        self.run = RunPanel(studio, self.library)
        self.set_centre(self.run)
        listing = self.add_dock("Instances", self.instances, LEFT, DOCK_WIDTH)
        picture = self.add_dock("Selected instance", self.instance, LEFT, DOCK_WIDTH)
        self.resizeDocks([listing, picture], [390, 290], Qt.Orientation.Vertical)
        self.add_action("&Solve the selected instances", self.run.solve, "Ctrl+R")
        self.add_action("&Pause or resume", self.run.pause, "Ctrl+P")
        self.add_action("S&top", self.run.queue.stop, "Ctrl+.")
        self.add_action("&Learn a bias from these runs", self.run.runs.learn, "Ctrl+L")
        self.add_action("Sa&ve the solution…", self.run.solution.save, "Ctrl+S")
        self.add_action("Open a Python &function…", self.instances.choose_function)
        self.add_action("&Estimate features from samples…", self.run.setup.estimator.from_samples)
        self.add_action("&Generate instances…", self.instances.loader.ask_generate, "Ctrl+G")
        self.library.selection_changed.connect(self._show_instance)
        self.instances.table.row_activated.connect(self.run.solve)
        self.run.runs.test_requested.connect(self._test_family)
        self._fetcher = self.run.preparer
        self._show_instance()

    def open_files(self, paths: list[Path]) -> None:
        self.instances.open_files(paths)

    def receive(self, thing: object) -> None:
        if isinstance(thing, RunRow):
            self._fetcher.start(lambda _: [self._fetch(thing)], self.run.start_watched)
        elif isinstance(thing, list):
            self._fetcher.start(lambda _: list(map(self._finished, thing)), self.run.show_stored)
        elif isinstance(thing, BiasRow):
            self.run.setup.use_bias(thing.name)
        elif thing == "watch":
            message = "Learning a bias from other spin glasses"
            self._fetcher.start(self._prepare_example, self._watch_example, message=message)
        elif thing == "series":
            self._fetcher.start(lambda _: self._free_name("example series"), self._run_series)
        elif thing == "function":
            self.instances.choose_function()

    def has_queue(self) -> bool:
        return self.run.queue.busy

    def _prepare_example(self, progress: Progress) -> tuple[OpenInstance, str]:
        from solver.operations.example_bias import learn_example_bias

        name, file = self._free_name("example bias"), str(example_files()[0])
        learn_example_bias(self.studio.workspace(), name, random_seed(), progress)
        return InstanceSource(file=file).load(file, progress), name

    def _watch_example(self, prepared: tuple[OpenInstance, str]) -> None:
        from solver.operations.example_bias import example_settings

        example, bias = prepared
        self.library.add([example])
        requests = RunRequest(settings=example_settings(random_seed()), bias=bias)
        pairs = ((own.without_bias(), own) for own in requests.repeated(EXAMPLE_PAIRS))
        self.run.start_watched([QueuedRun(example.problem, own) for pair in pairs for own in pair])

    def _free_name(self, wanted: str) -> str:
        """A bias of its own lets an example start from nothing every time."""
        return free_name(wanted, {bias.name for bias in self.studio.workspace().biases.find()})

    def _run_series(self, name: str) -> None:
        weeks = list(map(open_function, example_series()))
        self.library.add(weeks)
        settings = Settings(seed=random_seed())
        request = RunRequest(settings=settings, bias=name, learn=True, resume="none")
        self.run.start_series([QueuedRun(week.problem, request) for week in weeks])
        self.studio.notify(SERIES_HINT, ("Show the bias", partial(self.studio.open, "experience")))

    def _show_instance(self) -> None:
        self.instance.show_first(self.library.problems())

    def _fetch(self, row: RunRow) -> QueuedRun:
        runs = self.studio.workspace().runs
        request = RunRequest(settings=runs.settings(row.id), bias=row.bias)
        return QueuedRun(runs.problem(row.id), request, stored_id=row.id)

    def _finished(self, row: RunRow) -> QueuedRun:
        result = replace(self.studio.workspace().runs.result(row.id), splits=None)
        return replace(self._fetch(row), state="done", result=result)

    def _test_family(self, problem: AnyProblem) -> None:
        listed = {key: one.problem for key, one in self.library.instances.items()}
        self.studio.open("experiments", QuickTest.of(problem, listed))
