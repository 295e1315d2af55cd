"""DIMACS CNF, and weighted MaxSAT with a `p wcnf` header or in the form used since 2022."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from solver.problems.constraints import Constraints
from solver.problems.families import joined_clauses, normal_clauses
from solver.problems.formats.entry import FormatFit, InstanceFormat
from solver.problems.formats.parsing import is_number
from solver.problems.formats.rows import Rows
from solver.problems.formats.source import InstanceFile
from solver.problems.formats.text import Line, check_count
from solver.problems.limits import MAX_VARIABLES, checked_size
from solver.problems.problem import Clauses, Problem
from solver.runtime.errors import InputError

_NAME = re.compile(
    r"^[ \t]*c[ \t]+(?:var(?:iable)?[ \t]+)?([0-9]{1,9})(?:[ \t]*(?:[:=]|<?->)[ \t]*|[ \t]+)(\S.*)",
    re.MULTILINE | re.IGNORECASE,
)


def _has_header(file: InstanceFile, kind: str) -> bool:
    return any(line.words[:2] == ["p", kind] for line in file.text.head[:1])


def _wcnf_fit(file: InstanceFile) -> FormatFit:
    def is_clause(words: list[str]) -> bool:
        literals = words[1:-1]
        return (
            (words[0] == "h" or is_number(words[0]))
            and words[-1].split()[-1] == "0"
            and all(re.fullmatch("-?[1-9][0-9]*", word) for word in literals)
        )

    head = [line.words for line in file.text.head]
    if _has_header(file, "wcnf") or any(w[0] == "h" and len(w) > 1 and is_clause(w) for w in head):
        return FormatFit.CERTAIN
    if head and all(map(is_clause, head)) and max(map(len, head)) > 2:
        return FormatFit.USUAL
    return FormatFit.POSSIBLE if file.suffix == ".wcnf" else FormatFit.NO


def _read_cnf(file: InstanceFile) -> Problem:
    header = file.text.first
    if not _has_header(file, "cnf"):
        raise InputError("expected the header 'p cnf VARIABLES CLAUSES'", place=header.number)
    size = checked_size(header.whole(2, "the number of variables"), header.number)

    def blocks() -> Iterator[tuple[Clauses, float]]:
        # A clause may run over several lines, and so into the next block.
        unfinished, count, line = np.zeros(0, np.int32), 0, header.number
        for rows in file.text.blocks(header):
            _check_literals(rows, rows.values != 0, size)
            numbers = np.append(unfinished, rows.values.astype(np.int32))
            ends = np.flatnonzero(numbers == 0)
            finished, unfinished = np.split(numbers, [ends.max(initial=-1) + 1])
            count, line = count + len(ends), int(rows.lines.max(initial=line))
            lengths = np.diff(ends, prepend=-1) - 1
            yield normal_clauses(lengths, finished[finished != 0], np.ones(len(ends)))
        if len(unfinished):
            raise InputError("the last clause does not end with 0", place=line)
        check_count(header.whole(3, "the number of clauses"), count, "clauses", header)

    return _max_sat(file, size, *joined_clauses(blocks()))


def _read_wcnf(file: InstanceFile) -> Problem:
    if _has_header(file, "cnf"):
        return _read_cnf(file)
    header: Line | None = file.text.first if file.text.first.words[0] == "p" else None
    if header and not _has_header(file, "wcnf"):
        raise InputError("expected the header 'p wcnf VARIABLES CLAUSES TOP'", place=header.number)
    size = header.whole(2, "the number of variables") if header else 0
    if header and size:
        checked_size(size, header.number)
    has_top = header is not None and len(header.words) > 4
    top = header.value(4, "the weight of a hard clause") if header and has_top else np.inf
    blocks, count, largest, empty_lines = [], 0, size, list[int]()
    for rows in file.text.blocks(header, marks={"h": np.inf}):
        lengths, literals, weights = _weighted(rows, size or MAX_VARIABLES, top)
        is_empty = (weights == np.inf) & (lengths == 0)
        empty_lines += rows.lines[is_empty].tolist()
        blocks.append(normal_clauses(lengths[~is_empty], literals, weights[~is_empty]))
        count, largest = count + len(rows), int(np.abs(literals).max(initial=largest))
    if header:
        check_count(header.whole(3, "the number of clauses"), count, "clauses", header)
    # Clauses that are all empty name no variable, and still have an answer.
    problem = _max_sat(file, checked_size(largest or min(count, 1)), *joined_clauses(blocks))
    names = [f"the empty clause on line {line}" for line in empty_lines]
    return replace(problem, constraints=Constraints.impossible(names))


def _weighted(rows: Rows, size: int, top: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each row's length, all their literals, and their weights: infinite from `top` up."""
    firsts, lasts, lengths = rows.starts[:-1], rows.starts[1:] - 1, rows.widths - 2
    rows.refuse_rows((lengths < 0) | (rows.values[lasts] != 0), "expected 'weight literals 0'")
    weights = rows.exact(firsts)
    hard = weights >= top
    weights[hard] = np.inf
    rows.refuse_rows(weights < 0, "a weight cannot be negative")
    is_literal = np.ones(len(rows.values), np.bool_)
    is_literal[firsts] = is_literal[lasts] = False
    rows.refuse_values(is_literal & (rows.values == 0), "ends a clause early; write one a line")
    _check_literals(rows, is_literal, size)
    return lengths, rows.values[is_literal].astype(np.int32), weights


def _check_literals(rows: Rows, is_literal: np.ndarray, size: int) -> None:
    bad = (np.abs(rows.values) > size) | (rows.values != np.rint(rows.values))
    rows.refuse_values(bad & is_literal, f"is not a literal of the variables 1 to {size:,}")


def _max_sat(file: InstanceFile, size: int, clauses: Clauses, constant: float) -> Problem:
    names = _names_in_comments(file, size)
    return Problem(
        size=size, sense="min", family="maxsat", clauses=clauses, constant=constant, names=names
    )


def _names_in_comments(file: InstanceFile, size: int) -> Sequence[str] | range:
    """From lines such as `c 7 nurse0_day2_E`. A variable without one is called by its number."""
    found = [
        (int(number), name.strip())
        for block in file.blocks()
        if "c" in block or "C" in block
        for number, name in _NAME.findall(block)
        if 0 < int(number) <= size and any(map(str.isalpha, name))
    ]
    # Prose such as "c 50 variables were fixed" names nothing.
    words = [(number, name) for number, name in found if len(name.split()) == 1]
    found = found if len(found) == len(dict(found)) == size else words
    names = dict(found)
    if 1 not in names or len(found) < min(2, size) or len(set(names.values())) < len(found):
        return range(1, size + 1)
    return [names.get(number) or str(number) for number in range(1, size + 1)]


CNF = InstanceFormat(
    name="cnf",
    description="MaxSAT in DIMACS CNF: minimise the broken clauses",
    suffixes=(".cnf",),
    fit=lambda file: (
        FormatFit.CERTAIN if _has_header(file, "cnf") else FormatFit(file.suffix == ".cnf")
    ),
    read=_read_cnf,
)
WCNF = InstanceFormat(
    name="wcnf",
    description="Weighted MaxSAT: minimise the weight of the broken soft clauses",
    suffixes=(".wcnf",),
    fit=_wcnf_fit,
    read=_read_wcnf,
)
