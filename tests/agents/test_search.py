"""The search under any network, its values, its objective and its options."""

import pickle
import shutil

import numpy as np
import pytest

from solitaire_agents import make_agent
from solitaire_agents.games.klondike.value_features import FEATURES
from solitaire_agents.network.archive import read_archive, write_archive
from solitaire_agents.network.catalog import shipped_files
from solitaire_agents.planning.lines import padded
from solitaire_agents.planning.rollouts import Terms
from tests.support import GAMES, game_of, label, make, play, random_game

FORWARD, SPIDER = "KlondikeForward-v0", "SpiderForwardOneSuit-v0"
ONE_PASS = "policy-draw1-limited"


class Stranger:
    """`policy` through the protocol alone. It notes the size of each batch."""

    def __init__(self, env, values=None):
        self.policy, self.values = make_agent("policy", env.unwrapped.game.forward_rules), values
        self.batches = []

    def evaluate(self, observations, masks):
        self.batches.append(len(masks))
        logits = self.policy.evaluate(observations, masks)[0]
        return logits, self.values and self.values(observations)


def shipped(name, env_id, stem):
    return next(file for file in shipped_files(name, game_of(env_id)) if file.stem == stem)


def games(env, deals, name="search", **options):
    agent = make_agent(name, env, 0, **options)
    return [play(agent, env, deal)[1] for deal in range(deals)]


@pytest.mark.parametrize(
    ("name", "options"),
    [(FORWARD, {}), ("KlondikeDrawOne-v0", {}), ("Golf-v0", {}), ("Pyramid-v0", {})],
    ids=label,
)
def test_a_network_plays_the_same_games_through_the_protocol_as_compiled(name, options):
    env = make(name, **options)
    stranger, compiled = Stranger(env), games(env, 2, rollouts=100)
    assert games(env, 2, rollouts=100, scorer=stranger, evaluations=10**7) == compiled
    assert games(env, 2, rollouts=0) != compiled
    assert np.mean(stranger.batches) > 3


@pytest.mark.parametrize("options", [{}, {"passes": 3}], ids=label)
def test_naming_the_default_scorer_changes_nothing(options):
    env = make(FORWARD, **options)
    file = shipped("policy", FORWARD, "policy-draw3-limited" if options else "policy-draw3")
    default = games(env, 3, rollouts=100)
    for scorer in (file, make_agent("policy", env)):
        assert games(env, 3, rollouts=100, scorer=scorer) == default


@pytest.mark.parametrize("name", GAMES)
def test_any_network_guides_every_game_within_its_evaluations(name):
    env = make(name, **({"suits": 1} if "Spider" in name else {}))
    stranger = Stranger(env, lambda observations: np.zeros(len(observations)))
    agent = make_agent("search", env, 0, scorer=stranger, evaluations=6000)
    assert max(stranger.batches) > 1
    stranger.batches.clear()
    play(agent, env, 1)
    assert 0 < sum(stranger.batches) <= 6000


def test_a_networks_values_cut_rollouts_short_and_steer_the_search():
    env = make("Golf-v0", reward="win")
    stock = env.unwrapped.game.layout.size
    blind = Stranger(env)
    guided = [
        Stranger(env, lambda seen, sign=sign: 0.5 + sign * np.sin(seen @ np.arange(stock)) / 2)
        for sign in (1, -1)
    ]
    played = [games(env, 2, rollouts=100, scorer=network) for network in (blind, *guided)]
    assert played[1] != played[2]
    assert sum(guided[0].batches) < 0.6 * sum(blind.batches)
    assert games(env, 2, rollouts=100, scorer=guided[0], value_network=False) == played[0]


def test_a_scorer_changes_spiders_play_and_rollouts_need_none():
    env = make("SpiderForwardTwoSuits-v0")
    plain = games(env, 1, positions=200)
    assert games(env, 1, positions=200, rollouts=24) != plain
    assert games(env, 1, positions=200, rollouts=24, scorer="policy") != plain


