"""A game as a link carries it. The server keeps no games: it plays each again from its deal."""

import random
from typing import Annotated, NamedTuple

import msgspec

from solitaire_envs import Game, SolitaireEnv, parse_deal
from solitaire_envs.arrays import Words
from solitaire_envs.game import PLAYING, STATUS
from solitaire_envs.render.scene import Scene

MOST_MOVES = 10_000
MOST_TEXT = 4000
_FRESH_DEALS = range(1_000_000, 10_000_000)  # short to type, and past any usual benchmark

Name = Annotated[str, msgspec.Meta(max_length=200)]
Text = Annotated[str, msgspec.Meta(max_length=MOST_TEXT)]
Option = bool | int | float | Name | None


class Link(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    game: Name
    options: dict[Name, Option] = {}
    deal: Text | None = None
    position: Text | None = None
    moves: Annotated[tuple[Name, ...], msgspec.Meta(max_length=MOST_MOVES)] = ()

    def dealt(self) -> "Link":
        """This link, with a fresh deal if it has no start."""
        if self.deal is None and self.position is None:
            return msgspec.structs.replace(self, deal=str(random.choice(_FRESH_DEALS)))
        return self

    def follows(self, earlier: "Link") -> bool:
        """Whether this is `earlier`, with any further moves."""
        return msgspec.structs.replace(self, moves=self.moves[: len(earlier.moves)]) == earlier


class Replay(NamedTuple):
    """Where a game stands. `state` has the hidden cards, and must not reach the browser."""

    game: Game
    state: Words
    actions: tuple[int, ...] = ()

    @property
    def is_over(self) -> bool:
        return bool(self.state[STATUS] != PLAYING)

    @property
    def moves(self) -> tuple[str, ...]:
        return tuple(self.game.action_names[action] for action in self.actions)

    def scene(self) -> Scene:
        return self.game.scene(self.state, self.actions[-1] if self.actions else None)

    def legal_moves(self) -> list[str]:
        actions: list[int] = (
            [] if self.is_over else self.game.observe(self.state)[1].nonzero()[0].tolist()
        )
        return [self.game.action_names[action] for action in actions]

    def after(self, moves: tuple[str, ...]) -> "Replay":
        """The table after `moves`, or a ValueError that says why one is refused."""
        env, actions, over = SolitaireEnv(self.game), list(self.actions), self.is_over
        env.set_state(self.state)
        for number, move in enumerate(moves, 1):
            try:
                actions.append(env.action_id(move))
                if over or not env.action_masks()[actions[-1]]:
                    raise ValueError(self._refusal(env.get_state(), actions[-1]))
            except ValueError as error:
                if number == len(moves):
                    raise
                raise ValueError(f"move {number}: {error}") from None
            over = env.step(actions[-1])[2]
        return Replay(self.game, env.get_state(), tuple(actions))

    def _refusal(self, state: Words, action: int) -> str:
        over = state[STATUS] != PLAYING
        reason = "the game is over" if over else self.game.why_illegal(state, action)
        return f"{self.game.action_names[action]} is not legal: {reason}"


def replay(game: Game, link: Link) -> Replay:
    if link.position is not None:
        if link.deal is not None:
            raise ValueError("give a deal or a position, not both")
        return Replay(game, game.position_state(link.position, seed=0)).after(link.moves)
    deal = parse_deal(link.deal or "", game)
    if deal is None:
        raise ValueError("give a deal or a position")
    return Replay(game, game.deal_state(deal)).after(link.moves)
