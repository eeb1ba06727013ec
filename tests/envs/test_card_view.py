"""The observations "cards" and "visible", against the table's picture and the state's piles."""

import copy
import pickle
from collections import Counter

import numpy as np
import pytest

from solitaire_envs import make_game
from solitaire_envs.cards import NAMES
from solitaire_envs.game.card_moves import resolve_moves
from solitaire_envs.game.card_view import ANY, FEATURES, PILES, TABLE, Move
from solitaire_envs.golf import Golf
from tests.support import GAMES, VARIANTS, game_of, label, make, make_vec, pick_all, random_game

every_variant = pytest.mark.parametrize(("name", "options"), VARIANTS, ids=label)


def states_of_a_game(name, options, every=7):
    env = make(name, **options).unwrapped
    states = [env.get_state() for _ in random_game(env, 4, 150)]
    return states[::every] + states[-1:]


def rows_of(game, state):
    rows = game.views(game.observe(state)[0])["cards"].tolist()
    named = [dict(zip(FEATURES, row, strict=True)) for row in rows]
    return [r | {"card": 4 * r["rank"] + r["suit"], "pile": PILES[r["pile"]]} for r in named]


@every_variant
def test_cards_holds_all_that_full_holds_and_no_more(name, options):
    full, states = game_of(name, **options), states_of_a_game(name, options, 3)
    twins = [full.sample_state(full.observe(state)[0], 1) for state in states]
    cards, visible = map(full.with_observation, ("cards", "visible"))
    for game in (cards, visible):
        for state, twin in zip(states, twins, strict=True):
            observation, mask = game.observe(state)
            assert (observation == game.observe(twin)[0]).all()
            assert (mask == full.observe(state)[1]).all()
            assert (observation <= game.layout.high).all()
    pairs = {(full.observe(s)[0].tobytes(), cards.observe(s)[0].tobytes()) for s in states}
    assert len(pairs) == len({seen for _, seen in pairs})


@every_variant
def test_each_known_card_lies_where_the_state_has_it(name, options):
    game = game_of(name, observation="cards", **options)
    for state in states_of_a_game(name, options):
        piles, rows = game.piles_of(state), rows_of(game, state)
        assert tuple(row["card"] for row in rows) == game.deck
        named = {key.removesuffix("s"): list(pile.cards) for key, pile in piles.named.items()}
        named.setdefault("waste", named.get("covered", []))
        table = dict(zip(TABLE, game.views(game.observe(state)[0])["table"], strict=True))
        assert table["stock"] == len(named.get("stock", []))
        assert table["foundation"] == len(named.get("foundation", []))
        assert sum(row["pile"] == "unseen" for row in rows) >= game.planning.unseen(state)
        for row in (row for row in rows if row["known"]):
            if row["pile"] in ("column", "row"):
                cards = piles.columns[row["index"]].cards
                assert cards[row["place"]] == row["card"]
                assert row["pile"] == "row" or row["place"] + row["above"] + 1 == len(cards)
            elif row["pile"] == "stock":
                assert named["stock"][row["above"]] == row["card"]
            elif row["pile"] == "waste" and row["place"]:
                assert named["waste"][row["place"]] == row["card"]
            else:
                assert row["card"] in named[row["pile"]]


@every_variant
def test_visible_knows_just_the_cards_in_the_tables_picture(name, options):
    game = game_of(name, observation="visible", **options)
    for state in states_of_a_game(name, options):
        scene = game.scene(state)
        piles = [pile for pile in scene.piles if not pile.name.startswith("run")]
        drawn = [card.face for pile in piles if pile.code != "F" for card in pile.cards]
        shown = Counter(card for card in drawn if card is not None)
        strip = Counter(card.face for card in scene.strip)
        shown = shown + strip if len(game.deck) > 52 else shown | strip
        known = [r for r in rows_of(game, state) if r["known"] and r["pile"] != "foundation"]
        assert Counter(row["card"] for row in known) == shown


