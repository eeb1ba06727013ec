"""Deciding a Klondike position with every card in view. docs/solver.md has the method."""

import sys
import threading

import numpy as np

from solitaire_agents.engine.visited import move_words
from solitaire_agents.games.klondike import board, exhaustive, simulator
from solitaire_agents.kit import OnProgress, Outcome
from solitaire_agents.planning.driver import Driver
from solitaire_envs.arrays import Words
from solitaire_envs.compiled import kernel
from solitaire_envs.compiled.bits import count, lowest
from solitaire_envs.klondike import DRAW, Klondike, rules
from solitaire_envs.klondike import state as words
from solitaire_envs.klondike.observation import legal_sets
from solitaire_envs.klondike.planning import draws_to, rider_move

_FIRST_TABLE = 1 << 9
_LOAD = 0.75
_MOST_ACTIONS = 1 << 15
# A win is often quick to find in some other order of moves. A proof is as long in any, and the
# first order gets what is left.
_OTHER_ORDERS, _SHORT_ATTEMPT = 48, 4000
_local = threading.local()


class _Buffers:
    """Arrays that are reused, since making them takes as long as solving a typical deal."""

    def __init__(self) -> None:
        self.path = np.empty((exhaustive.MOST_DEPTH, exhaustive.PATH_WORDS), np.int64)
        self.world = np.zeros(simulator.OUTLOOK, np.int64)
        self.plan = np.empty(exhaustive.PLAN_SIZE, np.int64)
        self.pending = np.empty((exhaustive.MOST_PENDING, 4), np.int64)
        self.space = np.empty(exhaustive.SPACE_SHAPE, np.int64)
        self.actions = np.empty(_MOST_ACTIONS, np.int64)


@kernel
def _begin(
    state: Words, turns: int, salt: int, path: Words, world: Words, plan: Words, pending: Words
) -> None:
    node = path[0]
    simulator.enter(node, world, state)
    for place in range(count(node[board.PLACES])):
        node[board.TALON] |= 1 << world[board.TALON_AT + place]
    node[board.UNSEEN], node[board.TURNS] = 0, turns
    node[exhaustive.DUG], node[exhaustive.UNTRIED] = 0, -1
    plan[:], pending[0, :] = 0, 0
    plan[exhaustive.TAKE_BACK], plan[exhaustive.PENDING] = not state[words.FORWARD], 1
    plan[exhaustive.SALT], pending[0, 3] = salt, -1
    # A mixed-radix number with a digit for each column: at most 8! values, which fit in 16 bits.
    unit, bases = 1, node[board.BASES]
    while bases:
        card = lowest(bases)
        following = unit * (world[board.DEPTH + card] + 2)
        while card >= 0:
            plan[card], card = unit, world[board.BENEATH + card]
        unit, bases = following, bases & (bases - 1)


@kernel
def _write_actions(
    state: Words, path: Words, world: Words, plan: Words, line: Words, out: Words
) -> int:
    """Play the winning path in `state`, listing its actions. Gives -1 if the passes run out."""
    total = 0
    for depth in range(1, plan[exhaustive.WON_AT] + 1):
        for word in (exhaustive.SUPPORT, exhaustive.MOVE):
            path[0, word] = path[depth, word]
        for index in range(exhaustive.take_step(path[0], world, plan, line)):
            card, across = line[index] >> 1, line[index] & 1
            draws = 0 if rules.stock_is_free(state) else draws_to(state, card)
            rider = -1 if across or state[words.FORWARD] else rider_move(state, card)
            for step in range(draws + (rider >= 0) + 1):
                action = 3 * card
                if step < draws:
                    action = DRAW
                elif step == draws and rider >= 0:
                    action = rider
                if (
                    action == DRAW
                    and state[words.WASTE_SIZE] == state[words.TALON_SIZE]
                    and not rules.can_turn_over(state)
                ):
                    return -1
                if action == 3 * card and across:
                    action += 1 if (legal_sets(state)[1] >> card) & 1 else 2
                rules.play(state, action)
                out[total] = action
                total += 1
    return total


class _DepthFirst:
    """One at a time in each thread, since they share its buffers."""

    most_positions = sys.maxsize  # a position takes just two words

    def __init__(self, state: Words, turns: int, salt: int = 0) -> None:
        if not hasattr(_local, "buffers"):
            _local.buffers = _Buffers()
        self._state, self._seen = state, np.zeros((_FIRST_TABLE, 2), np.int64)
        self._buffers: _Buffers = _local.buffers
        self._board = self._buffers.path, self._buffers.world, self._buffers.plan
        _begin(state, turns, salt, *self._board, self._buffers.pending)

    def make_room(self, visited: int, most: int) -> int:
        if visited:
            old = self._seen
            self._seen = np.zeros((len(old) * (4 if len(old) < 1 << 22 else 2), 2), np.int64)
            move_words(old, self._seen)
        return int(_LOAD * len(self._seen))

    def advance(self, stop: int) -> tuple[int, int]:
        buffers = self._buffers
        standing = exhaustive.search(*self._board, self._seen, buffers.pending, buffers.space, stop)
        return standing, int(buffers.plan[exhaustive.VISITED])

    def winning_line(self) -> list[int] | None:
        line, actions = self._buffers.space[exhaustive.LINE], self._buffers.actions
        length = _write_actions(self._state.copy(), *self._board, line, actions)
        return actions[:length].tolist() if length >= 0 else None


def decide(game: Klondike, state: Words, budget: int, on_progress: OnProgress | None) -> Outcome:
    turns = game.passes - int(state[words.TURNOVERS]) - 1 if game.passes else board.UNLIMITED
    if turns >= 24:  # no talon card needs more than one turn-over
        turns = board.UNLIMITED
    driver, first = Driver(budget, on_progress), max(50_000, budget // 60)
    outcome = driver.run(_DepthFirst(state, turns), first)
    if outcome.verdict != "unknown":
        return outcome
    if state[words.DRAW_COUNT] > 1 and driver.left:
        # What cannot be won with the whole talon in reach cannot be won, and that proof is short.
        easier = state.copy()
        easier[words.DRAW_COUNT] = 1
        outcome = driver.run(_DepthFirst(easier, board.UNLIMITED), budget // 8)
        if outcome.verdict == "unwinnable":
            return outcome
    attempts = []
    if turns > 0:
        # A loss with unlimited passes settles it, and so does a win with fewer.
        attempts.append((board.UNLIMITED, 0, budget // 4))
        attempts += [(fewer, 0, first) for fewer in (1, 2, 3, 5, 8) if fewer < turns]
    attempts += [(turns, salt + 1, _SHORT_ATTEMPT) for salt in range(_OTHER_ORDERS)]
    for allowed, salt, share in [*attempts, (turns, 0, budget)]:
        if not driver.left:
            break
        outcome = driver.run(_DepthFirst(state, allowed, salt), share)
        is_proof = outcome.verdict == "unwinnable" and allowed in (turns, board.UNLIMITED)
        if is_proof or outcome.verdict == "winnable":
            return outcome
    return Outcome("unknown", [], driver.spent)
