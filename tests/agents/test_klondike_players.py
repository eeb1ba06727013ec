import numpy as np
import pytest
from solitaire_agents.games.klondike.scorer import SURVEY, new_scratch
from solitaire_agents.games.klondike.scorer_training import new_table, train_scorer

from solitaire_agents import make_agent
from solitaire_agents.games.klondike import board, lanes
from solitaire_envs.compiled import kernel
from tests.envs.test_states import with_unseen_cards_permuted
from tests.support import label, make, pick, play, random_game

RULES = [{"draw": draw, "passes": passes} for draw in (1, 3) for passes in (None, 3)]


def win_rate(name, env, deals):
    agent = make_agent(name, env, 0)
    return np.mean([play(agent, env, deal)[0] for deal in range(deals)])


def test_the_heuristic_beats_the_published_ones():
    assert win_rate("heuristic", make("KlondikeForward-v0"), 400) > 0.19
    assert win_rate("heuristic", make("KlondikeForwardDrawOne-v0"), 200) > 0.55


def test_search_improves_on_its_own_scorer():
    env = make("KlondikeForward-v0")
    assert (
        win_rate("search:rollouts=100", env, 120) > win_rate("search:rollouts=0", env, 120) + 0.03
    )


@pytest.mark.parametrize("options", RULES, ids=label)
@pytest.mark.parametrize("name", ["heuristic", "search:rollouts=40"])
def test_table_and_forward_games_end_alike(name, options):
    table, forward = (make("Klondike-v0", moves=moves, **options) for moves in ("table", "forward"))
    for deal in range(5):
        won = [play(make_agent(name, env, deal), env, deal)[0] for env in (table, forward)]
        assert won[0] == won[1]
        assert table.unwrapped.scores()["progress"] == forward.unwrapped.scores()["progress"]


@pytest.mark.parametrize("options", RULES, ids=label)
def test_search_ignores_where_the_unseen_cards_are(options):
    env, other = (make("Klondike-v0", **options).unwrapped for _ in range(2))
    agent, twin = (make_agent("search", env, seed=3, rollouts=60) for _ in range(2))
    rng, (observation, _) = np.random.default_rng(0), env.reset(options={"deal": 1})
    over, moves = False, 0
    while not over and (action := agent.act(observation, env.action_masks())) is not None:
        seen = other.set_state(with_unseen_cards_permuted(env.game, env.get_state(), rng))
        assert twin.act(seen, other.action_masks()) == action
        observation, _, over, _, _ = env.step(action)
        moves += 1
    assert moves > 20


@pytest.mark.parametrize("name", ["heuristic", "search:rollouts=30", "ppo", "solver:budget=2000"])
def test_advice_stays_legal_when_it_is_ignored(name):
    env, rng = make("Klondike-v0", thoughtful=name.startswith("solver")), np.random.default_rng(0)
    agent, (observation, info) = make_agent(name, env, 0), env.reset(options={"deal": 1})
    for step in range(80):
        action = agent.act(observation, env.unwrapped.action_masks())
        assert action is None or info["action_mask"][action]
        ignored = action is None or step % 3 == 0
        observation, _, over, _, info = env.step(
            pick(info["action_mask"], rng) if ignored else action
        )
        if over:
            break


@kernel
def _legal_sets(node, world, survey):
    board.take_survey(node, world, survey)
    return board.legal_sets(node, world, survey)


@pytest.mark.parametrize("options", RULES, ids=label)
def test_the_board_has_the_engines_moves(options):
    env, survey = make("KlondikeForward-v0", **options), new_scratch()[0][SURVEY]
    for deal in range(25):
        for observation, info in list(random_game(env, deal))[:-1]:
            up, across, _ = _legal_sets(*board.read_board(observation), survey)
            cards = info["action_mask"][:156].reshape(52, 3)
            assert [up >> card & 1 for card in range(52)] == cards[:, 0].tolist()
            assert [across >> card & 1 for card in range(52)] == cards[:, 1:].max(axis=1).tolist()


def test_the_scorer_learns_and_a_seed_repeats_it():
    tables, curves = [], []
    for _ in range(2):
        rng = np.random.default_rng(0)
        tables.append(new_table(rng))
        curves.append([wins for _, wins in train_scorer(tables[-1], 1, None, 25_000, rng)])
    assert (tables[0] == tables[1]).all()
    assert curves[0][-1] > curves[0][0] + 0.1


@kernel
def _all_lane_operations(table):
    mixed = lanes.add_scaled(lanes.load(table, 0), lanes.load(table, 1), 0.5)
    lanes.store(table, 2, lanes.gate(mixed, lanes.load(table, 1)))
    return lanes.dot(mixed, lanes.load(table, 2))


def test_compiled_lanes_match_the_plain_ones():
    compiled = np.random.default_rng(0).normal(size=(3, lanes.WIDTH)).astype(np.float32)
    plain = compiled.copy()
    assert _all_lane_operations(compiled) == pytest.approx(
        _all_lane_operations.py_func(plain), 1e-5
    )
    assert compiled == pytest.approx(plain)
