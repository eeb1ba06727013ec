"""Operations on a run of words, `words[at : at + width]`, as vector instructions.

Numba unrolls short loops into scalar code. As in `bits`, each operation is a plain function with an
LLVM form. `width` is a constant multiple of 8, and a *choice* has a bit for each word of the run.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import Any, TypeVar

from llvmlite import ir
from numba import types
from numba.core import cgutils

from solitaire_envs.arrays import Words
from solitaire_envs.compiled.bits import highest
from solitaire_envs.compiled.instructions import compile_as

F = TypeVar("F", bound=Callable[..., int])
_LANES = 8
_WORD, _INDEX, _BYTE, _FLAG = map(ir.IntType, (64, 32, _LANES, 1))
_VECTOR, _INDICES = ir.VectorType(_WORD, _LANES), ir.VectorType(_INDEX, _LANES)
_ZEROS = _VECTOR(None)


class _Run:
    """Emits instructions on a run, in vectors of eight words: LLVM handles other sizes badly."""

    def __init__(self, builder: Any, first: Any, width: int) -> None:
        self.builder = builder
        starts = (builder.gep(first, [_WORD(skip)]) for skip in range(0, width, _LANES))
        self.addresses = [builder.bitcast(start, _VECTOR.as_pointer()) for start in starts]
        self.vectors = [builder.load(at, align=8, typ=_VECTOR) for at in self.addresses]

    def each(self, word: Any) -> Any:
        one = self.builder.insert_element(_ZEROS, word, _INDEX(0))
        return self.builder.shuffle_vector(one, one, _INDICES(None))

    def call(self, name: str, result: Any, *arguments: Any) -> Any:
        kind = ir.FunctionType(result, [argument.type for argument in arguments])
        function = cgutils.get_or_insert_function(self.builder.module, kind, f"llvm.{name}.v8i64")
        return self.builder.call(function, arguments)

    def flags(self, choice: Any, part: int) -> Any:
        bits = self.builder.trunc(self.builder.lshr(choice, _WORD(_LANES * part)), _BYTE)
        return self.builder.bitcast(bits, ir.VectorType(_FLAG, _LANES))

    def choice(self, test: Callable[[Any], Any]) -> Any:
        builder, choice = self.builder, _WORD(0)
        for part, vector in enumerate(self.vectors):
            bits = builder.zext(builder.bitcast(test(vector), _BYTE), _WORD)
            choice = builder.or_(choice, builder.shl(bits, _WORD(_LANES * part)))
        return choice

    def union(self, choice: Any, change: Callable[[Any], Any]) -> Any:
        builder, total = self.builder, _ZEROS
        for part, vector in enumerate(self.vectors):
            chosen = builder.select(self.flags(choice, part), change(vector), _ZEROS)
            total = builder.or_(total, chosen)
        return self.call("vector.reduce.or", _WORD, total)


def _compiled(emit: Callable[[Any, _Run, Any], Any]) -> Callable[[F], F]:
    def typer(context: Any, words: Any, at: Any, width: Any, value: Any) -> Any:
        if not isinstance(width, types.IntegerLiteral) or words.layout != "C":
            return None

        def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            array = context.make_array(words)(context, builder, args[0])
            if context.enable_boundscheck:
                last = builder.add(args[1], _WORD(width.literal_value - 1))
                cgutils.do_boundscheck(context, builder, last, array.nitems)
            run = _Run(builder, builder.gep(array.data, [args[1]]), width.literal_value)
            return emit(builder, run, args[3])

        return types.int64(words, types.int64, width, types.int64), lower

    return lambda function: compile_as(function, typer)


def _emit_equal_to(builder: Any, run: _Run, value: Any) -> Any:
    return run.choice(lambda words: builder.icmp_signed("==", words, run.each(value)))


def _emit_overlapping(builder: Any, run: _Run, bits: Any) -> Any:
    return run.choice(
        lambda words: builder.icmp_signed("!=", builder.and_(words, run.each(bits)), _ZEROS)
    )


def _emit_lowest_bits(builder: Any, run: _Run, choice: Any) -> Any:
    return run.union(choice, lambda words: builder.and_(words, builder.sub(_ZEROS, words)))


def _emit_highest_bits(builder: Any, run: _Run, choice: Any) -> Any:
    def tops(words: Any) -> Any:
        zeros = run.call("ctlz", _VECTOR, builder.or_(words, run.each(_WORD(1))), _FLAG(0))
        return builder.and_(words, builder.lshr(run.each(_WORD(-(2**63))), zeros))

    return run.union(choice, tops)


def _emit_set_of(builder: Any, run: _Run, choice: Any) -> Any:
    return run.union(choice, lambda words: builder.shl(run.each(_WORD(1)), words))


def _emit_remove(builder: Any, run: _Run, index: Any) -> Any:
    moving, onward = builder.shl(_WORD(-1), index), _INDICES(list(range(1, _LANES + 1)))
    for part, (words, later) in enumerate(pairwise([*run.vectors, _ZEROS])):
        shifted = builder.shuffle_vector(words, later, onward)
        merged = builder.select(run.flags(moving, part), shifted, words)
        builder.store(merged, run.addresses[part], align=8)
    return index


def _chosen(words: Words, at: int, width: int, choice: int) -> list[int]:
    return [int(words[at + index]) for index in range(width) if choice >> index & 1]


@_compiled(_emit_equal_to)
def equal_to(words: Words, at: int, width: int, value: int) -> int:
    """The choice of the words that are `value`."""
    return sum(1 << index for index in range(width) if words[at + index] == value)


@_compiled(_emit_overlapping)
def overlapping(words: Words, at: int, width: int, bits: int) -> int:
    """The choice of the words that have any of `bits`."""
    return sum(1 << index for index in range(width) if words[at + index] & bits)


@_compiled(_emit_lowest_bits)
def lowest_bits(words: Words, at: int, width: int, choice: int) -> int:
    """The set of the lowest bit of each chosen word."""
    return sum({word & -word for word in _chosen(words, at, width, choice)})


@_compiled(_emit_highest_bits)
def highest_bits(words: Words, at: int, width: int, choice: int) -> int:
    """The set of the highest bit of each chosen word."""
    return sum({1 << highest(word) for word in _chosen(words, at, width, choice) if word})


@_compiled(_emit_set_of)
def set_of(words: Words, at: int, width: int, choice: int) -> int:
    """The set of the chosen words, which are from 0 to 62."""
    return sum({1 << word for word in _chosen(words, at, width, choice)})


@_compiled(_emit_remove)
def remove(words: Words, at: int, width: int, index: int) -> int:
    """Take out a word, close the gap and put 0 at the end. Gives `index`."""
    words[at + index : at + width] = [*words[at + index + 1 : at + width], 0]
    return index
