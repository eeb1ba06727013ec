"""Golf's exact endgame, against every order of the stock."""

import copy
import itertools
import random

import numpy as np
import pytest

from solitaire_agents import make_agent
from solitaire_envs.cards import NAMES
from solitaire_envs.golf.state import Position
from tests.reference.golf import Golf
from tests.support import label, make

RULES = [{}, {"wrap": True}, {"queens_on_kings": False}]
NEAR_THE_ENDS = [card for card in range(52) if not 3 <= card >> 2 < 10]


def best_chance(game):
    """By plain expectimax over the reference rules."""
    if game.over:
        return float(game.won)
    key = repr((game.columns, game.waste[-1][0], sorted(game.stock)))
    if key not in game.known:
        game.known[key] = max(chance_after(game, move) for move in game.moves())
    return game.known[key]


def chance_after(game, move):
    chances = []
    for turn in range(len(game.stock) if move == "draw" else 1):
        after = copy.copy(game)
        after.columns, after.waste = [cards[:] for cards in game.columns], game.waste[-1:]
        after.stock = game.stock[turn:] + game.stock[:turn]
        after.play(move)
        chances.append(best_chance(after))
    return sum(chances) / len(chances)


def doubtful_endgames(options, count):
    rng = random.Random(0)
    while count:
        cards = rng.sample(NEAR_THE_ENDS, 12)
        columns = [cards[:3], [], cards[3:5], cards[5:6], [], [], cards[6:7]]
        waste = [card for card in range(52) if card not in cards] + cards[7:8]
        game = Golf(" ".join(NAMES), **options)
        game.known = {}
        *game.columns, game.waste, game.stock = (
            [NAMES[card] for card in pile] for pile in (*columns, waste, cards[8:])
        )
        if len(game.moves()) > 1 and 0 < best_chance(game) < 1:
            count -= 1
            yield Position(columns, waste, cards[8:]), game


@pytest.mark.parametrize("options", RULES, ids=label)
def test_it_wins_as_many_orders_of_the_stock_as_the_best_fair_play(options):
    env = make("Golf-v0", **options)
    agent, state = make_agent("search", env, 0, rollouts=1), env.unwrapped.game.deal_state(0)
    for position, game in doubtful_endgames(options, 5):
        wins = []
        for order in itertools.permutations(position.stock):
            Position(position.columns, position.waste, list(order)).write(state)
            (observation, info), ended = env.reset(options={"state": state}), False
            agent.reset()
            while not ended:
                action = agent.act(observation, env.unwrapped.action_masks())
                observation, _, ended, _, info = env.step(action)
            wins.append(info["is_success"])
        assert np.mean(wins) == pytest.approx(best_chance(game))


@pytest.mark.parametrize("options", RULES, ids=label)
def test_its_logits_are_the_points_that_each_move_gives_up(options):
    env = make("Golf-v0", **options)
    agent, rules = make_agent("search", env, 0), env.unwrapped.game
    for position, game in doubtful_endgames(options, 5):
        position.write(state := rules.deal_state(0))
        observation, mask = rules.observe(state)
        logits = agent.evaluate(observation[None], mask[None])[0][0]
        for move in game.moves():
            lost = 100 * (best_chance(game) - chance_after(game, move))
            assert logits[rules.action_names.index(move)] == pytest.approx(-lost, abs=0.02)


def test_it_plays_the_last_card_although_a_draw_would_win_too():
    env, rng = make("Golf-v0"), random.Random(0)
    agent, game = make_agent("search", env, 0), env.unwrapped.game
    last, top = NAMES.index("7C"), NAMES.index("8D")
    for _ in range(20):
        rest = rng.sample([card for card in range(52) if card not in (last, top)], 50)
        position = Position([[last], *[[]] * 6], [*rest[13:], top], rest[:13])
        position.write(state := game.deal_state(0))
        agent.reset()
        assert agent.act(*game.observe(state)) == last
