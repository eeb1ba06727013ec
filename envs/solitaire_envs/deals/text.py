"""Lines of deals, as people type them and as spreadsheets save them."""

import csv
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, islice

from solitaire_envs.deals.decks import Deal, DealError, Deck, text_of
from solitaire_envs.deals.piles import PileLine, split_cards

Lines = Iterator[tuple[int, str]]
COMMENT = re.compile(r"#|//|```")

_MOST_TITLE_LINES = 100
_NUMBER = re.compile(r"([0-9]+)(?:\.0)?")
_FOREIGN_NUMBER = re.compile(r"(game|seed)\s*+(number|no\.?)?\s*+[:#=]?\s*+#?[0-9]+", re.IGNORECASE)
# Once its program is named, a number may be written as that program shows it.
_NAMED_NUMBER = re.compile(
    r"(?:(?:game|seed|deal)\s*+(?:number|no)?[\s.:=]*+#?\s*+|#)?([-\u2212]?)([0-9]{1,20})(?:\.0)?"
    r"[,;\s]*(?:(?:#|//).*)?",
    re.IGNORECASE,
)
_CELL_ERROR = re.compile(
    r"\W*?(#(N/A|NV|N/D|####+|[A-Z¡¿][A-Z/0_]+[!?])|Err:5\d\d)\W*$", re.IGNORECASE | re.ASCII
)
# Quotes, and the invisible characters that come along with pasted text.
_NOISE = str.maketrans(dict.fromkeys("\"'“”‘’\ufeff\u200b\u200e\u200f\x1a", " "))  # noqa: RUF001


def parse_line(text: str, deck: Deck) -> Deal | None:
    """One typed deal, or None if the text is blank."""
    if "#" in text and _CELL_ERROR.match(text) and text.strip("#\n\t ") and text.upper() == text:
        raise DealError(f"{text.strip():.20} is a spreadsheet's error, where a deal should be")
    for form in deck.formats:
        if form.from_number and (named := _NAMED_NUMBER.fullmatch(_bare(text))):
            if named[1]:
                raise DealError(f"-{named[2]} is negative, and no shuffle has it: give its cards")
            return deck.check(form.from_number(int(named[2]), deck.cards))
    words = "\n".join(filter(None, map(_tidy, text.splitlines())))
    if not words:
        return None
    for form in deck.formats:
        if form.from_line and (deal := form.from_line(words)) is not None:
            return deal
    if _FOREIGN_NUMBER.fullmatch(text.translate(_NOISE).strip()):
        raise DealError(
            f"{text.strip():.30} is another program's deal number, and would be another deal here: "
            "name its format, or give its cards"
        )
    if any(character.isalpha() or not character.isascii() for character in words):
        if re.fullmatch(r"[0-9.,]+[eE]\+?[0-9]+", words):
            raise DealError(f"{words:.30} was rounded by a spreadsheet: save the column as text")
        return deck.check(words)
    number = _NUMBER.fullmatch(words)
    if number is None:
        raise DealError(
            f"{words[:30]!r} is not one deal number: write digits alone, one deal a line"
        )
    if len(number[1]) > 19:
        raise DealError(f"{len(number[1])} digits are too many for a deal number")
    return deck.check(int(number[1]))


def _bare(text: str) -> str:
    return text.translate(_NOISE).strip().strip(",; \t")


def _tidy(line: str) -> str:
    return _bare(COMMENT.split(line, maxsplit=1)[0])


@contextmanager
def on_line(number: int) -> Iterator[None]:
    try:
        yield
    except (DealError, csv.Error) as error:
        raise DealError(f"line {number}: {error}") from None


def from_lines(lines: Lines, deck: Deck) -> Iterator[Deal]:
    first = list(islice(lines, _MOST_TITLE_LINES))
    start, header, delimiter = _find_header(first)
    for number, line in first[:start]:
        if _is_deal(line, deck):
            raise DealError(f"line {number}: a deal stands above the header on line {start}")
    lines = chain(first[start:], lines)
    if len(header) > 1:
        yield from _from_table(lines, header, delimiter, deck)
        return
    for number, line in lines:
        if line.startswith(("# ", "//", "\n")):
            continue
        with on_line(number):
            deal = "" if _names([line]) == header else _board(line, lines, deck)
            deal = parse_line(line, deck) if deal is None else deal
        if deal is not None and deal != "":
            yield deal