@every_variant
def test_states_and_boards_come_back_from_either_observation(name, options):
    full = game_of(name, **options)
    cards, visible = map(full.with_observation, ("cards", "visible"))
    for state in states_of_a_game(name, options, 25):
        seen, known, in_view = (game.observe(state)[0] for game in (full, cards, visible))
        assert (full.observe(cards.sample_state(known, 0))[0] == seen).all()
        assert cards.board(known) == full.board(seen)
        twin = visible.sample_state(in_view, 0)
        assert full.scene(twin).piles == full.scene(state).piles
        board = visible.board(in_view)
        named = [card for pile in (*board.columns, *board.piles.values()) for card in pile]
        rows = rows_of(visible, state)
        assert {*named} - {None, "--", "##"} <= {NAMES[r["card"]] for r in rows if r["known"]}


@pytest.mark.parametrize("name", [*GAMES, "FreeCellForward-v0", "KlondikeForward-v0"])
def test_a_move_takes_its_card_where_it_says(name):
    game, checked = game_of(name, observation="cards"), Counter()
    for state in states_of_a_game(name, {}, 3)[:-1]:
        observation, mask = game.observe(state)
        moves, before = game.card_moves([observation], [mask]), rows_of(game, state)
        assert moves.actions.tolist() == np.flatnonzero(mask).tolist()
        for _, action, row, other, pile, index, place in zip(*moves, strict=True):
            if row < 0 or not before[row]["known"]:
                continue
            following = state.copy()
            game.kernels.play(following, action)
            after = [r for r in rows_of(game, following) if r["pile"] == PILES[pile]]
            arrived = [
                r
                for r in after
                if r["card"] == before[row]["card"]
                and index in (-1, r["index"])
                and place in (-1, r["place"])
            ]
            assert arrived, game.action_name(action)
            if other >= 0 and PILES[pile] == "column":
                assert before[other]["above"] == 0
                assert before[other]["place"] + 1 in [r["place"] for r in arrived]
            elif other >= 0:
                assert before[other]["card"] in [r["card"] for r in after]
            checked[other >= 0] += 1
    assert checked.total() > 5
    assert checked[True] or name == "Crossword-v0"


def test_the_option_changes_what_is_seen_and_nothing_else():
    full, visible = make_vec("Golf-v0", 4), make_vec("Golf-v0", 4, observation="visible")
    game, rng = visible.unwrapped.game, np.random.default_rng(0)
    masks = full.reset(seed=0)[1]["action_mask"]
    visible.reset(seed=0)
    for _ in range(60):
        actions = pick_all(masks, rng)
        expected, (observations, *rest) = full.step(actions), visible.step(actions)
        np.testing.assert_equal(tuple(rest), expected[1:])
        assert observations in visible.observation_space
        assert (observations == [game.observe(state)[0] for state in full.get_state()]).all()
        masks = expected[4]["action_mask"]
    for again in (pickle.loads(pickle.dumps(game)), copy.deepcopy(game), make_game(game)):
        assert (again, again.layout.size) == (game, 8 * 53)
    assert game != game.with_observation("full") == game_of("Golf-v0")
    assert game.options == game_of("Golf-v0").options | {"observation": "visible"}


def test_an_observation_that_a_game_lacks_is_refused():
    class Plain(Golf):
        card_view = None

    with pytest.raises(ValueError, match="did you mean 'cards'"):
        make("Golf-v0", observation="card")
    with pytest.raises(ValueError, match="Plain has no `card_view`"):
        Plain(observation="cards")


@pytest.mark.parametrize("move", [Move(52), Move(0, ANY), Move(0, len(PILES))])
def test_a_move_that_names_no_card_or_no_pile_is_refused(move):
    with pytest.raises(ValueError, match="the move of action 0"):
        resolve_moves((move,), np.zeros((1, 53 * len(FEATURES)), np.uint8), [[True]])
