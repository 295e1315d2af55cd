"""A function in a Python file as a problem. Nothing here runs the user's code."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path, PureWindowsPath

from solver.calling.callers import Call
from solver.calling.files import FileFunction, functions_in
from solver.calling.programs import Program
from solver.problems.examples import FOLDER
from solver.problems.problem import BlackBox, Sense
from solver.problems.space import Space, Variable
from solver.problems.variable_table import (
    VariableRow,
    describes_variables,
    space_from,
    variable_rows,
)
from solver.runtime.errors import InputError
from solver.runtime.files import AnyPath, naming
from solver.tables.reading import read_table

# A number of bits, their names, or the rows of a table.
Variables = int | Sequence[str] | Sequence[VariableRow]

MAX_VARIABLES = 1_000_000
_LONGEST_PATH = 4096
EXAMPLE, EXAMPLE_VARIABLES = FOLDER / "shop.py", 80


def variables_from(text: str) -> Variables:
    """A number; names with commas or line ends between them; or a file of names or of variables."""
    text = text.strip()
    if text.lstrip("+-").isdecimal():
        return int(text)
    if len(text) < _LONGEST_PATH and "\n" not in text and os.path.isfile(text):  # noqa: PTH113
        if describes_variables(table := read_table(text, of_variables=True)):
            return read_variables(text)
        return tuple(filter(None, chain.from_iterable(table.rows)))
    if "," not in text and "\n" not in text:
        cause = "give a number of bits, their names with commas between, or a file of variables"
        raise InputError(f"{cause}; there is no file {text!r}")
    names = (name.strip().strip('"') for line in text.splitlines() for name in line.split(","))
    return tuple(filter(None, names))


def read_variables(path: AnyPath) -> list[dict[str, str]]:
    """The rows of a table of variables, which are known to make a space."""
    with naming(path):
        space_from(rows := variable_rows(read_table(path, of_variables=True)))
    return rows


@dataclass(frozen=True, kw_only=True)
class FunctionInstance:
    """Plain values only, so that `dataclasses.asdict` stores them."""

    # As `file.py:name`; or, if it `is_command`, a command line with `{name}` for each variable.
    reference: str
    is_command: bool = False
    constraints: Sequence[str] = ()
    variables: Variables
    sense: Sense = "max"
    noisy: bool = False
    interpreter: str | None = None
    call_timeout: float | None = None
    # The function's working directory; None is ours.
    folder: str | None = None

    def problem(self) -> BlackBox:
        outline, folder = self.outline(), Path(self.folder) if self.folder else None
        function: FileFunction
        if self.is_command:
            function = Program.of(self.reference, outline.space.names, self.call_timeout, folder)
        else:
            function = FileFunction.named(
                self.reference, self.interpreter, self.call_timeout, folder
            )
        function.python()
        return replace(outline, function=function, name=function.title, identity="")

    def outline(self) -> BlackBox:
        """Its variables and goal, with nothing that could be run. No file is looked at."""
        given = self.variables
        if not 1 <= (size := given if isinstance(given, int) else len(given)) <= MAX_VARIABLES:
            raise InputError(f"the number of variables must be from 1 to {MAX_VARIABLES:,}")
        names = () if isinstance(given, int) else [one for one in given if isinstance(one, str)]
        rows = () if isinstance(given, int) else [one for one in given if not isinstance(one, str)]
        variables: Space | Sequence[Variable] = space_from(rows, self.is_command) if rows else ()
        if self.is_command:
            bits = map(Variable, names or [f"x{at}" for at in range(size)])
            variables = Space(variables.variables if isinstance(variables, Space) else bits)
        words = self.reference.split()[:2] if self.is_command else [self.reference]
        return BlackBox(
            function=_not_opened,
            identity=self.reference,
            size=size,
            names=names,
            variables=variables,
            constraints=self.constraints,
            sense=self.sense,
            noisy=self.noisy,
            # It may have been written on another system.
            name=" ".join(PureWindowsPath(word).name for word in words),
        )


def _not_opened(_argument: object) -> float:
    raise InputError("this function is only listed; select it and press Solve to open it")


def example_series() -> list[FunctionInstance]:
    """Related functions that come with the product, in the order in which to solve them."""
    return [
        FunctionInstance(reference=f"{EXAMPLE}:{name}", variables=EXAMPLE_VARIABLES)
        for name in functions_in(EXAMPLE)
    ]


def call_rows(space: Space, calls: Iterable[Call]) -> Iterator[list[object]]:
    """A row for each call, under a header."""
    names = space.whole.names
    yield ["call", "value", "seconds", "failure", *names]
    for number, (point, outcome) in enumerate(calls, 1):
        value = None if outcome.failure else outcome.value
        cells = map(space.values(point).get, names.labels)
        yield [number, value, round(outcome.seconds, 6), outcome.cause, *cells]
