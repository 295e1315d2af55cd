"""A race of chosen algorithms on the selected instances."""

import secrets
from functools import partial

from PySide6.QtWidgets import QWidget

from gui.panels.experiments.bias_choice import BiasChoice
from gui.panels.instances.listing import InstanceList
from gui.panels.methods import method_colours
from gui.plots.pace import Pacer
from gui.plots.plot import Plot, Series
from gui.studio import Studio
from gui.widgets.controls import button, check_box, number_in, text_field, whole_number
from gui.widgets.empty import EmptyState
from gui.widgets.job_strip import JobStrip
from gui.widgets.layout import STRETCH, column, form, holder, row, tabs
from gui.widgets.result_table import ResultTable
from gui.widgets.text import ElidedLabel, counted
from gui.workers import Channel
from solver.experiments.race import CONTENDERS, RACE_RUNS, RACE_SETTINGS, Contender, Race, run_race
from solver.experiments.tables import TableCells
from solver.runtime.errors import InputError
from solver.search.algorithms import ALGORITHMS, method_name
from solver.search.settings import Settings

# More instances than this are numbered, in the order of the table.
MOST_NAMED = 4


class RacePanel(QWidget):
    def __init__(self, studio: Studio, instances: InstanceList) -> None:
        super().__init__()
        self._studio, self._instances = studio, instances
        self.worker = studio.worker(self)
        self.race: Race | None = None
        self._pacer = Pacer(self, self._draw)
        self.algorithms = {
            name: check_box(one.title, one.summary, Contender(name) in CONTENDERS)
            for name, one in ALGORITHMS.items()
            if "terms" in one.takes
        }
        self.bias = BiasChoice(studio, "Also enter hBOA with this bias")
        self._biased = holder(form({"hBOA with": self.bias}))
        self.runs = whole_number(RACE_RUNS, 1, 1000, "Runs of each algorithm on each instance")
        self.time_limit = text_field(
            "", "CPU seconds for each run", f"{RACE_SETTINGS.time_limit:g}"
        )
        self.time_limit.setMaximumWidth(70)
        start = partial(instances.library.when_current, self._start)
        self.start_button = button("Start the race", "On the selected instances", start, "primary")
        self.verdict = ElidedLabel(role="figure")
        self.plot = Plot(studio, "Time to the goal", "Instance", "Expected CPU seconds")
        self.plot.set_logarithmic(y=True)
        self.summary, self.heats = ResultTable(studio), ResultTable(studio)
        self.tabs = tabs({"Standings": self.summary, "Each instance": self.heats})
        self._lay_out()
        self.worker.busy_changed.connect(self.start_button.setDisabled)
        instances.library.selection_changed.connect(self._offer)
        self._offer()

    def _offer(self) -> None:
        """Only the algorithms that take some selected instance."""
        problems = [one for one in self._instances.library.problems() if not one.counts_calls]
        for name, box in self.algorithms.items():
            box.setVisible(not problems or any(map(ALGORITHMS[name].can_take, problems)))
        self._biased.setHidden(self.algorithms["hboa"].isHidden())

    def _lay_out(self) -> None:
        compare = button("Compare these runs", "Plot their distributions", self._compare, "quiet")
        export = button("Export table…", "Save the table below as CSV", self._export, "quiet")
        heading = row((self.verdict, 1), compare, export)
        self.state = EmptyState(
            holder(column(heading, (self.plot, 3), (self.tabs, 2))),
            "Which algorithm gets there first?",
            "Select instances on the left, and start the race. The goal is an instance's optimum "
            "or, if none is known, the best value that any run finds.",
        )
        entrants = row(*self.algorithms.values(), self._biased, STRETCH, spacing=16)
        limits = form({"Runs each": self.runs}), form({"Time limit (s)": self.time_limit})
        controls = row(self.start_button, *limits, STRETCH, spacing=16)
        self.setLayout(column(entrants, controls, JobStrip(self.worker), (self.state, 1), margin=6))

    def _start(self) -> None:
        problems, runs = self._instances.selected(), self.runs.value()
        offered = {key: box for key, box in self.algorithms.items() if not box.isHidden()}
        entrants = [Contender(key) for key, box in offered.items() if box.isChecked()]
        entrants += (
            [Contender("hboa", self.bias.value)] if self.bias.value and "hboa" in offered else []
        )
        limit = number_in(self.time_limit, "time limit")
        if not problems or not entrants or limit is None:
            raise InputError(
                "A race needs instances selected on the left, an algorithm and a time limit."
            )
        settings = Settings(time_limit=limit, seed=secrets.randbelow(10**9))

        def job(channel: Channel) -> Race:
            workspace = self._studio.workspace()
            return run_race(
                workspace, problems, entrants, settings, channel, channel.send, runs=runs
            )

        self.worker.start(job, self._finish, each=self._update, message="Loading the solvers")

    def _update(self, race: Race) -> None:
        self.race = race
        self._pacer.touch()

    def _finish(self, race: Race) -> None:
        self.race = race
        self._pacer.flush()
        self._studio.workspace_changed.emit()

    def _draw(self) -> None:
        if not (self.race and self.race.heats):
            return
        heats, summary, table = self.race.heats, self.race.summary(), self.race.table()
        for rows, place in ((summary, 0), (table, 1)):
            for cells in rows[1:]:
                cells[place] = method_name(str(cells[place]))
        self.summary.set_table(summary)
        self.heats.set_table(table)
        self.verdict.setText(_verdict(summary, counted(len(heats), "instance")))
        times: dict[str, list[float]] = {}
        for heat in heats:
            for one in sorted(heat.standings):
                times.setdefault(method_name(one.contender), []).append(one.expected_seconds)
        numbers, colours = range(1, len(heats) + 1), method_colours(times)
        self.plot.set_series(
            [Series(name, numbers, own, colours[name], "points") for name, own in times.items()]
        )
        names = [heat.instance for heat in heats] if len(heats) <= MOST_NAMED else map(str, numbers)
        self.plot.name_ticks("bottom", zip(numbers, names, strict=True))
        # Room for the first and last names, which are left out if they overhang.
        self.plot.item.setXRange(0.5, len(heats) + 0.5, padding=0)
        self.state.set_empty(False)

    def _compare(self) -> None:
        if self.race:
            self._studio.open("experiments", self.race.run_ids)

    def _export(self) -> None:
        (self.heats if self.tabs.currentWidget() is self.heats else self.summary).ask_export("race")


def _verdict(summary: TableCells, instances: str) -> str:
    wins, ties = summary[1][1:3]
    leaders = [str(cells[0]) for cells in summary[1:] if cells[1:3] == [wins, ties]]
    names, several = " and ".join(leaders), len(leaders) > 1
    if wins:
        tied = f", and tie{'s' * (not several)} on {ties}" * bool(ties)
        return f"{names} {'each win' if several else 'wins'} {wins} of {instances}{tied}"
    if ties:
        return (
            f"No clear winner: {names} tie{'s' * (not several)} for first on {ties} of {instances}"
        )
    return "No algorithm found a valid solution"
