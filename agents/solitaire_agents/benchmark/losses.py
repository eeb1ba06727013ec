"""Where an agent's games were lost, and whether a fair player could have known."""

import os
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable

import numpy as np

from solitaire_agents.benchmark.grading import first_games
from solitaire_agents.benchmark.records import Record
from solitaire_agents.planning.solver import decide
from solitaire_envs import Game
from solitaire_envs.arrays import Words

SAMPLES = 40
_FEWEST_WINNABLE, _MOST_SAMPLES = 10, 400
ENDINGS = (WON, BAD_DEAL, CERTAIN, LIKELY, UNLIKELY, UNLUCKY, STOPPED, UNDECIDED) = (
    "Won",
    "The deal could not be won",
    "Lost by a move whose risk was 100%",
    "Lost by a move whose risk was 50% or more",
    "Lost by a move whose risk was 10% or more",
    "Lost by a move whose risk was under 10%",
    "Stopped while it could still be won",
    "The solver could not decide",
)


def count_endings(
    results: str | os.PathLike[str],
    agent: str | None = None,
    deals: int | None = None,
    budget: int | None = None,
    on_progress: Callable[[int, int], None] | None = None,
) -> Counter[str]:
    """How many of an agent's games, on a benchmark's first `deals`, have each of `ENDINGS`."""
    with first_games(results, agent, deals) as (_, variant, count, records):
        game, endings = variant.game.with_observation("full"), Counter[str]()
        for record in records:
            endings[ending_of(game, record, budget)] += 1
            if on_progress:
                on_progress(record.number + 1, count)
    return endings


def ending_of(game: Game, record: Record, budget: int | None) -> str:
    if record.result == "won":
        return WON
    states, actions = [game.deal_state(record.deal)], list(map(game.action_id, record.moves))
    for action in actions:
        states.append(game.step_states(states[-1][None], [action]).states[0])
    verdicts: dict[int, str] = {}

    def is_lost(at: int) -> bool:
        verdicts[at] = decide(game, states[at], budget).verdict
        return verdicts[at] != "winnable"

    # What is lost stays lost, so the turning point can be found by halving.
    first = 0 if is_lost(0) else bisect_left(range(len(states)), True, 1, key=is_lost)
    if first == len(states):
        return STOPPED
    if verdicts[first] == "unknown":
        return UNDECIDED
    if first == 0:
        return BAD_DEAL
    risk = risk_of(game, states[first - 1], actions[first - 1], budget, record.number)
    if risk is None:
        return UNDECIDED
    return CERTAIN if risk == 1 else LIKELY if risk >= 0.5 else UNLIKELY if risk >= 0.1 else UNLUCKY


def risk_of(game: Game, state: Words, action: int, budget: int | None, seed: int) -> float | None:
    """Of the arrangements of the unseen cards that can be won, the share that `action` loses.

    It is None if few are found that can be won, or more are undecided.
    """
    for count in (SAMPLES, _MOST_SAMPLES):
        samples = game.sample_states([game.observe(state)[0]] * count, seed)
        kept, lost, undecided = _count_outcomes(game, samples, action, budget)
        if undecided > kept + lost:
            break
        if kept + lost >= _FEWEST_WINNABLE:
            return lost / (kept + lost)
    return None


def _count_outcomes(
    game: Game, samples: Words, action: int, budget: int | None
) -> tuple[int, int, int]:
    """The samples that `action` keeps winnable, those that it loses, and the undecided."""
    samples, copies = np.unique(samples, axis=0, return_counts=True)
    children = game.step_states(samples, [action] * len(samples)).states
    kept = lost = undecided = 0
    for sample, child, weight in zip(samples, children, copies.tolist(), strict=True):
        verdict = decide(game, child, budget).verdict
        if verdict == "winnable":
            kept += weight
            continue
        if verdict == "unwinnable":
            verdict = decide(game, sample, budget).verdict
        if verdict == "winnable":
            lost += weight
        elif verdict == "unknown":
            undecided += weight
    return kept, lost, undecided
