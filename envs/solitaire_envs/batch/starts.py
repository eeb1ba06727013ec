"""Where a reset begins: at a deal, at a position or at a state."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from solitaire_envs.arrays import Words
from solitaire_envs.batch.stepping import DRAWS, STREAM
from solitaire_envs.deals.decks import Deal
from solitaire_envs.deals.labels import NO_DEAL
from solitaire_envs.deals.shuffling import draw_deal
from solitaire_envs.game import Game
from solitaire_envs.game.positions import Board
from solitaire_envs.support.checks import is_integer

STARTS = ("deal", "position", "state")


def named_start(game: Game, options: Mapping[str, Any], seed: int) -> tuple[Words, Deal] | None:
    """The validated state and the deal that a reset's options name, if they name any."""
    given = [name for name in STARTS if options.get(name) is not None]
    if len(given) > 1:
        raise ValueError(f"a reset takes one of {' and '.join(given)}")
    if given == ["deal"]:
        deal = game.check_deal(options["deal"])
        return game.deal_state(deal), deal
    if given == ["position"]:
        return game.position_state(options["position"], seed), NO_DEAL
    return (game.check_state(options["state"]), NO_DEAL) if given else None


def named_starts(
    game: Game, given: Mapping[str, Any], wanted: list[bool], counters: Words
) -> list[tuple[Words, Deal] | None]:
    """The same for each wanted game of a batch. A position uses up a draw of the game's stream."""
    size, each = len(wanted), {}
    for name, value in given.items():
        value = _as_numpy(value)
        is_one = isinstance(value, str | Board) or is_integer(value)
        if name == "state" and isinstance(value, Sequence | np.ndarray) and len(value):
            is_one = is_integer(value[0])
        if value is not None:
            each[name] = [value] * size if is_one else one_each(name, value, size)
    starts: list[tuple[Words, Deal] | None] = [None] * size
    for index in range(size if each else 0):
        options, seed = {name: values[index] for name, values in each.items()}, 0
        if wanted[index] and options.get("position") is not None:
            counters[index, DRAWS] += 1
            seed = draw_deal(counters[index, STREAM], counters[index, DRAWS], 0)
        try:
            starts[index] = named_start(game, options, seed)
        except ValueError as error:
            raise type(error)(f"game {index}: {error}") from None
    return starts


def _as_numpy(values: Any) -> Any:
    return np.asarray(values) if hasattr(values, "__array__") else values


def one_each(name: str, values: Any, size: int) -> Sequence[Any]:
    if values is None:
        return [None] * size
    values = _as_numpy(values)
    if not isinstance(values, Sequence | np.ndarray) or len(values) != size:
        raise ValueError(f"give one {name} for each of the {size} games: {values!r:.80}")
    return list(values)
