"""A position is exactly what the player knows."""

import re
from collections import Counter
from itertools import combinations, islice

import numpy as np
import pytest

from solitaire_envs import card_id, card_name
from solitaire_envs.game.knowledge import Knowledge
from solitaire_envs.game.typed_position import read_position
from tests.support import GAMES, game_of, pick

CARD = r"[A2-9TJQK][CDHS]"
KLONDIKE = """1: QH
2: ?? 3C
3: (2D) ?? 7C
4: ?? ?? ?? 9D 8S
5: ?? ?? ?? ?? KH
6: ?? ?? ?? ?? ?? TH
7: ?? ?? ?? ?? ?? ?? 4D
waste: ?? ?? ?? 5s 6c 9c
foundations: 2C"""
FC_SOLVE = """Foundations: H-J C-T D-Q S-9
Freecells:  KD  JS
: KS QH JC
: TS KH
:
: QC QS
: KC
:
:
:"""


def dealt(name, deal, moves, **options):
    game, rng = game_of(name, **options), np.random.default_rng(deal)
    known = Knowledge(game, game.deal_state(deal))
    for _ in range(moves):
        following = known.after([game.action_names[pick(known.mask, rng)]])
        known = known if following.is_over else following
    return known


def samples(known, count):
    states = islice(known.samples(np.random.default_rng(0)), count)
    return [known.game.piles_of(known.game.check_state(state)) for state in states]


def faces(known):
    return [[card.face for card in pile.cards] for pile in known.scene().piles]


