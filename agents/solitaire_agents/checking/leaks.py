"""Nothing that an agent gets may show a card which the table hides.

The table is the game's `scene`. *Twin deals* differ in the places of two cards. While the same
moves have shown the same scenes in both, a player cannot tell them apart, and so no agent may.
"""

from typing import NamedTuple

import numpy as np

from solitaire_agents.checking.playthroughs import Playthrough, field_at, look, views_of
from solitaire_envs import Game, card_name
from solitaire_envs.arrays import Words
from solitaire_envs.game import STATUS

_ROUNDS, _SAMPLES, _MOST_SAMPLED = 4, 64, 40
_ENDING = "the ending"  # a player sees that too, so twins that end differently do not look alike


class Twin(NamedTuple):
    played: Playthrough
    move: int
    """The last move after which the two deals still look the same."""
    state: Words
    """The other deal's state then."""


def check_twin_deals(game: Game, games: list[Playthrough]) -> list[Twin]:
    twins, views = [], views_of(game)
    for played in games:
        deck, rng = game.deal_cards(played.deal), np.random.default_rng(played.deal)
        given = [_given(views, state) for state in played.states]
        hidden_for = np.zeros(len(deck))
        for _ in range(_ROUNDS):
            # Cards that stayed hidden for long are paired again, so that late leaks show too.
            order = np.argsort((hidden_for + 1) * rng.uniform(-1, -0.5, len(deck))).tolist()
            for pair in map(list, zip(order[::2], order[1::2], strict=False)):
                if twin := _follow(views, played, given, pair):
                    hidden_for[pair] = np.maximum(hidden_for[pair], twin.move + 1)
                    twins.append(twin)
    return twins


def _given(views: list[Game], state: Words) -> dict[str, bytes]:
    """All that reaches an agent, by name."""
    game, given = views[0], {}
    for view in views:
        observation, mask, over = look(view, state)
        given[view.observation] = observation.tobytes()
    scores = [game.kernels.score(state, index) for index in range(len(game.score_names))]
    given["the mask"], given["a score"] = mask.tobytes(), np.array(scores).tobytes()
    given[_ENDING] = bytes([over, state[STATUS]])
    return given


def _follow(
    views: list[Game], played: Playthrough, given: list[dict[str, bytes]], pair: list[int]
) -> Twin | None:
    """Make the same moves with two of the deck's cards swapped, until a difference shows."""
    game, states = views[0], list[Words]()
    deck, state = game.deal_cards(played.deal).copy(), game.blank_state()
    deck[pair] = deck[pair[::-1]]
    game.kernels.start(state, deck)
    for move, ours in enumerate(given):
        if move:
            game.kernels.play(state, played.actions[move - 1])
        if np.array_equal(state, played.states[move]):
            break
        theirs = _given(views, state)
        if theirs != ours:
            if theirs[_ENDING] == ours[_ENDING] and _look_alike(game, played, [*states, state]):
                cards = " and ".join(card_name(card) for card in deck[pair])
                what = _first_difference(views, ours, theirs)
                cause = f"{what} shows a card that the table hides: it changes if {cards} swap"
                raise played.fault(move, cause)
            break
        states.append(state.copy())
    return Twin(played, len(states) - 1, states[-1]) if states else None


def _look_alike(game: Game, played: Playthrough, states: list[Words]) -> bool:
    lasts = [None, *played.actions]
    return all(
        game.scene(states[move], lasts[move]) == game.scene(played.states[move], lasts[move])
        for move in reversed(range(len(states)))
    )


def _first_difference(views: list[Game], ours: dict[str, bytes], theirs: dict[str, bytes]) -> str:
    name = next(name for name in ours if ours[name] != theirs[name])
    for view in views:
        if view.observation == name:
            index = [a == b for a, b in zip(ours[name], theirs[name], strict=True)].index(False)
            return f"the field {field_at(view, index)!r} of the observation {name!r}"
    return name


def check_sampling(game: Game, games: list[Playthrough], twins: list[Twin]) -> None:
    cause = "`sample_state` fails, so `fill_state` or `unpack` does not undo `observe`"
    for played in games:
        for move in range(0, len(played.states), 3):
            with played.blaming(move, cause):
                game.sample_state(look(game, played.states[move])[0], move)
    for played, move, other in twins[:: len(twins) // _MOST_SAMPLED + 1]:
        state = played.states[move]
        with played.blaming(move, cause):
            samples = game.sample_states(np.tile(look(game, state)[0], (_SAMPLES, 1)), 0)
        for word in np.flatnonzero((state != other) & (samples == samples[0]).all(axis=0)):
            raise played.fault(move, f"sampling never changes word {word}, a hidden card's")
