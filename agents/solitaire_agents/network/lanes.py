"""Vectors of 32 floats that live in registers, for the move network's kernels.

Numba keeps a loop's accumulator in memory, which makes summing rows several times slower. As in
`solitaire_envs.compiled.bits`, each operation is a plain function with an LLVM form.
"""

import inspect
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import models, register_model

from solitaire_envs.arrays import Floats
from solitaire_envs.compiled.instructions import compile_as

WIDTH = 32

F = TypeVar("F", bound=Callable[..., Any])
_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)
_ZERO = _VECTOR([0.0] * WIDTH)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


_LANES, _TABLE = _LanesType(), types.float32[:, ::1]
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _compiled(signature: Any, emit: Callable[..., Any]) -> Callable[[F], F]:
    """Give a function of two or three arguments the LLVM form `emit(context, builder, *args)`."""

    def decorate(function: F) -> F:
        typed = signature, lambda context, builder, _, args: emit(context, builder, *args)
        if len(inspect.signature(function).parameters) == 2:
            return compile_as(function, lambda context, a, b: typed)
        return compile_as(function, lambda context, a, b, c: typed)

    return decorate


def _address(context: Any, builder: Any, table: Any, row: Any) -> Any:
    array = context.make_array(_TABLE)(context, builder, table)
    if context.enable_boundscheck:
        cgutils.do_boundscheck(context, builder, row, builder.extract_value(array.shape, 0))
    return builder.gep(
        builder.bitcast(array.data, _VECTOR.as_pointer()), [row], source_etype=_VECTOR
    )


def _shuffle(builder: Any, vector: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(ir.IntType(32), WIDTH)(lanes))


def _emit_load(context: Any, builder: Any, table: Any, row: Any) -> Any:
    return builder.load(_address(context, builder, table, row), align=4, typ=_VECTOR)


def _emit_store(context: Any, builder: Any, table: Any, row: Any, vector: Any) -> Any:
    builder.store(vector, _address(context, builder, table, row), align=4)
    return context.get_dummy_value()


def _emit_add_scaled(context: Any, builder: Any, total: Any, vector: Any, factor: Any) -> Any:
    factors = _shuffle(
        builder, builder.insert_element(_ZERO, factor, ir.IntType(32)(0)), [0] * WIDTH
    )
    product = builder.fmul(vector, factors, flags=["contract"])
    return builder.fadd(total, product, flags=["contract"])


def _emit_add_product(context: Any, builder: Any, total: Any, left: Any, right: Any) -> Any:
    return builder.fadd(total, builder.fmul(left, right, flags=["contract"]), flags=["contract"])


def _emit_gate(context: Any, builder: Any, vector: Any, gates: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", gates, _ZERO), vector, _ZERO)


def _emit_dot(context: Any, builder: Any, left: Any, right: Any) -> Any:
    total = builder.fmul(left, right)
    for half in (16, 8, 4, 2, 1):
        total = builder.fadd(total, _shuffle(builder, total, [i ^ half for i in range(WIDTH)]))
    return builder.extract_element(total, ir.IntType(32)(0))


@_compiled(_LANES(_TABLE, types.int64), _emit_load)
def load(table: Floats, row: int) -> Floats:
    return np.array(table[row])


@_compiled(types.void(_TABLE, types.int64, _LANES), _emit_store)
def store(table: Floats, row: int, vector: Floats) -> None:
    table[row] = vector


@_compiled(_LANES(_LANES, _LANES, types.float32), _emit_add_scaled)
def add_scaled(total: Floats, vector: Floats, factor: float) -> Floats:
    return total + vector * np.float32(factor)


@_compiled(_LANES(_LANES, _LANES, _LANES), _emit_add_product)
def add_product(total: Floats, left: Floats, right: Floats) -> Floats:
    return total + left * right


@_compiled(_LANES(_LANES, _LANES), _emit_gate)
def gate(vector: Floats, gates: Floats) -> Floats:
    """`vector` where `gates` is positive, and 0 elsewhere: a ReLU, or its gradient."""
    return vector * (gates > 0)


@_compiled(types.float32(_LANES, _LANES), _emit_dot)
def dot(left: Floats, right: Floats) -> float:
    return float(left @ right)
