"""A function in a Python file as a problem. Nothing here runs the user's code."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from solver.calling.files import FileFunction, functions_in
from solver.problems.examples import FOLDER
from solver.problems.problem import BlackBox, Sense
from solver.runtime.errors import InputError

MAX_VARIABLES = 1_000_000
EXAMPLE, EXAMPLE_VARIABLES = FOLDER / "shop.py", 80


def variables_from(text: str) -> int | tuple[str, ...]:
    """A number; names with commas or line ends between them; or a text file of such names."""
    text = text.strip()
    if text.lstrip("+-").isdecimal():
        return int(text)
    if len(text) < 200 and "," not in text and "\n" not in text:
        if not Path(text).is_file():
            cause = (
                "give a number of variables, their names with commas between, or a file of names"
            )
            raise InputError(f"{cause}, not {text!r}")
        text = Path(text).read_text("utf-8-sig", "replace")
    names = (name.strip().strip('"') for line in text.splitlines() for name in line.split(","))
    return tuple(filter(None, names))


@dataclass(frozen=True, kw_only=True)
class FunctionInstance:
    """Plain values only, so that `dataclasses.asdict` stores them."""

    # As `file.py:name`.
    reference: str
    variables: int | Sequence[str]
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
        names = () if isinstance(self.variables, int) else tuple(self.variables)
        size = self.variables if isinstance(self.variables, int) else len(names)
        if not 1 <= size <= MAX_VARIABLES:
            raise InputError(f"the number of variables must be from 1 to {MAX_VARIABLES:,}")
        return BlackBox(
            function=function,
            size=size,
            names=names,
            sense=self.sense,
            noisy=self.noisy,
            name=function.title,
        )


def example_series() -> list[FunctionInstance]:
    """Related functions that come with the product, in the order in which to solve them."""
    return [
        FunctionInstance(reference=f"{EXAMPLE}:{name}", variables=EXAMPLE_VARIABLES)
        for name in functions_in(EXAMPLE)
    ]