@pytest.mark.parametrize("name", [FORWARD, "Golf-v0", "FreeCellForward-v0", SPIDER])
def test_evaluate_prefers_the_move_that_it_plays_and_leaves_its_game_alone(name):
    env, options = make(name), {"positions": 200} if name == SPIDER else {"rollouts": 60}
    seen = list(random_game(env, 3, 12))[:-1:3]
    observations, masks = map(
        np.array, zip(*[(o, i["action_mask"] > 0) for o, i in seen], strict=True)
    )
    agent = make_agent("search", env, 5, **options)
    logits, values = agent.evaluate(observations, masks)
    assert (np.isfinite(logits) == masks).all() and values.shape == (len(masks),)
    for observation, mask, row in zip(observations, masks, logits, strict=True):
        assert make_agent("search", env, 5, **options).act(observation, mask) == row.argmax()
    assert play(agent, env, 0) == play(make_agent("search", env, 5, **options), env, 0)


@pytest.mark.parametrize(
    ("options", "error"),
    [({"reward": "win"}, 0.12), ({}, 0.15), ({"reward": "vegas", "passes": 3}, 14)],
    ids=label,
)
def test_the_estimate_is_the_reward_that_real_games_go_on_to_earn(options, error):
    env = make(FORWARD, **options)
    game, policy = env.unwrapped.game, make_agent("policy", env.unwrapped.game)
    observation, info = env.reset(options={"deal": 2})
    searcher, mask = make_agent("search:rollouts=0", env, 0), info["action_mask"] > 0
    estimates = []
    for seed in range(16):
        searcher.reseed(seed)
        estimates.append(searcher.evaluate(observation[None], mask[None])[1][0])
    earned = 0.0
    for seed in range(150):
        env.reset(seed=0)
        seen, over = env.unwrapped.set_state(game.sample_state(observation, seed)), False
        while not over:
            seen, reward, over, *_ = env.step(policy.act(seen, env.unwrapped.action_masks()))
            earned += reward / 150
    assert earned > 2 * error and abs(np.mean(estimates) - earned) < error


def test_for_dollars_it_sends_more_cards_home_in_games_that_cannot_be_won():
    def dollars(reward):
        env = make(FORWARD, draw=1, passes=1, thoughtful=True, reward=reward)
        agent = make_agent("search", env, 0, scorer=shipped("policy", FORWARD, ONE_PASS))
        for deal in range(6):
            play(agent, env, deal)
            yield env.unwrapped.scores()["vegas"]

    gains = np.subtract(list(dollars("vegas")), list(dollars("win")))
    assert gains.min() >= 0 and gains.sum() >= 15


@pytest.mark.parametrize("name", ["KlondikeForwardVegas-v0", "KlondikeForwardVegasDrawOne-v0"])
def test_the_vegas_ids_have_values_in_dollars(name):
    env = make(name)
    file = shipped("judge", name, f"judge-draw{env.unwrapped.game.draw}-vegas")
    default = games(env, 2, rollouts=100)
    assert default == games(env, 2, rollouts=100, value_network=file)
    assert default != games(env, 2, rollouts=100, value_network=False)


@pytest.mark.parametrize("name", [FORWARD, SPIDER])
def test_a_reward_that_it_cannot_play_for_is_objected_to(name):
    with pytest.warns(UserWarning, match="cannot play for the reward 'standard'"):
        make_agent("search:rollouts=0", make(name, reward="standard"))


@pytest.mark.parametrize("draw", [1, 3])
def test_the_value_network_reads_no_unseen_card_and_keeps_to_its_rows(draw):
    env = make(FORWARD, draw=draw)
    game, (simulator, context) = env.unwrapped.game, make_agent("search", env).guidance.guide
    node, rows = simulator.blank.copy(), np.zeros(2 * FEATURES.most_rows, np.int64)
    for deal in range(10):
        for observation, _ in random_game(env, deal):
            described = set()
            for sample in range(3):
                simulator.enter(node, context.world, game.sample_state(observation, sample))
                total = FEATURES.describe(node, context.world, rows)
                described.add(tuple(rows[:total]))
            assert len(described) == 1
            assert total <= FEATURES.most_rows
            assert 0 <= rows[:total].min() <= rows[:total].max() < FEATURES.rows


