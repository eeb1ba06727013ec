"""The kernels that planners use in place of observations."""

from solitaire_envs.arrays import Bytes, Words
from solitaire_envs.card_sets import DECK, children
from solitaire_envs.compiled import inlined, kernel
from solitaire_envs.compiled.bits import count, gather, highest, lowest
from solitaire_envs.deals.shuffling import splitmix
from solitaire_envs.game import PLAYING, STATUS, WON, Planning
from solitaire_envs.klondike.actions import DRAW, TO_FOUNDATION
from solitaire_envs.klondike.observation import LAYOUT, legal_sets
from solitaire_envs.klondike.rules import down_at, stock_is_free
from solitaire_envs.klondike.state import (
    DOWN_COUNTS,
    DRAW_COUNT,
    FORWARD,
    FOUNDATION,
    PASSES,
    RUNS,
    TALON,
    TALON_SIZE,
    THOUGHTFUL,
    TURNOVERS,
    UNSEEN,
    WASTE_SIZE,
)

_UNSEEN, _STOCK, _WASTE, _FOUNDATION, _FACE_DOWN, _COLUMNS, _DEPTH, _PACKET, _SLOT = (
    LAYOUT.offset(f"cards.{plane}")
    for plane in (
        *("unseen", "stock", "waste", "foundation", "face_down", "column_1"),
        *("depth", "packet", "slot"),
    )
)
_COUNTS, _RULES = LAYOUT.offset("face_down"), LAYOUT.offset("rules")


@kernel
def legal(state: Words, actions: Words) -> int:
    up, first, second, can_draw, over = legal_sets(state)
    if over or state[STATUS] != PLAYING:
        return 0
    total, cards = 0, up | first | second
    while cards:
        card = lowest(cards)
        cards &= cards - 1
        for target, allowed in enumerate((up, first, second)):
            actions[total] = 3 * card + target
            total += (allowed >> card) & 1
    actions[total] = DRAW
    return total + int(can_draw)


@kernel
def key(state: Words, out: Words) -> None:
    talon = 0
    for place in range(state[TALON_SIZE]):
        talon |= 1 << state[TALON + place]
    for column in range(7):
        out[column] = state[RUNS + column] | (state[DOWN_COUNTS + column] << 52)
    out[7] = talon | (state[WASTE_SIZE] << 52)
    out[8] = state[FOUNDATION] | ((state[TURNOVERS] if state[PASSES] else 0) << 52)


@inlined
def _is_run(cards: int) -> bool:
    while cards & (cards - 1):
        top = 1 << highest(cards)
        cards ^= top
        if not (children(top) >> highest(cards)) & 1:
            return False
    return True


@inlined
def _unpack_column(observation: Bytes, state: Words, column: int, spare: int) -> int:
    """Gives the set of its cards, or -1."""
    cards, down = gather(observation, _COLUMNS + 52 * column, 52), observation[_COUNTS + column]
    shown = cards & gather(observation, _FACE_DOWN, 52)
    run = state[RUNS + column] = cards ^ shown
    if down > column or (down and not run) or not _is_run(run):
        return -1
    if count(shown) != down * state[THOUGHTFUL]:
        return -1
    state[DOWN_COUNTS + column] = down
    for depth in range(down):
        choices = shown if state[THOUGHTFUL] else spare & ~cards
        while choices & shown and observation[_DEPTH + lowest(choices)] != depth:
            choices &= choices - 1
        if not choices:
            return -1
        state[down_at(column) + depth] = lowest(choices)
        cards |= choices & -choices
    return cards


@kernel
def unpack(observation: Bytes, state: Words) -> bool:
    spare, home = gather(observation, _UNSEEN, 52), gather(observation, _FOUNDATION, 52)
    waste, stock = gather(observation, _WASTE, 52), gather(observation, _STOCK, 52)
    placed, total = home | waste | stock, count(home) + count(waste) + count(stock)
    for column in range(7):
        cards = _unpack_column(observation, state, column, spare)
        if cards < 0:
            return False
        placed, total, spare = placed | cards, total + count(cards), spare & ~cards
    known, unseen = count(waste | stock), count(spare)
    if (
        (placed | spare) != DECK
        or total + unseen != 52
        or known + unseen > 24
        or (home >> 4) & ~home
    ):
        return False
    cards, places = waste | stock, 0
    while cards:
        card = lowest(cards)
        cards &= cards - 1
        place = 3 * observation[_PACKET + card] + observation[_SLOT + card]
        if place >= known or (place < count(waste)) != ((waste >> card) & 1):
            return False
        state[TALON + place] = card
        places |= 1 << place
    for place in range(known, known + unseen):
        state[TALON + place] = lowest(spare)
        spare &= spare - 1
    left = int(observation[_RULES + 2])
    state[FOUNDATION], state[STATUS] = home, WON if home == DECK else PLAYING
    state[TALON_SIZE], state[WASTE_SIZE], state[UNSEEN] = known + unseen, count(waste), unseen
    state[TURNOVERS] = state[PASSES] - left
    if unseen and (state[THOUGHTFUL] or state[TURNOVERS] or stock_is_free(state)):
        return False
    return bool(count(places) == known and min(state[PASSES], 1) <= left <= state[PASSES])


@kernel
def unseen(state: Words) -> int:
    cards = state[UNSEEN]
    for column in range(0 if state[THOUGHTFUL] else 7):
        cards += state[DOWN_COUNTS + column]
    return int(cards)


@inlined
def _unseen_at(state: Words, index: int) -> int:
    for column in range(7):
        if index < state[DOWN_COUNTS + column]:
            return down_at(column) + index
        index -= state[DOWN_COUNTS + column]
    return int(TALON + state[TALON_SIZE] - 1 - index)


@kernel
def resample(state: Words, seed: int) -> None:
    for place in range(unseen(state) - 1, 0, -1):
        here, other = _unseen_at(state, place), _unseen_at(state, splitmix(seed, place, place + 1))
        state[here], state[other] = state[other], state[here]


@kernel
def draws_to(state: Words, card: int) -> int:
    """The fewest draws that bring a card to the waste's top: 0 outside the talon, or -1 if none."""
    size, drawn, wanted = state[TALON_SIZE], state[WASTE_SIZE], 0
    for place in range(size):
        wanted = place + 1 if state[TALON + place] == card else wanted
    for draws in range(2 * size + 2):
        if not wanted or drawn == wanted:
            return draws
        drawn = min(size, drawn + state[DRAW_COUNT]) if drawn < size else 0
    return -1


@inlined
def rider_move(state: Words, card: int) -> int:
    """The move that shifts the cards on `card` to its twin, or -1 if there are none."""
    riders = 0
    for column in range(7):
        run = state[RUNS + column]
        riders |= ((run >> card) & 1) * (run & ((1 << card) - 1))
    # The twin is the first parent exactly when the card is the second: a heart or spade.
    return 3 * highest(riders) + (1 if card & 2 else 2) if riders else -1


@kernel
def expand(state: Words, action: int, out: Words) -> int:
    total = 0
    if state[FORWARD] and action != DRAW:
        for _ in range(draws_to(state, action // 3)):
            out[total] = DRAW
            total += 1
        out[total] = rider_move(state, action // 3)
        total += action % 3 == TO_FOUNDATION and out[total] >= 0
    out[total] = action
    return total + 1


PLANNING = Planning(legal, key, 9, unpack, resample, unseen, expand)
