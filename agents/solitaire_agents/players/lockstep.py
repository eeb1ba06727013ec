"""Many games played at once, by an agent that takes batches."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from solitaire_agents.agent import game_seen_by
from solitaire_envs import Batch, Deal, Game
from solitaire_envs.arrays import Bools, Bytes, Doubles, Words


class Finished(NamedTuple):
    place: int
    """The deal's place in the list."""
    result: str
    """won, lost, truncated, or illegal at the first illegal move."""
    actions: list[int]
    state: Words
    reward: float


def play_together(
    game: Game, agent: Any, deals: Sequence[Deal], step_limit: int, reward: str = "progress"
) -> Iterator[Finished]:
    """Each game as it ends. The batch shrinks as it goes, so that a long game costs no more."""
    game = game_seen_by(agent, game)
    batch = Batch(
        game, len(deals), reward=reward, max_episode_steps=step_limit, autoreset_mode="Disabled"
    )
    observations, masks = batch.set_state(game.deal_states(deals)), batch.action_masks()
    places, live = np.arange(len(deals)), np.ones(len(deals), np.bool_)
    lines, totals = np.empty((64, len(deals)), np.int32), np.zeros(len(deals))
    step = 0
    while live.any():
        actions = np.zeros(len(live), np.int64)
        whole = live.all()
        seen = (observations, masks) if whole else (observations[live], masks[live])
        actions[live] = _choices(agent, *seen)
        result = batch.step(actions, None if whole else live)
        if step == len(lines):
            lines = np.concatenate([lines, lines])
        lines[step], step = actions, step + 1
        totals += result.rewards
        observations, masks = result.observations, result.masks
        ended = result.terminated | result.truncated | result.illegal
        if not ended.any():
            continue
        yield from _finished(batch, result, np.flatnonzero(ended), places, lines[:step], totals)
        live &= ~ended
        if 0 < np.count_nonzero(live) < 0.8 * len(live):
            batch, observations, masks = batch.select(live), observations[live], masks[live]
            places, lines, totals, live = places[live], lines[:, live], totals[live], live[live]


def _choices(agent: Any, observations: Bytes, masks: Bools) -> Any:
    chosen = agent.act_batch(observations, masks)
    actions = np.asarray(chosen.cpu() if hasattr(chosen, "cpu") else chosen)
    if actions.dtype.kind not in "iu" or actions.shape not in ((len(masks),), (len(masks), 1)):
        raise ValueError(
            f"act_batch should give {len(masks)} whole numbers, "
            f"not {actions.dtype} of shape {actions.shape}"
        )
    return actions.reshape(-1)


def _finished(
    batch: Batch, result: Any, games: Words, places: Words, lines: Any, totals: Doubles
) -> Iterator[Finished]:
    flags = [result.illegal[games], result.success[games], result.terminated[games]]
    endings = np.select(flags, ["illegal", "won", "lost"], "truncated").tolist()
    actions, states = lines[:, games].T.tolist(), batch.get_state()[games]
    return map(Finished, places[games].tolist(), endings, actions, states, totals[games].tolist())
