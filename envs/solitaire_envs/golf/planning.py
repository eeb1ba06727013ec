"""The kernels that planners use in place of observations."""

from solitaire_envs.arrays import Bytes, Words
from solitaire_envs.compiled import inlined, kernel
from solitaire_envs.compiled.bits import count, lowest
from solitaire_envs.deals.shuffling import splitmix
from solitaire_envs.game import PLAYING, STATUS, WON, Planning
from solitaire_envs.golf.observation import (
    COLUMNS_AT,
    COVERS_AT,
    DRAWS_AT,
    HEIGHTS_AT,
    STOCK_AT,
    UNSEEN_AT,
    WASTE_AT,
    WASTE_TOP_AT,
)
from solitaire_envs.golf.rules import DECK, cards_left, legal_actions, playable
from solitaire_envs.golf.state import (
    COLUMNS,
    HEIGHTS,
    STOCK,
    STOCK_SIZE,
    THOUGHTFUL,
    WASTE,
    WASTE_TOP,
)


@kernel
def legal(state: Words, actions: Words) -> int:
    left, total = legal_actions(state, playable(state)), 0
    while left:
        actions[total] = lowest(left)
        left &= left - 1
        total += 1
    return total


@kernel
def key(state: Words, out: Words) -> None:
    """Of the waste's top card only the rank counts, and not even that if nothing goes onto it."""
    word = (state[STOCK_SIZE] << 4) | (state[WASTE_TOP] >> 2 if playable(state) else 15)
    for column in range(7):
        word = (word << 3) | state[HEIGHTS + column]
    out[0] = word


@inlined
def _flagged(observation: Bytes, plane: int) -> int:
    cards = 0
    for card in range(52):
        cards |= int(observation[plane + card] != 0) << card
    return cards


@inlined
def _stack(cards: int, observation: Bytes, plane: int, state: Words, at: int) -> bool:
    """Pile up a set of cards from `at`, where `plane` says how many lie on each."""
    size, filled = count(cards), 0
    while cards:
        card = lowest(cards)
        cards &= cards - 1
        place = size - 1 - int(observation[plane + card])
        if place < 0 or (filled >> place) & 1:
            return False
        state[at + place] = card
        filled |= 1 << place
    return True


@kernel
def unpack(observation: Bytes, state: Words) -> bool:
    waste, top = _flagged(observation, WASTE_AT), _flagged(observation, WASTE_TOP_AT)
    stock = _flagged(observation, STOCK_AT if state[THOUGHTFUL] else UNSEEN_AT)
    if count(top) != 1 or not top & waste or stock & waste or count(stock) > 16:
        return False
    state[WASTE], state[WASTE_TOP], state[STOCK_SIZE] = waste, lowest(top), count(stock)
    placed = waste | stock
    for column in range(7):
        cards = _flagged(observation, COLUMNS_AT + 52 * column)
        height = state[HEIGHTS + column] = count(cards)
        if cards & placed or height > 5 or height != observation[HEIGHTS_AT + column]:
            return False
        if not _stack(cards, observation, COVERS_AT, state, COLUMNS + 5 * column):
            return False
        placed |= cards
    state[STATUS] = PLAYING if cards_left(state) else WON
    if state[THOUGHTFUL]:
        return placed == DECK and _stack(stock, observation, DRAWS_AT, state, STOCK)
    for place in range(state[STOCK_SIZE]):
        state[STOCK + place] = lowest(stock)
        stock &= stock - 1
    return placed == DECK


@kernel
def unseen(state: Words) -> int:
    return 0 if state[THOUGHTFUL] else int(state[STOCK_SIZE])


@kernel
def resample(state: Words, seed: int) -> None:
    for place in range(unseen(state) - 1, 0, -1):
        here, other = STOCK + place, STOCK + splitmix(seed, place, place + 1)
        state[here], state[other] = state[other], state[here]


PLANNING = Planning(legal, key, 1, unpack, resample, unseen)
