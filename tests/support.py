"""What many tests need: environments, random games, and other processes."""

import os
import subprocess
import sys
import time
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

import solitaire_envs

ROOT = Path(__file__).parent.parent
IDS = [name.removeprefix("Solitaire/") for name in solitaire_envs.env_ids()]
CLI = [sys.executable, "-m", "solitaire_agents.cli"]

KLONDIKE_OPTIONS = [
    {"draw": draw, "passes": passes, "moves": moves, "thoughtful": thoughtful}
    for draw in (1, 3)
    for passes in (None, 1, 3)
    for moves in ("table", "forward")
    for thoughtful in (False, True)
]
CROSSWORD_OPTIONS = [
    {"reserve": reserve, "spaced_faces": spaced, "leftovers": leftovers}
    for reserve, spaced in ((True, False), (True, True), (False, False))
    for leftovers in (False, True)
]
VARIANTS = [("Klondike-v0", options) for options in KLONDIKE_OPTIONS]
VARIANTS += [("Crossword-v0", options) for options in CROSSWORD_OPTIONS]
VARIANTS += [
    ("Golf-v0", {"wrap": True}),
    ("Golf-v0", {"queens_on_kings": False, "thoughtful": True}),
    ("Pyramid-v0", {"passes": 1}),
    ("Pyramid-v0", {"passes": None, "clear_all": True}),
    ("Pyramid-v0", {"clear_all": True, "thoughtful": True}),
    ("FreeCell-v0", {"cells": 2}),
    ("FreeCellForward-v0", {"cells": 0}),
    ("FreeCellForward-v0", {"cells": 3, "patience": 4}),
    ("SpiderOneSuit-v0", {"relaxed": True, "thoughtful": True}),
    ("SpiderForwardTwoSuits-v0", {"relaxed": True, "patience": 4}),
]
# A newly registered id is covered unasked, and so is a new game.
VARIANTS += [(name, {}) for name in IDS if not name.startswith(("Klondike", "Crossword"))]
GAMES = list({gym.spec(f"Solitaire/{name}").kwargs["game"]: name for name in IDS[::-1]}.values())
"""The first id of each game."""


def label(value):
    """A readable test id for a dict of options."""
    return "-".join(map(str, value.values())) if isinstance(value, dict) else None


def make(name, **options):
    return gym.make(f"Solitaire/{name}", **options)


def game_of(name, **options):
    return solitaire_envs.make_game(f"Solitaire/{name}", **options)


def make_vec(name, games, **options):
    return gym.make_vec(f"Solitaire/{name}", games, **options)


def pick(mask, rng):
    return int(rng.choice(np.flatnonzero(mask)))


def pick_all(masks, rng):
    return (masks + rng.random(masks.shape)).argmax(axis=1)


def random_game(env, deal, steps=150):
    """Yields the observation and info of each position in a random game, the last included."""
    rng = np.random.default_rng(deal)
    observation, info = env.reset(options={"deal": deal})
    yield observation, info
    for _ in range(steps):
        observation, _, terminated, truncated, info = env.step(pick(info["action_mask"], rng))
        yield observation, info
        if terminated or truncated:
            return


def play(agent, env, deal):
    """Gives whether the agent won, and its actions. An illegal one fails the test."""
    observation, info = env.reset(options={"deal": deal})
    agent.reset()
    actions = []
    while (action := agent.act(observation, env.unwrapped.action_masks())) is not None:
        actions.append(action)
        observation, _, terminated, truncated, info = env.step(action)
        assert not info["illegal_action"]
        assert not truncated
        if terminated:
            return info["is_success"], actions
    return False, actions


def outside_file(name, folder="klondike"):
    path = ROOT.parent / "shared" / folder / name
    if not path.exists():
        pytest.skip(f"{name}, other solvers' results, is not part of the project")
    return path


def run_python(*arguments, cwd=ROOT, **variables):
    """The output of a Python process that must succeed."""
    command = [sys.executable, *map(str, arguments)]
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def wait_for(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
