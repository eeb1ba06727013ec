"""The card network: in torch, in NumPy, and as one set of weights for several games."""

import numpy as np
import pytest

pytest.importorskip("sb3_contrib")

import torch
from sb3_contrib import MaskablePPO

from solitaire_agents import bench, make_agent
from solitaire_agents.learning import CardPolicy, SolitaireVecEnv, train
from solitaire_agents.learning.sb3.arrays import arrays_of
from solitaire_agents.learning.sb3.card_network import mixed
from solitaire_agents.network import catalog
from solitaire_agents.network.archive import Archive, read_archive
from solitaire_agents.network.cards import features, table
from solitaire_agents.network.cards.graph import RELATIONS, graph_of
from solitaire_agents.network.player import NetworkAgent
from tests.support import GAMES, make, pick_all, play

SMALL = {"n_steps": 8, "batch_size": 32, "n_epochs": 1, "seed": 0}


def positions(name, moves=20, games=4):
    env, rng = SolitaireVecEnv(name, games, observation="cards"), np.random.default_rng(0)
    env.seed(0)
    observations = env.reset()
    for _ in range(moves):
        observations = env.step(pick_all(env.action_masks(), rng))[0]
    return env, observations, env.action_masks()


@pytest.fixture(scope="module")
def model():
    env = SolitaireVecEnv("Golf-v0", 4, observation="cards")
    shape = {"width": 20, "layers": 2}
    return MaskablePPO(CardPolicy, env, policy_kwargs=shape, learning_rate=0.02, **SMALL).learn(64)


@pytest.mark.parametrize("name", GAMES)
def test_one_set_of_weights_scores_every_game_alike_in_torch_and_in_numpy(model, name):
    env, observations, masks = positions(name)
    policy = CardPolicy(env.observation_space, env.action_space, lambda _: 0, width=20)
    policy.load_state_dict(model.policy.state_dict())
    described = {"policy": "cards", "game": "Game", "options": {"observation": "cards"}}
    agent = NetworkAgent(Archive(described, arrays_of(policy.network)), env.game)
    logits, values = agent.evaluate(observations, masks)
    expected = policy.network.evaluate(observations, masks)
    assert logits[masks] == pytest.approx(expected[0][masks], abs=1e-4)
    assert values == pytest.approx(expected[1], abs=1e-4)
    assert np.ptp(logits[masks]) > 1e-3
    alone = agent.evaluate(observations[-1:], masks[-1:])
    assert alone[0] == pytest.approx(logits[-1:], abs=1e-4)


def test_it_saves_and_loads_as_any_sb3_policy(model, tmp_path):
    model.save(tmp_path / "model")
    agents = {"live": model, "saved": f"sb3:{tmp_path / 'model.zip'}"}
    live, saved = bench("Golf-v0", agents, 10).agents
    assert live.mean_scores == saved.mean_scores and not live.failure
    with pytest.raises(ValueError, match="observation='cards'"):
        MaskablePPO(CardPolicy, make("Golf-v0"))


@pytest.mark.parametrize("name", ["Spider-v0", "Pyramid-v0"])
def test_the_kernels_and_their_gradients_are_plain_torchs(name):
    env, observations, masks = positions(name)
    graph, rng, results = graph_of(env.game, observations, masks), np.random.default_rng(0), []
    starts = [rng.normal(size=(rows, 64)) for rows in (len(graph.owners), len(RELATIONS))]
    for dtype in (torch.float32, torch.float64):  # the second takes the path of a GPU
        inputs = [torch.tensor(start, dtype=dtype, requires_grad=True) for start in starts]
        out = mixed(graph, *inputs)
        out.sin().sum().backward()
        results.append(torch.cat([out.detach(), *(each.grad for each in inputs)]).numpy())
    assert results[0] == pytest.approx(results[1], rel=1e-2, abs=0.02)


def test_each_relation_leads_to_the_cards_that_its_name_says():
    env, observations, masks = positions("FreeCell-v0", games=1)
    graph = graph_of(env.game, observations, masks)
    rows = env.game.views(observations[0])["cards"].astype(int)
    rank, suit, _, _, pile, index, place, _ = rows[rows[:, 4] != 3].T
    red, gap = np.isin(suit, (1, 2)), rank - rank[:, None]
    colour, column = (
        red == red[:, None],
        (pile == 4) & (pile[:, None] == 4) & (index == index[:, None]),
    )
    expected = {
        "under": column & (place == place[:, None] - 1),
        "second over": column & (place == place[:, None] + 2),
        "same rank and colour": (gap == 0) & colour,
        "totalling 13": (rank + 1) + (rank[:, None] + 1) == 13,
        "round the corner": abs(gap) == 12,
        "one up in the other colour": (gap == 1) & ~colour,
        "one down in suit": (gap == -1) & (suit == suit[:, None]),
    }
    for name, related in expected.items():
        weights = torch.zeros(len(RELATIONS), 64)
        weights[list(RELATIONS).index(name)] = 1
        heard = mixed(graph, torch.eye(len(graph.owners), 64), weights).numpy()
        assert (heard[1:, 1 : len(heard)] == related).all(), name


