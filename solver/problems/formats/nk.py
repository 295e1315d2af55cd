"""Nearest-neighbour NK files: `n k step`, the tables, the maximum, and a permutation."""

import math
from functools import partial

import numpy as np

from solver.problems.chain import chain_maximum
from solver.problems.formats.entry import AmbiguousFormat, FormatFit, InstanceFormat
from solver.problems.formats.layouts import layouts_of
from solver.problems.formats.parsing import is_number
from solver.problems.formats.rows import Rows
from solver.problems.formats.source import InstanceFile
from solver.problems.limits import MAX_TABLE_VARIABLES, checked_size
from solver.problems.problem import Problem, Tables
from solver.runtime.errors import InputError
from solver.tables.reading import TABLE_SUFFIXES


def _fit(file: InstanceFile) -> FormatFit:
    if file.suffix == ".nk":
        return FormatFit.CERTAIN
    words = [line.words for line in file.text.head]
    has_header = bool(words) and len(words[0]) >= 3 and all(map(str.isdecimal, words[0][:3]))
    has_header = has_header and int(words[0][1]) < min(int(words[0][0]), MAX_TABLE_VARIABLES)
    has_tables = len(words) > 1 and is_number(words[1][0]) and any(len(w) != 3 for w in words[1:])
    is_other = file.suffix in TABLE_SUFFIXES or not (has_header and has_tables)
    return FormatFit.NO if is_other or file.once(layouts_of) else FormatFit.POSSIBLE


def _read(file: InstanceFile, wraps: bool | None = None) -> Problem:
    """The header does not say whether tables wrap around, so by default the maximum decides."""
    header = file.text.first
    size = checked_size(header.whole(0, "the number of variables"), header.number)
    k, step = header.whole(1, "k"), header.whole(2, "the step")
    if k >= min(size, MAX_TABLE_VARIABLES) or not 1 <= step <= size:
        cause = f"k must be below n and {MAX_TABLE_VARIABLES}, and the step from 1 to n"
        raise InputError(cause, place=header.number)
    rows = file.text.rows()
    values, stated, order = _parts(rows, size, k, step)
    overhangs = (len(values) - 1) * step + k >= size
    readings = [wraps] if wraps is not None else [False, True][: 1 + overhangs]
    optimum = stated
    if stated is not None:
        maxima = {each: chain_maximum(values, size, k, step, each) for each in readings}
        readings = _agreeing(maxima, stated, 1e-9) or _agreeing(maxima, stated, 1e-5)
        if not readings:
            found = " or ".join(
                f"{value:.10g} {'with' if each else 'without'} wrap-around"
                for each, value in maxima.items()
            )
            cause = f"states the maximum {stated:.10g}, but its tables give {found}"
            raise InputError(cause, place=rows.line_of(3 + values.size))
        optimum = maxima[readings[0]] or stated
    if len(readings) > 1:
        raise AmbiguousFormat.among(NK_WRAP, NK_CUT)
    ring = np.append(order, order[:k]) if readings[0] else order
    windows = [ring[start : start + k + 1].tolist() for start in range(0, size, step)]
    tables = Tables.of(
        (window, table[: 1 << len(window)].tolist())
        for window, table in zip(windows, values, strict=True)
    )
    return Problem(size=size, sense="max", family="nk", tables=tables, optimum=optimum)


def _agreeing(maxima: dict[bool, float | None], stated: float, precision: float) -> list[bool]:
    """The readings that the stated maximum does not rule out."""
    return [
        wraps
        for wraps, maximum in maxima.items()
        if maximum is None or math.isclose(maximum, stated, rel_tol=precision)
    ]


def _parts(rows: Rows, size: int, k: int, step: int) -> tuple[np.ndarray, float | None, np.ndarray]:
    """The tables (tables, 2**(k + 1)), the stated maximum if any, and the permutation."""
    end = 3 + (-(-size // step) << (k + 1))
    extra = len(rows.values) - end - size
    if extra not in (0, 1):
        cause = (
            f"the header promises {end + size - 2:,} numbers, but {len(rows.values) - 3:,} follow"
        )
        raise InputError(cause, place=int(rows.lines[0]))
    order = rows.values[-size:]
    if (np.sort(order) != np.arange(size)).any():
        cause = f"the last {size:,} numbers must be a permutation of 0 to {size - 1:,}"
        raise InputError(cause, place=int(rows.lines[-1]))
    stated = float(rows.values[end]) if extra else None
    return rows.values[3:end].reshape(-1, 2 << k), stated, order.astype(np.int32)


NK = InstanceFormat(
    name="nk",
    description="NK landscape whose stated maximum says whether it wraps around",
    suffixes=(".nk",),
    fit=_fit,
    read=_read,
)
NK_WRAP = InstanceFormat(
    name="nk-wrap",
    description="NK landscape whose last tables wrap around to the first variables",
    read=partial(_read, wraps=True),
)
NK_CUT = InstanceFormat(
    name="nk-cut",
    description="NK landscape whose last tables are cut short",
    read=partial(_read, wraps=False),
)
