"""Which deal a reset gets. A seed means the same for single and batched games."""

from __future__ import annotations

import copy
import hashlib
import os
import secrets
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from solitaire_envs.deals.decks import Deal, DealError
from solitaire_envs.deals.files import deck_of, read_deals
from solitaire_envs.deals.labels import NO_DEAL, labelled
from solitaire_envs.support.checks import unknown_name, whole_number

if TYPE_CHECKING:
    from solitaire_envs.game import Game

DealList = Iterable[Deal] | str | os.PathLike[str]


def stream_of(seed: int | None) -> int:
    """The key of the stream of deals that `seed` starts; a random one for None."""
    if seed is None:
        return secrets.randbits(63)
    text = str(whole_number("seed", seed, 0)).encode()
    return int.from_bytes(hashlib.sha256(text).digest()[:8]) >> 1


def reset_options(options: Any, *known: str) -> Mapping[str, Any]:
    """The options of a reset, checked to hold only the `known` keys."""
    if options is None:
        return {}
    if not isinstance(options, Mapping):
        raise TypeError(f"reset options must be a dict, not {type(options).__name__}")
    for name in options:
        if name not in known:
            raise ValueError(unknown_name("reset option", name, known))
    return options


def check_deals(deals: DealList, game: Game | None = None) -> list[Deal]:
    """The deals of a file, or of a list, each checked and in its standard form."""
    if isinstance(deals, str | os.PathLike):
        return read_deals(deals, game)
    if not isinstance(deals, Iterable):
        raise DealError(f"deals must be a list, such as range(10), or a file's path, not {deals!r}")
    checked = list(map(deck_of(game).check, deals))
    if not checked:
        raise DealError("the list of deals is empty")
    return checked


class Pool:
    """The deals or states that resets choose from; empty when they draw deal numbers instead."""

    states = np.empty((0, 1), np.int64)

    def __init__(self, game: Game, deals: DealList | None = None, states: Any = None) -> None:
        self.deals = [] if deals is None else check_deals(deals, game)
        self.decks = np.empty((len(self.deals), len(game.deck)), np.uint8)
        for row, deal in zip(self.decks, self.deals, strict=True):
            row[:] = game.deal_cards(deal)
        if states is not None:
            self.states = game.check_starts(states)

    def __deepcopy__(self, memo: object) -> Pool:
        return self  # never changed, and it may be large

    def __eq__(self, other: object) -> bool:
        return self is other or (
            isinstance(other, Pool)
            and self.deals == other.deals
            and np.array_equal(self.states, other.states)
        )

    def __len__(self) -> int:
        return len(self.states) or len(self.deals)

    def deal(self, drawn: int) -> Deal:
        """The deal that `draw_deal` chose, as an info gives it."""
        if len(self.states):
            return NO_DEAL
        return self.label(self.deals[drawn] if self.deals else drawn)

    def label(self, deal: Deal) -> Deal:
        if "_has_texts" not in vars(self):
            self._has_texts = any(isinstance(deal, str) for deal in self.deals)
        return labelled(deal, self._has_texts)


def for_json(spec: Any, pool: Pool) -> Any:
    """An `EnvSpec` whose arguments `to_json` can write."""
    if spec is None:
        return None
    spec = copy.copy(spec)
    spec.kwargs = {k: v.item() if isinstance(v, np.generic) else v for k, v in spec.kwargs.items()}
    deals = spec.kwargs.get("deals")
    if deals is not None and not isinstance(deals, str | list | tuple):
        spec.kwargs["deals"] = os.fspath(deals) if isinstance(deals, os.PathLike) else pool.deals[:]
    elif isinstance(deals, list | tuple):
        spec.kwargs["deals"] = [d.item() if hasattr(d, "item") else d for d in deals]
    return spec
