import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from solitaire_envs import DealError, card_name, deal_text, read_deals, write_deals
from solitaire_envs.deals.files import MOST_BYTES
from tests.support import GAMES, game_of

ONE, TWO = deal_text(1), deal_text(2)
SYMBOLS = str.maketrans("CDHS", "♣♦♥♠")
SORTED = " ".join(card_name(card) for card in range(52))
decks = st.permutations(range(52)).map(lambda cards: " ".join(map(card_name, cards)))
FORMATS = ["text", "csv", "solvitaire", "klondike-solver"]


def parse_deals(data, game=None, format=None):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "deals"
        path.write_bytes(data)
        return read_deals(path, game, format)


@pytest.mark.parametrize(
    "text",
    [
        f"{ONE}\n17\n{TWO}",
        f"# mine\n\n{ONE.lower()}  # a good one\r\n 17 \r\n\r\n{TWO.replace('T', '10')}\r\n",
        f"{ONE.translate(SYMBOLS)}\r17\r{TWO.replace(' ', ', ')},\r",
        f'"{ONE}"\n"17"\n,,,\n{TWO.replace(" ", chr(9))}',
        f"Deal\n{ONE.replace(' ', ',')}\n17.0\n{TWO.replace(' ', ';')}",
        f"My deals, 2026\n\nname;DEAL;note\na;{ONE};x\n;;\n# skip;;\nb;17;\nc;{TWO}\n",
        f'#,deal,note\n1,"{ONE.replace(" ", ",")}","two\nlines"\n2, 17\n3,{TWO},\n',
        f"a\tb\tdeal\n\t\t{ONE}\n1\t\t17\n\t2\t{TWO}\n",
        "```json\n" + json.dumps([ONE, 17, {"deal": TWO}], indent=1) + "\n```",
        f'{{"deal": "{ONE}", "moves": []}}\n{{"deal": 17}}\n// last\n{{"deal": "{TWO}"}}',
    ],
    ids=range(10),
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_files_as_people_save_them(text, encoding):
    assert parse_deals(text.encode(encoding)) == [ONE, 17, TWO]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"1\n\n{ONE.replace('7D', '7H')}", "line 3: 7H appears twice, 7D is missing"),
        (f"{ONE[:-3]}", "line 1: 51 cards instead of 52"),
        (f"{ONE.replace('7D', '1D')}", "'1D' is not a card"),
        ("1\n1,000", "line 2: '1,000' is not one deal number"),
        ("-4", "not one deal number"),
        ("deal\n1.23E+155", "line 2: .* spreadsheet"),
        ("1" * 155, "155 digits"),
        ("141" * 52, "card 1 is 141"),
        ("deal,deal\n1,2", "more than one column"),
        ("5\ndeal\n6", "line 1: a deal stands above the header"),
        ("a,deal\nx,\n", "line 2: the deal column is empty"),
        ("a,deal\nx,1,000\n", "line 2: 3 cells"),
        ('deal,a\n1,"x\n2,y\n', "line 2: unexpected end"),
        ("# nothing\n", "no deals"),
        ('[1,\n{"stock": []}]', "line 2: a JSON deal needs"),
        ('{"deal": 1,\n"deal": 2}', "same key twice"),
        ('{"deal":\n}', "line 2: not valid JSON"),
        ("[1, 2", "never closed"),
        ("[" * 100_000, "never closed|nested"),
        ("a" + " " * 90_000 + "b", "'a' is not a card"),
        ("game" + " " * 90_000 + "b", "'game' is not a card"),
        ("1" * 200_000, "longer than the limit"),
        ("\n" * 5_000_001, "5,000,000 lines"),
        ("deal,a\n1,x\n#N/A,y\n", "line 3: #N/A is a spreadsheet's error"),
        ("Game: 15", "another program's deal number"),
        ('{"deal": 1, "x": [' + "[], " * 400_000 + "[]]}", "over the limit"),
        ("PK\x03\x04", "workbook"),
    ],
    ids=lambda value: value[:20],
)
def test_errors_give_the_line_and_the_cause(text, cause):
    with pytest.raises(DealError, match=cause):
        parse_deals(text.encode())


