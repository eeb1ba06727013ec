"""A finer measure than wins: how often an agent's choice kept a winnable game winnable."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from typing import Any, NamedTuple

import numpy as np

from solitaire_agents.agent import Agent, game_seen_by
from solitaire_agents.benchmark.records import Record, games_file, only_agent, variant_of
from solitaire_agents.benchmark.store import RecordStore
from solitaire_agents.planning.solver import solve_moves
from solitaire_agents.players.catalog import agent_names, make_agent
from solitaire_agents.support.environments import Variant
from solitaire_agents.support.estimates import Estimate, wilson
from solitaire_envs import Game
from solitaire_envs.arrays import Doubles, Words
from solitaire_envs.support.checks import whole_number

_KEEPS, _LOSES, _UNDECIDED = 1, 0, -1


class Grade(NamedTuple):
    """A real choice is a position in which some moves can still win, and some cannot."""

    agent: str
    games: int
    choices: int
    """The real choices that it met."""
    undecided: int
    """Positions left out, because the solver could not decide some move."""
    kept: Estimate | None
    """The share of those choices that it got right, if there were any."""
    baselines: dict[str, Estimate]
    """The shares of `random` and `policy` in those same positions."""


def grade(
    results: str | os.PathLike[str],
    agent: str | None = None,
    deals: int | None = None,
    budget: int | None = None,
    on_progress: Callable[[int, int], None] | None = None,
) -> Grade:
    """Grade an agent's games on a benchmark's first `deals`. The solver sees every card."""
    with first_games(results, agent, deals) as (label, variant, count, records):
        env, game = variant.make(), variant.game
        players = {"policy": make_agent("policy", env, 0)} if "policy" in agent_names(env) else {}
        # A row for each game: its choices, and how many the agent and each baseline got right.
        totals, undecided = np.zeros((count, 3 + len(players))), 0
        for row, record in zip(totals, records, strict=True):
            for state, action, labels in _labelled(game, record, budget):
                keeps, loses = labels == _KEEPS, labels == _LOSES
                if (labels == _UNDECIDED).any():
                    undecided += 1
                elif loses.any():
                    theirs = [_keeps(player, game, state, keeps) for player in players.values()]
                    row += [1, keeps[action], keeps.sum() / (keeps | loses).sum(), *theirs]
            if on_progress:
                on_progress(record.number + 1, count)
    choices, *kept = totals.T
    if not choices.any():
        return Grade(label, count, 0, undecided, None, {})
    own, *others = (_share(each, choices) for each in kept)
    baselines = dict(zip(["random", *players], others, strict=True))
    return Grade(label, count, int(choices.sum()), undecided, own, baselines)


@contextmanager
def first_games(
    results: str | os.PathLike[str], agent: str | None, deals: int | None
) -> Iterator[tuple[str, Variant, int, Iterable[Record]]]:
    """An agent's label, the benchmark's rules, and the count and records of its first games."""
    most = None if deals is None else whole_number("deals", deals, 1)
    with closing(RecordStore(games_file(results))) as store:
        label = only_agent(store.header, agent)
        count = min(store.unbroken(label), most or store.header["deals"])
        if not count:
            raise ValueError(f"{label} has not finished its first game in {results}")
        yield label, variant_of(store.header), count, store.games(label, count)


def _labelled(game: Game, record: Record, budget: int | None) -> Iterator[tuple[Words, int, Any]]:
    """Each position until the game is known to be lost, with its move and every move's label."""
    state = game.deal_state(record.deal)
    for action in map(game.action_id, record.moves):
        labels = solve_moves(game, [state], budget)[0]
        if not np.isin(labels, (_KEEPS, _UNDECIDED)).any():
            return
        yield state, action, labels
        state = game.step_states(state[None], [action]).states[0]


def _keeps(player: Agent, game: Game, state: Words, keeps: Any) -> bool:
    player.reset()
    action = player.act(*game_seen_by(player, game).observe(state))
    return action is not None and bool(keeps[action])


def _share(kept: Doubles, choices: Doubles) -> Estimate:
    """Wilson's interval, on fewer choices than there were, since those of one game are alike."""
    total, games = choices.sum(), np.count_nonzero(choices)
    share = float(kept.sum() / total)
    variance = ((kept - share * choices) ** 2).sum() / total**2 * games / max(1, games - 1)
    size = float(min(total, share * (1 - share) / variance) if variance > 1e-12 else games)
    return wilson(share * size, size)._replace(value=share)
