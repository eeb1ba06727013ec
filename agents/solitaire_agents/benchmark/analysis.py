"""Why a game was lost, in hindsight; and what each move in a position is worth, without it."""

import os
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from solitaire_agents.benchmark.records import find_record
from solitaire_agents.benchmark.statistics import Estimate
from solitaire_agents.planning.chances import win_chances
from solitaire_agents.planning.solver import solve_position
from solitaire_agents.support.environments import game_of, make_env
from solitaire_envs import Board, Deal, Game
from solitaire_envs.arrays import Words
from solitaire_envs.game.typed_position import read_position

_MOST_UNDECIDED = 12


@dataclass(frozen=True)
class GameAnalysis:
    """Positions are counted by the moves made, from 0. Verdicts are under table rules."""

    agent: str
    deal: Deal
    result: str
    moves: tuple[str, ...]
    last_winnable: int | None
    first_unwinnable: int | None
    undecided: tuple[int, ...]
    """The positions between those two that the solver tried, and could not decide."""
    saving_moves: tuple[str, ...]
    """In the last winnable position, the moves that keep the game winnable."""
    undecided_moves: tuple[str, ...]
    position: str
    """The last winnable position, as the agent saw it."""

    def __str__(self) -> str:
        last, first, total = self.last_winnable, self.first_unwinnable, len(self.moves)
        lines = [
            f"{self.agent} on deal {self.deal}: {self.result} after {total} moves.",
            "This is hindsight: the solver sees every card, hidden or not, and plays table moves.",
        ]
        if first == 0:
            lines.append("The deal could not be won from the start.")
        elif last == total:
            lines.append("It stayed winnable to the end.")
        elif last is not None and first == last + 1:
            lines.append(f"After move {first}, {self.moves[last]}, it could no longer be won.")
        else:
            if last is not None:
                lines.append(f"It could still be won after {last} moves.")
            if first is not None:
                lines.append(f"It could no longer be won after {first} moves.")
            tried = ", ".join(map(str, self.undecided))
            lines.append(f"The solver could not decide the positions after {tried} moves.")
        if self.saving_moves:
            lines.append(f"These would have kept it winnable: {', '.join(self.saving_moves)}")
        if self.undecided_moves:
            lines.append(f"The solver could not decide these: {', '.join(self.undecided_moves)}")
        return "\n".join(lines)


def analyse_game(
    results: str | os.PathLike[str],
    agent: str | None = None,
    deal: Deal | None = None,
    budget: int | None = None,
) -> GameAnalysis:
    """Find the move after which a benchmark's game could no longer be won."""
    header, record = find_record(results, agent, deal)
    game = game_of(make_env(header["env_id"], header["options"])).with_observation("full")
    states = [game.deal_state(record.deal)]
    for move in record.moves:
        states.append(_after(game, states[-1], game.action_id(move)))
    # What is lost stays lost, so the turning point can be found by halving.
    last, first, undecided = -1, len(states), set[int]()
    while (left := [n for n in range(last + 1, first) if n not in undecided]) and len(
        undecided
    ) < _MOST_UNDECIDED:
        at = len(states) - 1 if len(states) - 1 in left else left[len(left) // 2]
        verdict = solve_position(game, states[at], budget).verdict
        last, first = (
            at if verdict == "winnable" else last,
            at if verdict == "unwinnable" else first,
        )
        undecided = {n for n in undecided | {at} if last < n < first}
    verdicts, position = {}, ""
    if 0 <= last < len(record.moves):
        observation, mask = game.observe(states[last])
        position = str(game.board(observation))
        for action in mask.nonzero()[0].tolist():
            following = _after(game, states[last], action)
            verdicts[game.action_names[action]] = solve_position(game, following, budget).verdict
    return GameAnalysis(
        str(record.agent),
        record.deal,
        record.result,
        tuple(record.moves),
        None if last < 0 else last,
        None if first == len(states) else first,
        tuple(sorted(undecided)),
        tuple(move for move, verdict in verdicts.items() if verdict == "winnable"),
        tuple(move for move, verdict in verdicts.items() if verdict == "unknown"),
        position,
    )


def _after(game: Game, state: Words, action: int) -> Words:
    following = state.copy()
    game.kernels.play(following, action)
    return following


class MoveChance(NamedTuple):
    move: str
    win_rate: Estimate
    games: int
    exact: bool
    """Whether no card is in doubt and the solver decided it."""


def analyse_position(
    env: Any, position: str | Board, samples: int = 1000, seed: int | None = 0
) -> list[MoveChance]:
    """The legal moves, best first, by how often `policy` then wins over the unknown cards.

    A move that depends on an unknown card is left out. A position that is won has no moves.
    """
    known = read_position(game_of(env), position)
    actions = np.flatnonzero(known.mask).tolist()
    chances = win_chances(known, [[action] for action in actions], samples, seed)
    rated = [
        MoveChance(known.game.action_names[action], chance.estimate, chance.games, chance.exact)
        for action, chance in zip(actions, chances, strict=True)
    ]
    return sorted(rated, key=lambda each: -each.win_rate.value)
