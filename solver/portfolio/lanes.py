"""Arithmetic on vectors of floats, with one lane for each of several annealing chains."""

from typing import Any

import numba
from llvmlite import ir
from numba.extending import intrinsic

from solver.runtime.vectors import Vector, operation


@intrinsic
def times(_typing: Any, vector: Any, _other: Any) -> Any:
    def emit(_context: Any, builder: Any, left: Any, right: Any) -> Any:
        return builder.fmul(left, right)

    return operation(vector, (vector, vector), emit)


@intrinsic
def plus_product(_typing: Any, vector: Any, _first: Any, _second: Any) -> Any:
    def emit(_context: Any, builder: Any, total: Any, first: Any, second: Any) -> Any:
        fused = ["contract"]
        return builder.fadd(total, builder.fmul(first, second, flags=fused), flags=fused)

    return operation(vector, (vector, vector, vector), emit)


@intrinsic
def where_greater(_typing: Any, vector: Any, _other: Any, _value: Any) -> Any:
    """A value in the lanes where one vector is greater than another, and 0 in the rest."""

    def emit(_context: Any, builder: Any, left: Any, right: Any, value: Any) -> Any:
        zeros = ir.Constant(value.type, None)
        return builder.select(builder.fcmp_ordered(">", left, right), value, zeros)

    return operation(vector, (vector, vector, vector), emit)


@intrinsic
def any_greater(_typing: Any, vector: Any, _other: Any) -> Any:
    def emit(_context: Any, builder: Any, left: Any, right: Any) -> Any:
        mask = builder.bitcast(builder.fcmp_ordered(">", left, right), ir.IntType(vector.count))
        return builder.icmp_unsigned("!=", mask, mask.type(0))

    return operation(numba.boolean, (vector, vector), emit)


@intrinsic
def doubled(_typing: Any, singles: Any) -> Any:
    """The same numbers in double precision."""
    doubles = Vector(numba.float64, singles.count)

    def emit(context: Any, builder: Any, lanes: Any) -> Any:
        return builder.fpext(lanes, context.get_value_type(doubles))

    return operation(doubles, (singles,), emit)