@pytest.mark.parametrize("draw", [1, 3])
def test_the_shipped_value_network_foresees_how_rollouts_end(draw):
    env = make(FORWARD, draw=draw)
    agent, results = make_agent("search", env), []
    for deal in range(30):
        observation, info = env.reset(options={"deal": deal})
        root = agent._root(observation, agent._read(observation), info["action_mask"] > 0)
        terms = [Terms(deal, 30, 0.7, horizon) for horizon in (1, 0)]
        results.append([agent._play_out(root, padded([()]), each, 0, 100).mean() for each in terms])
    cut_short, played_out = np.transpose(results)
    assert np.corrcoef(cut_short, played_out)[0, 1] > 0.8
    assert 0 < np.abs(cut_short - played_out).mean() < 0.08


def test_a_value_file_that_does_not_fit_is_refused(tmp_path):
    files = {
        FORWARD: shipped("judge", FORWARD, "judge-draw3"),
        SPIDER: shipped("evaluation", SPIDER, "evaluation-one-suit"),
    }
    for name, file in files.items():
        description, arrays = archive = read_archive(file)
        for change, cause in [
            ({"description": description | {"features": 7}}, "version 7 of the features"),
            ({"description": description | {"game": "Golf"}}, "is for Golf"),
            ({"description": description | {"reward": "vegas"}}, "estimates the reward 'vegas'"),
            ({"arrays": {key: array[:-1] for key, array in arrays.items()}}, "damaged"),
        ]:
            write_archive(tmp_path / "changed.npz", archive._replace(**change))
            with pytest.raises(ValueError, match=cause):
                make_agent("search", make(name), value_network=tmp_path / "changed.npz")
    for name, options, cause in [
        (SPIDER, {"evaluation": files[FORWARD]}, "is for Klondike, not Spider"),
        (SPIDER, {"evaluation": shipped("policy", SPIDER, "policy-one-suit")}, "holds no value"),
        (FORWARD, {"scorer": files[FORWARD]}, "give it as value_network"),
        ("Golf-v0", {"value_network": files[FORWARD]}, "reads no value network"),
        (FORWARD, {"value_network": True}, "a file, a run folder or false, not True"),
        (FORWARD, {"evaluations": 500}, "set rollouts instead"),
    ]:
        with pytest.raises(ValueError, match=cause):
            make_agent("search", make(name), **options)
    with pytest.warns(UserWarning, match="learned with draw=3, not 1"):
        make_agent("search", make(FORWARD, draw=1), value_network=files[FORWARD])
    with pytest.warns(UserWarning, match="learned with passes=None, not 1"):
        make_agent("search", make(FORWARD, passes=1), value_network=files[FORWARD])


def test_a_runs_values_are_left_out_under_another_limit_on_passes():
    policy = read_archive(shipped("policy", FORWARD, "policy-draw3"))
    values = read_archive(shipped("judge", FORWARD, "judge-draw3")).arrays | {"version": np.ones(1)}
    run = policy._replace(arrays=policy.arrays | {f"value.{k}": v for k, v in values.items()})
    with pytest.warns(UserWarning, match="not used: it learned with passes=None, not 3"):
        assert not make_agent("search", make(FORWARD, passes=3), scorer=run).guidance.has_values


def test_a_given_value_network_is_the_one_that_plays(tmp_path):
    env, file = make(FORWARD), shipped("judge", FORWARD, "judge-draw3")
    shutil.copy(file, tmp_path / "same.npz")
    archive = read_archive(file)
    flipped = archive.arrays | {"actor.out.weight": -archive.arrays["actor.out.weight"]}
    write_archive(tmp_path / "flipped.npz", archive._replace(arrays=flipped))
    default = games(env, 2, rollouts=100)
    assert games(env, 2, rollouts=100, value_network=tmp_path / "same.npz") == default
    assert games(env, 2, rollouts=100, value_network=tmp_path / "flipped.npz") != default


def test_a_pickled_search_keeps_its_options():
    env = make(SPIDER)
    agent = make_agent("search:positions=50", env, 0)
    assert play(pickle.loads(pickle.dumps(agent)), env, 0) == play(agent, env, 0)


def test_a_network_is_shown_the_kind_of_observation_that_it_asks_for():
    env, sizes = make(FORWARD), set()

    class Cards:
        observation = "cards"

        def evaluate(self, observations, masks):
            sizes.add(observations.shape[1])
            return np.zeros(masks.shape), None

    assert games(env, 1, rollouts=30, scorer=Cards())[0]
    assert sizes == {make(FORWARD, observation="cards").observation_space.shape[0]}
