"""The part of `Game` that follows its `observation` option."""

from __future__ import annotations

from abc import ABCMeta
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, ClassVar, Self, cast

from solitaire_envs.game.card_moves import CardMoves, resolve_moves
from solitaire_envs.game.card_view import (
    OBSERVATIONS,
    CardView,
    cannot_unpack,
    card_layout,
    card_observer,
)
from solitaire_envs.game.playing import mask_writer
from solitaire_envs.support.checks import unknown_name

if TYPE_CHECKING:
    from solitaire_envs.game.rules import Game


class _GameClass(ABCMeta):
    """Applies the option after the game's own `__post_init__`, which need not call ours."""

    def __call__(cls, *arguments: Any, **options: Any) -> Any:
        game = super().__call__(*arguments, **options)
        game._choose_observation()
        return game


@dataclass(frozen=True)
class Observing(metaclass=_GameClass):
    """A class's `layout`, `kernels` and `planning` are those of the observation "full". Under
    another, the game itself has its own three, so code that is written against them just works."""

    observation: str = field(default="full", kw_only=True, repr=False)
    card_view: ClassVar[CardView | None] = None

    def _choose_observation(self) -> None:
        if not isinstance(self.observation, str) or self.observation not in OBSERVATIONS:
            raise ValueError(unknown_name("observation", self.observation, OBSERVATIONS))
        if self.observation == "full":
            return
        game, in_view = cast("Game", self), self.observation == "visible"
        if self.card_view is None:
            raise ValueError(
                f"{type(self).__name__} has no `card_view`, which observation="
                f"{self.observation!r} needs: see docs/adding-a-game.md"
            )
        locate, deck = self.card_view.locate, tuple(game.deck)
        observe = card_observer(self._mask_writer(), locate, deck, in_view)
        vars(self).update(
            layout=card_layout(len(deck)),
            kernels=game.kernels._replace(observe=observe),
            planning=game.planning and game.planning._replace(unpack=cannot_unpack),
        )

    def _mask_writer(self) -> Any:
        full = cast("Game", self if self.observation == "full" else type(self))
        return mask_writer(full.kernels.observe, full.layout.size)

    def __getstate__(self) -> dict[str, Any]:
        chosen = () if self.observation == "full" else ("layout", "kernels", "planning")
        return {name: value for name, value in vars(self).items() if name not in chosen}

    def __setstate__(self, saved: dict[str, Any]) -> None:
        vars(self).update(saved)
        self._choose_observation()

    def with_observation(self, observation: str) -> Self:
        """The same rules, states and actions, seen as "full", "cards" or "visible"."""
        return self if observation == self.observation else replace(self, observation=observation)

    def card_moves(self, observations: Any, masks: Any) -> CardMoves:
        """Which card each legal action of a batch moves, and where to."""
        if self.observation == "full" or self.card_view is None:
            raise ValueError("card_moves needs a game with observation='cards' or 'visible'")
        seen = cast("Game", self).layout.check_rows(observations)
        return resolve_moves(self.card_view.moves, seen, masks)
