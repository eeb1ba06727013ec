"""Single-instruction operations on 64-bit sets, for use in kernels.

Each is a plain function, which also serves when compilation is switched off, and an LLVM form.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from solitaire_envs.arrays import Bools, Bytes
from solitaire_envs.compiled.instructions import compile_as

__all__ = ["count", "highest", "lowest", "spread"]

_WORD = ir.IntType(64)
_ALL = 2**64 - 1


def count(bits: int) -> int:
    """How many bits are set."""
    return (int(bits) & _ALL).bit_count()


def lowest(bits: int) -> int:
    """The index of the lowest set bit, or 64 if there is none."""
    return int(bits & -bits).bit_length() - 1 if bits else 64


def highest(bits: int) -> int:
    """The index of the highest set bit, or -1 if there is none."""
    return (int(bits) & _ALL).bit_length() - 1


def spread(bits: int, width: int, out: Bytes | Bools, at: int) -> None:
    """Write the low `width` (a constant, 9 to 64) bits as bytes of 0 or 1, from `out[at]` on."""
    out[at : at + width] = [int(bits) >> index & 1 for index in range(width)]


def gather(values: Bytes | Bools, at: int, width: int) -> int:
    """The set of those among `width` (a constant, 9 to 63) bytes, from `at` on, that are not 0."""
    return sum(1 << index for index in range(width) if values[at + index])


def _compile_as(function: Callable[[int], int], emit: Callable[[Any, Any], Any]) -> None:
    def typer(context: Any, bits: Any) -> Any:
        return types.int64(types.int64), lambda _, builder, __, args: emit(builder, args[0])

    compile_as(function, typer)


_ZERO_IS_DEFINED = ir.IntType(1)(0)
_compile_as(count, lambda builder, bits: builder.ctpop(bits))
_compile_as(lowest, lambda builder, bits: builder.cttz(bits, _ZERO_IS_DEFINED))
_compile_as(highest, lambda b, bits: b.sub(_WORD(63), b.ctlz(bits, _ZERO_IS_DEFINED)))


def _lanes(width: int) -> int:
    """LLVM handles only power-of-two vectors well, so a width is covered by two that overlap."""
    return 1 << width.bit_length() - 1


def _type_spread(context: Any, bits: Any, width: Any, out: Any, at: Any) -> Any:
    if not isinstance(width, types.IntegerLiteral) or out.layout != "C":
        return None

    lanes = _lanes(width.literal_value)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        array = context.make_array(out)(context, builder, args[2])
        if context.enable_boundscheck:
            last = builder.add(args[3], _WORD(width.literal_value - 1))
            cgutils.do_boundscheck(context, builder, last, array.nitems)
        for skip in sorted({0, width.literal_value - lanes}):
            part = builder.trunc(builder.lshr(args[0], _WORD(skip)), ir.IntType(lanes))
            flags = builder.bitcast(part, ir.VectorType(ir.IntType(1), lanes))
            wide = builder.zext(flags, ir.VectorType(ir.IntType(8), lanes))
            address = builder.gep(array.data, [builder.add(args[3], _WORD(skip))])
            builder.store(wide, builder.bitcast(address, wide.type.as_pointer()), align=1)

    return types.void(types.int64, width, out, types.int64), emit


def _type_gather(context: Any, values: Any, at: Any, width: Any) -> Any:
    if not isinstance(width, types.IntegerLiteral) or values.layout != "C":
        return None
    vector = ir.VectorType(ir.IntType(8), _lanes(width.literal_value))

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data, bits = context.make_array(values)(context, builder, args[0]).data, _WORD(0)
        for skip in (0, width.literal_value - vector.count):
            address = builder.gep(data, [builder.add(args[1], _WORD(skip))])
            part = builder.load(builder.bitcast(address, vector.as_pointer()), align=1)
            flags = builder.icmp_unsigned("!=", part, vector(None))
            word = builder.zext(builder.bitcast(flags, ir.IntType(vector.count)), _WORD)
            bits = builder.or_(bits, builder.shl(word, _WORD(skip)))
        return bits

    return types.int64(values, types.int64, width), emit


compile_as(spread, _type_spread)
compile_as(gather, _type_gather)
