"""Asking the processor for memory before a kernel needs it."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numpy.typing import NDArray

from solitaire_envs.compiled import inlined
from solitaire_envs.compiled.instructions import compile_as

_CACHE_LINE = 64
_ADDRESS, _FLAG = ir.IntType(8).as_pointer(), ir.IntType(32)


def _prefetch(array: NDArray[Any], byte: int) -> None:
    """A hint, so it does nothing when compilation is switched off."""


def _type_prefetch(context: Any, array: Any, byte: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        data = builder.bitcast(context.make_array(array)(context, builder, args[0]).data, _ADDRESS)
        kind = ir.FunctionType(ir.VoidType(), [_ADDRESS, _FLAG, _FLAG, _FLAG])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        # For writing, into every level of the data cache.
        builder.call(hint, [builder.gep(data, [args[1]]), _FLAG(1), _FLAG(3), _FLAG(1)])

    return types.void(array, types.int64), emit


compile_as(_prefetch, _type_prefetch)


@inlined
def prefetch_row(array: NDArray[Any], row: int) -> None:
    """Start loading a row. One past the array's end is harmless: a prefetch never faults."""
    width = array.strides[0]
    for byte in range(0, width, _CACHE_LINE):
        _prefetch(array, row * width + byte)
