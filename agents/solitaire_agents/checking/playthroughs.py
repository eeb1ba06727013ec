"""The games whose positions are checked."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from solitaire_envs import Game
from solitaire_envs.arrays import Bools, Bytes, Words
from solitaire_envs.game import PLAYING, STATUS

_MOST_MOVES = 150
_GREED = 0.8  # how often a move that gains progress is preferred, so that games get far


class FaultError(ValueError):
    """Something wrong with a game or its kit."""


class Playthrough(NamedTuple):
    deal: int
    actions: list[int]
    states: list[Words]
    """One more than the actions."""

    def fault(self, move: int, cause: str) -> FaultError:
        return FaultError(f"{cause} (deal {self.deal}, after {move} moves)")

    @contextmanager
    def blaming(self, move: int, cause: str) -> Iterator[None]:
        """Report an error in the game's own code as a fault."""
        try:
            yield
        except FaultError:
            raise
        except Exception as error:
            raise self.fault(move, f"{cause}: {type(error).__name__}: {error}") from error


def look(game: Game, state: Words, filler: int = 0) -> tuple[Bytes, Bools, bool]:
    """The observation, the mask, and whether the game is over."""
    observation = np.full(game.layout.size, filler, np.uint8)
    mask = np.full(len(game.action_names), bool(filler))
    no_move = game.kernels.observe(state, observation, mask)
    return observation, mask, bool(no_move or state[STATUS] != PLAYING)


def after(game: Game, state: Words, action: int) -> Words:
    child = state.copy()
    game.kernels.play(child, action)
    return child


def play_through(game: Game, deal: int) -> Playthrough:
    played, rng = Playthrough(deal, [], []), np.random.default_rng(deal)
    with played.blaming(0, "dealing fails"):
        played.states.append(game.deal_state(deal))
    for move in range(_MOST_MOVES + 1):
        state = played.states[-1]
        with played.blaming(move, "`check_position` refuses a state that play reaches"):
            game.check_state(state)
        with played.blaming(move, "a kernel fails"):
            _, mask, over = look(game, state.copy())
            if not mask.any():
                raise played.fault(move, "the mask is empty: it must always allow some action")
            if over or move == _MOST_MOVES:
                break
            actions = rng.permutation(np.flatnonzero(mask)).tolist()
            actions = actions if rng.random() < _GREED else actions[:1]
            children = [after(game, state, action) for action in actions]
            best = int(np.argmax([game.kernels.score(child, 0) for child in children]))
        played.actions.append(actions[best])
        played.states.append(children[best])
    return played


def field_at(game: Game, index: int) -> str:
    """The name of the field that holds a byte of the observation."""
    return next(f.name for f in game.layout.fields if index < game.layout.span(f.name).stop)


def views_of(game: Game) -> list[Game]:
    """The game under each kind of observation that it has."""
    kinds = ("full", "cards", "visible") if game.card_view else ("full",)
    return [game.with_observation(kind) for kind in kinds]