def test_a_name_that_starts_like_a_comment_keeps_its_row():
    assert parse_deals(b"name,deal\n#1,17\n//x,18\nz,19\n") == [17, 18, 19]
    with pytest.warns(UserWarning, match="taken for a comment"):
        assert parse_deals(b"name,deal\n# 1,17\nz,19\n") == [19]


def test_a_row_of_totals_gets_a_warning():
    with pytest.warns(UserWarning, match="line 4 .* total"):
        assert parse_deals(b"name,deal\na,1\nb,2\nTotal,3\n") == [1, 2, 3]


def test_microsoft_deals_and_fc_solve_boards(tmp_path):
    game = game_of("FreeCell-v0")
    board = game.board(game.observe(game.deal_state("ms1"))[0])
    assert " ".join(column[0] for column in board.columns) == "JD 2D 9H JC 5D 7H 7C 5H"
    write_deals(tmp_path / "boards", ["ms1", 7], "fc-solve", game)
    assert read_deals(tmp_path / "boards", game) == [game.deal_text("ms1"), game.deal_text(7)]
    assert parse_deals(b"617\n", game, "microsoft-numbers") == ["ms617"]
    with pytest.raises(DealError, match="ms1 to ms8589934591"):
        game.check_deal("ms0")


def test_a_deal_must_have_its_games_deck():
    two_suits = game_of("SpiderTwoSuits-v0").deal_text(0)
    with pytest.raises(DealError, match="H is not in this deck"):
        game_of("SpiderOneSuit-v0").check_deal(two_suits)


def test_missing_and_huge_files(tmp_path):
    with pytest.raises(DealError, match="cannot be read"):
        read_deals(tmp_path / "none.txt")
    with (tmp_path / "huge.txt").open("wb") as file:
        file.truncate(MOST_BYTES + 1)
    with pytest.raises(DealError, match="over the limit"):
        read_deals(tmp_path / "huge.txt")


def test_other_programs_orders(tmp_path):
    write_deals(tmp_path / "a.json", [SORTED])
    layout = json.loads((tmp_path / "a.json").read_text())
    assert layout["tableau piles"][:3] == [["AC"], ["Ad", "AH"], ["As", "2c", "2D"]]
    assert (layout["stock"][-1], layout["stock"][0]) == ("8C", "KS")
    assert "10C" in layout["stock"]
    write_deals(tmp_path / "a.txt", [SORTED], "klondike-solver")
    assert (tmp_path / "a.txt").read_text().startswith("011012014023033044062013021")


@pytest.mark.parametrize("name", GAMES)
def test_a_json_file_holds_json_in_every_game(name, tmp_path):
    game, deals = game_of(name), [3, game_of(name).deal_text(4)]
    for path in (tmp_path / "a.json", tmp_path / "a.jsonl"):
        write_deals(path, deals, game=game)
        assert list(map(game.deal_text, read_deals(path, game))) == list(map(game.deal_text, deals))
    assert len(json.loads((tmp_path / "a.json").read_text())) == 2
    assert [json.loads(line)["deal"] for line in path.read_text().splitlines()] == deals


def test_a_refused_write_keeps_the_old_file(tmp_path):
    write_deals(tmp_path / "a.txt", [1])
    with pytest.raises(DealError):
        write_deals(tmp_path / "a.txt", [2, "AS"])
    assert [path.read_text() for path in tmp_path.iterdir()] == ["1\n"]


@given(
    st.lists(decks | st.integers(0, 2**63 - 1), min_size=1, max_size=3), st.sampled_from(FORMATS)
)
def test_round_trip(tmp_path_factory, deals, format):
    path = tmp_path_factory.getbasetemp() / "deals"
    write_deals(path, deals, format)
    assert read_deals(path) == (deals if format in ("text", "csv") else list(map(deal_text, deals)))


PIECES = [
    *'[]{}",;:\t\n\r#\\ 7',
    "deal",
    ONE,
    '"stock"',
    '"tableau piles"',
    "null",
    "Talon:",
    "AC 2D",
    "1:",
    "٣",
    "\0",
    "9" * 5000,
]


@given(st.binary(max_size=60) | st.lists(st.sampled_from(PIECES)).map("".join).map(str.encode))
def test_anything_gives_deals_or_our_own_error(data):
    try:
        deals = parse_deals(data)
    except DealError as error:
        assert str(error)
    else:
        assert all(len(deal_text(deal).split()) == 52 for deal in deals)
