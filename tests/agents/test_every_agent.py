"""What every built-in agent promises, in every registered game."""

import functools
import zlib

import numpy as np
import pytest

from solitaire_agents import agent_names, bench, make_agent, on_table
from solitaire_agents.players.episode import Episode
from tests.envs.test_states import twin_deal
from tests.support import GAMES, IDS, VARIANTS, game_of, label, make, pick, play, random_game

# Not `solver`, which sees every card, nor `ppo`, which fits only the options it was released for.
# `generalist` has its own tests, with the card network's.
FAIR = [
    (name, agent)
    for name in IDS
    for agent in agent_names(game_of(name))
    if agent not in ("random", "solver", "ppo", "generalist")
]


def quick(agent, env, seed=0):
    if agent != "search":
        return make_agent(agent, env, seed)
    small = {"positions": 100} if hasattr(env.unwrapped.game, "suits") else {"rollouts": 24}
    return make_agent(agent, env, seed, **small)


@pytest.mark.slow
@pytest.mark.parametrize(("name", "options"), VARIANTS, ids=label)
def test_agents_play_every_option_legally(name, options):
    env = make(name, **options)
    for agent in ("heuristic", "policy", "search"):
        episode = Episode(env, quick(agent, env), 1)
        episode.finish()
        assert episode.actions and not (episode.illegal_moves or episode.message)


@pytest.mark.parametrize(("name", "agent"), FAIR)
def test_moves_stay_legal_when_ignored(name, agent):
    env, rng = make(name).unwrapped, np.random.default_rng(0)
    player, (observation, _) = quick(agent, env), env.reset(options={"deal": 1})
    for step in range(25):
        mask = env.action_masks()
        action = player.act(observation, mask)
        assert action is None or mask[action]
        ignored = action is None or step % 4 == 0
        observation, _, over, _, _ = env.step(pick(mask, rng) if ignored else action)
        if over:
            break


def opening_moves(agent, env, deal):
    episode = Episode(env, agent, deal)
    episode.finish()
    return list(episode.actions)


@pytest.mark.parametrize("name", [n for n in GAMES if "FreeCell" not in n])
def test_moves_never_depend_on_cards_that_the_table_did_not_show(name):
    env, rng = make(name, max_episode_steps=8), np.random.default_rng(0)
    inner = env.unwrapped

    def plays_a_twin_alike(new_agent):
        moves = opening_moves(new_agent(), env, 1)
        twin = twin_deal(inner, 1, moves, rng)
        assert twin != inner.game.deal_text(1)
        return opening_moves(new_agent(), env, twin) == moves

    def peek(observation, mask):
        return pick(mask, np.random.default_rng(zlib.crc32(inner.get_state())))

    for agent in (agent for game, agent in FAIR if game == name):
        assert plays_a_twin_alike(functools.partial(quick, agent, env)), agent
    assert not plays_a_twin_alike(lambda: make_agent(peek, env))


@pytest.mark.parametrize(("name", "agent"), [case for case in FAIR if "Suit" not in case[0]])
def test_garbage_gets_a_move_or_a_value_error(name, agent):
    env, rng = make(name), np.random.default_rng(0)
    player, high = quick(agent, env), env.observation_space.high
    cases = [
        (high, np.ones(env.action_space.n, bool)),
        (0 * high, np.ones(env.action_space.n, bool)),
    ]
    for observation, info in random_game(env, 0, 30):
        places = rng.integers(len(high), size=rng.choice([1, 3, 50]))
        observation[places] = rng.integers(high[places].astype(int) + 1)
        cases.append(
            (observation, (info["action_mask"] > 0) | (rng.random(env.action_space.n) < 0.01))
        )
    for observation, mask in cases:
        try:
            action = player.act(observation, mask)
        except ValueError as error:
            assert str(error)
        else:
            assert action is None or 0 <= action < len(mask)


@pytest.mark.parametrize("name", IDS)
def test_probabilities_cover_the_legal_moves_alone(name):
    env = make(name)
    agent = make_agent("policy", env)
    for observation, info in list(random_game(env, 0, 10))[:-1]:
        chances = agent.probabilities(observation, info["action_mask"])
        assert chances[info["action_mask"] > 0].sum() == pytest.approx(1)


@pytest.mark.slow
@pytest.mark.parametrize("name", GAMES)
def test_the_policy_is_no_weaker_than_the_heuristic_and_that_beats_random_play(name):
    options = {k: v for k, v in game_of(name).forward_rules.options.items() if k != "suits"}
    summary = bench(name, ["random", "heuristic", "policy"], 100, options=options)
    random, heuristic, policy = (
        each.mean_scores["progress"] + each.wins for each in summary.agents
    )
    assert random < heuristic <= policy + 2


@pytest.mark.parametrize("name", GAMES)
def test_a_users_forward_agent_plays_the_table(name):
    table = make(name)
    forward = make_agent("heuristic", table.unwrapped.game.forward_rules)
    assert play(on_table(forward, table), table, 0) == play(
        make_agent("heuristic", table), table, 0
    )
