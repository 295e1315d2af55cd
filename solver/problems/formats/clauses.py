"""DIMACS CNF, and weighted MaxSAT with a `p wcnf` header or in the form used since 2022."""

import numpy as np

from solver.problems.families import max_sat
from solver.problems.formats.text import Rows, Text, check_count
from solver.problems.limits import MAX_TOTAL_WEIGHT, MAX_VARIABLES, checked_size
from solver.problems.problem import Problem
from solver.runtime.errors import InputError


def read_cnf(text: Text) -> Problem:
    header = text.head[0]
    if header.words[:2] != ["p", "cnf"]:
        raise InputError("expected the header 'p cnf VARIABLES CLAUSES'", place=header.number)
    size = checked_size(header.whole(2, "the number of variables"), header.number)
    text.end_at_percent_line()
    rows = text.rows(header)
    is_literal = rows.values != 0
    literals = _literals(rows, is_literal, size)
    if len(rows) and is_literal[-1]:
        raise InputError("the last clause does not end with 0", place=int(rows.lines[-1]))
    lengths = np.diff(np.flatnonzero(~is_literal), prepend=-1) - 1
    check_count(header.whole(3, "the number of clauses"), len(lengths), "clauses", header)
    return max_sat(size, lengths, literals, np.ones(len(lengths)))


def read_wcnf(text: Text) -> Problem:
    header = text.head[0] if text.head[0].words[0] == "p" else None
    if header and header.words[:2] == ["p", "cnf"]:
        return read_cnf(text)
    if header and header.words[:2] != ["p", "wcnf"]:
        raise InputError("expected the header 'p wcnf VARIABLES CLAUSES TOP'", place=header.number)
    size = checked_size(header.whole(2, "the number of variables"), header.number) if header else 0
    text.end_at_percent_line()
    rows = text.rows(header, marks={"h": np.inf})
    firsts, lasts, lengths = rows.starts[:-1], rows.starts[1:] - 1, rows.widths - 2
    rows.refuse_rows((lengths < 0) | (rows.values[lasts] != 0), "expected 'weight literals 0'")
    weights = rows.values[firsts]
    if header:
        check_count(header.whole(3, "the number of clauses"), len(rows), "clauses", header)
        if len(header.words) > 4:
            weights[weights >= header.value(4, "the weight of a hard clause")] = np.inf
    _check_weights(rows, weights, lengths)
    is_literal = np.ones(len(rows.values), np.bool_)
    is_literal[firsts] = is_literal[lasts] = False
    rows.refuse_values(is_literal & (rows.values == 0), "ends a clause early; write one a line")
    literals = _literals(rows, is_literal, size or MAX_VARIABLES)
    size = size or checked_size(int(np.abs(literals).max(initial=0)))
    return max_sat(size, lengths, literals, weights)


def _check_weights(rows: Rows, weights: np.ndarray, lengths: np.ndarray) -> None:
    hard = np.isinf(weights)
    rows.refuse_rows(weights < 0, "a weight cannot be negative")
    rows.refuse_rows(hard & (lengths == 0), "an empty hard clause leaves no valid solution")
    rows.refuse_rows(
        np.cumsum(np.where(hard, 0, weights)) >= MAX_TOTAL_WEIGHT,
        "the soft weights add up to the limit of 2^53, past which sums are not exact",
    )


def _literals(rows: Rows, is_literal: np.ndarray, size: int) -> np.ndarray:
    bad = (np.abs(rows.values) > size) | (rows.values != np.rint(rows.values))
    rows.refuse_values(bad & is_literal, f"is not a literal of the variables 1 to {size:,}")
    return rows.values[is_literal].astype(np.int32)
