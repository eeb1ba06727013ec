"""Each move's label, against a search that knows nothing but `play` and `observe`."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pytest

from solitaire_agents import make_agent, solve_moves, solve_position
from solitaire_agents.planning.solver import decide
from solitaire_envs import Field, Game, Kernels, Layout, Planning
from solitaire_envs.compiled import kernel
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


@pytest.mark.parametrize("patience", [1, 2, 4])
def test_the_limits_on_forward_moves_count(patience):
    game = game_of("FreeCellForward-v0", patience=patience, cells=3)
    pairs = compare(
        game, [s for back in (3, 6) for s in late_states(game, range(25), back)], 20_000
    )
    assert pairs[0, False] >= 10
    assert pairs[-1, False] == pairs[-1, True] == 0


@kernel
def play_maze(state, action):
    """Room 0 leads to 1 and 2, 1 to 2, and 2 to the way out. Forward play allows two moves."""
    state[2], state[3] = max(state[2] + 1, action + 1), state[3] + state[4]
    state[STATUS] = WON if state[2] == 3 else PLAYING


@kernel
def legal_in_maze(state, actions):
    actions[0], actions[1] = 0, 1
    return 0 if state[3] == 2 else 1 + (state[2] == 0)


@kernel
def observe_maze(state, observation, mask):
    observation[0], mask[0], mask[1] = state[2], True, state[2] == 0
    return state[3] == 2


@kernel
def room(state, out):
    out[0] = state[2]


@dataclass(frozen=True)
class Maze(Game):
    forward: bool = True
    layout = Layout(Field("room", (1,), 3))
    kernels = Kernels(kernel(lambda s, d: None), play_maze, observe_maze, kernel(lambda s, i: 0.0))
    planning = Planning(legal_in_maze, room, 1, None, None, kernel(lambda state: 0))
    action_names = ("next", "skip")
    check_position = scene = None
    table_rules = property(lambda self: Maze(False))

    def blank_state(self):
        return np.array([1, PLAYING, 0, 0, self.forward])

    def adopt(self, state):
        return np.array([*state[:3], 0, self.forward])


def test_a_position_is_not_written_off_for_the_long_way_to_it():
    assert decide(Maze(), Maze().blank_state(), 100)[:2] == ("winnable", [1, 0])
