"""Where runs start: from scratch, from an earlier answer, or where a search was stopped."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from gui import dialogs
from gui.memory import keep, recall
from gui.panels.solve.queued_run import QueuedRun
from gui.studio import Studio
from gui.widgets.controls import Dropdown
from solver.operations.answers import StoredAnswer, last_answer
from solver.operations.solution_files import read_start
from solver.problems.problem import AnyProblem
from solver.problems.space import Values
from solver.runtime.errors import InputError
from solver.runtime.progress import Progress
from solver.store.resuming import Resume

USUAL, AFRESH, STORED_CALLS, LAST, ASK = "usual", "afresh", "calls", "last", "ask"
FOR_INSTANCES = {"Scratch": USUAL}
FOR_FUNCTIONS = {"Where it stopped": USUAL, "Its last run's calls": STORED_CALLS, "Scratch": AFRESH}
HELP = (
    "After a small change to a problem, its last answer or a saved solution is a better start than "
    "scratch. Variables match by name.\nA function's run that was stopped or killed goes on from "
    "its stored calls; with a larger budget, so can one that has ended."
)
REMEMBERED = "solve/from_last_answer"
Origin = StoredAnswer | Path | str
Then = Callable[[Sequence[QueuedRun]], object]


class StartPicker(Dropdown):
    def __init__(self, studio: Studio) -> None:
        super().__init__({}, HELP)
        self._studio = studio
        self._is_for_functions = False
        self._file: Path | None = None
        self.worker = studio.worker(self)
        self.offer_for(functions=False)
        self.select(LAST if recall(studio.settings, REMEMBERED, False) else USUAL)
        self.activated.connect(self._follow)

    def offer_for(self, functions: bool) -> None:
        self._is_for_functions = functions
        own = FOR_FUNCTIONS if functions else FOR_INSTANCES
        file = {f"{self._file.name} ": self._file} if self._file else {}
        self.set_options({**own, "Last answer": LAST, **file, "A saved solution…": ASK})

    def resume(self, is_seeded: bool) -> Resume:
        if self.value == USUAL:
            return "seed" if is_seeded else "any seed"
        return "latest" if self.value == STORED_CALLS else "none"

    def prepare(
        self, runs: Sequence[QueuedRun], then: Then, answer: StoredAnswer | None = None
    ) -> None:
        """Give the runs their start, which is `answer` or else as chosen, and pass them on."""
        if answer or self.value == LAST or isinstance(self.value, Path):
            job = partial(self._give_starts, runs, answer or self.value)
            self.worker.start(job, partial(self._pass_on, then), message="Finding the start")
        else:
            then(runs)

    def _follow(self) -> None:
        if self.value == ASK:
            file = dialogs.open_file(self, "Start from a saved solution")
            if file:
                self._file = file
                self._studio.inputs.add(file)
                self.offer_for(self._is_for_functions)
            self.select(file or USUAL)
        keep(self._studio.settings, REMEMBERED, self.value == LAST)

    def _give_starts(
        self, runs: Sequence[QueuedRun], origin: Origin, progress: Progress
    ) -> Sequence[QueuedRun]:
        starts: dict[AnyProblem, tuple[Values | None, StoredAnswer | None]] = {}
        for run in runs:
            progress.check()
            if run.problem not in starts:
                starts[run.problem] = self._start_for(run.problem, origin)
            start, run.origin = starts[run.problem]
            settings = replace(run.settings, start=start)
            run.request = replace(run.request, settings=settings, resume="none")
        return runs

    def _start_for(
        self, problem: AnyProblem, origin: Origin
    ) -> tuple[Values | None, StoredAnswer | None]:
        if isinstance(origin, Path):
            return read_start(origin, problem), None
        answer = (
            last_answer(self._studio.workspace(), problem) if isinstance(origin, str) else origin
        )
        if answer and not answer.fits(problem):
            raise InputError(f"The answer is for other variables than those of {problem.name}.")
        return (answer.start_for(problem) if answer else None), answer

    def _pass_on(self, then: Then, runs: Sequence[QueuedRun]) -> None:
        if lacking := next((run for run in runs if run.settings.start is None), None):
            self._studio.notify(f"{lacking.problem.name} has no earlier answer to start from.")
        then(runs)
