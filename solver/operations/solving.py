"""Solving as it is asked for: choose, load a bias, repeat, record, and add to a series."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from solver.problems.problem import AnyProblem
from solver.runtime.errors import InputError
from solver.runtime.progress import Progress
from solver.search.algorithms import (
    ALGORITHMS,
    DEFAULT_ALGORITHM,
    Algorithm,
    default_algorithm,
    option_refusal,
)
from solver.search.real_methods import SWITCHING
from solver.search.settings import Settings
from solver.store.resuming import Resume
from solver.store.run_filter import method_words
from solver.store.solving import DEFAULTS, Recorded, repeated, solve_and_record
from solver.store.workspace import Workspace

if TYPE_CHECKING:
    from solver.experience.bias import Bias
    from solver.search.optimiser import Adviser
    from solver.search.run import Watch


@dataclass(frozen=True)
class AlgorithmChoice:
    """What `--algorithm auto` settles on, and why."""

    algorithm: str
    bias: str | None
    reason: str
    # What the choice cost on this instance, without start-up; it counts in each run.
    cpu_seconds: float = 0.0
    # None is the bias's own choice.
    kappa: float | None = None


# The last is the name of a bias that the user has chosen, and that the choice must keep.
Chooser = Callable[[AnyProblem, Workspace, str | None], AlgorithmChoice]


def choose_for(
    chooser: Chooser,
    workspace: Workspace,
    problem: AnyProblem,
    target: float | None,
    bias: str | None = None,
) -> AlgorithmChoice:
    """A chooser learns from the problem's optimum whether runs have a value to stop at."""
    is_unstated = problem.optimum is None and target is not None
    return chooser(replace(problem, optimum=target) if is_unstated else problem, workspace, bias)


def random_seed() -> int:
    return secrets.randbelow(10**9)


@dataclass(frozen=True, kw_only=True)
class RunRequest:
    """How to make a run, whatever the problem. It refuses an option that would be ignored."""

    settings: Settings = DEFAULTS
    # The name of a stored bias, which is loaded when the run starts.
    bias: str | None = None
    # Makes a series: the bias is applied if it exists and fits, and the run is added to it.
    learn: bool = False
    searches: int = 1
    tags: tuple[str, ...] = ()
    # CPU time already used on the problem, as in choosing the algorithm.
    spent_seconds: float = 0.0
    resume: Resume = "seed"

    def __post_init__(self) -> None:
        if self.bias is None and self.settings.kappa is not None:
            raise InputError("κ is the strength of a bias; name one with --bias")
        if self.bias is None and self.learn:
            raise InputError("--learn adds the run to a bias; name one with --bias")
        if cause := option_refusal(self.algorithm(), self._options):
            raise InputError(cause)

    @property
    def _options(self) -> list[str]:
        return self.settings.options + ["bias"] * (self.bias is not None)

    def algorithm(self, problem: AnyProblem | None = None) -> Algorithm:
        if self.settings.algorithm == DEFAULT_ALGORITHM:
            return default_algorithm(problem, self._options)
        return ALGORITHMS[self.settings.algorithm]

    def method(self, problem: AnyProblem) -> str:
        own = self.settings
        words = method_words(
            self.algorithm(problem).name,
            self.bias,
            own.kappa,
            own.max_distance,
            own.population,
            own.hill_climbing,
        )
        return words + ", no pruning" * (not own.pruning)

    def following(self, choice: AlgorithmChoice) -> "RunRequest":
        """The user's own bias and κ stand."""
        if self.settings.options:
            raise InputError("auto chooses the algorithm, so it takes no such option")
        settings, bias = (
            replace(self.settings, algorithm=choice.algorithm),
            self.bias or choice.bias,
        )
        chosen = replace(self, settings=settings, bias=bias, spent_seconds=choice.cpu_seconds)
        return chosen.at_strength(choice.kappa)

    def at_strength(self, kappa: float | None) -> "RunRequest":
        """With an advised κ, unless the user has given one."""
        return replace(self, settings=replace(self.settings, kappa=self.settings.kappa or kappa))

    def repeated(self, runs: int) -> list["RunRequest"]:
        first, *others = (replace(self, settings=own) for own in repeated(self.settings, runs))
        # Only one of them can go on from a search whose seed is not its own.
        resume: Resume = "none" if self.resume == "none" else "seed"
        return [first, *(replace(other, resume=resume) for other in others)]

    def without_bias(self) -> "RunRequest":
        """The control for a biased run: the same in all else."""
        settings = replace(self.settings, kappa=None, max_distance=None, pruning=True)
        return replace(self, settings=settings, bias=None, learn=False, resume="none")

    def check_bias(self, workspace: Workspace) -> None:
        """Refuse a wrong name now, and not after a long search."""
        if self.bias is None or workspace.biases.exists(self.bias):
            return
        (workspace.biases.check_name if self.learn else workspace.biases.row)(self.bias)


def carry_out(
    workspace: Workspace,
    problem: AnyProblem,
    request: RunRequest,
    progress: Progress | None = None,
    watch: "Watch | None" = None,
    adviser: "Callable[[], Adviser] | None" = None,
) -> Recorded:
    """Make one run, and store it. The `adviser` is loaded only for a run that asks it."""
    request.check_bias(workspace)
    recorded = solve_and_record(
        workspace,
        problem,
        request.settings,
        _bias_for(workspace, problem, request),
        progress,
        watch,
        tags=request.tags,
        searches=request.searches,
        spent_seconds=request.spent_seconds,
        resume=request.resume,
        adviser=adviser() if adviser and request.algorithm(problem).name == SWITCHING else None,
    )
    if request.bias and request.learn:
        from solver.store.learning import continue_series

        continue_series(workspace, request.bias, recorded.id)
    return recorded


def _bias_for(workspace: Workspace, problem: AnyProblem, request: RunRequest) -> "Bias | None":
    if request.bias is None or (request.learn and not workspace.biases.exists(request.bias)):
        return None
    bias = workspace.biases.get(request.bias)
    is_unfit = request.learn and bias.refusal(problem, request.algorithm(problem).experience)
    return None if is_unfit else bias
