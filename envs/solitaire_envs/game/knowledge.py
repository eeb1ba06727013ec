"""A game in play, as its player knows it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from solitaire_envs.arrays import Bools, Words
from solitaire_envs.game import LOST, PLAYING, STATUS, Game
from solitaire_envs.render.scene import Scene

_SAMPLES_AT_ONCE = 64


class Turned(NamedTuple):
    """The cards in view that the player has not named."""

    places: list[str]
    """Where each lies, such as "column 3", in the order in which they are to be named."""
    cards: list[str]
    """The cards that they could be."""
    required: bool
    """Whether a move has just turned them, so that play waits for their names."""


@dataclass(frozen=True, eq=False)
class Knowledge:
    """A dealt game, of which the player knows just what the observation shows.

    `state` also has the cards that the player does not know, and must not be shown.
    """

    game: Game
    state: Words
    actions: tuple[int, ...] = ()
    moves: tuple[str, ...] = ()
    """All that has happened since the start, as `after` takes it."""

    @cached_property
    def rules(self) -> Game:
        """The game with the observation "full", which sampling and planning need."""
        return self.game.with_observation("full")

    @property
    def is_over(self) -> bool:
        return bool(self.state[STATUS] != PLAYING)

    @property
    def question(self) -> Turned | None:
        return None

    @property
    def unnamed(self) -> list[int]:
        """The cards that are mere stand-ins where `state` has them. A dealt game has none."""
        return []

    @property
    def forgotten(self) -> frozenset[int]:
        """Stand-ins that are out of view, but that an observation of `state` would place."""
        return frozenset()

    @property
    def knows_face_down_cards(self) -> bool:
        """Whether the player knows the place of a card that no observation would place."""
        return False

    @cached_property
    def mask(self) -> Bools:
        """The moves that are legal whatever the unknown cards are."""
        return self.game.observe(self.state)[1] & (not self.is_over)

    def is_stuck(self) -> bool:
        """Whether no move is left, whatever the stand-ins stand for."""
        return has_no_move(self.game, self.state)

    def legal_moves(self) -> list[str]:
        return [self.game.action_names[action] for action in np.flatnonzero(self.mask)]

    def run_moves(self) -> dict[int, list[int]]:
        """`Game.run_moves`, less any that names or needs an unknown card."""
        names, runs = self.game.action_names, self.game.run_moves(self.state)
        if self.question is None:
            return {} if self.is_over else runs
        return {
            action: line
            for action, line in runs.items()
            if self.mask[line[0]] and all(self.conceal(names[a]) == names[a] for a in line)
        }

    def scene(self) -> Scene:
        return self.game.scene(self.state, self.actions[-1] if self.actions else None)

    def position_text(self) -> str:
        return str(self.rules.board(self.rules.observe(self.state)[0]))

    def conceal(self, text: str) -> str:
        """Words about `state`, without the names of its stand-ins."""
        return text

    def why_illegal(self, action: int) -> str:
        return "the game is over" if self.is_over else self.game.why_illegal(self.state, action)

    def samples(self, rng: np.random.Generator) -> Iterator[Words]:
        """Without end: states drawn uniformly from those that agree with what is known."""
        observations = np.tile(self.rules.observe(self.state)[0], (_SAMPLES_AT_ONCE, 1))
        while True:
            yield from self.rules.sample_states(observations, rng)

    def after(self, moves: Iterable[str]) -> Self:
        """The game after `moves`, or a ValueError that says why one is refused."""
        moves, known = tuple(moves), self
        for number, move in enumerate(moves, 1):
            try:
                known = known._after(move)
            except ValueError as error:
                if number == len(moves):
                    raise
                raise ValueError(f"move {number}: {error}") from None
        return known

    def _after(self, move: str) -> Self:
        action = self.game.action_id(move)
        name = self.game.action_names[action]
        if not self.mask[action]:
            raise ValueError(f"{name} is not legal: {self.why_illegal(action)}")
        state = self.state.copy()
        self.game.kernels.play(state, action)
        if state[STATUS] == PLAYING and has_no_move(self.game, state):
            state[STATUS] = LOST
        return replace(
            self, state=state, actions=(*self.actions, action), moves=(*self.moves, name)
        )


def has_no_move(game: Game, state: Words) -> bool:
    outputs = np.empty(game.layout.size, np.uint8), np.empty(len(game.action_names), np.bool_)
    return bool(game.kernels.observe(state, *outputs))
