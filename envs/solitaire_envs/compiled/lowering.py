"""Short cuts through Numba's typing and lowering, for the plain arithmetic that kernels are.

Numba tries each of an operator's many templates at every use, and again while lowering it. On
numbers and arrays the answer never changes, so it is remembered.
"""

import operator
from typing import Any

from numba import types
from numba.core import lowering

_NUMBERS = (types.Number, types.Boolean)
_Lower: Any = lowering.Lower
_signatures: dict[Any, Any] = {}


def _all_plain(kinds: Any) -> bool:
    return all(isinstance(kind, (*_NUMBERS, types.Array)) for kind in kinds)


class RememberingContext:
    """A typing context that resolves an operator on plain types once."""

    def __init__(self, context: Any) -> None:
        self._context = context

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)

    def resolve_function_type(self, function: Any, args: Any, kws: Any) -> Any:
        if kws or isinstance(function, types.Type) or not _all_plain(args):
            return self._context.resolve_function_type(function, args, kws)
        key = function, tuple(map(types.unliteral, args))
        if key not in _signatures:
            _signatures[key] = self._context.resolve_function_type(*key, kws)
        return _signatures[key]

    def resolve_setitem(self, target: Any, index: Any, value: Any) -> Any:
        if not _all_plain((target, index, value)):
            return self._context.resolve_setitem(target, index, value)
        return self.resolve_function_type(operator.setitem, (target, index, value), {})


class KernelLowering(_Lower):  # type: ignore[misc]
    """Lowers operators on plain types with their remembered signatures."""

    def delvar(self, name: str) -> None:
        pass  # kernels count no references, so there is nothing to release

    def _operate(self, operation: Any, operands: Any, signature: Any) -> Any:
        context, typing = self.context, self.context.typing_context
        values = [self._cast_var(*pair) for pair in zip(operands, signature.args, strict=True)]
        exact = RememberingContext(typing).resolve_function_type(operation, signature.args, {})
        emit = context.get_function(typing.resolve_value_type(operation), exact)
        return emit(self.builder, values)

    def lower_binop(self, resty: Any, expr: Any, op: Any) -> Any:
        signature = self.fndesc.calltypes[expr]
        numbers = all(isinstance(kind, _NUMBERS) for kind in signature.args)
        if not numbers or op is operator.pow:  # a constant power has code of its own
            return super().lower_binop(resty, expr, op)
        value = self._operate(op, (expr.lhs, expr.rhs), signature)
        return self.context.cast(self.builder, value, signature.return_type, resty)

    def lower_getitem(self, resty: Any, expr: Any, value: Any, index: Any, signature: Any) -> Any:
        if not _all_plain(signature.args):
            return super().lower_getitem(resty, expr, value, index, signature)
        item = self._operate(operator.getitem, (value, index), signature)
        return self.context.cast(self.builder, item, signature.return_type, resty)

    def lower_setitem(self, target_var: Any, index_var: Any, value_var: Any, signature: Any) -> Any:
        if not _all_plain(signature.args):
            return super().lower_setitem(target_var, index_var, value_var, signature)
        return self._operate(operator.setitem, (target_var, index_var, value_var), signature)
