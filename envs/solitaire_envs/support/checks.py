"""Argument checks shared by the games, the adapters and the agents."""

import difflib
import operator
from collections.abc import Iterable
from typing import Any

import numpy as np

__all__ = ["flag", "is_integer", "unknown_name", "whole_number"]


UNMASKED = (
    "a game ran out of steps on illegal actions, which change nothing: "
    "is the agent given its masks? "
    "SB3's own evaluate_policy and EvalCallback drop them, and sb3_contrib's do not"
)


def unknown_name(kind: str, name: object, known: Iterable[str]) -> str:
    """An error message for a name that is not among `known`, with the nearest match."""
    names = list(known)
    nearest = difflib.get_close_matches(str(name), names, n=1)
    hint = f" (did you mean {nearest[0]!r}?)" if nearest else ""
    return f"unknown {kind} {name!r}{hint}; choose from {', '.join(names)}"


def is_integer(value: object) -> bool:
    """Whether `value` is an integer, of Python, NumPy, torch or JAX. Booleans are not."""
    if getattr(value, "ndim", None) == 0 and hasattr(value, "item"):
        value = value.item()
    return isinstance(value, int) and not isinstance(value, bool)


def whole_number(name: str, value: Any, low: int, high: int | None = None) -> int:
    """`value` as an int, or a ValueError unless it is a whole number within the bounds."""
    if not is_integer(value) or value < low or (high is not None and value > high):
        bounds = f"of at least {low:,}" if high is None else f"from {low:,} to {high:,}"
        raise ValueError(f"{name} must be a whole number {bounds}, not {value!r}")
    return operator.index(value)


def flag(name: str, value: object) -> bool:
    """`value` as a bool, or a ValueError: the text "false" must not pass for true."""
    if not isinstance(value, bool | np.bool_):
        raise ValueError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def check_action(action: Any, count: int) -> int:
    """`action` as an int in `range(count)`."""
    if not is_integer(action):
        raise TypeError(f"an action must be an integer, not {type(action).__name__} {action!r}")
    if not 0 <= action < count:
        raise ValueError(f"action {action} is out of range: actions run from 0 to {count - 1}")
    return operator.index(action)
