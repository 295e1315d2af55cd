"""A function in a Python file as a problem. Nothing here runs the user's code."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from solver.calling.files import FileFunction, functions_in
from solver.problems.examples import FOLDER
from solver.problems.problem import BlackBox, Sense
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
        if describes_variables(table := read_table(text)):
            return read_variables(text)
        return tuple(filter(None, chain.from_iterable(table.rows)))
    if "," not in text and "\n" not in text:
        cause = "give a number of bits, their names with commas between, or a file of variables"
        raise InputError(f"{cause}, not {text!r}")
    names = (name.strip().strip('"') for line in text.splitlines() for name in line.split(","))
    return tuple(filter(None, names))


def read_variables(path: AnyPath) -> list[dict[str, str]]:
    """The rows of a table of variables, which are known to make a space."""
    with naming(path):
        space_from(rows := variable_rows(read_table(path)))
    return rows


@dataclass(frozen=True, kw_only=True)
class FunctionInstance:
    """Plain values only, so that `dataclasses.asdict` stores them."""

    # As `file.py:name`.
    reference: str
    variables: Variables
    sense: Sense = "max"
    noisy: bool = False
    interpreter: str | None = None
    call_timeout: float | None = None
    # The function's working directory; None is ours.
    folder: str | None = None

    def problem(self) -> BlackBox:
        folder = Path(self.folder) if self.folder else None
        function = FileFunction.named(self.reference, self.interpreter, self.call_timeout, folder)
        function.python()
        given, variables = self.variables, dict[str, Any]()
        if not 1 <= (size := given if isinstance(given, int) else len(given)) <= MAX_VARIABLES:
            raise InputError(f"the number of variables must be from 1 to {MAX_VARIABLES:,}")
        if not isinstance(given, int):
            are_names = isinstance(given[0], str)
            variables = {"names": given} if are_names else {"variables": space_from(given)}  # type: ignore[arg-type]
        return BlackBox(
            function=function,
            size=size,
            sense=self.sense,
            noisy=self.noisy,
            name=function.title,
            **variables,
        )


def example_series() -> list[FunctionInstance]:
    """Related functions that come with the product, in the order in which to solve them."""
    return [
        FunctionInstance(reference=f"{EXAMPLE}:{name}", variables=EXAMPLE_VARIABLES)
        for name in functions_in(EXAMPLE)
    ]
