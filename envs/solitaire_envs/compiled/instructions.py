"""Giving a plain function an LLVM form, which kernels use in its place."""

from collections.abc import Callable
from typing import Any, TypeVar

from numba import types
from numba.core.typing.templates import infer_global, make_intrinsic_template

F = TypeVar("F", bound=Callable[..., Any])


def compile_as(function: F, typer: Callable[..., Any]) -> F:
    """`typer` is as for Numba's `intrinsic`. `function` serves when compilation is switched off.

    An overload around an intrinsic would do the same, at the cost of a compilation for each use.
    """
    template = make_intrinsic_template(function, typer, function.__name__, prefer_literal=True)
    infer_global(function, types.Function(template))
    return function
