"""The share of choices that keep a game winnable, against a count made move by move."""

import functools
from collections import Counter

import numpy as np
import pytest

from solitaire_agents import bench, grade, make_agent, solve_position
from solitaire_agents.benchmark import losses
from solitaire_agents.benchmark.grading import _share
from solitaire_agents.benchmark.records import read_records
from tests.support import make

GOLF = "Solitaire/Golf-v0"


def test_the_shares_match_a_count_by_hand(tmp_path):
    bench(GOLF, ["random"], 6, tmp_path)
    env = make("Golf-v0").unwrapped
    policy, rows = make_agent("policy", env), []

    @functools.cache
    def keeps(action):
        twin = env.copy()
        won = twin.step(action)[4]["is_success"]
        return won or solve_position(env.game, twin.get_state()).verdict == "winnable"

    for record in read_records(tmp_path)[1]:
        observation = env.reset(options={"deal": record.deal})[0]
        for action in map(env.action_id, record.moves):
            keeps.cache_clear()
            good = [keeps(each) for each in env.action_masks().nonzero()[0].tolist()]
            if any(good) and not all(good):
                choice = policy.act(observation, env.action_masks())
                rows.append([keeps(action), np.mean(good), keeps(choice)])
            observation = env.step(action)[0]
    result = grade(tmp_path, "random")
    shares = [result.kept, result.baselines["random"], result.baselines["policy"]]
    assert result.choices == len(rows) > 3
    assert [share.value for share in shares] == pytest.approx(np.mean(rows, axis=0))
    assert grade(tmp_path, deals=3).games == 3
    assert grade(tmp_path, budget=1).undecided > result.undecided == 0


def test_the_endings_match_a_count_move_by_move(tmp_path):
    bench(GOLF, ["heuristic"], 10, tmp_path)
    game, expected, risks = make("Golf-v0").unwrapped.game, Counter(), []

    def can_win(state, *actions):
        for action in actions:
            state = game.step_states([state], [action]).states[0]
        return solve_position(game, state).verdict == "winnable"

    for record in read_records(tmp_path)[1]:
        state, actions = game.deal_state(record.deal), map(game.action_id, record.moves)
        if record.result == "won" or not can_win(state):
            expected[losses.WON if record.result == "won" else losses.BAD_DEAL] += 1
            continue
        while can_win(state, action := next(actions)):
            state = game.step_states([state], [action]).states[0]
        for count in (40, 400):
            samples = game.sample_states([game.observe(state)[0]] * count, record.number)
            if len(winnable := list(filter(can_win, samples))) >= 10:
                break
        risks.append(np.mean([not can_win(each, action) for each in winnable]))
        assert losses.risk_of(game, state, action, None, record.number) == pytest.approx(risks[-1])
    bands = losses.UNLUCKY, losses.UNLIKELY, losses.LIKELY, losses.CERTAIN
    expected.update(bands[band] for band in np.digitize(risks, [0.1, 0.5, 1]))
    assert losses.count_endings(tmp_path) == expected and len(expected) > 2
    assert losses.count_endings(tmp_path, deals=4, budget=1)[losses.UNDECIDED] > 0
    bench(GOLF, {"idle": lambda observation, mask: None}, 10, tmp_path / "idle")
    bad = expected[losses.BAD_DEAL]
    assert losses.count_endings(tmp_path / "idle") == {
        losses.BAD_DEAL: bad,
        losses.STOPPED: 10 - bad,
    }


def test_a_risk_that_the_solver_cannot_decide_is_not_called_certain():
    game = make("Golf-v0").unwrapped.game
    state = game.deal_state(0)
    assert losses.risk_of(game, state, game.observe(state)[1].argmax(), 1, 0) is None


def test_a_move_in_a_hopeless_position_is_not_called_a_blunder():
    game = make("Golf-v0").unwrapped.game
    hopeless = [game.deal_state(0)]
    for _ in range(12):
        hopeless = game.step_states(hopeless, [game.action_id("draw")]).states
    assert losses.risk_of(game, hopeless[0], game.action_id("draw"), None, 0) is None


def test_the_interval_allows_for_games_that_differ():
    rng, covered = np.random.default_rng(0), 0
    for _ in range(400):
        choices = rng.integers(5, 40, 40)
        share = _share(rng.binomial(choices, rng.beta(3, 1, 40)).astype(float), choices)
        covered += share.low < 0.75 < share.high
    assert 0.92 < covered / 400 < 0.98
