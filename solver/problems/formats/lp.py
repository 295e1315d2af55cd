"""Models in the LP and MPS formats, with a linear or quadratic objective, read by HiGHS."""

import re
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from solver.problems.constraints import Constraints
from solver.problems.families import qubo
from solver.problems.formats.entry import FormatFit, InstanceFormat
from solver.problems.formats.source import InstanceFile, check_decoded
from solver.problems.limits import MAX_MAGNITUDE, checked_size
from solver.problems.polynomials import distinct
from solver.problems.problem import Problem, starts_of
from solver.runtime.errors import InputError
from solver.runtime.interrupts import killable

_LP_START = re.compile(r"(\s*+\\.*+)*+\s*+(min|max)(imi[sz]e|imum)?\s", re.IGNORECASE)
_LP_SECTION = re.compile(
    r"^\s*(subject to|such that|s\.?t\.?|bin(ary|aries)?|bounds)\b", re.I | re.M
)
_MPS_ROWS = re.compile(r"^ROWS[ \t]*\n(?:\*.*\n|\s)*[NLGE][ \t]", re.IGNORECASE | re.MULTILINE)
_LONG_NUMBER = re.compile(r"(?<![\w.])[0-9]{16,100}(?![\w.])")
# Gurobi and OR-Tools write names such as x[3,mon], which HiGHS takes for quadratic terms.
_INDEXED_NAME = re.compile(r"(?<![\w.])[^\W\d][\w.]*+(?:\[[^\s\[\]*^]*+\][\w.]*+)++")
_COMMENTS = {".lp": re.compile(r"\\.*"), ".mps": re.compile(r"^\*.*", re.MULTILINE)}
# Some tools state a maximisation only in a comment, since the first MPS had no way to.
_MAXIMISE_REMARK = re.compile(r"^\*\s*(SENSE:\s*Maximize|.*\(MAXimum\))", re.I | re.MULTILINE)
_OPTIONS = {
    "log_to_console": False,
    "small_matrix_value": 1e-12,
    "large_matrix_value": MAX_MAGNITUDE,
    "infinite_cost": MAX_MAGNITUDE,
}


def _lp_fit(file: InstanceFile) -> FormatFit:
    is_alike = _LP_START.match(file.start) and _LP_SECTION.search(file.start)
    return FormatFit.CERTAIN if is_alike or file.suffix == ".lp" else FormatFit.NO


def _mps_fit(file: InstanceFile) -> FormatFit:
    return (
        FormatFit.CERTAIN
        if _MPS_ROWS.search(file.start) or file.suffix in MPS.suffixes
        else FormatFit.NO
    )


def _read(file: InstanceFile, suffix: str) -> Problem:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        # HiGHS goes by a file's name, and takes neither xz nor a byte-order mark.
        copy, line = Path(folder, f"model{suffix}"), 0
        with copy.open("w", encoding="utf-8") as stream:
            for block in file.blocks():
                block = _COMMENTS[suffix].sub("" if suffix == ".lp" else "*", block)
                _check_text(block, line)
                is_indexed = suffix == ".lp" and "]" in block
                stream.write(_INDEXED_NAME.sub(_escaped, block) if is_indexed else block)
                line += block.count("\n")
        read = partial(_read_with_highs, str(copy))
        problem = read() if file.is_small else killable(read, file.progress)
    if suffix == ".mps" and _MAXIMISE_REMARK.search(file.start) and "OBJSENSE" not in file.start:
        return replace(problem, sense="max")
    return problem


def _escaped(name: re.Match[str]) -> str:
    return re.sub(r"[^\w.,]", lambda sign: f"~u{ord(sign[0]):x}~", name[0])


def _restored(text: str) -> str:
    if "~u" not in text:
        return text
    return re.sub(r"~u([0-9a-f]{2,5})~", lambda code: chr(int(code[1], 16)), text)


def _check_text(block: str, lines_before: int) -> None:
    check_decoded(block, lines_before)
    for number in _LONG_NUMBER.finditer(block):
        if int(number[0]) != float(number[0]):
            cause = f"{number[0]} would be rounded in this format; OPB and WCNF keep it exact"
            raise InputError(cause, place=lines_before + block.count("\n", 0, number.start()) + 1)


def _read_with_highs(path: str) -> Problem:
    import highspy

    highs, log = highspy.Highs(), list[str]()
    for option, value in _OPTIONS.items():
        highs.setOptionValue(option, value)
    highs.cbLogging.subscribe(lambda event: log.append(event.message))
    failed = highs.readModel(path) == highspy.HighsStatus.kError
    for message in log:
        # What HiGHS leaves out with a warning would change the model.
        if message.startswith("ERROR") or (message.startswith("WARNING") and "ignor" in message):
            raise _as_error(message)
    if failed:
        raise _as_error("Parser error")
    highs.ensureRowwise()
    model = highs.getModel()
    return _problem(model.lp_, model.hessian_, model.lp_.sense_ == highspy.ObjSense.kMaximize)


