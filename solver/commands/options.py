"""Options that several of the solver's commands share."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from solver.commands.console import run_job
from solver.commands.parameters import PATH, Decorator, combined, one_of
from solver.problems.formats.table import FORMATS
from solver.problems.problem import Problem
from solver.runtime.errors import InputError
from solver.search.algorithms import ALGORITHMS, algorithm_key
from solver.search.settings import MAX_SEED

BAD_INPUT = 2
SEED = click.IntRange(0, MAX_SEED)
RUNS = click.IntRange(1, 100_000)
CATEGORIES = ("distance", "weighted", "strength", "pair", "matrix")


class AlgorithmName(click.Choice[str]):
    """An algorithm's key, or its title."""

    def __init__(self, *others: str) -> None:
        super().__init__([*ALGORITHMS, *others], case_sensitive=False)

    def convert(self, value: Any, param: Any, ctx: Any) -> str:
        return super().convert(algorithm_key(value), param, ctx)


class Several(click.ParamType):
    """Values of one type, separated by commas."""

    name = "list"

    def __init__(self, each: Callable[[str], Any]) -> None:
        self._each = each

    def convert(self, value: Any, param: Any, ctx: Any) -> tuple[Any, ...]:
        if isinstance(value, tuple):
            return value
        words = [word.strip() for word in value.split(",") if word.strip()]
        try:
            values = tuple(dict.fromkeys(self._each(word) for word in words))
        except InputError as error:
            self.fail(str(error), param, ctx)
        except ValueError:
            self.fail(f"{value!r} is not a list of numbers, such as 3,5,7", param, ctx)
        return values or self.fail("the list is empty", param, ctx)


workers_option = click.option(
    "--workers", type=click.IntRange(1, 1024), help="Local workers (default: one a core)."
)
scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Run on the Dask cluster with this scheduler."
)
reading_options = combined(
    click.option(
        "--format",
        type=one_of(FORMATS),
        help="The files' format, where content and name leave it open.",
    ),
    click.option("--maximize", is_flag=True, help="Maximise a QUBO."),
    click.option(
        "--distances", type=PATH, help="Your own matrix of distances between the variables."
    ),
)
scheme_options = combined(
    click.option(
        "--categories",
        type=one_of(CATEGORIES),
        help="What splits are counted by (default: distance, or matrix with --distances).",
    ),
    click.option("--per-variable", is_flag=True, help="Keep each variable's statistics apart."),
)
hill_climbing_option = click.option(
    "--hill-climbing/--no-hill-climbing", default=True, help="Improve each solution of hBOA."
)
pruning_option = click.option(
    "--pruning/--no-pruning",
    default=True,
    help="Let a bias skip hopeless splits; without, it is the paper's prior alone.",
)


def goal_options(time_limit: float | None) -> Decorator:
    return combined(
        click.option("--kappa", type=float, help="A bias's strength (default: its own choice)."),
        click.option(
            "--target", type=float, help="Stop at this value (default: the stated optimum)."
        ),
        click.option(
            "--time-limit",
            type=float,
            default=time_limit,
            show_default=True,
            help="CPU seconds for each search.",
        ),
    )


def chosen_categories(categories: str | None, distances: Path | None) -> Any:
    if distances and categories not in (None, "matrix"):
        raise InputError(f"--distances goes with --categories matrix, not {categories}")
    return categories or ("matrix" if distances else "distance")


class Files:
    """Reads batches of instances. Bad files are listed at once, and fail the command at its end."""

    def __init__(self, format: str | None, maximize: bool, distances: Path | None) -> None:
        from solver.problems.readers import read_distances

        self._reading = format, maximize
        self._matrix = read_distances(distances) if distances else None
        self._failed = False

    def read(self, paths: Sequence[Path]) -> dict[Path, Problem]:
        from solver.problems.readers import read_problems

        batch = run_job(lambda progress: read_problems(paths, *self._reading, progress))
        for error in batch.errors:
            self.fail(error)
        problems = {}
        for path, problem in batch.problems.items():
            if self._matrix is None:
                problems[path] = problem
            elif len(self._matrix) == problem.size:
                problems[path] = replace(problem, distances=self._matrix)
            else:
                cause = f"has {problem.size:,} variables, but --distances has {len(self._matrix):,}"
                self.fail(InputError(cause, path))
        if not problems:
            sys.exit(BAD_INPUT)
        return problems

    def fail(self, error: InputError) -> None:
        click.echo(f"Error: {error}", err=True)
        self._failed = True

    def finish(self) -> None:
        if self._failed:
            sys.exit(BAD_INPUT)
