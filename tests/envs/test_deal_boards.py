"""Deals that are written pile by pile or row by row, and other programs' game numbers."""

import json
import re
from itertools import islice, zip_longest

import pytest

from solitaire_envs import DealError, parse_deal, read_deals, write_deals
from tests.support import ROOT, game_of, make

HEIGHTS = {
    "Klondike-v0": [1, 2, 3, 4, 5, 6, 7],
    "Pyramid-v0": [1, 2, 3, 4, 5, 6, 7],
    "FreeCell-v0": [7, 7, 7, 7, 6, 6, 6, 6],
    "Golf-v0": [5] * 7,
    "SpiderTwoSuits-v0": [6, 6, 6, 6, 5, 5, 5, 5, 5, 5],
}
FREECELL, GOLF, SPIDER = "FreeCell-v0", "Golf-v0", "SpiderTwoSuits-v0"


@pytest.fixture
def read(tmp_path):
    def read(name, text, format=None):
        (tmp_path / "deals").write_text(text, encoding="utf-8")
        return read_deals(tmp_path / "deals", game_of(name), format)

    return read


def deal(name):
    return game_of(name).deal_text(15)


def piles(name, sizes=None):
    """The columns of `deal`, and its other cards."""
    cards = iter(deal(name).split())
    return [list(islice(cards, size)) for size in sizes or HEIGHTS[name]], list(cards)


def text(*lines):
    return "".join(" ".join(filter(None, line)) + "\n" for line in lines)


@pytest.mark.parametrize("name", HEIGHTS)
def test_a_line_for_each_pile(name, read):
    columns, rest = piles(name)
    waste, stock = (rest[:1], rest[1:]) if name == GOLF else ([], rest)
    hidden = [[f"<{card}>" for card in column[:-1]] + column[-1:] for column in columns]
    numbered = [[f"Column {number}:", *column] for number, column in enumerate(columns, 1)]
    for board in (
        text(*columns, rest),
        text(*columns, waste, stock[:10], stock[10:]).replace(" ", ",").replace("\n", ",,\n\n"),
        text(["Talon:", *stock], ["Foundations:", *(waste or ["H-0", "C-0"])], *hidden),
        text(["Free cells: - -"], *([":", *column] for column in columns), rest),
        text(*numbered, ["waste:", *waste], ["stock:", *stock[:9]], stock[9:]).lower(),
    ):
        assert read(name, f"{board}7\n{board}{board}") == [deal(name), 7, deal(name), deal(name)]
        assert make(name).reset(options={"deal": board})[1]["deal"] == deal(name)


@pytest.mark.parametrize("name", [FREECELL, GOLF, SPIDER])
def test_rows_as_they_lie_on_the_screen(name, read):
    columns, rest = piles(name)
    rows = text(*zip_longest(*columns), rest)
    assert read(name, rows) == [deal(name)] == [game_of(name).check_deal(rows)]


