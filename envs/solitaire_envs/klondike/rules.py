"""Dealing, moving and scoring. Which moves are legal is in observation.py, beside the mask."""

from solitaire_envs.arrays import Bytes, Words
from solitaire_envs.card_sets import DECK, FIRST_SUITS, parents
from solitaire_envs.compiled import inlined, kernel
from solitaire_envs.compiled.bits import count, highest, lowest
from solitaire_envs.compiled.word_runs import equal_to, overlapping, remove
from solitaire_envs.game import PLAYING, STATUS, WON
from solitaire_envs.klondike.actions import DRAW, TO_FIRST_PARENT, TO_FOUNDATION
from solitaire_envs.klondike.state import (
    DOWN_CARDS,
    DOWN_COUNTS,
    DRAW_COUNT,
    FORWARD,
    FOUNDATION,
    PASSES,
    RUNS,
    SCORE,
    TALON,
    TALON_SIZE,
    THOUGHTFUL,
    TURNOVERS,
    UNSEEN,
    WASTE_SIZE,
)

COLUMNS = 0x7F  # the seven among eight words, which fill a vector
SCORE_NAMES = ("progress", "standard", "vegas")
_EVERY_THIRD = sum(1 << place for place in range(0, 24, 3))


@inlined
def down_at(column: int) -> int:
    return DOWN_CARDS + ((column * (column - 1)) >> 1)


@inlined
def stock_is_free(state: Words) -> bool:
    """Whether draws are folded into the moves that need them."""
    return bool(state[FORWARD] != 0 and state[PASSES] == 0)


@inlined
def can_turn_over(state: Words) -> bool:
    return bool(state[PASSES] == 0 or state[TURNOVERS] + 1 < state[PASSES])


@inlined
def reachable_places(state: Words) -> int:
    """The set of talon places that are on top of the waste now or after some draws."""
    everything = (1 << int(state[TALON_SIZE])) - 1
    stride = _EVERY_THIRD << 2 if state[DRAW_COUNT] == 3 else everything
    places = (
        ((1 << state[WASTE_SIZE]) >> 1) | (stride << state[WASTE_SIZE]) | ((everything + 1) >> 1)
    )
    if can_turn_over(state):
        places |= stride
    return int(places & everything)


@kernel
def start(state: Words, deck: Bytes) -> None:
    dealt = 0
    for column in range(7):
        for depth in range(column):
            state[down_at(column) + depth] = deck[dealt + depth]
        dealt += column + 1
        state[RUNS + column] = 1 << deck[dealt - 1]
        state[DOWN_COUNTS + column] = column
    for place in range(24):
        state[TALON + place] = deck[28 + place]
    state[STATUS] = PLAYING
    state[TURNOVERS] = state[SCORE] = state[FOUNDATION] = state[WASTE_SIZE] = 0
    state[TALON_SIZE] = 24
    state[UNSEEN] = 0 if state[THOUGHTFUL] or stock_is_free(state) else 24


@inlined
def _turn_over_cost(state: Words) -> int:
    return 100 if state[DRAW_COUNT] == 1 else 20 * int(state[TURNOVERS] > 3)


@inlined
def _turn_over(state: Words) -> None:
    state[WASTE_SIZE] = 0
    state[TURNOVERS] += 1
    state[SCORE] = max(0, state[SCORE] - _turn_over_cost(state))


@inlined
def _draw(state: Words) -> None:
    size = state[TALON_SIZE]
    if state[WASTE_SIZE] < size:
        state[WASTE_SIZE] = min(size, state[WASTE_SIZE] + state[DRAW_COUNT])
        state[UNSEEN] = min(state[UNSEEN], size - state[WASTE_SIZE])
    elif size and can_turn_over(state):
        _turn_over(state)


@inlined
def _take_from_talon(state: Words, card: int) -> None:
    """Remove `card`, as if the fewest draws that bring it to the top had come first."""
    place = lowest(equal_to(state, TALON, 24, card))  # unused places hold card 0, but come later
    ahead = place + 1 - state[WASTE_SIZE]
    aligned = (state[DRAW_COUNT] == 1) | (ahead % 3 == 0) | (place == state[TALON_SIZE] - 1)
    turns = int((ahead < 0) | (not aligned))
    state[TURNOVERS] += turns
    state[SCORE] = max(0, state[SCORE] - turns * _turn_over_cost(state))
    state[TALON_SIZE] -= 1
    state[WASTE_SIZE] = place
    remove(state, TALON, 24, place)


@inlined
def _column_of(state: Words, cards: int) -> int:
    """The column whose run holds one of `cards`, or -1."""
    return highest(overlapping(state, RUNS, 8, cards) & COLUMNS)


@inlined
def _landing(state: Words, card: int, target: int) -> int:
    suits = FIRST_SUITS if target == TO_FIRST_PARENT else ~FIRST_SUITS
    holding = overlapping(state, RUNS, 8, parents(1 << card) & suits)
    return lowest(holding | (equal_to(state, RUNS, 8, 0) if card >= 48 else 0)) & 7


@kernel
def play(state: Words, action: int) -> None:
    if action == DRAW:
        # Where draws are folded into moves, this action only ends a game that has none.
        if not stock_is_free(state):
            _draw(state)
        return
    card, target = action // 3, action % 3
    moved = 1 << card
    source = _column_of(state, moved)
    landing = -1 if target == TO_FOUNDATION else _landing(state, card, target)
    points = 0
    if source >= 0:
        riders = state[RUNS + source] & (moved - 1)
        state[RUNS + source] ^= moved | riders
        if landing >= 0:
            moved |= riders
        elif riders:
            state[RUNS + _column_of(state, 1 << (card ^ 3))] |= riders
        if state[RUNS + source] == 0 and state[DOWN_COUNTS + source]:
            state[DOWN_COUNTS + source] -= 1
            at = down_at(source) + state[DOWN_COUNTS + source]
            state[RUNS + source], state[at] = 1 << state[at], 0
            points = 5
    elif state[FOUNDATION] & moved:
        state[FOUNDATION] ^= moved
        points = -15
    else:
        _take_from_talon(state, card)
        points = 5 if landing >= 0 else 0
    if landing >= 0:
        state[RUNS + landing] |= moved
    else:
        state[FOUNDATION] |= moved
        points += 10
        if state[FOUNDATION] == DECK:
            state[STATUS] = WON
    state[SCORE] = max(0, state[SCORE] + points)


@kernel
def score(state: Words, index: int) -> float:
    if index == 1:
        return float(state[SCORE])
    home = count(state[FOUNDATION])
    if index == 2:
        return 5.0 * home - 52.0
    turned = 21
    for column in range(7):
        turned -= state[DOWN_COUNTS + column]
    # Four fifths for turning cards, which is the hard part, and a fifth for the foundations.
    return (turned * 4 * 52 + home * 21) / (5 * 21 * 52)
