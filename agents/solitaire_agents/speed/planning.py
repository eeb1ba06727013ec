"""The speed of stepping states that come from outside, each of which is validated."""

from collections.abc import Iterator

import numpy as np

from solitaire_agents.speed.stepping import PEER, open_spiel_steps, random_actions
from solitaire_agents.speed.timing import Row, Work, is_installed, rates
from solitaire_envs import Batch, make_game
from solitaire_envs.arrays import Words
from solitaire_envs.registry import default_id

_GAMES, _STEPS = 1024, 16


def planning(seconds: float) -> Iterator[Row]:
    game, rng = make_game(default_id("bench")), np.random.default_rng(0)
    batch = Batch(game, _GAMES, autoreset_mode="SameStep")
    batch.reset(seed=0)
    for _ in range(40):  # so that the games are at all stages
        batch.step(random_actions(batch.action_masks(), rng))
    start = batch.get_state()
    states, masks, ended = start, batch.action_masks(), np.zeros(_GAMES, np.bool_)
    actions, played = np.empty((_STEPS, _GAMES), np.int64), 0
    for row in actions:
        row[:] = random_actions(masks, rng)
        played += int((~ended).sum())  # a game that has ended takes time, and is not counted
        step = game.step_states(states, row)
        states, masks, ended = step.states, step.masks, step.terminated

    def step_states() -> int:
        states = start
        for row in actions:
            states = game.step_states(states, row).states
        return played

    rivals: dict[str, Work] = {
        "step_states": step_states,
        "A batch's set_state": lambda: len(batch.set_state(start)),
    }
    if is_installed("jax"):
        rivals["JAX, under jit, vmap and scan"] = _jax(start, actions, played)
    else:
        yield Row("planning", "JAX", None, "pip install '.[jax]'")
    measured = rates(
        rivals | ({PEER: open_spiel_steps(True)} if is_installed("pyspiel") else {}), seconds
    )
    for name in rivals:
        ratio = measured[name] / measured[PEER] if PEER in measured else None
        yield Row("planning", name, measured[name], "states/s", ratio, "OpenSpiel")


def _jax(states: Words, actions: Words, played: int) -> Work:
    import jax

    from solitaire_envs.jax import State, make

    env = make(default_id("bench"))
    start, moves = env.from_states(states), jax.numpy.asarray(actions)

    @jax.jit
    def replay(state: State, moves: jax.Array) -> State:
        return jax.lax.scan(lambda s, row: (jax.vmap(env.step)(s, row), None), state, moves)[0]

    def work() -> int:
        replay(start, moves).observation.block_until_ready()
        return played

    return work
