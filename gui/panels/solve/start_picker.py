"""Where runs start: from scratch, or from an earlier answer."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from gui.memory import keep, recall
from gui.panels.solve.queue import QueuedRun
from gui.studio import Studio
from gui.widgets.controls import Dropdown
from solver.operations.answers import StoredAnswer, last_answer
from solver.problems.problem import AnyProblem
from solver.runtime.errors import InputError
from solver.runtime.progress import Progress

LAST = "last"
STARTS = {"Scratch": None, "Last answer": LAST}
HELP = (
    "After a small change to a problem, its last answer is a far better start than scratch. "
    "Variables are matched by name."
)
REMEMBERED = "solve/from_last_answer"


class StartPicker(Dropdown):
    def __init__(self, studio: Studio) -> None:
        super().__init__(STARTS, HELP)
        self._studio = studio
        self.worker = studio.worker(self)
        self.select(LAST if recall(studio.settings, REMEMBERED, False) else None)
        self.activated.connect(self._follow)

    def prepare(
        self,
        runs: Sequence[QueuedRun],
        then: Callable[[Sequence[QueuedRun]], object],
        answer: StoredAnswer | None = None,
    ) -> None:
        """Give the runs their start, which is `answer` or else as chosen, and pass them on."""
        if answer or self.value:
            job = partial(self._give_starts, runs, answer or self.value)
            self.worker.start(job, partial(self._pass_on, then), message="Finding the start")
        else:
            then(runs)

    def _follow(self) -> None:
        keep(self._studio.settings, REMEMBERED, self.value == LAST)

    def _give_starts(
        self, runs: Sequence[QueuedRun], origin: StoredAnswer | str, progress: Progress
    ) -> Sequence[QueuedRun]:
        starts: dict[AnyProblem, tuple[str | None, StoredAnswer | None]] = {}
        for run in runs:
            progress.check()
            if run.problem not in starts:
                starts[run.problem] = self._start_for(run.problem, origin)
            bits, run.origin = starts[run.problem]
            run.request = replace(run.request, settings=replace(run.settings, start=bits))
        return runs

    def _start_for(
        self, problem: AnyProblem, origin: StoredAnswer | str
    ) -> tuple[str | None, StoredAnswer | None]:
        if isinstance(origin, StoredAnswer) and not origin.fits(problem):
            raise InputError(f"The answer is for other variables than those of {problem.name}.")
        is_given = isinstance(origin, StoredAnswer)
        answer = origin if is_given else last_answer(self._studio.workspace(), problem)
        assert not isinstance(answer, str)
        return (answer.start_for(problem) if answer else None), answer

    def _pass_on(
        self, then: Callable[[Sequence[QueuedRun]], object], runs: Sequence[QueuedRun]
    ) -> None:
        if lacking := next((run for run in runs if run.settings.start is None), None):
            self._studio.notify(f"{lacking.problem.name} has no earlier answer to start from.")
        then(runs)