def _as_error(message: str) -> InputError:
    cause = (
        _restored(message)
        .partition("\n")[0]
        .removeprefix("ERROR:")
        .removeprefix("WARNING:")
        .strip()
    )
    if "Parser error" in cause:
        cause = "cannot be read: it is damaged, or has quadratic, indicator or SOS constraints"
    cause = re.sub(r"(:| is| are)? ignored$", " is not supported", cause)
    advice = re.search(r"= help: (.*)", message)
    line = re.search(r"--> .*:([0-9]+):[0-9]+", message)
    return InputError(cause + (f"; {advice[1]}" if advice else ""), place=line and int(line[1]))


def _problem(lp: Any, hessian: Any, maximise: bool) -> Problem:
    names = list(map(_restored, lp.col_names_))
    lower, upper = np.array(lp.col_lower_), np.array(lp.col_upper_)
    kinds = np.array([int(kind) for kind in lp.integrality_] or [0] * len(names), int)
    lower, upper = np.where(kinds == 1, [np.ceil(lower), np.floor(upper)], [lower, upper])
    is_bit = (kinds == 1) & (lower >= 0) & (upper <= 1)
    # Modelling tools write constants as fixed variables.
    is_fixed = ~is_bit & (lower == upper) & (kinds < 2)
    if (other := ~is_bit & ~is_fixed).any():
        first, more = int(other.argmax()), int(other.sum()) - 1
        kind = "an integer" if kinds[first] == 1 else "a continuous"
        cause = f"{names[first]} is {kind} variable from {lower[first]:g} to {upper[first]:g}"
        others = f", and {more:,} more are not binary" if more else ""
        raise InputError(f"{cause}{others}; every variable must be binary")
    size, values = checked_size(int(is_bit.sum())), np.where(is_bit, 1.0, lower)
    positions = np.where(is_bit, np.cumsum(is_bit) - 1, -1)

    # HiGHS holds the lower triangle of Q, for c'x + x'Qx / 2.
    every = np.arange(len(names))
    columns = np.repeat(np.arange(hessian.dim_), np.diff(hessian.start_))
    rows = np.array(hessian.index_, int)
    ends = np.column_stack([np.append(every, columns), np.append(every, rows)])
    halved = np.array(hessian.value_) / (1 + (rows == columns))
    weights = np.append(lp.col_cost_ * values, halved * values[rows] * values[columns])
    ends = positions[ends]
    ends = np.where(ends < 0, ends[:, ::-1], ends)
    is_constant = ends[:, 0] < 0
    if not (np.abs(weights) <= MAX_MAGNITUDE).all():
        raise InputError("the objective's coefficients must be finite")
    objective = qubo(size, ends[~is_constant], weights[~is_constant], "max" if maximise else "min")
    bounded = np.flatnonzero(is_bit & ((lower > 0) | (upper < 1)))
    bounds = [(positions[at], lower[at], upper[at], f"bounds of {names[at]}") for at in bounded]
    return replace(
        objective,
        family="quadratic" if hessian.dim_ else "linear",
        names=[name for name, kept in zip(names, is_bit, strict=True) if kept],
        constant=float(lp.offset_ + weights[is_constant].sum()),
        constraints=_constraints(lp, positions, values, bounds),
    )


def _constraints(
    lp: Any, positions: np.ndarray, values: np.ndarray, bounds: list[tuple[int, float, float, str]]
) -> Constraints:
    """The model's rows without its fixed variables, then one for each bit with tighter bounds."""
    matrix, count = lp.a_matrix_, lp.num_row_
    owners = np.repeat(np.arange(count), np.diff(matrix.start_))
    columns, coefficients = np.array(matrix.index_, int), np.array(matrix.value_)
    kept = positions[columns] >= 0
    shifts = np.bincount(owners, coefficients * values[columns] * ~kept, count)
    variables, lower, upper, bound_names = zip(*bounds, strict=True) if bounds else ((),) * 4
    names = [
        str(number) if name.startswith("HiGHS_R") else _restored(name)
        for number, name in enumerate(lp.row_names_ or ["HiGHS_R"] * count, 1)
    ]
    return Constraints(
        starts_of(np.append(np.bincount(owners[kept], minlength=count), np.ones(len(bounds), int))),
        np.append(positions[columns[kept]], variables).astype(np.int32),
        np.append(coefficients[kept], np.ones(len(bounds))),
        np.append(lp.row_lower_ - shifts, lower),
        np.append(lp.row_upper_ - shifts, upper),
        distinct([*names, *bound_names]),
    )


LP = InstanceFormat(
    name="lp",
    description="Model in CPLEX's LP format: binary variables and linear constraints",
    suffixes=(".lp",),
    fit=_lp_fit,
    read=partial(_read, suffix=".lp"),
)
MPS = InstanceFormat(
    name="mps",
    description="Model in MPS format: binary variables and linear constraints",
    suffixes=(".mps", ".qps"),
    fit=_mps_fit,
    read=partial(_read, suffix=".mps"),
)
