"""Tables of ERTs as CSV: one row an algorithm, function, dimension and target."""

import csv
import io

from fca.advisor.performance.table import Case, PerformanceTable
from solver.runtime.files import AnyPath, read_text, save_csv

COLUMNS = ("algorithm", "function", "dimension", "target", "ERT", "successes", "runs")


def read_table(path: AnyPath) -> PerformanceTable:
    _, *rows = csv.reader(io.StringIO(read_text(path)))
    names, functions, dimensions, targets, erts = list(zip(*rows, strict=True))[:5]
    cases = list(map(Case, map(int, functions), map(int, dimensions)))
    levels = list(map(float, targets))
    table = PerformanceTable.blank(names, cases, levels)
    table.ert[table.positions(names, cases, levels)] = list(map(float, erts))
    return table


def save_table(path: AnyPath, table: PerformanceTable) -> None:
    save_csv(path, [COLUMNS, *table.cells()])
