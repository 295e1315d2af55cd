"""The .dat and .tdat files of COCO and IOHprofiler: a header line, then rows, for each run."""

import math
import re
from dataclasses import dataclass, field
from typing import NamedTuple

from solver.runtime.errors import InputError

MAX_LINES = 5_000_000
# With so many columns, a COCO row has gone past its value.
_COLUMNS_NEEDED = 4
_HEADER = re.compile(r'%|"?(function evaluation|evaluations)', re.IGNORECASE)
_IOH_VALUES = ("best-so-far f(x)", "raw_y_best", "raw_y")
_BEFORE_A_HEADER = re.compile(r"^[^%\n]+(?=% ?f)", re.MULTILINE)


class _Columns(NamedTuple):
    value: int = 2
    counts_constraints: bool = False


@dataclass
class Log:
    """One run's rows. `fault` says why they cannot be trusted, and `gap` where one is NaN."""

    line: int
    evaluations: list[float] = field(default_factory=list)
    values: list[float] = field(default_factory=list)
    fault: str = ""
    gap: int = 0
    constrained: bool = False


def read_logs(text: str, file: str) -> list[Log]:
    _check_length(text, file)
    logs: list[Log] = []
    columns = _Columns()
    lines = _without_open_rows(text).split("\n")
    for number, line in enumerate(lines, 1):
        line = line.lstrip()
        if not line or line[0] == "#":
            continue
        if not line[0].isdigit() and _HEADER.match(line):
            columns = _columns(line, file, number)
            logs.append(Log(number))
        elif not logs:
            raise InputError("does not start with the header line of a run", file, number)
        else:
            _add_row(logs[-1], line, number, columns)
    if not logs:
        raise InputError("is empty", file)
    if _is_cut_short(lines, columns):
        logs[-1].fault = f"the file is cut short in line {len(lines)}"
    return logs


def read_endings(text: str, file: str) -> list[Log]:
    """Only the last row of each run, which is all that is needed of a large .tdat file."""
    _check_length(text, file)
    text = _without_open_rows(re.sub(r"#.*", "", text) if "#" in text else text).lstrip()
    marker = "\n" + text[:1]
    starts = [0]
    while (start := text.find(marker, starts[-1] + 1)) >= 0:
        starts.append(start)
    kept: list[str] = []
    for start, end in zip(starts, [*starts[1:], len(text)], strict=True):
        header, _, rows = text[start:end].lstrip().partition("\n")
        # Two rows, so that a last one that is cut short shows.
        kept += [header, *rows.rstrip().rsplit("\n", 2)[-2:]]
    return read_logs("\n".join(kept) + "\n" * text.endswith("\n"), file)


def without_holes(text: str) -> str:
    """A crash leaves NUL bytes where the last writes were lost. Rows that they cut are dropped."""
    kept: list[str] = []
    pieces = re.split("\0+", text)
    for at, piece in enumerate(pieces):
        lines = piece.split("\n")
        if at < len(pieces) - 1 and len(lines[-1].split()) < _COLUMNS_NEEDED:
            lines.pop()
        kept += lines[bool(at and lines and not _HEADER.match(lines[0])) :]
    return "\n".join(kept) + "\n"


def _without_open_rows(text: str) -> str:
    """A logger that was killed leaves half a row, and the next one writes its header onto it."""
    if "%" not in text or text.count("%") == text.count("\n%") + text.startswith("%"):
        return text
    return _BEFORE_A_HEADER.sub("", text)


def _check_length(text: str, file: str) -> None:
    if len(text) > MAX_LINES and text.count("\n") > MAX_LINES:
        raise InputError(f"has more lines than the limit of {MAX_LINES:,}", file)


def _columns(header: str, file: str, line: int) -> _Columns:
    header = header.lower()
    if header.startswith("%"):
        return _Columns(counts_constraints="| g evaluations" in header)
    names = [quoted or bare for quoted, bare in re.findall(r'"([^"]*)"|(\S+)', header)]
    for name in _IOH_VALUES:
        if name in names:
            return _Columns(names.index(name))
    raise InputError('has no column "raw_y" or "best-so-far f(x)"', file, line)


def _add_row(log: Log, line: str, number: int, columns: _Columns) -> None:
    cells = line.split(None, columns.value + 1)
    try:
        spent, cell = float(cells[0]), cells[columns.value]
        # `ioh` writes None for an infinite value, which is no gain in either sense.
        value = math.inf if cell == "None" else float(cell)
        if columns.counts_constraints and (checks := float(cells[1])):
            spent += checks
            log.constrained = True
    except (ValueError, IndexError):
        log.fault = log.fault or f"line {number} is not a row of numbers"
        return
    if not 0 <= spent < 1e18:
        log.fault = log.fault or f"line {number} has no count of evaluations"
    elif log.evaluations and spent < log.evaluations[-1]:
        log.fault = log.fault or f"the count of evaluations falls in line {number}"
    else:
        log.evaluations.append(spent)
        log.values.append(value)
        if math.isnan(value):
            log.gap = log.gap or number


def _is_cut_short(lines: list[str], columns: _Columns) -> bool:
    """Whether the file ends inside the value of its last row, which might still read as one."""
    if len(lines) < 2 or not lines[-1].lstrip()[:1].isdigit():
        return False
    width = len(lines[-1].split())
    return width <= columns.value + 1 and width < len(lines[-2].split())
