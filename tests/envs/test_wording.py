"""Rules, moves and refusals in a player's words."""

import dataclasses
import re

import numpy as np
import pytest

from solitaire_envs.cards import NAMES, with_symbols
from solitaire_envs.golf import Golf
from tests.support import GAMES, VARIANTS, game_of, label, make, random_game


@pytest.mark.parametrize("name", GAMES)
def test_every_option_has_a_label_and_changes_the_rules_text(name):
    usual = game_of(name)
    usual = usual.forward_rules  # `patience` matters only to forward moves
    for field in (f for f in dataclasses.fields(usual) if f.name in usual.options):
        value = getattr(usual, field.name)
        others = field.metadata.get("choices") or ([not value] if isinstance(value, bool) else [2])
        for other in set(others) - {value}:
            assert dataclasses.replace(usual, **{field.name: other}).rules_text != usual.rules_text
        assert "_" not in field.metadata["label"]


@pytest.mark.parametrize(("name", "options"), VARIANTS[::3], ids=label)
def test_moves_are_said_without_notation_or_hidden_cards(name, options):
    env = make(name, **options).unwrapped
    game = env.game
    assert not re.search(r"[>_=]|True|False|None", game.rules_text)
    for observation, info in random_game(env, 3, 30):
        state, twin = env.get_state(), game.sample_state(observation, 1)
        for action in np.flatnonzero(info["action_mask"]).tolist():
            assert not re.search(r"[>+:]", game.move_text(state, action))
            assert game.move_text(state, action) == game.move_text(twin, action)


def test_a_line_of_moves_is_one_sentence():
    game = game_of("Klondike-v0")
    state, draw = game.deal_state(0), game.action_id("draw")
    assert game.moves_text(state, [draw] * 11) == (
        "draw 8 times, turn the waste over, then draw twice"
    )
    assert (state == game.deal_state(0)).all()
    game = game_of("FreeCell-v0")
    line = [game.action_id(move) for move in ("6S>C", "6H>C")]
    assert with_symbols(game.moves_text(game.deal_state("ms1"), line)) == (
        "6♠ to a free cell, then 6♥ to a free cell"
    )
    assert with_symbols("TH onto JS, ASK") == "10♥ onto J♠, ASK"


@pytest.mark.parametrize(
    ("name", "move", "rule"),
    [
        ("Klondike-v0", "5c > 8c", "alternating colours, so 5C goes onto 6D or 6H"),
        ("Klondike-v0", "QH>E", "only a king"),
        ("FreeCell-v0", "KH>QS", "a king goes onto no card"),
        ("Pyramid-v0", "5C+9D", "add up to 13, and 5C and 9D make 14"),
        ("Golf-v0", "5C>6D", "only from a column to the waste"),
    ],
)
def test_a_move_that_never_exists_gets_its_rule(name, move, rule):
    with pytest.raises(ValueError, match=rule):
        game_of(name).action_id(move)


@pytest.mark.parametrize("name", ["Klondike-v0", "FreeCell-v0"])
def test_no_rule_is_cited_against_a_move_that_exists(name):
    game = game_of(name)
    for card in NAMES:
        for under in NAMES:
            exists = f"{card}>{under}" in game.action_names
            assert exists == (game.why_no_action(card, under) is None)


def test_a_run_moves_as_its_single_moves():
    env, runs = make("FreeCell-v0").unwrapped, 0
    spare = make("FreeCell-v0", strict=True).unwrapped
    state = env.game.position_state("1: KS 9H 8S 7H\n2: TC\nfoundations: 6C 6D 6H 6S\n" + REST)
    for action, line in env.game.run_moves(state).items():
        spare.set_state(state)
        for move in line:
            spare.step(move)
        runs += env.action_name(action) == "9H>TC" and "TC 9H 8S 7H" in str(
            env.game.board(env.game.observe(spare.get_state())[0])
        )
    assert runs == 1


REST = """3: 7C 7D 7S 8C 8D
4: 8H 9C 9D 9S
5: TD TH TS JC
6: JD JH JS QC
7: QD QH QS
8: KC KD KH"""


def test_other_rules_do_not_inherit_the_words():
    class Strict(Golf):
        """Golf in which
        twos lose.

        Clear the columns."""

        kernels = Golf.kernels._replace(play=lambda state, action: None)

    class Unwritten(Strict):
        pass

    class Renamed(Golf):
        pass

    assert Strict().rules_text.startswith("Golf in which twos lose.\nClear the columns.\nThe opt")
    assert Strict().why_no_action("5C", "6D") is None
    assert "no written rules" in Unwritten().rules_text
    assert Renamed().rules_text == Golf().rules_text
