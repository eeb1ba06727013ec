"""The optional parts of TriPeaks: planning kernels, and a kit with move features. From this folder:

solitaire-rl train --env tripeaks_kit:Example/QuickTriPeaks-v0 --algo reinforce
"""

import tripeaks
from tripeaks import CARDS, DRAW, GONE, IN_PEAKS, IN_STOCK, ROW, TOP, TriPeaks, is_face_up

from solitaire_agents import Features, Kit, register_kit
from solitaire_envs import Planning, register_game
from solitaire_envs.compiled import kernel
from solitaire_envs.deals.shuffling import splitmix
from solitaire_envs.game import PLAYING, STATUS, WON


@kernel
def face_up_neighbours(state, card):
    """The set of face-up cards that could be played onto `card`, with a bit for each."""
    cards = 0
    for place in range(28):
        other = state[CARDS + place]
        if is_face_up(state, place) and (other // 4 - card // 4) % 13 in (1, 12):
            cards |= 1 << other
    return cards


@kernel
def legal(state, actions):
    cards, total = face_up_neighbours(state, state[TOP]), 0
    for action in range(53):
        if (cards >> action) & 1 or (action == DRAW and state[IN_STOCK]):
            actions[total] = action
            total += 1
    return total


@kernel
def key(state, out):
    """Within one deal, the places that are filled and the waste's top rank decide the rest."""
    out[0] = state[TOP] // 4
    for place in range(52):
        out[0] = 2 * out[0] + (state[CARDS + place] != GONE)


@kernel
def unpack(observation, state):
    state[TOP], state[CARDS:] = GONE, GONE
    for card in range(52):
        spot, in_waste = observation[tripeaks.FACE_UP + card], observation[tripeaks.WASTE + card]
        if spot > 28 or (spot and in_waste):
            return False
        if spot:
            state[CARDS + spot - 1] = card
        if in_waste == 2:
            state[TOP] = card
    place = 0
    for card in range(52):  # the unseen cards fill the face-down places, and then the stock
        if not observation[tripeaks.FACE_UP + card] and not observation[tripeaks.WASTE + card]:
            while place < 28 and (
                state[CARDS + place] != GONE or not observation[tripeaks.FILLED + place]
            ):
                place += 1
            if place == 51:
                return False
            state[CARDS + place], place = card, place + 1
    state[IN_PEAKS], state[IN_STOCK] = 0, max(0, place - 28)
    for place in range(28):
        state[IN_PEAKS] += state[CARDS + place] != GONE
    state[STATUS] = PLAYING if state[IN_PEAKS] else WON
    return state[TOP] != GONE


@kernel
def is_hidden(state, place):
    return state[CARDS + place] != GONE and (place >= 28 or not is_face_up(state, place))


@kernel
def resample(state, seed):
    """Each hidden card swaps with a random one at or before it, which is a uniform shuffle."""
    draws = 0
    for place in range(52):
        while is_hidden(state, place):
            draws += 1
            other = splitmix(seed, draws, place + 1)
            if is_hidden(state, other):
                here, there = CARDS + place, CARDS + other
                state[here], state[there] = state[there], state[here]
                break


@kernel
def unseen(state):
    total = 0
    for place in range(52):
        total += is_hidden(state, place)
    return total


class QuickTriPeaks(TriPeaks):
    __doc__ = TriPeaks.__doc__
    planning = Planning(legal, key, 1, unpack, resample, unseen)


CARDS_LEFT, DRAWS_LEFT = range(2)
POSITION_SIZES = 29, 24
ITS_ROW, HAS_FOLLOWER = range(2)
MOVE_SIZES = 4, 2
PLAY, DRAWING = range(2)


@kernel
def describe_position(state, space, out):
    out[CARDS_LEFT], out[DRAWS_LEFT] = state[IN_PEAKS], state[IN_STOCK]


@kernel
def describe_move(state, space, action, out):
    out[ITS_ROW] = out[HAS_FOLLOWER] = 0
    if action == DRAW:
        return DRAWING
    for place in range(28):
        if state[CARDS + place] == action:
            out[ITS_ROW] = ROW[place]
    out[HAS_FOLLOWER] = face_up_neighbours(state, action) != 0
    return PLAY


FEATURES = Features(1, POSITION_SIZES, MOVE_SIZES, describe_position, describe_move, kinds=2)
register_kit(QuickTriPeaks, Kit(features=(FEATURES,)))
register_game("Example/QuickTriPeaks-v0", f"{__name__}:QuickTriPeaks")
