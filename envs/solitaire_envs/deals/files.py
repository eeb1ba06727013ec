"""Files of deals. docs/deals.md describes the formats."""

from __future__ import annotations

import io
import json
import os
import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from solitaire_envs.deals.decks import Deal, DealError, Deck
from solitaire_envs.deals.json_values import from_json
from solitaire_envs.deals.text import COMMENT, Lines, from_lines, parse_line
from solitaire_envs.registry import default_id, make_game
from solitaire_envs.support.checks import unknown_name
from solitaire_envs.support.files import write_text

if TYPE_CHECKING:
    from solitaire_envs.game import Game

MOST_BYTES = 256 * 2**20
MOST_LINES = 5_000_000
MOST_LINE = 100_000

_OWN_FORMATS: dict[str, Callable[[list[Deal]], Iterable[object]]] = {
    "text": lambda deals: deals,
    "csv": lambda deals: ["deal", *deals],
    "json": lambda deals: [json.dumps(deals, indent=1)],
    "jsonl": lambda deals: (json.dumps({"deal": deal}) for deal in deals),
}
"""The lines of a file, from its deals."""
_JSON_START = re.compile(r'\s*(\{|\[\s*([\[{"\]0-9-]|$))')
_NO_COMMENT = re.compile(r"#\s*[,;\t|]|#[A-Z]|#[-\u2212]?[0-9]+[,;\s]*($|#|//)")


def deck_of(game: Game | None, format: str | None = None) -> Deck:
    """The deck of a game, or of the default one, reading `format` too if one is named."""
    deck = (game or make_game(default_id("play"))).dealing
    names = [*_OWN_FORMATS, *(form.name for form in deck.formats)]
    if format is not None and format not in names:
        raise ValueError(unknown_name("deal format", format, names))
    named = [form for form in deck.formats if form.name == format]
    return deck._replace(formats=(*named, *(f for f in deck.formats if not f.by_name_only)))


def parse_deal(text: str, game: Game | None = None, format: str | None = None) -> Deal | None:
    """One typed deal: a number, its cards, or a line that the game knows. None if it is blank."""
    deal = parse_line(text, deck_of(game, format))
    _warn_of_our_numbers([deal], game, format)
    return deal


def read_deals(
    path: str | os.PathLike[str], game: Game | None = None, format: str | None = None
) -> list[Deal]:
    """The deals in a file: numbers as ints, and the rest as texts.

    Only a format that looks like ours needs to be named.
    """
    deck = deck_of(game, format)
    try:
        with Path(path).open("rb") as file:
            if os.fstat(file.fileno()).st_size > MOST_BYTES:
                raise DealError(f"the file is over the limit of {MOST_BYTES >> 20} MiB")
            start = file.peek(4)
            if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
                raise DealError("this is a workbook or an archive: save the deals as CSV or text")
            with io.TextIOWrapper(file, json.detect_encoding(start), "replace") as text:
                deals = list(_deals(_pieces(text), deck))
        if not deals:
            raise DealError("the file holds no deals")
        _warn_of_our_numbers(deals, game, format)
        return deals
    except OSError as error:
        raise DealError(f"{os.fspath(path)[:200]}: cannot be read: {error.strerror}") from None
    except DealError as error:
        raise DealError(f"{path}: {error}") from None


def _warn_of_our_numbers(
    deals: Iterable[Deal | None], game: Game | None, format: str | None
) -> None:
    """Whoever names another program's format may take numbers for that program's too."""
    if format is None or format in _OWN_FORMATS or not any(type(deal) is int for deal in deals):
        return
    formats = (game or make_game(default_id("play"))).deal_formats
    others = " or ".join(form.name for form in formats if form.from_number)
    warnings.warn(
        f"the format {format} has no deal numbers, so these are read as ours"
        + (f": for another program's, name {others}" if others else ""),
        stacklevel=3,
    )


def write_deals(
    path: str | os.PathLike[str],
    deals: Iterable[Deal],
    format: str | None = None,
    game: Game | None = None,
) -> None:
    """Write deals atomically; by default in the format that the file's suffix suggests."""
    deck, suffix = deck_of(game, format), Path(path).suffix.lower()
    writers = {form.name: form.to_text for form in deck.formats if form.to_text}
    if format is None:
        suffixes = {form.suffix: form.name for form in deck.formats if form.suffix}
        format = ({f".{name}": name for name in _OWN_FORMATS} | suffixes).get(suffix, "text")
    if format not in (*_OWN_FORMATS, *writers):
        raise ValueError(f"{format} can be read, but not written")
    if isinstance(deals, str):
        raise DealError("give a list of deals, even for one")
    checked = [deck.check(deal) for deal in deals]
    if not checked:
        raise DealError("there are no deals to write")
    if format in writers:
        text = writers[format]([deck.deal(deal).tolist() for deal in checked])
    else:
        text = "\n".join(map(str, _OWN_FORMATS[format](checked)))
    write_text(path, text + "\n")


def _pieces(text: io.TextIOWrapper) -> Lines:
    """Numbered lines. A long one comes in pieces, each with the same number."""
    number, size = 1, 0
    while piece := text.readline(MOST_LINE + 1):
        size += len(piece)  # a pipe has no size to ask for
        if size > MOST_BYTES:
            raise DealError(f"the file is over the limit of {MOST_BYTES >> 20} MiB")
        if number > MOST_LINES:
            raise DealError(f"the file is over the limit of {MOST_LINES:,} lines")
        if "\0" in piece:
            raise DealError("this is not a text file")
        yield number, piece
        number += piece.endswith("\n")


def _deals(pieces: Lines, deck: Deck) -> Iterator[Deal]:
    """The first line that is no comment says whether the file is JSON."""
    for skipped, (number, piece) in enumerate(pieces):
        if len(piece) > MOST_LINE or not _says_nothing(piece):
            blanks = ((blank + 1, "\n") for blank in range(skipped))
            whole = chain(blanks, [(number, piece)], pieces)
            if _JSON_START.match(piece):
                return from_json(_without_comments(whole), deck)
            return from_lines(map(_short, whole), deck)
    return iter(())


def _says_nothing(line: str) -> bool:
    """A `#` also begins a header's cell, a spreadsheet's error and another program's number."""
    line = line.lstrip()
    return not line or bool(COMMENT.match(line) and not _NO_COMMENT.match(line))


def _without_comments(pieces: Lines) -> Iterator[str]:
    last = 0
    for number, piece in pieces:
        yield "\n" if number != last and COMMENT.match(piece.lstrip()) else piece
        last = number


def _short(numbered: tuple[int, str]) -> tuple[int, str]:
    if len(numbered[1]) > MOST_LINE:
        raise DealError(f"line {numbered[0]}: longer than the limit of {MOST_LINE:,} characters")
    return numbered