@pytest.mark.parametrize("name", GAMES)
def test_any_card_may_be_unknown(name):
    known = dealt(name, 4, 40)
    text = known.position_text()
    hides = known.game.board_form.column.hides
    cards = list(re.finditer(CARD, text))
    for card in cards[:: len(cards) // 5] + cards[-2:]:
        line = text[text.rfind("\n", 0, card.start()) + 1 : card.end() + 1]
        if re.fullmatch(rf"column \d+:( \?\?)* {CARD} ", line) and hides:
            continue  # there a ?? under a column's face-up cards is a face-down card
        blanked = f"{text[: card.start()]}??{text[card.end() :]}"
        typed = read_position(known.game, blanked)
        assert card_id(card[0]) in typed.unnamed, blanked
        assert set(typed.legal_moves()) <= set(known.legal_moves()), blanked
        again = read_position(known.game, typed.position_text())
        assert again.position_text() == typed.position_text()


def test_a_table_is_typed_as_it_is_seen():
    known = read_position(game_of("Klondike-v0"), KLONDIKE)
    assert known.legal_moves() == ["3C>F", "3C>4D", "9C>TH", "draw"]
    assert "waste: ?? ?? ?? 5S 6C 9C\nstock: ??x15" in known.position_text()
    drawn = samples(known, 300)
    assert {piles.columns[2].cards[0] for piles in drawn} == {card_id("2D")}
    assert {piles.named["waste"].cards[0] for piles in drawn} == set(known.unnamed)


@pytest.mark.parametrize(
    ("name", "options"),
    [*((name, {}) for name in GAMES), ("SpiderOneSuit-v0", {}), ("Klondike-v0", {"passes": 2})],
)
def test_a_real_game_is_followed_by_naming_each_card_that_turns(name, options):
    real, rng = dealt(name, 7, 0, **options), np.random.default_rng(0)
    game, text = real.game, real.position_text()
    typed, form = read_position(game, text), game.board_form
    for _ in range(60):
        if real.is_over:
            break
        move = game.action_names[pick(real.mask, rng)]
        real, typed = real.after([move]), typed.after([move])
        stacks = dict(zip(form.lines, form.stacks(game.piles_of(real.state)), strict=True))
        if typed.question:
            assert typed.question.required and not typed.legal_moves() and not typed.is_over
            assert faces(typed) != faces(real)
            cards = []
            for place in typed.question.places:
                line, _, words = place.partition(", card ")
                from_the_top = stacks[line].cards[:: 1 if line == "stock" else -1]
                cards.append(from_the_top[int(words.removesuffix(" from the top") or 1) - 1])
            typed = typed.after(["=" + " ".join(map(card_name, cards))])
        assert real.is_over or faces(typed) == faces(real)
        assert real.is_over or typed.legal_moves() == real.legal_moves()
    assert faces(read_position(game, text).after(typed.moves)) == faces(typed)


def test_naming_a_card():
    known = read_position(game_of("Klondike-v0"), KLONDIKE).after(["3C>F"])
    assert known.question.places == ["column 2"] and len(known.question.cards) == 38
    assert "first say which card turned" in known.why_illegal(known.game.action_id("draw"))
    assert "column 2: AH" in known.after(["=a♥"]).position_text()
    assert known.after(["=?"]).question is None
    for move, cause in [("=2D", "not among the unknown"), ("=AH AS", "no card"), ("=x", "a card")]:
        with pytest.raises(ValueError, match=cause):
            known.after([move])


@pytest.mark.parametrize("name", GAMES)
def test_moves_without_names_take_the_cards_that_position_state_deals(name):
    """That is how links from release 0.2.0 were played."""
    game = game_of(name)
    text = re.sub(f"stock: {CARD}", "stock: ??", dealt(name, 0, 0).position_text())
    old, rng = Knowledge(game, game.position_state(text, 0)), np.random.default_rng(0)
    while len(old.moves) < 30 and not old.is_over:
        old = old.after([game.action_names[pick(old.mask, rng)]])
    assert game.piles_of(read_position(game, text).after(old.moves).state) == game.piles_of(
        old.state
    )


def test_a_stand_in_never_completes_a_run_before_it_is_named():
    run = " ".join(f"{rank}S" for rank in "KQJT98765432")
    others = "".join(f"{n}: {rank}S\n" for n, rank in enumerate("23456789T", 2))
    text = f"1: {run}\n{others}stock: ??x10\nfoundations: KS KS KS KS KS"
    text = text.replace("2: 2S", "2: JS QS KS KS QS JS 2S 3S 2S")
    for seed in range(12):
        known = read_position(game_of("SpiderOneSuit-v0"), text, seed).after(["deal"])
        assert known.question.places == [f"column {n}" for n in range(1, 11)]
    assert "column 1:\n" in known.after(["=AS"]).position_text()
    assert f"column 1: {run} 4S\n" in known.after(["=4S"]).position_text()


def test_no_total_counts_a_stand_in():
    real = dealt("Crossword-v0", 0, 0)
    text = re.sub(CARD, "??", real.position_text(), count=1)
    labels = zip(real.scene().labels, read_position(real.game, text).scene().labels, strict=True)
    assert [typed.text for true, typed in labels if true != typed] == ["?", "?"]


def pyramid(rows, rest):
    return "\n".join(f"{n + 1}: {row}" for n, row in enumerate([*rows, *[""] * 7][:7])) + rest


def test_unknown_removed_cards_pair_up_and_every_way_is_equally_likely():
    spare = ["AC", "AD", "QC", "QD", "KC", "KD"]
    others = [card_name(c) for c in range(52) if card_name(c) not in [*spare, "KH"]]
    text = pyramid(["KH"], f"\nstock: ?? ?? ?? ??\nfoundation: {' '.join(others)} ?? ??")
    known = read_position(game_of("Pyramid-v0"), text)
    gone = Counter(
        frozenset(map(card_name, piles.named["foundation"].cards)) - set(others)
        for piles in samples(known, 1000)
    )
    pairs = [pair for pair in combinations(spare, 2) if pair[0][0] + pair[1][0] in ("AQ", "KK")]
    assert set(gone) == set(map(frozenset, pairs)) and len(pairs) == 5
    assert sum((count - 200) ** 2 / 200 for count in gone.values()) < 18.5  # chi-square, p = 0.001
    assert known.legal_moves() == ["KH>F", "draw"]


def test_a_game_is_not_lost_while_an_unknown_card_could_save_it():
    columns = "1: ??\n2: 4C\n" + "".join(f"{n}:\n" for n in range(3, 8))
    known = read_position(game_of("Golf-v0"), f"{columns}waste: ??x49 5H").after(["4C>W"])
    assert not known.is_over and known.question.places == ["column 1"]
    assert known.after(["=9S"]).is_over and known.after(["=3S"]).legal_moves() == ["3S>W"]


@pytest.mark.parametrize(
    "retype",
    [
        lambda text: text.replace(" ", "\xa0"),
        lambda text: re.sub(CARD, "\x1b[31m\\g<0>\x1b[0m", text),
        lambda text: text.replace(" ", "\u202f").replace(":", "\uff1a"),
        lambda text: "\ufeff\u200e" + text.replace("\n", "\r\n").lower(),
        lambda text: "## My game\nOn Tuesday\n\n```\n" + text.replace("column ", "Col") + "\n```",
        lambda text: "\n".join(f'"{line}",,' for line in text.replace("?? ", "?, ").split("\n")),
        lambda text: re.sub(r"column \d: ", "", text).replace("stock", "Talon"),
    ],
)
def test_a_position_reads_the_same_however_it_is_typed(retype):
    known = dealt("Klondike-v0", 2, 5, passes=3)
    text = known.position_text()
    assert read_position(known.game, retype(text)).position_text() == text


def test_fc_solves_boards_are_positions():
    game = game_of("FreeCell-v0")
    board = game.board(game.observe(game.position_state(FC_SOLVE))[0])
    assert board.columns[:4] == [["KS", "QH", "JC"], ["TS", "KH"], [], ["QC", "QS"]]
    assert (board.cells, board.foundations) == (["JS", "KD"], ["9S", "TC", "JH", "QD"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("AC 2C 3C 4C 5C 6C 7C 8C\n" + "KS\n" * 7, "can be read two ways"),
        (FC_SOLVE.removesuffix("\n:"), "line 3: write a pile's name"),
        (FC_SOLVE + " ??x999" * 2, "more cards than any deck"),
        (FC_SOLVE + " " * 20_000, "limit of 20,000 characters"),
    ],
    ids=range(4),
)
def test_an_unclear_position_is_refused_with_the_cause(text, cause):
    with pytest.raises(ValueError, match=cause):
        read_position(game_of("FreeCell-v0"), text)
