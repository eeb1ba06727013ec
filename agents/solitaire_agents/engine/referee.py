"""Replaying recorded moves, so that no result is taken on trust."""

import functools

import numpy as np

from solitaire_agents.engine.calling import BOOLS, BYTES, WORD, WORDS, Address, address_of, call
from solitaire_envs import Deal, Game
from solitaire_envs.arrays import Bools, Bytes, Words
from solitaire_envs.compiled import kernel
from solitaire_envs.game import LOST, PLAYING, STATUS, WON

ILLEGAL = -1
_LONGEST_EXPANSION = 256


@kernel
def _replay(
    play: Address, observe: Address, state: Words, actions: Words, seen: Bytes, mask: Bools
) -> int:
    over = call(observe, state, seen, mask)
    for index in range(len(actions)):
        action = actions[index]
        if (
            (over and index)
            or state[STATUS] != PLAYING
            or not (0 <= action < len(mask) and mask[action])
        ):
            return ILLEGAL
        call(play, state, action)
        over = call(observe, state, seen, mask)
    return LOST if over and state[STATUS] == PLAYING else int(state[STATUS])


@kernel
def _expand(play: Address, expand: Address, state: Words, actions: Words, out: Words) -> int:
    total = 0
    for index in range(len(actions)):
        total += call(expand, state, actions[index], out[total:])
        call(play, state, actions[index])
    return total


@functools.lru_cache(64)
def _addresses(game: Game) -> tuple[Address, Address]:
    play, observe = game.kernels[1:3]
    return address_of(play, WORDS, WORD), address_of(observe, WORDS, BYTES, BOOLS)


def replay(game: Game, state: Words, actions: list[int] | Words) -> int:
    """Play on in a valid `state`, as an environment would. Gives its status, or `ILLEGAL`."""
    outputs = np.empty(game.layout.size, np.uint8), np.empty(len(game.action_names), np.bool_)
    return _replay(*_addresses(game), state, np.asarray(actions, np.int64), *outputs)


def scores_of(game: Game, state: Words) -> dict[str, float]:
    return {name: float(game.kernels.score(state, i)) for i, name in enumerate(game.score_names)}


def wins_on_the_table(game: Game, deal: Deal, actions: list[int]) -> bool:
    """Replay `actions` from the deal, one table move at a time."""
    start, line, table = game.deal_state(deal), np.array(actions, np.int64), game.table_rules
    if replay(game, start.copy(), line) != WON:
        return False
    return table == game or replay(table, table.adopt(start), _on_table(game, start, line)) == WON


def _on_table(game: Game, state: Words, actions: Words) -> Words:
    if game.planning and game.planning.expand:
        out = np.empty(_LONGEST_EXPANSION * len(actions), np.int64)
        return out[: _expand(_addresses(game)[0], _expander(game), state, actions, out)]
    moves = []
    for action in actions.tolist():
        moves += game.table_moves(state, action)
        game.kernels.play(state, action)
    return np.array(moves, np.int64)


@functools.lru_cache(64)
def _expander(game: Game) -> Address:
    assert game.planning and game.planning.expand
    return address_of(game.planning.expand, WORDS, WORD, WORDS)
