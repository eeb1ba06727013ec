"""`solitaire-rl check` passes every id and the TriPeaks example, and names each planted fault."""

import sys
from dataclasses import replace

import gymnasium as gym
import numpy as np
import pytest

from solitaire_agents import Kit, register_kit
from solitaire_agents.checking import run_checks
from solitaire_agents.cli import main
from solitaire_envs import Field, Layout, as_text, card_name
from solitaire_envs.compiled import kernel
from solitaire_envs.klondike import DRAW, Klondike
from tests.support import IDS, ROOT, pick

sys.path.append(str(ROOT / "examples"))
import tripeaks_kit as kit
from tripeaks import CARDS, IN_PEAKS, IN_STOCK, STOCK, TriPeaks, locate, observe

# Other tests go through every registered id.
EXAMPLES = {name: gym.registry.pop(name) for name in list(gym.registry) if "Example/" in name}


@pytest.fixture
def examples(monkeypatch):
    for name, spec in EXAMPLES.items():
        monkeypatch.setitem(gym.registry, name, spec)


@pytest.mark.parametrize("name", IDS)
def test_every_id_passes(name, capsys):
    main_passes("check", name, "--deals", "1")
    assert "of the features" in capsys.readouterr().out


def main_passes(*arguments):
    with pytest.raises(SystemExit) as stop:
        main(list(arguments))
    assert stop.value.code == 0


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_examples_pass(name, examples, capsys):
    main_passes("check", name, "--deals", "3")
    assert ("planning kernels" in capsys.readouterr().out) == ("Quick" in name)


def test_a_fault_ends_the_command_with_its_cause(examples, monkeypatch, capsys):
    monkeypatch.setattr(TriPeaks, "scene", lambda *_: 1 / 0)
    with pytest.raises(SystemExit) as stop:
        main(["check", "Example/TriPeaks-v0"])
    assert stop.value.code == 1
    assert "`scene` fails: ZeroDivisionError" in capsys.readouterr().err


def test_tripeaks_has_its_rules(examples):
    """Against the table's geometry: a card is covered by those half a place away, one row down."""
    rows = [(1.5, 4.5, 7.5), (1, 2, 4, 5, 7, 8), np.arange(9) + 0.5, range(10)]
    spots = [(y, x) for y, row in enumerate(rows) for x in row]
    env, rng, wins = gym.make("Example/TriPeaks-v0"), np.random.default_rng(0), 0
    for deal in range(100):
        *stock, top = env.unwrapped.game.deal_cards(deal).tolist()
        peaks, stock = dict(zip(spots, stock, strict=False)), stock[28:]
        info, over = env.reset(options={"deal": deal})[1], False
        while True:
            free = {
                f"{card_name(card)}>W": (y, x)
                for (y, x), card in peaks.items()
                if not {(y + 1, x - 0.5), (y + 1, x + 0.5)} & peaks.keys()
                and abs(card // 4 - top // 4) in (1, 12)
            }
            assert over == (not peaks or not (free or stock))
            if over:
                break
            mask = info["action_mask"].astype(bool)
            names = np.array(TriPeaks.action_names)
            assert set(names[mask]) == free.keys() | ({"draw"} if stock else set())
            action = pick(mask[:-1], rng) if free else 52
            top = peaks.pop(free[names[action]]) if free else stock.pop()
            _, _, over, _, info = env.step(action)
        assert info["is_success"] == (not peaks)
        wins += not peaks
    assert wins


@kernel
def next_card(state):
    return state[STOCK + max(0, state[IN_STOCK] - 1)]


@kernel
def observe_the_stock(state, observation, mask):
    over = observe(state, observation, mask)
    observation[-1] = next_card(state) % 2
    return over


@kernel
def mask_by_a_face_down_card(state, observation, mask):
    over = observe(state, observation, mask)
    if state[IN_PEAKS] < 20 and state[CARDS] % 2 and mask[:52].any():
        mask[52] = False
    return over


@kernel
def locate_a_peak(state, in_view, rows, table):
    locate(state, in_view, rows, table)
    table[2] = state[CARDS + 1] % 2


@kernel
def move_that_peeks(state, space, action, out):
    out[0], out[1] = 0, next_card(state) % 2
    return 0


@kernel
def only_draws(state, actions):
    actions[0] = 52
    return int(state[IN_STOCK] > 0)


def with_kernels(**kernels):
    return {"kernels": TriPeaks.kernels._replace(**kernels)}


def with_planning(**kernels):
    return {"planning": kit.QuickTriPeaks.planning._replace(**kernels)}


def with_features(**changes):
    return {"kit": Kit(features=(replace(kit.FEATURES, **changes),))}


def in_order(self, observation, rng, state):
    TriPeaks.fill_state(self, observation, np.random.default_rng(0), state)


FIELDS = TriPeaks.layout.fields
FAULTS = {
    "the field 'filled' of the observation 'full' shows": with_kernels(observe=observe_the_stock),
    "the mask shows a card that the table hides": with_kernels(observe=mask_by_a_face_down_card),
    "a score shows": with_kernels(score=kernel(lambda state, index: state[CARDS] / 52)),
    "of the observation 'cards' shows": {
        "card_view": TriPeaks.card_view._replace(locate=locate_a_peak)
    },
    "'face_up' holds .*, above its `high` of 9": {
        "layout": Layout(Field("face_up", (52,), 9), *FIELDS[1:])
    },
    "writes past the end": {"layout": Layout(*FIELDS[:2], Field("filled", (27,)))},
    "sampling never changes": {"planning": None, "fill_state": in_order},
    "`legal` lists the actions": with_planning(legal=only_draws),
    "`key` does not write exactly 2": with_planning(key_size=2),
    "`key` merges": with_planning(key=kernel(lambda state, out: out.fill(0))),
    "`unpack` refuses": with_planning(unpack=kernel(lambda observation, state: False)),
    "`unseen` gives 0": with_planning(unseen=kernel(lambda state: 0)),
    "drops a winning move": {"kit": Kit(solver_moves=kernel(lambda state, actions, total: 0))},
    "move feature 1 reads a hidden card": with_features(describe_move=move_that_peeks),
    "position feature 0 is 28, out of its range, 0 to 27": with_features(position_sizes=(28, 24)),
    "move feature 2 is not written": with_features(move_sizes=(4, 2, 2)),
    "writes more than the 1 features": with_features(move_sizes=(4,)),
    "gives the kind 1": with_features(kinds=1),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_planted_fault_is_named(cause):
    changes = FAULTS[cause]
    view = {} if "card_view" in changes else {"card_view": None}
    game = type("Faulty", (kit.QuickTriPeaks,), changes | view)
    register_kit(game, changes.get("kit", Kit()))
    with pytest.raises(ValueError, match=cause):
        list(run_checks(game(), 3))


def test_forward_moves_must_be_playable_on_the_table():
    class NoDraws(Klondike):
        def table_moves(self, state, action):
            return [move for move in super().table_moves(state, action) if move != DRAW]

    with pytest.raises(ValueError, match="which the table does not allow"):
        list(run_checks(NoDraws(moves="forward"), 1))


@pytest.mark.parametrize("observation", ["full", "cards"])
def test_a_users_game_plays_as_text(examples, observation):
    env = as_text(gym.make("Example/TriPeaks-v0", observation=observation))
    text, info = env.reset(seed=0)
    assert env.unwrapped.game.rules_text in text
    while info["legal_moves"]:
        move = info["legal_moves"][0]
        assert move == "draw" or move[:2] in text.partition("Legal moves")[0]
        text, _, _, _, info = env.step(f"I'll play **{move}**.")
        assert info["move"] == move
