import numpy as np
import pytest

from solitaire_agents import make_agent
from solitaire_agents.engine.simulator import SHOWED
from solitaire_agents.games.klondike import board, simulator, ways_out
from solitaire_agents.games.klondike.simulator import OUTLOOK
from solitaire_agents.network.encoder import encoder_for
from solitaire_agents.planning.rollouts import Terms, new_stack, play_out
from solitaire_agents.planning.values import no_value_network
from tests.support import label, make, play, random_game

RULES = [{"draw": draw, "passes": passes} for draw in (1, 3) for passes in (None, 3)]


def win_rate(name, env, deals):
    agent = make_agent(name, env, 0)
    return np.mean([play(agent, env, deal)[0] for deal in range(deals)])


def test_the_heuristic_beats_the_published_ones():
    assert win_rate("heuristic", make("KlondikeForward-v0"), 400) > 0.19
    assert win_rate("heuristic", make("KlondikeForwardDrawOne-v0"), 200) > 0.55


@pytest.mark.heavy
def test_search_improves_on_its_own_network():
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


def positions_to_plan_from(options):
    """A search, and roots from random games, each of which has just been read into its world."""
    env = make("KlondikeForward-v0", **options)
    agent = make_agent("search", env)
    for deal in range(4):
        for observation, info in list(random_game(env, deal, 40))[:-1:4]:
            node, mask = agent._read(observation), info["action_mask"] > 0
            yield agent, agent.guidance.guide, agent._root(observation, node, mask)


def end_of(guide, node, moves):
    node, legal, key = node.copy(), np.zeros(157, np.int64), np.zeros(5, np.int64)
    for move in moves:
        assert move in legal[: simulator.legal(node, guide.context.world, legal)]
        outcome = simulator.play(node, guide.context.world, move)
    simulator.key(node, guide.context.world, key)
    return outcome, tuple(key)


@pytest.mark.parametrize("options", RULES, ids=label)
def test_a_line_shows_its_card_as_early_as_it_can_and_the_rest_may_follow(options):
    postponed = 0
    for agent, guide, root in positions_to_plan_from(options):
        node, lines = root.node, agent._lister.likeliest(agent._lister.start(root), 8)
        ends = [end_of(guide, node, line.urgent) for line in lines]
        assert len(set(ends)) == len(lines)
        assert all(outcome & SHOWED for outcome, _ in ends)
        for line in lines:
            rest = list(line.moves[::-1])
            for move in line.urgent:
                rest.remove(move)
            if line.moves.count(board.DRAW) < 2:
                whole = end_of(guide, node, [*line.urgent, *rest[::-1]])
                assert whole[1] == end_of(guide, node, line.moves)[1]
            postponed += len(rest)
    assert postponed


@pytest.mark.parametrize("draw", [1, 3])
def test_a_likelier_line_may_go_first_if_the_best_can_still_follow(draw):
    found = 0
    for agent, guide, root in positions_to_plan_from({"draw": draw}):
        node, lines = root.node, agent._lister.likeliest(agent._lister.start(root), 8)
        for best in lines:
            for rival in agent._lister.rivals(best, lines):
                assert rival.cost < best.cost
                assert rival.moves[: len(rival.urgent)] == rival.urgent
                assert set(best.moves) <= set(rival.moves)
                end_of(guide, node, rival.moves)
                found += 1
    assert found


@pytest.mark.parametrize("draw", [1, 3])
def test_remembered_orders_of_moves_are_the_networks_own(draw):
    # With limited passes, the order of the stock that has shown is part of what is known.
    for agent, guide, root in positions_to_plan_from({"draw": draw, "passes": 3}):
        values, terms = np.empty((2, 30, 2)), Terms(5, 3, 0.7, progress=0.5)
        for caches, out in zip((True, False), values, strict=True):
            stack = new_stack(guide.simulator, agent._settings, caches)
            roots, lines = np.tile(root.node, (30, 1)), np.full((2, 1), -1)
            play_out(guide.context, stack, terms, no_value_network(), roots, lines, 0, out)
        assert (values[0] == values[1]).all()


def test_a_move_is_described_by_the_base_that_it_works_toward():
    env, goals = make("KlondikeForwardDrawOne-v0"), set()
    encoder = encoder_for(env.unwrapped.game, 4)
    features, column = encoder.features, len(ways_out.MOVE_SIZES) - 12
    first = features.first_rows[len(features.position_sizes) + column]
    for deal in range(40):
        observation, info = env.reset(options={"deal": deal})
        cards = env.unwrapped.views(observation)["cards"]
        planes = dict(zip(env.unwrapped.game.layout.fields[0].planes, cards.T, strict=True))
        actions = np.flatnonzero(info["action_mask"])
        encoded = encoder.encode(observation[None], 0 * actions, actions)
        for action, rows in zip(
            actions[~encoded.dropped], encoded.moves[~encoded.dropped], strict=True
        ):
            depth, steps = divmod((rows[column] - first) % sum(features.move_sizes) // 2, 6)
            card, goals = action // 3, goals | {(depth > 0, steps)}
            if planes["base"][card]:
                assert (depth, steps) == (1 + planes["depth"][card], 0)
            elif action % 3 and card >= 4:
                children = [(card ^ suit) - 4 for suit in (1, 2)]
                waiting = [1 + planes["depth"][c] for c in children if planes["base"][c]]
                assert not waiting or (depth, steps) == (max(waiting), 1)
    assert {(True, 1), (True, 2), (True, 3), (False, 1)} <= goals


def test_a_narrowed_mask_changes_the_searchs_plan_and_not_just_its_move():
    env = make("KlondikeForward-v0")
    agent, moves = (
        make_agent("search:rollouts=100", env, 0),
        simulator.simulator_of(env.unwrapped.game).moves,
    )
    for deal in range(30):
        observation, info = env.reset(options={"deal": deal})
        mask = (info["action_mask"] > 0) & (np.arange(157) % 3 == 0)
        mask[np.flatnonzero(info["action_mask"])[-1]] = True
        allowed = np.isin(np.arange(157), moves[mask])
        plan = agent._decide(agent._root(observation, agent._read(observation), mask)).plan
        assert allowed[list(plan[:1])].all()


@pytest.mark.parametrize("options", RULES, ids=label)
def test_the_board_has_the_engines_scores_and_fills_a_state_with_its_sample(options):
    env = make("KlondikeForward-v0", **options)
    game = env.unwrapped.game
    reduced, world = simulator.simulator_of(game), np.zeros(OUTLOOK, np.int64)
    node, again = reduced.blank.copy(), reduced.blank.copy()
    assert reduced.score_kernel("standard") is None
    for deal in range(4):
        for observation, _ in list(random_game(env, deal))[:-1:3]:
            state = game.sample_state(observation, deal)
            reduced.read(node, world, observation)
            for name in ("progress", "vegas"):
                real = game.kernels.score(state, game.score_names.index(name))
                assert board.is_won(node, world) or reduced.score_kernel(name)(node, world) == real
            reduced.arrange(node, world, deal, 5)
            reduced.fill(node, world, state)
            assert (game.observe(game.check_state(state))[0] == observation).all()
            entered = np.zeros_like(world)
            reduced.enter(again, entered, state)
            under = [card for card in range(52) if entered[board.DEPTH + card]]
            assert (entered[under] == world[under]).all()
            talon = slice(board.TALON_AT, board.TALON_AT + int(node[board.PLACES]).bit_length())
            assert (entered[talon] == world[talon]).all()
