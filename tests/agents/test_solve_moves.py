"""Each move's label, against a search that knows nothing but `play` and `observe`."""

from collections import Counter

import numpy as np
import pytest

from solitaire_agents import make_agent, solve_moves, solve_position
from solitaire_envs.game import LOST, PLAYING, STATUS, WON
from solitaire_envs.klondike import Klondike
from tests.agents.test_other_rules import NO_TWOS
from tests.agents.test_solver import small_position
from tests.support import game_of, label, make, pick, play


def can_win(game, start, limit=1500):
    """None if there are more than `limit` positions to visit."""
    stack, seen = [start], set()
    while stack and len(seen) < limit:
        state = stack.pop()
        if state[STATUS] == WON:
            return True
        if state[STATUS] == PLAYING and state.tobytes() not in seen:
            seen.add(state.tobytes())
            stack += [after(game, state, a) for a in np.flatnonzero(game.observe(state)[1])[::-1]]
    return None if stack else False


def after(game, state, action):
    child = state.copy()
    game.kernels.play(child, int(action))
    return child


def late_states(game, deals, back):
    """Positions `back` moves before the end of the heuristic's games."""
    agent = make_agent("heuristic", game)
    for deal in deals:
        states = [game.deal_state(deal)]
        agent.reset()
        while states[-1][STATUS] == PLAYING and len(states) < 300:
            action = agent.act(*game.observe(states[-1]))
            if np.array_equal(child := after(game, states[-1], action), states[-1]):
                break
            states.append(child)
        yield from states[-back:][:1]


def compare(game, states, budget=None):
    labels, pairs = solve_moves(game, states, budget), Counter()
    assert labels.dtype == np.int8
    for state, row in zip(states, labels, strict=True):
        assert np.array_equal(row != -2, game.observe(state)[1])
        for action in np.flatnonzero(row != -2):
            pairs[row[action], can_win(game, after(game, state, action))] += 1
    assert pairs[0, True] == pairs[1, False] == 0
    return pairs


@pytest.mark.parametrize(
    ("name", "options", "back"),
    [
        ("Golf-v0", {}, 14),
        ("Golf-v0", {"wrap": True}, 10),
        ("Golf-v0", {"queens_on_kings": False}, 14),
        ("Pyramid-v0", {"passes": 2}, 10),
        ("Pyramid-v0", {"passes": 2, "clear_all": True}, 10),
    ],
    ids=label,
)
def test_the_labels_are_true(name, options, back):
    game = game_of(name, **options)
    pairs = compare(game, list(late_states(game, range(40), back)))
    assert min(pairs[0, False], pairs[1, True]) >= 1
    assert not any(ours == -1 for ours, _ in pairs)


def test_the_labels_are_for_the_games_own_moves():
    game = Klondike(moves="forward", thoughtful=True)
    pairs = compare(game, [small_position(game, np.random.default_rng(n)) for n in range(30)])
    assert min(pairs[0, False], pairs[1, True]) >= 5


def test_ended_games_and_small_budgets():
    game = game_of("Golf-v0")
    ended = list(late_states(game, range(30), 1))
    best = solve_moves(game, ended).max(axis=1)
    assert best.tolist() == [state[STATUS] == WON for state in ended]
    assert best.any()
    game = Klondike()
    assert set(solve_moves(game, [game.deal_state(0)], budget=1)[0]) == {-2, -1}
    assert solve_moves(game, []).shape == (0, len(game.action_names))


def test_bad_states_are_named():
    game = Klondike()
    states = np.array([game.deal_state(0)] * 3)
    with pytest.raises(ValueError, match=r"one state a row|shape"):
        solve_moves(game, states[0])
    states[2, -1] = 99
    with pytest.raises(ValueError, match="row 2"):
        solve_moves(game, states)
    with pytest.raises(TypeError, match="give a game"):
        solve_moves("Klondike-v0", states)


def test_running_out_of_forward_moves_does_not_end_the_game_on_the_table():
    env = make("FreeCellForward-v0")
    assert not play(make_agent("heuristic", env), env, 6)[0]
    game, state = env.unwrapped.game, env.unwrapped.get_state()
    assert solve_position(game, state).verdict == "winnable"
    assert solve_moves(game, [state]).max() == 0


def test_a_loss_by_the_rules_stays_a_loss():
    state, rng = NO_TWOS.deal_state(1), np.random.default_rng(0)
    NO_TWOS.kernels.play(state, pick(NO_TWOS.observe(state)[1], rng))
    state[STATUS] = LOST
    solution = solve_position(NO_TWOS, state, 100)
    assert (solution.verdict, solution.positions) == ("unwinnable", 0)
