"""`deal_states`, `observe_states` and `step_states`, against a single environment."""

import numpy as np
import pytest

from solitaire_envs import Batch, DealError
from solitaire_envs.golf import Golf
from solitaire_envs.golf.state import Position
from tests.support import GAMES, VARIANTS, game_of, label, make, pick, pick_all, random_game


def states_of_a_game(name, **options):
    env = make(name, **options).unwrapped
    return np.array([env.get_state() for _ in random_game(env, 2, 120)])


@pytest.mark.parametrize(
    ("name", "reward"), [("KlondikeForward-v0", "vegas"), ("Golf-v0", "progress")]
)
def test_stateless_steps_are_an_environments_steps(name, reward):
    game, rng = game_of(name), np.random.default_rng(0)
    envs = [make(name, reward=reward).unwrapped for _ in range(6)]
    expected = [env.reset(options={"deal": deal})[0] for deal, env in enumerate(envs)]
    states = game.deal_states(range(6))
    observations, masks = game.observe_states(states)
    assert (observations == expected).all()
    ended = np.zeros(6, bool)
    while not ended.all():
        actions, before = pick_all(masks, rng), states.copy()
        step = game.step_states(states, actions, reward=reward)
        assert (states == before).all()
        for row, env in enumerate(envs):
            assert ended[row] or (masks[row] == env.action_masks()).all()
            if ended[row]:
                assert (step.rewards[row], step.terminated[row]) == (0, True)
            else:
                seen, paid, over, _, info = env.step(actions[row])
                assert (step.observations[row] == seen).all()
                assert (step.rewards[row], step.terminated[row]) == (paid, over)
                assert step.won[row] == info["is_success"]
            assert (step.states[row] == env.get_state()).all()
        states, masks, ended = step.states, step.masks, step.terminated


def test_the_winning_step_is_marked_and_paid():
    game = game_of("Golf-v0")
    state = game.blank_state()
    Position([[4]], [*range(5, 52), 1, 2, 3, 0], []).write(state)  # 2C, and AC on the waste
    step = game.step_states([state], [game.action_id("2C>W")], reward="win")
    assert (step.won[0], step.terminated[0], step.rewards[0]) == (True, True, 1)


def test_any_array_of_any_length_serves():
    game = game_of("Golf-v0")
    states = game.deal_states(np.arange(4, dtype=np.uint32))
    assert (states == game.deal_states([0, game.deal_text(1), np.int8(2), 3])).all()
    states.flags.writeable = False
    for given in (states, states.tolist(), list(states), np.asfortranarray(states)):
        assert (game.step_states(given, np.full(4, 52, np.uint8)).states[:, 7] == 15).all()
    assert game.step_states(game.deal_states([]), []).observations.shape == (0, game.layout.size)


def test_an_error_names_the_row_at_fault():
    game = game_of("Golf-v0")
    states, draws = game.deal_states(range(4)), np.full(4, 52)
    damaged, illegal = states.copy(), draws.copy()
    damaged[2, 20] = damaged[2, 21]
    illegal[3] = game.observe(states[3])[1].argmin()
    for given, actions, cause in [
        (damaged, draws, "row 2: a state holds each card once"),
        ([*states[:1], states[1][:-1], *states[2:]], draws, "row 1: a Golf state is 66 integers"),
        (game_of("Golf-v0", wrap=True).deal_states(range(4)), draws, "row 0: .* other options"),
        (states[0], draws, r"in the shape \(n, 66\)"),
        (states, [52, -1, 52, 52], "row 1: action -1 is out of range"),
        (states, draws[:3], r"actions of shape \(4,\)"),
        (states, illegal, "row 3: illegal action"),
    ]:
        with pytest.raises(ValueError, match=cause):
            game.step_states(given, actions)
    with pytest.raises(TypeError, match="integers"):
        game.step_states(states, draws + 0.5)
    for deals in (np.array([0, -1]), [0, True], [0, 1.5]):
        with pytest.raises(DealError, match="row 1"):
            game.deal_states(deals)
    step = game.step_states(states, illegal, strict=False)
    assert step.illegal.tolist() == [False, False, False, True]
    assert (step.states[3] == states[3]).all()

    batch = Batch(game, 4)
    batch.set_state(states)
    with pytest.raises(ValueError, match="row 2"):
        batch.set_state(damaged)
    assert (batch.get_state() == states).all()


def test_a_subclass_is_held_to_its_own_checks():
    class NoDraws(Golf):
        def check_position(self, state):
            super().check_position(state)
            if state[7] < 16:
                raise ValueError("a card was drawn")

    game = NoDraws()
    drawn = game.step_states(game.deal_states([0]), [52]).states
    with pytest.raises(ValueError, match="row 1: a card was drawn"):
        game.observe_states([game.deal_state(0), drawn[0]])


@pytest.mark.parametrize(("name", "options"), VARIANTS, ids=label)
def test_the_compiled_check_passes_every_state_of_a_game(name, options):
    game = game_of(name, **options)
    blank = game.blank_state()
    assert all(game.is_valid(state, blank) for state in states_of_a_game(name, **options))


@pytest.mark.parametrize("name", [*GAMES, "SpiderForward-v0", "FreeCellForward-v0"])
def test_the_compiled_check_passes_nothing_that_the_plain_one_refuses(name):
    game, states, rng = game_of(name), states_of_a_game(name), np.random.default_rng(0)
    blank, passed = game.blank_state(), 0
    for state in states[rng.integers(len(states), size=4000)]:
        values = state.view(np.uint8) if rng.random() < 0.3 else state
        at, other = rng.integers(16 // values.itemsize, len(values), 2)
        match rng.integers(4):
            case 0:
                values[[at, other]] = values[[other, at]]
            case 1:
                values[at] = values[other]
            case 2:
                values[at] ^= 1 << pick(np.ones(8 * values.itemsize - 1), rng)
            case 3:
                values[at] = ~values[at] if values[at] % 2 else values[at] + 1
        if game.is_valid(state, blank):
            game.check_state(state)
            passed += 1
    assert 0 < passed < 3000
