import numpy as np
import pytest

from solitaire_agents import make_agent
from solitaire_agents.games.klondike import board, simulator
from solitaire_agents.games.klondike.simulator import OUTLOOK
from tests.support import label, make, play, random_game

RULES = [{"draw": draw, "passes": passes} for draw in (1, 3) for passes in (None, 3)]


def win_rate(name, env, deals):
    agent = make_agent(name, env, 0)
    return np.mean([play(agent, env, deal)[0] for deal in range(deals)])


def test_the_heuristic_beats_the_published_ones():
    assert win_rate("heuristic", make("KlondikeForward-v0"), 400) > 0.19
    assert win_rate("heuristic", make("KlondikeForwardDrawOne-v0"), 200) > 0.55


@pytest.mark.slow
def test_search_improves_on_its_own_scorer():
    env = make("KlondikeForward-v0")
    assert (
        win_rate("search:rollouts=200", env, 150) > win_rate("search:rollouts=0", env, 150) + 0.02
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
def test_the_board_has_the_engines_moves(options):
    env = make("KlondikeForward-v0", **options)
    as_moves = simulator.simulator_of(env.unwrapped.game).moves
    node, world, moves = (np.zeros(size, np.int64) for size in (board.NODE_SIZE, OUTLOOK, 157))
    for deal in range(25):
        for observation, info in list(random_game(env, deal))[:-1]:
            simulator.read(node, world, observation)
            listed = set(moves[: simulator.legal(node, world, moves)].tolist()) - {board.DRAW}
            assert listed == set(as_moves[np.flatnonzero(info["action_mask"][:-1])].tolist())
