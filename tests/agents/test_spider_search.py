"""Spider's samples, and the effort that its search spends on them."""

import numpy as np
import pytest

from solitaire_agents import make_agent
from solitaire_agents.games.spider.planner import Planner
from solitaire_agents.games.spider.samples import draw_sample, play_in_order
from solitaire_envs.game import PLAYING, STATUS
from solitaire_envs.spider.actions import DEAL
from solitaire_envs.spider.state import Position
from tests.support import game_of, make, play

TWO_SUITS = "SpiderForwardTwoSuits-v0"


def sample(state, seed, number):
    state, order = state.copy(), np.zeros(44, np.int64)
    draw_sample(state, seed, number, order)
    return state, order


def test_a_sample_keeps_what_is_seen_and_puts_each_unseen_card_anywhere():
    game = game_of(TWO_SUITS)
    start, tries = game.deal_state(3), 3000
    unseen = Position.of(start)
    shares = np.bincount(sum(unseen.face_down, unseen.stock), minlength=52) / 94
    hidden = []
    for seed in range(tries):
        state, order = sample(start, seed * 2**31 + seed**3, seed % 5)
        position = Position.of(state)
        assert sorted(order) == sorted(card for column in position.face_down for card in column)
        assert (game.observe(game.check_state(state))[0] == game.observe(start)[0]).all()
        hidden.append([order[-1], order[-2], order[0], position.stock[0], position.stock[-1]])
    for cards in np.transpose(hidden):
        assert np.bincount(cards, minlength=52) / tries == pytest.approx(shares, abs=0.015)


def test_consecutive_samples_spread_the_first_card_evenly():
    start = game_of("SpiderForwardOneSuit-v0").deal_state(0)
    for seed in range(10):
        assert len({sample(start, 977 * seed**5, number)[1][-1] for number in range(24)}) >= 12


def test_any_moves_turn_the_same_cards_in_the_same_order():
    game = game_of(TWO_SUITS)
    start, order = sample(game.deal_state(0), 1, 0)
    for seed in range(3):
        state, rng, turned = start.copy(), np.random.default_rng(seed), []
        while state[STATUS] == PLAYING and len(turned) < 6:
            moves = np.flatnonzero(game.observe(state)[1][:DEAL])
            before = Position.of(state)
            play_in_order(state, rng.choice(moves) if len(moves) else DEAL, order)
            after = Position.of(game.check_state(state))
            columns = zip(before.face_down, after.face_down, after.face_up, strict=True)
            turned += [up[-1] for old, new, up in columns if len(new) < len(old)]
        assert turned == order[::-1][:6].tolist()


def test_rollouts_go_to_games_in_doubt_and_follow_the_size_of_the_tree(monkeypatch):
    env, rollouts, roll_out = make("SpiderForwardOneSuit-v0"), [], Planner.roll_out

    def counted(planner, state, rivals, *more):
        rollouts.append((len(Position.of(state).stock), len(rivals)))
        return roll_out(planner, state, rivals, *more)

    monkeypatch.setattr(Planner, "roll_out", counted)
    for name in ("search:positions=300", "search:positions=4000,value_network=false"):
        play(make_agent(name, env, 0), env, 0)
    assert not rollouts
    agent = make_agent("search:positions=4000", env, 0)
    rollouts.clear()
    play(agent, env, 0)
    assert env.unwrapped.get_state()[STATUS] != PLAYING
    early, late = (sum(n for stock, n in rollouts if stock == size) for size in (50, 0))
    assert early > 100 + late
