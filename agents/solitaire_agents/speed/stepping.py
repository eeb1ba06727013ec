"""Steps a second, with observation, mask and resets, in fresh arrays.

Random legal games are recorded first and then replayed, for us and for OpenSpiel alike, so that
choosing actions is not what gets timed.
"""

import random
from collections.abc import Iterator
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.vector import AutoresetMode

from solitaire_agents.speed.timing import Row, Work, is_installed, rates
from solitaire_agents.support.environments import full_id, short_id
from solitaire_envs import env_ids, make_game
from solitaire_envs.arrays import Bools, Words
from solitaire_envs.game.card_view import OBSERVATIONS
from solitaire_envs.registry import default_id

_MAIN = short_id(default_id("bench"))
PEER = "OpenSpiel solitaire"
_STEPS = "steps/s"
_SINGLE_STEPS, _REPEATS = 5000, 64
_BATCH, _THREADED = 1024, (16_384, 65_536)
_SIZES = (256, 1024, 4096, 16_384, 65_536)


def _ids() -> list[str]:
    """The first id of each game, in each kind of moves."""
    kinds: dict[Any, str] = {}
    for env_id in env_ids():
        game = make_game(env_id)
        kinds.setdefault((type(game), game == game.table_rules), short_id(env_id))
    return list(kinds.values())


