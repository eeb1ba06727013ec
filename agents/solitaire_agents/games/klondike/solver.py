"""Deciding a Klondike position with every card in view. docs/solver.md has the method."""

import threading

import numpy as np

from solitaire_agents.games.klondike import board, exhaustive, simulator
from solitaire_agents.kit import OnProgress, Outcome
from solitaire_envs.arrays import Words
from solitaire_envs.compiled import kernel
from solitaire_envs.compiled.bits import count, lowest
from solitaire_envs.klondike import DRAW, Klondike, rules
from solitaire_envs.klondike import state as words
from solitaire_envs.klondike.observation import legal_sets
from solitaire_envs.klondike.planning import draws_to, rider_move

_FIRST_TABLE = 1 << 9
_SLICE = 1 << 18  # positions between looks at Ctrl-C
_LOAD = 0.75
_MOST_ACTIONS = 1 << 15
# A win is often quick to find in some other order of moves. A proof is as long in any, and the
# first order gets what is left.
_SALLIES, _SALLY = 48, 4000
_local = threading.local()


class _Desk:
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
        unit, bases = following, bases & bases - 1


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
                action = (
                    DRAW if step < draws else rider if step == draws and rider >= 0 else 3 * card
                )
                if (
                    action == DRAW
                    and state[words.WASTE_SIZE] == state[words.TALON_SIZE]
                    and not rules.can_turn_over(state)
                ):
                    return -1
                if action == 3 * card and across:
                    action += 1 if legal_sets(state)[1] >> card & 1 else 2
                rules.play(state, action)
                out[total] = action
                total += 1
    return total


def _search(
    state: Words,
    turns: int,
    salt: int,
    budget: int,
    spent: int,
    total: int,
    on_progress: OnProgress | None,
) -> Outcome:
    desk = vars(_local).get("desk") or vars(_local).setdefault("desk", _Desk())
    path, world, plan = desk.path, desk.world, desk.plan
    _begin(state, turns, salt, path, world, plan, desk.pending)
    seen = np.zeros((_FIRST_TABLE, 2), np.int64)
    result, visited = exhaustive.SEARCHING, 0
    while result == exhaustive.SEARCHING and visited < budget:
        if visited >= _LOAD * len(seen):
            larger = np.zeros((len(seen) * (4 if len(seen) < 1 << 22 else 2), 2), np.int64)
            exhaustive.rehash(seen, larger)
            seen = larger
        stop = min(budget, visited + _SLICE, int(_LOAD * len(seen)))
        result = exhaustive.search(path, world, plan, seen, desk.pending, desk.space, stop)
        visited = int(plan[exhaustive.VISITED])
        if on_progress:
            on_progress(spent + visited, total)
    if result == exhaustive.SOLVED:
        line = desk.space[exhaustive.LINE]
        length = _write_actions(state.copy(), path, world, plan, line, desk.actions)
        if length >= 0:
            return Outcome("winnable", desk.actions[:length].tolist(), visited)
        return Outcome("unknown", [], visited)
    return Outcome("unwinnable" if result == exhaustive.EXHAUSTED else "unknown", [], visited)


def decide(game: Klondike, state: Words, budget: int, on_progress: OnProgress | None) -> Outcome:
    turns = game.passes - int(state[words.TURNOVERS]) - 1 if game.passes else board.UNLIMITED
    if turns >= 24:  # no talon card needs more than one turn-over
        turns = board.UNLIMITED
    first = min(budget, max(50_000, budget // 60))
    outcome = _search(state, turns, 0, first, 0, budget, on_progress)
    if outcome.verdict != "unknown":
        return outcome
    spent, attempts = outcome.positions, []
    if state[words.DRAW_COUNT] > 1 and spent < budget:
        # What cannot be won with the whole talon in reach cannot be won, and that proof is short.
        easier, share = state.copy(), min(budget - spent, budget // 8)
        easier[words.DRAW_COUNT] = 1
        outcome = _search(easier, board.UNLIMITED, 0, share, spent, budget, on_progress)
        spent += outcome.positions
        if outcome.verdict == "unwinnable":
            return outcome._replace(positions=spent)
    if turns > 0:
        # A loss with unlimited passes settles it, and so does a win with fewer.
        attempts.append((board.UNLIMITED, 0, budget // 4))
        attempts += [(fewer, 0, first) for fewer in (1, 2, 3, 5, 8) if fewer < turns]
    attempts += [(turns, salt + 1, _SALLY) for salt in range(_SALLIES)]
    for allowed, salt, share in [*attempts, (turns, 0, budget)]:
        if spent >= budget:
            break
        outcome = _search(
            state, allowed, salt, min(share, budget - spent), spent, budget, on_progress
        )
        spent += outcome.positions
        is_proof = outcome.verdict == "unwinnable" and allowed in (turns, board.UNLIMITED)
        if is_proof or outcome.verdict == "winnable":
            return outcome._replace(positions=spent)
    return Outcome("unknown", [], spent)
