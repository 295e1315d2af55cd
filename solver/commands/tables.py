"""Tables on the terminal, as Markdown that is also readable as it stands."""

from collections.abc import Sequence

import click

from solver.commands.console import print_json
from solver.experiments.tables import cell_words
from solver.search.algorithms import method_name
from solver.store.names import is_one_line


def print_table(rows: Sequence[Sequence[object]], as_json: bool = False) -> None:
    """The first row is the header, which also names the fields of JSON lines."""
    if as_json:
        names = [str(heading).lower().replace(" ", "_") for heading in rows[0]]
        for row in rows[1:]:
            print_json(dict(zip(names, row, strict=True)))
        return
    cells = [[_one_line(cell_words(value)) for value in row] for row in rows]
    widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    lines = (" | ".join(map(str.ljust, row, widths)) for row in cells)
    click.echo("\n".join(f"| {line} |" for line in lines))


def titled(rows: Sequence[Sequence[object]]) -> list[list[object]]:
    """With our methods under their titles. JSON and CSV keep the keys, which programs read."""
    named = [heading in ("method", "algorithm") for heading in rows[0]]
    body = (zip(row, named, strict=True) for row in rows[1:])
    return [
        [*rows[0]],
        *([method_name(str(cell)) if is_name else cell for cell, is_name in row] for row in body),
    ]


def _one_line(text: str) -> str:
    return "".join(letter if is_one_line(letter) else " " for letter in text).replace("|", "\\|")
