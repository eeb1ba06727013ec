"""Deciding a Klondike deal with every card in view."""

from collections import deque
from dataclasses import dataclass
from typing import Literal

import numpy as np

from solitaire_agents.games.klondike import board, exhaustive
from solitaire_envs import Deal, SolitaireEnv, deal_text
from solitaire_envs.arrays import Bools, Bytes, Words
from solitaire_envs.checks import whole_number
from solitaire_envs.klondike import DRAW, Klondike

Verdict = Literal["winnable", "unwinnable", "unknown"]

DEFAULT_BUDGET = 3_000_000
MOST_BUDGET = 200_000_000  # 4 GiB of visited positions
_FIRST_TABLE = 1 << 10
_SLICE = 1 << 18  # positions between looks at Ctrl-C
_LOAD = 0.75


@dataclass(frozen=True)
class Solution:
    deal: str
    verdict: Verdict
    moves: tuple[str, ...]
    """A winning line of table moves; empty unless the deal is winnable."""
    positions: int
    """How many positions the search visited."""


def solve(
    deal: Deal, draw: int = 3, passes: int | None = None, budget: int = DEFAULT_BUDGET
) -> Solution:
    """Decide a deal under the table rules, visiting at most `budget` positions."""
    game, text = Klondike(draw, passes, thoughtful=True), deal_text(deal)
    verdict, actions, positions = solve_state(game, game.deal_state(text), budget)
    return Solution(text, verdict, tuple(game.action_names[a] for a in actions), positions)


def solve_state(game: Klondike, state: Words, budget: int) -> tuple[Verdict, list[int], int]:
    """The verdict on a thoughtful game's state, a replayed line, and the positions visited."""
    env = SolitaireEnv(game, strict=True)
    observation = env.set_state(state)
    verdict, moves, positions = decide(observation, game.moves == "table", check_budget(budget))
    if verdict != "winnable":
        return verdict, [], positions
    actions = []
    # Forward moves know how to reach a stock card, and how to uncover a card by its twin.
    expander = Klondike(game.draw, game.passes, "forward")
    folded = game.moves == "forward" and game.passes is None
    for move in moves:
        *before, _ = expander.table_moves(env.get_state(), 3 * (move >> 1) + (move & 1))
        for action in before:
            if game.moves == "table" or (action == DRAW and not folded):
                env.step(action)
                actions.append(action)
        actions.append(board.action_of(move, env.action_masks()))
        env.step(actions[-1])
    if env.scores()["progress"] != 1:
        raise RuntimeError("the solver's line does not win; please report this deal")
    return verdict, actions, positions


def check_budget(budget: int) -> int:
    return whole_number("budget", budget, 1, MOST_BUDGET)


def decide(observation: Bytes, take_back: bool, budget: int) -> tuple[Verdict, list[int], int]:
    """The verdict on a position with no card in doubt, its board moves, and positions visited."""
    node, world = board.read_board(observation)
    node[board.TALON] = sum(1 << int(card) for card in _talon(node, world))
    node[board.UNSEEN] = 0
    if node[board.TURNS] >= 24:  # no talon card needs more than one turn-over
        node[board.TURNS] = board.UNLIMITED
    path = np.empty((exhaustive.MOST_DEPTH, exhaustive.PATH_WORDS), np.int64)
    path[0] = *node, 0, -1, 0, -1
    plan = _plan(node, world, take_back)
    pending = np.empty((exhaustive.MOST_PENDING, 4), np.int64)
    pending[0] = 0, 0, 0, -1
    space = np.empty(exhaustive.SPACE_SHAPE, np.int64)
    seen = np.zeros((_FIRST_TABLE, 2), np.int64)
    outcome, visited = exhaustive.SEARCHING, 0
    while outcome == exhaustive.SEARCHING and visited < budget:
        if visited >= _LOAD * len(seen):
            larger = np.zeros((len(seen) * (4 if len(seen) < 1 << 22 else 2), 2), np.int64)
            exhaustive.rehash(seen, larger)
            seen = larger
        stop = min(budget, visited + _SLICE, int(_LOAD * len(seen)))
        outcome = exhaustive.search(path, world, plan, seen, pending, space, stop)
        visited = int(plan[exhaustive.VISITED])
    if outcome != exhaustive.SOLVED:
        return "unwinnable" if outcome == exhaustive.EXHAUSTED else "unknown", [], visited
    moves: list[int] = []
    line = space[exhaustive.LINE]
    for depth in range(1, plan[exhaustive.WON_AT] + 1):
        path[0, exhaustive.SUPPORT :] = path[depth, exhaustive.SUPPORT :]
        moves += line[: exhaustive.take_step(path[0], world, plan, line)].tolist()
    return "winnable", moves, visited


def _talon(node: Words, world: Words) -> Words:
    return world[board.TALON_AT : board.TALON_AT + int(node[board.PLACES]).bit_count()]


def _plan(node: Words, world: Words, take_back: bool) -> Words:
    plan = np.zeros(exhaustive.PLAN_SIZE, np.int64)
    plan[exhaustive.TAKE_BACK], plan[exhaustive.PENDING] = take_back, 1
    # A mixed-radix number with a digit for each column: at most 8! values, which fit in 16 bits.
    unit, bases = 1, int(node[board.BASES])
    for base in (card for card in range(52) if bases >> card & 1):
        card = base
        while card >= 0:
            plan[card], card = unit, int(world[board.BENEATH + card])
        unit *= int(world[board.DEPTH + base]) + 2
    return plan


class SolverAgent:
    """Plays a winning line if it finds one, and concedes otherwise."""

    def __init__(self, game: Klondike, budget: int = DEFAULT_BUDGET) -> None:
        if not game.thoughtful:
            raise ValueError("the solver must see every card: give it the option thoughtful=True")
        self._game, self._budget = game, check_budget(budget)
        self._line: deque[int] = deque()
        self._state = game.blank_state()
        solve(
            0, budget=1000
        )  # loads the kernels, so that the first game's time is like any other's

    def reseed(self, seed: int | None) -> None:
        pass

    def reset(self) -> None:
        self._line.clear()

    def act(self, observation: Bytes, mask: Bools) -> int | None:
        if not self._line or not np.array_equal(observation, self._game.observe(self._state)[0]):
            self._state = self._game.sample_state(observation)
            self._line = deque(solve_state(self._game, self._state, self._budget)[1])
        if not self._line:
            return None
        self._game.kernels.play(self._state, self._line[0])
        return self._line.popleft()
