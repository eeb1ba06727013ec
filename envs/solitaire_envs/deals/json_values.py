"""Deals in JSON: one value, a list of them, or several in a row. Read through a small window."""

import json
import re
from collections.abc import Iterator
from typing import Any

from solitaire_envs.deals.decks import Deal, DealError, Deck
from solitaire_envs.deals.text import on_line, parse_line

MOST_VALUE = 500_000
"""Characters."""
_GAPS = re.compile(r"\s*"), re.compile(r"[\s,]*")


def from_json(pieces: Iterator[str], deck: Deck) -> Iterator[Deal]:
    decoder = json.JSONDecoder(object_pairs_hook=_object, parse_int=str, parse_float=str)
    text, at, line, in_list, more = "", 0, 1, False, True
    while True:
        if more and len(text) - at < MOST_VALUE:
            text, at = _topped_up(text[at:], pieces), 0
            more = len(text) >= 2 * MOST_VALUE
        gap = _GAPS[in_list].match(text, at)
        if gap and gap[0]:
            at, line = gap.end(), line + gap[0].count("\n")
        elif at == len(text):
            if in_list:
                raise DealError(f"line {line}: the list is never closed")
            return
        elif text[at] == ("]" if in_list else "["):
            at, in_list = at + 1, not in_list
        else:
            try:
                with on_line(line):
                    value, end = decoder.raw_decode(text, at)
                    yield _deal(value, deck)
            except RecursionError:
                raise DealError(f"line {line}: nested too deeply") from None
            except json.JSONDecodeError as error:
                cut_short = error.pos - at >= MOST_VALUE - 9 or "Unterminated" in error.msg
                if more and cut_short:
                    raise DealError(
                        f"line {line}: a value is over the limit of {MOST_VALUE:,} characters"
                    ) from None
                line += text.count("\n", at, error.pos)
                raise DealError(f"line {line}: not valid JSON: {error.msg}") from None
            at, line = end, line + text.count("\n", at, end)


def _topped_up(rest: str, pieces: Iterator[str]) -> str:
    parts, size = [rest], len(rest)
    while size < 2 * MOST_VALUE and (piece := next(pieces, None)) is not None:
        parts.append(piece)
        size += len(piece)
    return "".join(parts)


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = {name.strip().lower(): value for name, value in pairs}
    if len(fields) < len(pairs):
        raise DealError("an object has the same key twice")
    return fields


def _deal(value: Any, deck: Deck) -> Deal:
    if isinstance(value, dict):
        for form in deck.formats:
            if form.from_json and (found := form.from_json(value)) is not None:
                return deck.check(found)
        if "deal" not in value:
            raise DealError('a JSON object needs a "deal"')
        value = value["deal"]
    deal = parse_line(value, deck) if isinstance(value, str) else None
    if deal is None:
        raise DealError(f"{value!r:.40} is not a deal")
    return deal
