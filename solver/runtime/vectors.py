"""SIMD values for kernels, whose loops are too short for LLVM to vectorise by itself.

A vector is a fixed number of lanes held in registers. LLVM splits it to suit the processor, so
the same kernels run everywhere. Where a vector has 64 lanes, one word holds a bit for each.
"""

import operator
from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

LANES = 64
_INDEX = ir.IntType(32)


class Vector(numba.types.Type):
    def __init__(self, dtype: Any, count: int) -> None:
        self.dtype = dtype
        self.count = count
        super().__init__(f"Vector({dtype}, {count})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        lane = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(lane, vector.count))


def operation(result: Any, operands: tuple[Any, ...], emit: Callable[..., Any]) -> Any:
    """What an intrinsic returns; `emit` takes the context, the builder and each operand."""
    return result(*operands), lambda context, builder, _, values: emit(context, builder, *values)


def _address(context: Any, builder: Any, array: Any, value: Any, start: Any, vector: Any) -> Any:
    first = builder.gep(context.make_array(array)(context, builder, value).data, [start])
    return builder.bitcast(first, context.get_value_type(vector).as_pointer())


def _repeated(builder: Any, value: Any, count: int) -> Any:
    blank = ir.Constant(ir.VectorType(value.type, count), ir.Undefined)
    first_lane = ir.Constant(ir.VectorType(_INDEX, count), None)
    return builder.shuffle_vector(
        builder.insert_element(blank, value, _INDEX(0)), blank, first_lane
    )


def _sum(builder: Any, vector: Vector, left: Any, right: Any) -> Any:
    is_real = isinstance(vector.dtype, numba.types.Float)
    return builder.fadd(left, right) if is_real else builder.add(left, right)


def _call(builder: Any, name: str, result: Any, words: Any) -> Any:
    signature = ir.FunctionType(result, [words.type])
    full_name = f"llvm.{name}.v{words.type.count}i64"
    return builder.call(
        cgutils.get_or_insert_function(builder.module, signature, full_name), [words]
    )


@intrinsic(prefer_literal=True)
def load(_typing: Any, array: Any, _start: Any, count: Any) -> Any:
    """`count` elements of a contiguous array, from a flat position; `count` is a constant."""
    vector = Vector(array.dtype, count.literal_value)

    def emit(context: Any, builder: Any, value: Any, start: Any, _count: Any) -> Any:
        return builder.load(_address(context, builder, array, value, start, vector), align=1)

    return operation(vector, (array, numba.intp, count), emit)


@intrinsic
def store(_typing: Any, array: Any, _start: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, value: Any, start: Any, lanes: Any) -> None:
        builder.store(lanes, _address(context, builder, array, value, start, vector), align=1)

    return operation(numba.void, (array, numba.intp, vector), emit)


@intrinsic(prefer_literal=True)
def repeat(_typing: Any, value: Any, count: Any) -> Any:
    def emit(_context: Any, builder: Any, lane: Any, _count: Any) -> Any:
        return _repeated(builder, lane, count.literal_value)

    return operation(Vector(value, count.literal_value), (value, count), emit)


def _kept_where(builder: Any, lanes: Any, word: Any, width: int) -> Any:
    """Zero the lanes whose bit is clear, on a processor without mask registers.

    There, LLVM takes a condition on 64 lanes apart one by one. So each lane moves its own bit to
    the bottom instead, and the negative of that is its mask.
    """
    parts = builder.bitcast(word, ir.VectorType(ir.IntType(width), LANES // width))
    owners = ir.Constant(ir.VectorType(_INDEX, LANES), [lane // width for lane in range(LANES)])
    spread = builder.shuffle_vector(parts, parts, owners)
    to_top = ir.Constant(spread.type, [width - 1 - lane % width for lane in range(LANES)])
    masks = builder.ashr(builder.shl(spread, to_top), ir.Constant(spread.type, [width - 1] * LANES))
    return builder.bitcast(builder.and_(builder.bitcast(lanes, spread.type), masks), lanes.type)


@intrinsic
def add_where(_typing: Any, vector: Any, _word: Any, amount: Any) -> Any:
    """Add a number, or a vector, in the lanes whose bit is set in a word."""
    amount = vector if isinstance(amount, Vector) else vector.dtype

    def emit(context: Any, builder: Any, lanes: Any, word: Any, added: Any) -> Any:
        added = added if amount == vector else _repeated(builder, added, LANES)
        _triple, _processor, features = context.codegen().magic_tuple()
        if "+avx512bw" not in features:
            kept = _kept_where(builder, added, word, vector.dtype.bitwidth)
            return _sum(builder, vector, lanes, kept)
        chosen = builder.bitcast(word, ir.VectorType(ir.IntType(1), LANES))
        return builder.select(chosen, _sum(builder, vector, lanes, added), lanes)

    return operation(vector, (vector, numba.uint64, amount), emit)


@intrinsic
def exceeds(_typing: Any, vector: Any, _other: Any) -> Any:
    """The word of lanes in which one vector of signed integers is greater than another."""

    def emit(_context: Any, builder: Any, left: Any, right: Any) -> Any:
        word = builder.bitcast(builder.icmp_signed(">", left, right), ir.IntType(LANES))
        # Empty assembly keeps it a word: LLVM would turn later bit operations back into lanes.
        return builder.asm(ir.FunctionType(word.type, [word.type]), "", "=r,0", [word], False)

    return operation(numba.uint64, (vector, vector), emit)


def _permuted(builder: Any, entries: Any, positions: Any) -> Any:
    """LLVM has no shuffle by variable positions, but recognises this spelling of one."""
    found = ir.Constant(ir.VectorType(entries.type.element, positions.type.count), ir.Undefined)
    for lane in map(_INDEX, range(positions.type.count)):
        entry = builder.extract_element(entries, builder.extract_element(positions, lane))
        found = builder.insert_element(found, entry, lane)
    return found


@intrinsic
def look_up(_typing: Any, table: Any, indices: Any) -> Any:
    """`table[index]` in every lane, by halves: AVX2 can shuffle only 32 bytes at once."""
    half = table.count // 2

    def emit(_context: Any, builder: Any, entries: Any, positions: Any) -> Any:
        def in_half(first: int) -> Any:
            lanes = ir.Constant(ir.VectorType(_INDEX, half), list(range(first, first + half)))
            return _permuted(builder, builder.shuffle_vector(entries, entries, lanes), within)

        last = ir.Constant(positions.type, [half - 1] * indices.count)
        within = builder.and_(positions, last)
        return builder.select(builder.icmp_signed(">", positions, last), in_half(half), in_half(0))

    return operation(Vector(table.dtype, indices.count), (table, indices), emit)


@intrinsic
def popcounts(_typing: Any, words: Any) -> Any:
    def emit(_context: Any, builder: Any, lanes: Any) -> Any:
        return _call(builder, "ctpop", lanes.type, lanes)

    return operation(words, (words,), emit)


@intrinsic
def total(_typing: Any, words: Any) -> Any:
    def emit(_context: Any, builder: Any, lanes: Any) -> Any:
        return _call(builder, "vector.reduce.add", lanes.type.element, lanes)

    return operation(numba.uint64, (words,), emit)


def _define(symbol: Callable[..., Any], instruction: str) -> None:
    """Make a Python operator work lane by lane on two vectors of integers."""

    @intrinsic
    def apply(_typing: Any, vector: Any, _other: Any) -> Any:
        def emit(_context: Any, builder: Any, left: Any, right: Any) -> Any:
            return getattr(builder, instruction)(left, right)

        return operation(vector, (vector, vector), emit)

    @overload(symbol, jit_options={"forceinline": True})
    def choose(left, right):  # type: ignore[no-untyped-def]  # numba compares the signatures
        if isinstance(left, Vector) and left == right:
            return lambda left, right: apply(left, right)
        return None


_define(operator.add, "add")
_define(operator.iadd, "add")
_define(operator.sub, "sub")
_define(operator.and_, "and_")
_define(operator.iand, "and_")
_define(operator.xor, "xor")
_define(operator.lshift, "shl")