def _board(first: str, lines: Lines, deck: Deck) -> Deal | None:
    """The deal of several lines that begins with `first`, if one does. Empty for a heading."""
    first, later = _tidy(first), filter(None, (_tidy(line) for _, line in lines))
    for form in deck.formats:
        if form.board_lines and form.from_board and (size := form.board_lines(first)):
            board = [first, *islice(later, size - 1)]
            if len(board) < size:
                raise DealError(f"the board that starts here has {len(board)} lines, not {size}")
            return form.from_board(board)
    size = len(deck.cards)
    if first.isdigit() or (":" not in first and len(split_cards(first)) >= size):
        return None
    piles = [PileLine.of(first)]
    if not piles[0].is_part_of_a_board or (not piles[0].pile and _is_deal(first, deck)):
        return None
    if not (cards := len(piles[0].words)):
        return ""
    while cards < size and (line := next(later, None)) is not None:
        pile = PileLine.of(line)
        # A line that overshoots by more than is missing begins the next deal.
        if pile.words and (line.isdigit() or cards + len(pile.words) - size > size - cards):
            break
        if pile.words:
            piles.append(pile)
            cards += len(pile.words)
    if len(piles) > 1 and any(form.from_line and form.by_name_only for form in deck.formats):
        raise DealError("the format that was named has each deal on one line")
    return text_of(deck.from_piles(piles))


def _is_deal(line: str, deck: Deck) -> bool:
    try:
        return parse_line(line, deck) is not None
    except DealError:
        return False


def _cells(line: str, delimiter: str) -> list[str]:
    try:
        return next(csv.reader([line.strip("\n")], delimiter=delimiter), [])
    except csv.Error:
        return []


def _names(cells: list[str]) -> list[str]:
    return [cell.translate(_NOISE).strip().lower() for cell in cells]


def _find_header(lines: list[tuple[int, str]]) -> tuple[int, list[str], str]:
    """The line number, cells and delimiter of a header with a `deal` column; 0 if there is none."""
    for number, line in lines:
        for delimiter in ",;\t|":
            cells = _names(_cells(line, delimiter))
            if "deal" in cells and (cells[0] == "#" or not COMMENT.match(cells[0])):
                if cells.count("deal") > 1:
                    raise DealError(f"line {number}: more than one column is named deal")
                return number, cells, delimiter
    return 0, ["deal"], ","


def _is_comment(line: str, header: list[str], delimiter: str, deck: Deck) -> bool:
    """In a table, a first cell may begin as a comment does."""
    if not COMMENT.match(line.lstrip()):
        return False
    cells, column = _cells(line, delimiter), header.index("deal")
    cell = cells[column] if column < len(cells) else ""
    if _CELL_ERROR.match(cell) and cell.strip("# "):
        return False
    if column and _is_deal(cell, deck):
        if re.match(r"\s*(#|//)\s+\S", line):
            warnings.warn(
                f"{line.strip()!r:.60} is taken for a comment: for a row, quote its first cell",
                stacklevel=2,
            )
            return True
        return False
    return True


def _from_table(lines: Lines, header: list[str], delimiter: str, deck: Deck) -> Iterator[Deal]:
    column = header.index("deal")
    for number, line in lines:
        with on_line(number):
            if _is_comment(line, header, delimiter, deck):
                continue
            # A quoted cell may run on over more lines; one that is never closed is an error.
            rest = chain([line], (more for _, more in lines))
            trimmed = (re.sub(rf'" +(?={re.escape(delimiter)}|$)', '"', part) for part in rest)
            cells = next(
                csv.reader(trimmed, delimiter=delimiter, skipinitialspace=True, strict=True)
            )
            if not any(_names(cells)) or _names(cells) == header:
                continue
            if any(_names(cells[len(header) :])):
                raise DealError(
                    f"{len(cells)} cells under a header of {len(header)}: quote the deal"
                )
            deal = parse_line(cells[column], deck) if column < len(cells) else None
            if deal is None:
                raise DealError("the deal column is empty")
            if {"total", "sum"} & set(_names(cells)):
                warnings.warn(
                    f"line {number} is read as a deal, but looks like a spreadsheet's total",
                    stacklevel=2,
                )
        yield deal
