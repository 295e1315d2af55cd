"""The options and messages of `solve` that concern a user's function."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from solver.calling.files import FileFunction, is_function_reference
from solver.commands.options import combined
from solver.operations.functions import FunctionInstance, variables_from
from solver.problems.problem import BlackBox
from solver.runtime.errors import InputError
from solver.store.resuming import Resume

if TYPE_CHECKING:
    from solver.calling.callers import Call

_OWN = ("variables", "constraints", "minimize", "noisy", "interpreter", "call_timeout")
_SHOWN_CAUSES = 3

function_options = combined(
    click.option(
        "--variables",
        metavar="N|NAMES|TABLE",
        help="A function's number of bits, their names with commas between, or a table.",
    ),
    click.option(
        "--constraint",
        "constraints",
        multiple=True,
        metavar="TEXT",
        help='Such as "a + 2 b <= 6"; no call of a function breaks it.',
    ),
    click.option(
        "--command",
        "program",
        metavar="TEXT",
        help='A program in place of a function, such as "sim --pickers {pickers}".',
    ),
    click.option("--minimize", is_flag=True, help="Minimise a function."),
    click.option("--max-calls", type=int, help="The most calls of a function in a run."),
    click.option("--workers", type=int, default=1, help="Calls of a function at once."),
    click.option("--noisy", is_flag=True, help="One solution may give different values."),
    click.option("--interpreter", metavar="PYTHON", help="Run a function in this Python or venv."),
    click.option(
        "--call-timeout",
        type=float,
        metavar="SECONDS",
        help="A longer call has hung (default: 20 times the slowest so far, and at least 30).",
    ),
    click.option(
        "--resume/--fresh",
        default=None,
        help="Go on from a function's last run even if it ended, or not even if it was stopped.",
    ),
)


def functions_among(
    paths: Sequence[Path], choices: dict[str, Any], maximize: bool, distances: Path | None
) -> dict[Path, BlackBox]:
    """The paths that name functions. Their options are taken out of `choices`."""
    given = {name: choices.pop(name) for name in _OWN}
    references = [path for path in paths if is_function_reference(path)]
    if program := choices.pop("program"):
        if paths or given["interpreter"]:
            raise InputError("--command stands in for FILE and --interpreter; give only it")
        references, given["is_command"] = [program], True
    elif not paths:
        raise click.UsageError("Give a FILE to solve, or --command.")
    if not references:
        for name, value in given.items():
            if value not in (None, False, ()):
                option = name.replace("_", "-").replace("constraints", "constraint")
                raise InputError(f"--{option} is for a function, named as FILE.py:NAME")
        return {}
    if given["variables"] is None:
        raise InputError(
            "give its number of bits, their names or a table with --variables", references[0]
        )
    if maximize and given["minimize"]:
        raise InputError("choose one of --maximize and --minimize")
    given["variables"] = variables_from(given["variables"])
    given["sense"] = "min" if given.pop("minimize") else "max"
    from solver.problems.readers import read_distances

    matrix = read_distances(distances) if distances else None
    functions = {}
    for reference in references:
        problem = FunctionInstance(reference=str(reference), **given).problem()
        functions[Path(problem.name) if program else reference] = replace(problem, distances=matrix)
    return functions


def source_files(functions: dict[Path, BlackBox]) -> list[Path]:
    held = (problem.function for problem in functions.values())
    return [path for one in held if isinstance(one, FileFunction) for path in one.sources]


def resume_for(resume: bool | None, seed: int | None) -> Resume:
    if resume is None:
        return "any seed" if seed is None else "seed"
    return "latest" if resume else "none"


def adviser_loader() -> Any:
    """What `main` hands over: a function that gives the rules for choosing methods for reals."""
    return click.get_current_context().meta.get("adviser")


class CallTeller:
    """A `watch` that prints the first failure at each place, and each choice of a method."""

    def __init__(self, path: Path) -> None:
        self._path, self._seen, self._stages = path, 0, 0
        self._places: set[str] = set()

    def __call__(self, _point: Any, optimiser: Any) -> None:
        ledger, space = optimiser.ledger, optimiser.task.problem.space
        for call in ledger.failures[self._seen :]:
            place = call.outcome.place or call.outcome.cause
            if (
                not call.outcome.is_infeasible
                and place not in self._places
                and len(self._places) < _SHOWN_CAUSES
            ):
                self._places.add(place)
                click.echo(
                    f"{self._path}: a call failed on {space.words(call.point)}",
                    err=True,
                )
                click.echo(indented(call), err=True)
        for stage in optimiser.stages[self._stages :]:
            click.echo(f"{self._path}: {stage}", err=True)
        self._seen, self._stages = len(ledger.failures), len(optimiser.stages)


def indented(call: "Call") -> str:
    """Its traceback, without the heading, which would read as a crash of ours."""
    lines = (call.outcome.failure or "").splitlines()
    return "\n".join(f"  {line}" for line in lines if not line.startswith("Traceback ("))
