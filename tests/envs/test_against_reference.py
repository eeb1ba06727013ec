import json
import random

import numba
import numpy as np
import pytest

from solitaire_agents import make_agent
from solitaire_envs import card_name
from tests.reference import crossword, freecell, golf, klondike, pyramid, spider
from tests.support import GAMES, IDS, VARIANTS, label, make, outside_file, play


def names(plane):
    return {card_name(card) for card in np.flatnonzero(plane)}


def check_klondike_view(env, observation, game):
    views = env.views(observation)
    planes = dict(zip(env.game.layout.fields[0].planes, views["cards"].T, strict=True))
    talon = game.waste + game.stock
    assert names(1 - planes["unseen"]) == game.seen
    assert names(planes["waste"]) == set(game.waste)
    assert names(planes["stock"]) == set(game.stock) & game.seen
    assert names(planes["reachable"]) == game.reachable() & game.seen
    assert names(planes["top"]) == {run[-1] for run in game.up if run}
    assert names(planes["base"]) == {run[0] for run in game.up if run}
    for column in range(7):
        cards = set(game.down[column] + game.up[column])
        assert names(planes[f"column_{column + 1}"]) == cards & game.seen
    for card in np.flatnonzero(planes["stock"] | planes["waste"]):
        assert talon[3 * planes["packet"][card] + planes["slot"][card]] == card_name(card)
    assert views["face_down"].tolist() == [len(down) for down in game.down]
    assert (views["stock"].sum(), views["waste"].sum()) == (len(game.stock), len(game.waste))


def check_crossword_view(env, observation, game):
    views = env.views(observation)
    grid = views["grid"]
    assert {tuple(cell) for cell in np.argwhere(grid[..., 0])} == set(game.grid)
    for cell, card in game.grid.items():
        shown = card_name(4 * grid[cell][3:16].argmax() + grid[cell][16:].argmax())
        assert ("##" if grid[cell][2] else shown) == card
        assert grid[cell][1] == crossword.value(card) % 2
    assert names(views["top"]) == set(game.stock[:1])
    assert names(views["unseen"]) == set(game.stock[1:])
    assert views["odd_lines"].ravel().tolist() == [game.odd(line) for line in crossword.LINES]
    assert views["reserve"].sum() == game.reserve


def check_golf_view(env, observation, game):
    board = env.game.board(observation)
    assert board.columns == game.columns
    assert (board.waste[-1], len(board.stock)) == (game.waste[-1], len(game.stock))


def check_pyramid_view(env, observation, game):
    board = env.game.board(observation)
    places = [card for row in board.columns for card in row]
    assert places == [game.pyramid.get(place, "--") for place in pyramid.PLACES]
    assert board.waste == game.waste
    assert board.stock == [card if card in game.seen else None for card in game.stock]


def check_freecell_view(env, observation, game):
    board = env.game.board(observation)
    assert (sorted(board.columns), set(board.cells)) == (sorted(game.columns), game.cells)
    assert game.forward or board.columns == game.columns


def check_spider_view(env, observation, game):
    board, shown = env.game.board(observation), env.game.thoughtful
    for column, down, up in zip(board.columns, game.down, game.columns, strict=True):
        assert column == (down if shown else [None] * len(down)) + up
    assert board.stock == (game.stock if shown else [None] * len(game.stock))


REFERENCES = {
    "Klondike": (klondike.Klondike, check_klondike_view),
    "Crossword": (crossword.Crossword, check_crossword_view),
    "Golf": (golf.Golf, check_golf_view),
    "Pyramid": (pyramid.Pyramid, check_pyramid_view),
    "FreeCell": (freecell.FreeCell, check_freecell_view),
    "Spider": (spider.Spider, check_spider_view),
}


def compare(env, deal, reward, line=None):
    """Follow `line`, or random moves, in both implementations. Says whether that won."""
    rules, check_view = REFERENCES[type(env.game).__name__]
    game, rng = rules(env.game.deal_text(deal), **env.game.options), random.Random(deal)
    observation, info = env.reset(options={"deal": deal})
    for step in range(len(line) + 1 if line else 200):
        legal = sorted(game.legal())
        assert sorted(map(env.action_name, np.flatnonzero(info["action_mask"]))) == legal
        if step % 5 == 0 or game.over:
            check_view(env, observation, game)
        if game.over:
            break
        move, before = line[step] if line else rng.choice(legal), game.scores()
        game.play(move)
        observation, gain, terminated, _, info = env.step(env.action_id(move))
        assert (terminated, info["is_success"]) == (game.over, game.won)
        assert env.scores() == pytest.approx(game.scores())
        change = 0 if reward == "win" else game.scores()[reward] - before[reward]
        assert gain == pytest.approx(change + (game.won and reward in ("win", "progress")))
    return game.won


@pytest.mark.parametrize(("name", "options"), VARIANTS, ids=label)
def test_random_games(name, options):
    rewards = ["win", *make(name).unwrapped.game.score_names] * 2
    is_slow = numba.config.DISABLE_JIT or numba.config.BOUNDSCHECK
    for deal, reward in enumerate(rewards[-1:] if is_slow else rewards):
        compare(make(name, reward=reward, **options).unwrapped, deal, reward)


@pytest.mark.parametrize(
    "name", [name for name in IDS if name not in ("Spider-v0", "SpiderForward-v0")]
)
def test_winning_lines(name):
    """Random moves almost never reach an endgame."""
    env = make(name).unwrapped
    agent, reward = make_agent("policy", env), env.game.score_names[-1]
    games = ((deal, *play(agent, env, deal)) for deal in range(100))
    deal, actions = next((deal, actions) for deal, won, actions in games if won)
    line = list(map(env.action_name, actions))
    assert compare(make(name, reward=reward).unwrapped, deal, reward, line)


@pytest.mark.parametrize("name", [name for name in GAMES if name[:5] not in ("Klond", "Cross")])
def test_other_programs_wins_replay(name):
    path = outside_file(f"{name.removesuffix('-v0').lower()}_solutions.jsonl", "games")
    for number, line in enumerate(path.read_text().splitlines()):
        win = json.loads(line)
        env = make(name, strict=True, **win["options"])
        env.reset(options={"deal": win["deal"]})
        steps = [env.step(env.unwrapped.action_id(move)) for move in win["moves"]]
        assert steps[-1][4]["is_success"]
        if number % 40 == 0:
            assert compare(env.unwrapped, win["deal"], "progress", win["moves"])