def random_actions(masks: Bools, rng: np.random.Generator) -> Words:
    legal = np.flatnonzero(masks)
    counts = np.bincount(legal // masks.shape[1], minlength=len(masks))
    return legal[counts.cumsum() - counts + rng.integers(counts)] % masks.shape[1]  # type: ignore[no-any-return]


def _single(name: str) -> Work:
    env, rng, actions = gym.make(full_id(name)), random.Random(0), []
    _, info = env.reset(seed=0)
    for _ in range(_SINGLE_STEPS):
        actions.append(rng.choice(np.flatnonzero(info["action_mask"]).tolist()))
        _, _, terminated, truncated, info = env.step(actions[-1])
        if terminated or truncated:
            _, info = env.reset()

    def work() -> int:
        env.reset(seed=0)
        for action in actions:
            _, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                env.reset()
        return len(actions)

    return work


def _batched(name: str, games: int, **options: Any) -> Work:
    """Replays a recording in a loop. Going back to its start is a plain copy, and is timed too."""
    env: Any = gym.make_vec(full_id(name), games, **options)
    rng, actions = np.random.default_rng(0), []
    env.reset(seed=0)
    for _ in range(40):  # so that the games are at all stages
        env.step(random_actions(env.action_masks(), rng))
    start = env.batch.snapshot()
    played = 0
    for _ in range(max(24, 2**17 // games)):
        actions.append(random_actions(env.action_masks(), rng))
        # A step that only resets a game is not counted.
        reset = env.batch.step(actions[-1]).reset
        played += games if reset is None or "autoreset_mode" in options else int((~reset).sum())

    def work() -> int:
        env.batch.restore(start)
        for batch in actions:
            env.step(batch)
        return played

    return work


def open_spiel_steps(with_mask: bool) -> Work:
    import pyspiel
    from open_spiel.python.observation import make_observation

    game, rng = pyspiel.load_game("solitaire"), random.Random(0)
    observation = make_observation(game)
    recordings = []
    for _ in range(20):
        state, moves = game.new_initial_state(), []
        while not state.is_terminal():
            moves.append((state.is_chance_node(), rng.choice(state.legal_actions())))
            state.apply_action(moves[-1][1])
        recordings.append(moves)
    steps = sum(not chance for moves in recordings for chance, _ in moves)

    def work() -> int:
        for moves in recordings:
            state = game.new_initial_state()
            for chance, action in moves:
                if not chance:
                    observation.set_from(state, 0)  # its fast path: one buffer, reused
                    state.legal_actions_mask() if with_mask else state.legal_actions()
                state.apply_action(action)
        return steps

    return work


def _fill_only(games: int) -> Work:
    game = make_game(full_id(_MAIN))

    def work() -> int:
        for _ in range(_REPEATS):
            np.ones((games, game.layout.size), np.uint8)
            np.ones((games, len(game.action_names)), np.bool_)
        return _REPEATS * games

    return work


def _observing_only(games: int) -> Work:
    """Steps with no game live, so that nothing is played, scored or reset."""
    env: Any = gym.make_vec(full_id(_MAIN), games, max_episode_steps=-1)
    rng, idle = np.random.default_rng(0), np.zeros(games, np.int64)
    live = np.zeros(games, np.bool_)
    env.reset(seed=0)
    for _ in range(40):
        env.step(random_actions(env.action_masks(), rng))

    def work() -> int:
        for _ in range(_REPEATS):
            env.step(idle, live)
        return _REPEATS * games

    return work


def engine(seconds: float) -> Iterator[Row]:
    rivals: dict[str, Work] = {}
    if is_installed("pyspiel"):
        rivals[PEER] = open_spiel_steps(True)
        rivals[f"{PEER}, a list in place of the mask"] = open_spiel_steps(False)
    else:
        yield Row("engine", PEER, None, "pip install open-spiel")
    rivals |= {f"gym.make {name}": _single(name) for name in _ids()}
    rivals |= {f"gym.make_vec {name}, 1,024 games": _batched(name, _BATCH) for name in _ids()}
    rivals[f"gym.make_vec {_MAIN}, 1,024 games, same-step"] = _batched(
        _MAIN, _BATCH, autoreset_mode=AutoresetMode.SAME_STEP
    )
    measured = rates(rivals, seconds)
    for name, rate in measured.items():
        ratio = rate / measured[PEER] if PEER in measured and name != PEER else None
        yield Row("engine", name, rate, _STEPS, ratio, "OpenSpiel")


def limit(seconds: float) -> Iterator[Row]:
    """The rate of merely filling the outputs, and where the rest of a batched step goes."""
    rivals = {
        "fill": _fill_only(_BATCH),
        "whole": _batched(_MAIN, _BATCH),
        "observe": _observing_only(_BATCH),
        "call": _observing_only(1),
    }
    fill, whole, observe, call = rates(rivals, seconds).values()
    yield Row("limit", "Allocate and fill 1,024 observations and masks", fill, _STEPS)
    yield Row("limit", f"{_MAIN}, 1,024 games", whole, _STEPS, whole / fill, "the limit")
    python = 1e9 / call / _BATCH
    yield Row("limit", "Of a step: filling the outputs", 1e9 / fill, "ns")
    yield Row("limit", "Python: checks, dispatch and infos", python, "ns")
    yield Row(
        "limit", "Working out observation and mask", 1e9 / observe - 1e9 / fill - python, "ns"
    )
    yield Row("limit", "The move, its reward and resets", 1e9 / whole - 1e9 / observe, "ns")


def threads(seconds: float) -> Iterator[Row]:
    for games in _THREADED:
        rivals = {str(count): _batched(_MAIN, games, threads=count) for count in (1, 2)}
        one, two = rates(rivals, 2 * seconds).values()
        name = f"{_MAIN}, {games:,} games"
        yield Row("threads", f"{name}, threads=1", one, _STEPS)
        yield Row("threads", f"{name}, threads=2", two, _STEPS, two / one, "one thread")


def scaling(seconds: float) -> Iterator[Row]:
    measured = rates({str(games): _batched(_MAIN, games) for games in _SIZES}, seconds)
    for games, rate in zip(_SIZES, measured.values(), strict=True):
        ratio = rate / measured[str(_BATCH)]
        yield Row("scaling", f"{_MAIN}, {games:,} games", rate, _STEPS, ratio, "1,024 games")


def observations(seconds: float) -> Iterator[Row]:
    for name in _ids():
        game = make_game(full_id(name))
        if game.card_view is None or game != game.forward_rules:
            continue
        kinds = {kind: _batched(name, _BATCH, observation=kind) for kind in OBSERVATIONS}
        measured = rates(kinds, seconds)
        for kind in OBSERVATIONS[1:]:
            ratio = measured[kind] / measured["full"]
            yield Row("observations", f"{name}, {kind}", measured[kind], _STEPS, ratio, '"full"')


def memory(seconds: float) -> Iterator[Row]:
    """Resident memory after a million steps, and after a hundred million."""
    if not is_installed("psutil"):
        yield Row("memory", "psutil", None, "pip install psutil")
        return
    import psutil

    def resident() -> float:
        return float(psutil.Process().memory_info().rss / 2**20)

    work, steps, first = _batched(_MAIN, _BATCH), 0, None
    for goal in (10**6, 10**8):
        while steps < goal:
            steps += work()
        first = first or resident()
        yield Row(
            "memory",
            f"Resident after {goal:,} steps",
            resident(),
            "MiB",
            resident() / first,
            "the first",
        )