@pytest.mark.parametrize("name", [*HEIGHTS, "Crossword-v0"])
@pytest.mark.parametrize("width", [1, 13])
def test_a_text_broken_into_equal_lines(name, width, read):
    lines, _ = piles(name, [width] * (len(game_of(name).deck) // width))
    assert read(name, text(*lines)) == [deal(name)]


@pytest.mark.parametrize(
    ("name", "sizes"),
    [
        ("Klondike-v0", [7, 6, 5, 4, 3, 2, 1]),
        ("Pyramid-v0", [7, 6, 5, 4, 3, 2, 1]),
        ("Klondike-v0", [24, 1, 2, 3, 4, 5, 6]),
        (GOLF, [7] * 7),
        (GOLF, [5] * 7 + [16]),
        (SPIDER, [10] * 10),
    ],
)
def test_lines_that_can_be_read_two_ways(name, sizes, read):
    lines, rest = piles(name, sizes)
    with pytest.raises(DealError, match=r"line 1: .* two ways"):
        read(name, text(*lines, rest))
    with pytest.warns(UserWarning, match="as if on one line"):
        assert game_of(name).check_deal(text(*lines, rest)) == deal(name)


def test_the_manuals_board_reads(read):
    board = re.search(r"```text\n(.*?)```", (ROOT / "docs/deals.md").read_text(), re.DOTALL)[1]
    assert read(GOLF, board)[0].split()[34:37] == ["KS", "5H", "JS"]


def test_a_faulty_board_gets_the_cause(read):
    columns, _ = piles(FREECELL)
    board, last = text(*columns), columns[-1][-1]
    for faulty, cause in {
        board.replace(f" {last}", "") + board: f"51 cards instead of 52: {last} is missing",
        board.replace(last, f"{last} {last}"): f"53 cards instead of 52: {last} appears twice",
        board.replace(last, "XX"): "'XX' is not a card",
        f"Freecells: {last}\n{board.replace(last, '')}": "under way.* cells",
        f"Foundations: H-2\n{board}": "under way.* foundations",
        text(*([f"{8 - n}:", *column] for n, column in enumerate(columns))): "must be in order",
        text(*columns[::-1]): "must hold 7, 7, 7, 7, 6, 6, 6, 6 cards, not 6, ",
    }.items():
        with pytest.raises(DealError, match=cause):
            read(FREECELL, faulty)


@pytest.mark.parametrize("name", ["Klondike-v0", FREECELL, GOLF, SPIDER])
def test_solvitaires_json(name, read, tmp_path):
    columns, rest = piles(name)
    layout = {"tableau piles": columns} | ({"hole": rest.pop(0)} if name == GOLF else {})
    layout |= {"stock": rest[::-1]} if rest else {}
    lettered = json.dumps(layout).replace('"T', '"10')
    numeric = lettered.replace('"A', '"1').replace('"K', '"13')
    assert read(name, lettered + numeric) == [deal(name)] * 2
    write_deals(tmp_path / "out", [15], "solvitaire", game_of(name))
    assert json.loads((tmp_path / "out").read_text().upper()) == json.loads(lettered.upper())
    with pytest.raises(DealError, match="under way"):
        read(name, json.dumps(layout | {"foundations": ["AS"]}))
    if name == GOLF:
        layout["waste"] = [layout.pop("hole")]
        assert read(name, json.dumps(layout)) == [deal(name)]


@pytest.mark.parametrize("name", HEIGHTS)
def test_boards_read_back(name, tmp_path):
    game = game_of(name)
    write_deals(tmp_path / "out", [1, 2], "pysol", game)
    assert read_deals(tmp_path / "out", game) == [game.deal_text(1), game.deal_text(2)]


def test_spiders_longer_columns_may_lie_anywhere(read):
    columns, stock = piles(SPIDER)
    order = [0, 4, 5, 1, 6, 7, 2, 8, 9, 3]
    stock = [stock[row + at] for row in range(0, 50, 10) for at in order]
    with pytest.warns(UserWarning, match="order 1, 4, 7, 10, 2"):
        assert read(SPIDER, text(*(columns[at] for at in order), stock)) == [deal(SPIDER)]


@pytest.mark.filterwarnings("ignore:our longer columns")
@pytest.mark.parametrize(
    ("name", "starts"),
    [
        ("Klondike-v0", ["3C 8C 9S 5S QD 5H", "3C 6H KD AC 8S JD"]),
        (FREECELL, ["7D TD TH KD 4C 4S", "3D 6C AS TS QC 8D"]),
        (GOLF, ["7D AH AS 8D 8S AD", "3D KC 2S 8H 6D 2D"]),
        ("Pyramid-v0", ["7D AD 5C 3S 5S 8C", "3D 2D 2C 9C AC 6H"]),
        ("Spider-v0", ["KS 9S 7S 2D 2H 9C", "6H 7D 7H 9C 2D 6D"]),
    ],
)
def test_pysols_game_numbers(name, starts, read):
    """The shuffles agree with the pysol-cards package, and so do the first three games' boards."""
    assert [each[:17] for each in read(name, "617\n123456", "pysol-seeds")] == starts


@pytest.mark.parametrize("format", ["microsoft-numbers", "pysol-seeds"])
def test_another_programs_number_is_never_taken_for_ours(format, read):
    game = game_of(FREECELL)
    spellings = ["#617", "617.0", "Game #617", "00617, # hard", '"617"', "seed: 617", "ms617"]
    for typed in ("\n".join(spellings), "[617, 617.0]", "n,deal\n1,617.0"):
        assert set(map(game.deal_text, read(FREECELL, typed, format))) == {game.deal_text("ms617")}
    assert len(read(FREECELL, "#617  # hard\n#618", format)) == 2
    for negative in ("-1", "Game -1", "Game #-2", "#-1\n#2", "−1", "[-1]", "deal\n-1.0"):
        with pytest.raises(DealError, match="negative"):
            read(FREECELL, negative, format)


def test_numbers_that_may_mean_something_else(read):
    game = game_of(FREECELL)
    with pytest.raises(DealError, match="two ways"):
        game.check_deal("ms-1")
    assert game.check_deal("MS-617") == "ms617"
    with pytest.warns(UserWarning, match="microsoft-numbers or pysol-seeds"):
        assert parse_deal("617", game, "fc-solve") == 617
    with pytest.raises(DealError, match="on one line"):
        read("Klondike-v0", text(*piles("Klondike-v0", [26, 26])[0]), "stock-last-first")