@pytest.mark.parametrize("name", ["Pyramid-v0", "FreeCell-v0", "Crossword-v0"])
def test_covers_and_lines_are_those_of_a_plain_count(name):
    env, observations, _ = positions(name, games=1)
    read = table.new_table(52)
    table.read_table(observations[0], read)
    rank, _, known, _, pile, index, place, above = env.game.views(observations[0])[
        "cards"
    ].T.astype(int)
    rows, columns = pile == 5, pile == 4
    down, along = index - index[:, None], place - place[:, None]
    covers = rows & (rows & (above > 0))[:, None] & (down > 0) & (along >= 0) & (along <= down)
    covers |= columns & columns[:, None] & (down == 0) & (along > 0)
    for column, expected in [(table.OVER, covers), (table.UNDER, covers.T)]:
        assert (read.cards[:, [column]] >> np.arange(52) & 1 == expected).all()
    assert covers.any() == (name != "Crossword-v0")
    pips = known * np.minimum(rank + 1, 10)
    for found, line in zip(read.lines, (index[rows], place[rows]), strict=True):
        assert (found[:, table.PIPS] == np.bincount(line, pips[rows], table.LINES)).all()
        assert (found[:, table.FILLED] == np.bincount(line, minlength=table.LINES)).all()


def test_any_point_of_the_space_stays_inside_the_tables():
    env, _, masks = positions("Spider-v0", moves=0, games=40)
    env.observation_space.seed(0)
    high = env.observation_space.high
    noise = np.stack([high, 0 * high, *(env.observation_space.sample() for _ in range(38))])
    graph = graph_of(env.game, noise, np.ones_like(masks))
    for rows, size in [
        (graph.table_rows, features.NODE_ROWS),
        (graph.node_rows, features.NODE_ROWS),
        (graph.move_rows, features.MOVE_ROWS),
        (graph.move_nodes, len(graph.owners)),
        (graph.relations, graph.slots),
    ]:
        assert 0 <= rows.min() <= rows.max() < size


def test_a_run_plays_any_id_of_its_game_and_guides_the_search(tmp_path):
    settings = {"games": 8, "rollout_steps": 8, "batch_size": 64, "validation_deals": 2}
    options = {"observation": "visible"}
    run = train(tmp_path, "KlondikeForward-v0", options=options, steps=64, **settings)
    assert run.agent.observation == "visible" and run.model.policy.kind == "cards"
    agents = [run, f"search:scorer={run},rollouts=4"]
    for result in bench("Klondike-v0", agents, 1, options={"max_episode_steps": 6}).agents:
        assert (result.mean_moves, result.failure) == (6, None)


def test_distilling_refuses_to_average_a_score_with_other_games(tmp_path):
    with pytest.raises(ValueError, match="KlondikeForwardVegas-v0 plays for vegas"):
        train(
            tmp_path,
            "Golf-v0",
            algo="distil",
            policy="cards",
            other_games="KlondikeForwardVegas-v0",
        )


def test_distilling_teaches_one_network_two_games(tmp_path, monkeypatch):
    settings = {"games": 32, "batch_size": 64, "validation_deals": 30, "learning_rate": 0.005}
    settings |= {"algo": "distil", "policy": "cards", "other_games": "Golf-v0", "steps": 6000}
    run = train(tmp_path, "Pyramid-v0", **settings)
    assert run.history[-1]["Pyramid-v0"] == run.validation_win_rate * 2 - run.history[-1]["Golf-v0"]
    trained, random = bench("Golf-v0", [run, "random"], 60).agents
    assert trained.mean_scores["progress"] > random.mean_scores["progress"] + 0.1

    (run / "best.npz").rename(run / "generalist.npz")
    monkeypatch.setattr(catalog, "_GENERAL_WEIGHTS", run)
    assert bench("Golf-v0", ["generalist"], 60).agents[0].mean_scores == trained.mean_scores
    assert not bench("FreeCell-v0", ["generalist"], 1).agents[0].failure
    small = {"games": 8, "rollout_steps": 8, "batch_size": 64, "validation_deals": 2}
    tuned = train(tmp_path / "tuned", "Crossword-v0", init="generalist", steps=64, **small)
    before, after = (read_archive(p).arrays for p in (run / "generalist.npz", tuned / "best.npz"))
    assert 0 < abs(before["actor.nodes"] - after["actor.nodes"]).max() < 0.01


@pytest.mark.parametrize("observation", ["full", "cards"])
def test_the_generalist_plays_from_the_environments_own_observations(observation):
    env = make("KlondikeForwardDrawOne-v0", observation=observation)
    agent = make_agent("generalist", env)
    assert sum(play(agent, env, deal)[0] for deal in range(12)) >= 6
