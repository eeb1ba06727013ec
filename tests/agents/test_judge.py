import json
from itertools import islice

import numpy as np
import pytest
import typer

from solitaire_agents import make_agent
from solitaire_agents.engine.simulator import WINS
from solitaire_agents.kit import kit_for
from solitaire_agents.learning import judging
from solitaire_agents.network.archive import read_archive
from solitaire_agents.network.catalog import shipped_archive
from solitaire_agents.planning.guide import guide_for
from solitaire_agents.planning.judge import chance_of, judge_for
from solitaire_agents.planning.rollouts import evaluate, new_stack
from tests.support import game_of, label, make, random_game


def court(game):
    """A simulator, a desk with room for the judge's work, and the shipped judge."""
    standing = kit_for(game)._standing
    simulator, desk = guide_for(game, shipped_archive("policy", game))
    desk = desk._replace(world=np.zeros(len(desk.world) + standing.space, np.int64))
    return simulator, desk, judge_for(standing, shipped_archive("judge", game))


@pytest.mark.parametrize("draw", [1, 3])
def test_the_judge_reads_no_unseen_card_and_keeps_to_its_rows(draw):
    env = make("KlondikeForward-v0", draw=draw)
    game = env.unwrapped.game
    (simulator, desk, _), standing = court(game), kit_for(game)._standing
    node, rows = simulator.blank.copy(), np.zeros(2 * standing.most_rows, np.int64)
    for deal in range(10):
        for observation, _ in random_game(env, deal):
            described = set()
            for sample in range(3):
                simulator.enter(node, desk.world, game.sample_state(observation, sample))
                total = standing.describe(node, desk.world, rows)
                described.add(tuple(rows[:total]))
            assert len(described) == 1
            assert total <= standing.most_rows
            assert 0 <= rows[:total].min() <= rows[:total].max() < standing.rows


@pytest.mark.parametrize("draw", [1, 3])
def test_the_shipped_judge_foresees_how_rollouts_end(draw):
    game = game_of("KlondikeForward-v0", draw=draw)
    simulator, desk, judge = court(game)
    stack, node = new_stack(simulator, kit_for(game).search, judge), simulator.blank.copy()
    results, no_moves = [], np.full((1, 1), -1)
    for deal in range(30):
        simulator.enter(node, desk.world, game.deal_state(deal))
        results.append([chance_of(judge, node, desk.world, judge.rows[0])])
        for horizon in (2, 0):
            values = np.empty((200, 1))
            roots = np.tile(node, (len(values), 1))
            evaluate(desk, stack, roots, no_moves, deal, 0, WINS, horizon, values)
            results[-1].append(values.mean())
    at_once, cut_short, played_out = np.transpose(results)
    assert np.corrcoef(at_once, played_out)[0, 1] > 0.8
    assert np.abs(cut_short - played_out).mean() < 0.06
    assert (cut_short != played_out).any()


def test_a_new_judge_learns():
    game, rng = game_of("KlondikeForward-v0"), np.random.default_rng(0)
    standing = kit_for(game)._standing
    weights = judging.new_weights(standing, 32, rng)
    errors = list(islice(judging.improve(weights, game, standing, 1000, rng), 100))
    assert np.mean(errors[-20:]) < 0.85 * np.mean(errors[:5])


def test_the_trainer_writes_a_judge_and_overwrites_nothing(tmp_path):
    out, env = tmp_path / "judge.npz", "KlondikeForward-v0"
    judging.main(out, env, 256)
    with np.load(out) as saved:
        assert "--games 256" in json.loads(saved["description"].tobytes())["command"]
    assert judge_for(kit_for(game_of(env))._standing, read_archive(out)).network.blocks
    for arguments, cause in [
        ((out, env), "must be a new file"),
        ((tmp_path / "other.npz", "Golf-v0"), "has no judge"),
    ]:
        with pytest.raises(typer.BadParameter, match=cause):
            judging.main(*arguments)


@pytest.mark.parametrize("options", [{}, {"draw": 1}, {"passes": 3}], ids=label)
def test_a_benchmark_would_notice_a_new_judge_where_one_plays(options):
    env = make("KlondikeForward-v0", **options)
    digest = shipped_archive("judge", env.unwrapped.game).digest()
    assert (digest in make_agent("search", env, 0).fingerprint) == ("passes" not in options)
