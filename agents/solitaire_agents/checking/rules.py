"""What every game's four kernels must do."""

import math

import numpy as np

from solitaire_agents.checking.playthroughs import (
    FaultError,
    Playthrough,
    field_at,
    look,
    views_of,
)
from solitaire_envs import Game
from solitaire_envs.arrays import Words

_MARGIN, _UNTOUCHED = 256, 0xA5


def check_rules(game: Game, games: list[Playthrough]) -> None:
    if len(set(game.action_names)) != len(game.action_names):
        raise FaultError("two actions have the same name")
    if game.card_view and len(game.card_view.moves) != len(game.action_names):
        raise FaultError("`card_view` must have one move for each action")
    views = views_of(game)
    for played in games:
        used = played.states[-1].copy()
        game.kernels.start(used, game.deal_cards(played.deal))
        for word in np.flatnonzero(used != played.states[0]):
            stale = f"`start` leaves word {word} of the state as the last game had it"
            raise played.fault(0, f"{stale}, but a batch deals into used states")
        for move, state in enumerate(played.states):
            for view in views:
                with played.blaming(move, f"the observation {view.observation!r} fails"):
                    cause = _misobserved(view, state)
                if cause:
                    raise played.fault(move, f"{cause}, in the observation {view.observation!r}")
            for index, name in enumerate(game.score_names):
                if not math.isfinite(game.kernels.score(state, index)):
                    raise played.fault(move, f"the score {name!r} is not a finite number")
            with played.blaming(move, "`scene` fails"):
                game.scene(state, played.actions[move - 1] if move else None)


def _misobserved(game: Game, state: Words) -> str | None:
    size, actions, copy = game.layout.size, len(game.action_names), state.copy()
    wide, wide_mask = (np.full(n + _MARGIN, _UNTOUCHED, np.uint8) for n in (size, actions))
    game.kernels.observe(copy, wide[:size], wide_mask[:actions].view(np.bool_))
    if (wide[size:] != _UNTOUCHED).any() or (wide_mask[actions:] != _UNTOUCHED).any():
        return "`observe` writes past the end of the observation or the mask"
    if not np.array_equal(copy, state):
        return "`observe` changes the state"
    observation, mask, _ = look(game, state)
    for index in np.flatnonzero(observation != wide[:size]).tolist():
        return f"`observe` does not overwrite all of the field {field_at(game, index)!r}"
    for action in np.flatnonzero(mask != wide_mask[:actions]):
        return f"`observe` does not overwrite the mask of {game.action_names[action]}"
    for index in np.flatnonzero(observation > game.layout.high).tolist():
        value, high = observation[index], game.layout.high[index]
        return f"the field {field_at(game, index)!r} holds {value}, above its `high` of {high}"
    return None
