"""The Solve page: instances on the left, runs in the middle, their models on the right."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt

from gui.page import LEFT, RIGHT, Page
from gui.panels.experiments.quick_test import QuickTest
from gui.panels.instances import InstanceList
from gui.panels.solve.instance_view import InstanceView
from gui.panels.solve.model_panel import ModelPanel
from gui.panels.solve.queue import Run
from gui.panels.solve.run_panel import RunPanel
from gui.studio import Studio
from solver.operations.solving import RunRequest
from solver.problems.examples import example_files
from solver.problems.problem import Problem
from solver.problems.readers import read_problem
from solver.store.biases import BiasRow
from solver.store.run_filter import RunRow


class SolvePage(Page):
    """Receives "inspect" to run an example, a `RunRow` to replay, or a `BiasRow` to use."""

    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self.instances = InstanceList(studio)
        self.instance = InstanceView(studio)
        self.model = ModelPanel(studio)
        self.run = RunPanel(studio)
        self.set_centre(self.run)
        listing = self.add_dock("Instances", self.instances, LEFT, 270)
        picture = self.add_dock("Selected instance", self.instance, LEFT, 270)
        self.resizeDocks([listing, picture], [390, 290], Qt.Orientation.Vertical)
        self._model_dock = self.add_dock("Model", self.model, RIGHT, 330)
        self.add_action("&Solve the selected instances", self.run.solve, "Ctrl+R")
        self.add_action("&Pause or resume", self.run.pause, "Ctrl+P")
        self.add_action("S&top", self.run.queue.stop, "Ctrl+.")
        self.add_action("&Learn a bias from these runs", self.run.learn, "Ctrl+L")
        self.add_action("Sa&ve the solution…", self.run.save_solution, "Ctrl+S")
        self.add_action("&Generate instances…", self.instances.loader.ask_generate, "Ctrl+G")
        self.add_action("&Experiment on the selected instances", self._experiment)
        self.instances.selection_changed.connect(self._select)
        self.instances.table.row_activated.connect(self.run.solve)
        self.run.focused.connect(self.model.show_run)
        self.run.test_requested.connect(self._test_family)
        self.model.replay_requested.connect(self._replay)
        self._fetcher = studio.worker(self)
        self._inspect_example = False
        self._examples = studio.worker(self)
        self._examples.start(_read_examples, self._offer_examples)

    def open_files(self, paths: list[Path]) -> None:
        self._examples.cancel()
        self.instances.loader.read(paths)

    def receive(self, thing: object) -> None:
        if isinstance(thing, RunRow):
            self._fetcher.start(partial(self._fetch, thing), self._replay)
        elif isinstance(thing, BiasRow):
            self.run.setup.use_bias(thing.name)
        elif thing == "inspect":
            self._model_dock.show()
            self._inspect_example = True
            self._examples.start(_read_examples, self._offer_examples)

    def _offer_examples(self, examples: dict[str, Problem]) -> None:
        self.instances.add(examples)
        first = next(iter(examples))
        self.instances.table.select(row for row in self.instances.table.rows if row.key == first)
        if self._inspect_example:
            self.run.setup.algorithm.select("hboa")
            self.run.solve()
            self.run.focused.connect(self._play_example)

    def _play_example(self) -> None:
        if not self.run.queue.busy:
            self.run.focused.disconnect(self._play_example)
            self.model.play()

    def _select(self) -> None:
        problems = self.instances.selected()
        self.run.set_problems(problems)
        self.instance.show_first(problems)

    def _fetch(self, row: RunRow, _progress: object) -> Run:
        runs = self.studio.workspace().runs
        request = RunRequest(settings=runs.settings(row.id), bias=row.bias)
        return Run(runs.problem(row.id), request, stored_id=row.id)

    def _replay(self, run: Run) -> None:
        if run not in self.run.queue.runs or run.state == "done":
            self.run.start([run])

    def _test_family(self, problem: Problem) -> None:
        kin = {key: one for key, one in self.instances.problems() if one.family == problem.family}
        self.studio.open("experiments", QuickTest(kin or {problem.name: problem}))

    def _experiment(self) -> None:
        entries = self.instances.table.selected()
        self.studio.open("experiments", {entry.key: entry.problem for entry in entries})


def _read_examples(_progress: object) -> dict[str, Problem]:
    return {str(path.resolve()): read_problem(path) for path in example_files()}
