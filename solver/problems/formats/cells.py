"""The cells of single lines, for layouts that mix names and numbers."""

import csv

from solver.problems.formats.text import SPACED_NUMBERS
from solver.runtime.numbers import number_readings


def separator_of(lines: list[str]) -> str:
    """That of the last of some lines, since the first may be titles. A space stands for any."""
    last = lines[-1].strip() if lines else ""
    for separator in "\t;|":
        if separator in last.rstrip(";"):
            return separator
    has_commas = all("," in line for line in lines[-2:]) and "{" not in last
    return "," if has_commas and not SPACED_NUMBERS.search(last) else " "


def cells_of(line: str, separator: str) -> list[str]:
    """Without the blank ones at the end."""
    if '"' in line:
        spaced = line.strip() if separator == " " else line
        try:
            cells = next(csv.reader([spaced], delimiter=separator, skipinitialspace=True))
        except csv.Error:
            cells = [line]
    else:
        cells = line.split(None if separator == " " else separator)
    cells = list(map(str.strip, cells))
    while cells and not cells[-1]:
        cells.pop()
    return cells


def is_numeric(cell: str) -> bool:
    return bool(number_readings(cell))
