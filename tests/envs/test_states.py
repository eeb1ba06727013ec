from collections import Counter
from itertools import zip_longest

import numpy as np
import pytest

from solitaire_envs import Batch, card_name, klondike
from solitaire_envs.freecell import rules as freecell_rules
from solitaire_envs.game.forward.history import mark
from tests.support import GAMES, IDS, VARIANTS, game_of, label, make, pick, random_game

every_variant = pytest.mark.parametrize(("name", "options"), VARIANTS, ids=label)


def twin_deal(env, deal, actions, rng):
    """The deal with the cards that `actions` never showed in another order.

    It is made from the table's own picture, so that it relies on no observation or sampler.
    """
    game, cards = env.game, env.game.deal_cards(deal)

    def pictures(deck):
        state = game.blank_state()
        game.kernels.start(state, deck)
        yield game.scene(state)
        for action in actions:
            if not game.observe(state)[1][action]:
                return
            game.kernels.play(state, action)
            yield game.scene(state)

    twin, seen = cards.copy(), list(pictures(cards))
    for first, second in rng.integers(len(cards), size=(300, 2)):
        trial = twin.copy()
        trial[[first, second]] = trial[[second, first]]
        if all(a == b for a, b in zip_longest(pictures(trial), seen)):
            twin = trial
    return " ".join(map(card_name, twin))


@pytest.mark.parametrize("name", IDS)
def test_cards_that_the_table_never_showed_do_not_leak(name):
    env, other, rng = make(name).unwrapped, make(name).unwrapped, np.random.default_rng(0)
    env.reset(options={"deal": 1})
    actions, steps = [], []
    while len(actions) < 8 and not env.get_state()[1]:
        # In forward moves, one move may draw past cards that no picture shows.
        mask = (
            env.action_masks()
            & game_of(name).table_rules.observe(env.game.table_rules.adopt(env.get_state()))[1]
        )
        actions.append(pick(mask if mask.any() else env.action_masks(), rng))
        steps.append(env.step(actions[-1]))
    twin = twin_deal(env, 1, actions, rng)
    hides = env.game.planning.unseen(env.game.deal_state(1)) > 0
    assert (twin != env.game.deal_text(1)) == hides
    other.reset(options={"deal": twin})
    for action, (observation, reward, _, _, info) in zip(actions, steps, strict=True):
        theirs = other.step(action)
        np.testing.assert_equal(theirs[:2], (observation, reward))
        assert (theirs[4]["action_mask"] == info["action_mask"]).all()


@every_variant
def test_sampled_positions_agree_with_the_observation(name, options):
    env, other = make(name, **options).unwrapped, make(name, **options).unwrapped
    for observation, info in random_game(env, 5, 60):
        assert (other.set_state(env.sample_state(observation, 0)) == observation).all()
        assert other.scene().piles == env.game.scene(env.get_state()).piles
        # Only the mask shows the moves since the last progress.
        extra = other.action_masks() != info["action_mask"]
        assert (
            env.get_state()[1]
            or not (extra & info["action_mask"] if "patience" in env.game.options else extra).any()
        )


@every_variant
def test_positions_round_trip_through_their_text(name, options):
    env, other = make(name, **options).unwrapped, make(name, **options).unwrapped
    for observation, _ in list(random_game(env, 3, 60))[:-1:4]:
        board = env.game.board(observation)
        seen, info = other.reset(seed=1, options={"position": str(board)})
        assert (other.game.board(seen), info["deal"]) == (board, -1)


@pytest.mark.parametrize("name", GAMES)
def test_a_batch_of_samples_agrees_with_each_row(name):
    game = game_of(name)
    observations = Batch(game, 8).reset(seed=0)[0]
    states = game.sample_states(observations, 0)
    assert (states == game.sample_states(observations, 0)).all()
    for state, observation in zip(states, observations, strict=True):
        assert (game.observe(game.check_state(state))[0] == observation).all()
    observations[5] = game.layout.high
    with pytest.raises(ValueError, match="row 5"):
        game.sample_states(observations, 0)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (("column 2: ?? ", "column 2: {first} "), "appears twice"),
        (("column 1:", "column 9:"), "unknown pile 'column 9'"),
        (("column 3: ?? ??", "column 3: ?? 1Z"), "column 3: '1Z' is not a card"),
        (("column 7: ??", "column 7:"), "places have"),
    ],
)
def test_an_impossible_position_is_refused_with_its_fault(change, cause):
    env = make("Klondike-v0").unwrapped
    board = env.game.board(env.reset(seed=0)[0])
    text = str(board).replace(change[0], change[1].format(first=board.columns[0][0]))
    with pytest.raises(ValueError, match=cause):
        env.reset(options={"position": text})


def test_sampling_is_uniform():
    env = make("Klondike-v0").unwrapped
    observation, _ = env.reset(options={"deal": 0})
    rng = np.random.default_rng(0)
    positions = [klondike.Position.of(env.sample_state(observation, rng)) for _ in range(1800)]
    for counts in (
        Counter(p.face_down[3][1] for p in positions),
        Counter(p.stock[0] for p in positions),
    ):
        assert len(counts) == 45
        assert (
            sum((count - 40) ** 2 / 40 for count in counts.values()) < 79
        )  # chi-square, p = 0.001


@pytest.mark.parametrize("name", IDS)
def test_a_damaged_state_is_refused_or_is_a_sound_position(name):
    env, source, rng = make(name).unwrapped, make(name).unwrapped, np.random.default_rng(0)
    env.reset(seed=0)
    refused = 0
    for _ in random_game(source, 2, 50):
        for _ in range(20):
            state, before = source.get_state(), env.get_state()
            at = rng.integers(len(state))
            state[at] = rng.choice(
                [-1, state[at] + 1, state[at] ^ 1 << rng.integers(60), rng.integers(52)]
            )
            try:
                env.set_state(state)
            except ValueError:
                refused += 1
                assert (env.get_state() == before).all()
                continue
            if state[1] == 0:
                env.step(pick(env.action_masks(), rng))
                env.game.check_state(env.get_state())
    assert refused > 50


def test_foreign_states_and_observations_are_refused():
    env, other = make("Klondike-v0").unwrapped, make("KlondikeDrawOne-v0").unwrapped
    observation, _ = other.reset(seed=0)
    for state, cause in [
        (other.get_state(), "other options"),
        (np.zeros(5, int), "71 integers"),
        (other.get_state().astype(float), "71 integers"),
        (np.concatenate([[2], other.get_state()[1:]]), "state format 2"),
    ]:
        with pytest.raises(ValueError, match=cause):
            env.set_state(state)
    env.observation_space.seed(0)
    for bad in (observation, observation[:-1], observation + 0.5, env.observation_space.sample()):
        with pytest.raises(ValueError, match="observation"):
            env.sample_state(bad)


def test_freecell_can_look_up_every_quiet_move_by_its_change():
    found = set(freecell_rules._QUIET_MOVES.nonzero()[0].tolist())
    changes = [
        mark(8 * card + one) ^ mark(8 * card + other)
        for card in range(52)
        for one in range(1, 5)
        for other in range(one + 1, 5)
    ]
    assert {change % freecell_rules._SLOTS for change in changes} == found
    assert len(found) == len(changes)
