"""A subclass that changes the rules is never played, searched or judged under its base's."""

from dataclasses import dataclass

import numpy as np
import pytest

from solitaire_agents import Kit, agent_names, analyse_position, make_agent, register_kit
from solitaire_agents.benchmark.published import references
from solitaire_agents.engine.simulator import simulator_of
from solitaire_agents.kit import kit_for
from solitaire_agents.network.encoder import encoder_for
from solitaire_envs.compiled import kernel
from solitaire_envs.crossword import Crossword
from solitaire_envs.freecell import FreeCell
from solitaire_envs.game import LOST, STATUS
from solitaire_envs.klondike import DRAW, Klondike
from solitaire_envs.spider import Spider
from tests.support import GAMES, game_of, pick

usual_play = Klondike.kernels.play


@kernel
def play_no_twos(state, action):
    usual_play(state, action)
    if action % 3 == 0 and action // 12 == 1:
        state[STATUS] = LOST


class NoTwos(Klondike):
    """Sending any two home loses, so it cannot be won."""

    kernels = Klondike.kernels._replace(play=play_no_twos)


NO_TWOS = NoTwos(draw=1, moves="forward")


def changed(game, part):
    kernels = game.kernels._replace(**{part: kernel(lambda state, other: None)})
    return type("Changed", (type(game),), {"kernels": kernels})(**game.options)


def is_general(game):
    kit = kit_for(game)
    proofs = kit.solver or kit.solver_moves or kit.peers or references(game)
    shortcuts = any(f.shortlist or f.skim or f.simulator is not simulator_of for f in kit.features)
    return not (proofs or shortcuts or {"search", "optimal"} & kit.agents.keys())


@pytest.mark.parametrize("part", ["start", "play", "observe"])
@pytest.mark.parametrize("name", GAMES)
def test_another_kernel_leaves_only_players_and_features(name, part):
    game = game_of(name)
    assert not is_general(game)
    assert is_general(changed(game, part))
    assert {"heuristic", "policy", "search", "solver"} <= set(agent_names(changed(game, part)))


class FiveCells(FreeCell):
    def __post_init__(self):
        pass


class AllSpades(Spider):
    deck = Spider(suits=1).deck


class AlwaysRelaxed(Spider):
    def option_words(self):
        return [self.suits, True, self.thoughtful]


class OneDeal(Crossword):
    def deal_cards(self, deal):
        return super().deal_cards(0)


@pytest.mark.parametrize(
    "game", [FiveCells(cells=5), AllSpades(relaxed=True), AlwaysRelaxed(), OneDeal()], ids=repr
)
def test_rules_can_change_without_a_new_kernel(game):
    assert is_general(game)


def test_the_same_rules_keep_the_whole_kit():
    @dataclass(frozen=True)
    class Coloured(Klondike):
        felt: str = "green"
        kernels = Klondike.kernels._replace(score=kernel(lambda state, index: 0.0))

    assert kit_for(Coloured(draw=1)) is kit_for(Klondike())


def test_other_actions_leave_nothing():
    class Jokers(Klondike):
        action_names = (*Klondike.action_names, "joker")

    assert agent_names(Jokers()) == ["random", "search", "solver"]


def test_features_keep_their_values():
    usual, rng = Klondike(draw=1, moves="forward"), np.random.default_rng(0)
    state, seen = usual.deal_state(1), []
    for _ in range(12):
        seen.append(usual.observe(state))
        usual.kernels.play(state, pick(seen[-1][1], rng))
    observations, masks = map(np.array, zip(*seen, strict=True))
    theirs, ours = (encoder_for(g).encode(observations, *masks.nonzero()) for g in (usual, NO_TWOS))
    assert theirs.dropped.any()
    assert not ours.dropped.any()
    assert np.array_equal(ours.positions, theirs.positions)
    assert np.array_equal(ours.moves[~theirs.dropped], theirs.moves[~theirs.dropped])


def test_a_game_that_cannot_be_won_has_no_chances():
    board = NO_TWOS.board(NO_TWOS.observe(NO_TWOS.deal_state(1))[0])
    assert {chance.win_rate.value for chance in analyse_position(NO_TWOS, board, 50)} == {0.0}


def test_the_search_puts_off_a_move_that_used_to_be_safe():
    agent, state = make_agent("search", NO_TWOS, 0), NO_TWOS.deal_state(1)
    declined = 0
    for _ in range(25):
        observation, mask = NO_TWOS.observe(state)
        action = agent.act(observation, mask)
        declined += bool(mask[12:24:3].any() and action not in range(12, 24, 3))
        NO_TWOS.kernels.play(state, action)
        if state[STATUS]:
            break
    assert declined


def test_rules_from_a_mixin_count_too():
    class Losing:
        kernels = NoTwos.kernels

    class Mixed(Losing, Klondike):
        pass

    assert Mixed.planning is None
    assert is_general(Mixed())


def test_a_kit_can_be_extended():
    class Mine(Klondike):
        pass

    class Harder(Mine):
        kernels = NoTwos.kernels

    makers = dict.fromkeys(("first", "deep"), lambda game, seed: None)
    register_kit(Mine, Kit(agents=makers, planners=("deep",)), extend=True)
    register_kit(Mine, Kit(solver_budget=7), extend=True)
    usual, mine = kit_for(Klondike()), kit_for(Mine())
    assert (mine.solver, mine.features, mine.search) == (usual.solver, usual.features, usual.search)
    assert mine.solver_budget == 7
    assert set(agent_names(Mine())) == {*agent_names(Klondike()), "first", "deep"}
    assert set(agent_names(Harder())) == {*agent_names(Klondike()), "first"}
    assert is_general(Harder())
    register_kit(Mine, Kit())
    assert agent_names(Mine()) == ["random", "generalist", "search", "solver"]


def test_an_extension_brings_back_nothing_of_the_old_rules():
    class Mine(NoTwos):
        pass

    register_kit(Mine, Kit(solver_budget=7), extend=True)
    assert is_general(Mine())


@kernel
def play_no_draws(state, action):
    usual_play(state, action)
    if action == DRAW:
        state[STATUS] = LOST


def test_forward_moves_cannot_hide_a_losing_table_move():
    class NoDraws(Klondike):
        kernels = Klondike.kernels._replace(play=play_no_draws)

    assert NO_TWOS.table_rules.forward_rules == NO_TWOS
    with pytest.warns(UserWarning, match="NoDraws has changed the rules so that the forward move"):
        assert NoDraws().forward_rules == NoDraws()
    game = NoDraws()
    board = game.board(game.observe(game.deal_state(1))[0])
    assert {chance.win_rate.value for chance in analyse_position(game, board, 10)} == {0.0}
    observation, mask = game.observe(game.deal_state(1))
    assert make_agent("search", game, 0, rollouts=40).act(observation, mask) != DRAW


def test_a_critic_gives_no_value_under_other_rules():
    assert hasattr(make_agent("ppo", Klondike(draw=1, moves="forward")), "value")
    assert not hasattr(make_agent("ppo", NO_TWOS), "value")
