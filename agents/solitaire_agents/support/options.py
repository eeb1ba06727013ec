"""`name=value` text, as in `--option passes=3` and `search:rollouts=500`."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

_WORDS = {"true": True, "false": False, "none": None, "null": None}


def parse_pairs(pairs: Iterable[str]) -> dict[str, Any]:
    parsed: dict[str, Any] = {}
    for pair in pairs:
        name, equals, text = (part.strip() for part in pair.partition("="))
        if not name or not equals:
            raise ValueError(f"{pair!r} is not of the form name=value")
        value = _value(text)
        if parsed.setdefault(name, value) != value:
            raise ValueError(f"{name} is given twice, as {parsed[name]!r} and {value!r}")
    return parsed


def _value(text: str) -> Any:
    for number in (int, float):
        with suppress(ValueError):
            return number(text)
    return _WORDS.get(text.lower(), text)
