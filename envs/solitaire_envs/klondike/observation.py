"""What a player knows, and the legal moves. Both come from one pass over the state."""

import numpy as np

from solitaire_envs.arrays import Bools, Bytes, Words
from solitaire_envs.bits import highest, spread
from solitaire_envs.card_sets import DECK, FIRST_SUITS, KINGS, children, next_up, twins
from solitaire_envs.compiled import inlined, kernel
from solitaire_envs.game import PLAYING, STATUS
from solitaire_envs.klondike.rules import (
    can_turn_over,
    down_at,
    reachable_places,
    stock_is_free,
)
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
    Position,
)
from solitaire_envs.layout import Field, Layout

MOST_PASSES = 255
_FLAGS = (
    *("unseen", "stock", "waste", "foundation", "face_down"),
    *(f"column_{column}" for column in range(1, 8)),
    *("top", "base", "reachable", "fits_foundation", "fits_column"),
)
LAYOUT = Layout(
    Field("cards", (52,), (*[1] * len(_FLAGS), 6, 7, 2), (*_FLAGS, "depth", "packet", "slot")),
    Field("face_down", (7,), 6),
    Field("stock", (24,)),
    Field("waste", (24,)),
    Field("rules", (3,), (1, 1, MOST_PASSES)),
)
_UNSEEN, _STOCK, _WASTE, _FOUNDATION, _FACE_DOWN, _COLUMNS = range(0, 6 * 52, 52)
_TOP, _BASE, _REACHABLE, _FITS_UP, _FITS_COLUMN, _DEPTH, _PACKET, _SLOT = range(12 * 52, 1040, 52)
_COUNTS, _STOCK_SIZE, _WASTE_SIZE, _RULES = map(
    LAYOUT.offset, ("face_down", "stock", "waste", "rules")
)
_THIRDS = np.array([sum((n >> bit & 1) << 3 * bit for bit in range(9)) for n in range(512)])


@inlined
def _show_talon(state: Words, out: Bytes) -> tuple[int, int, int]:
    """Write the known cards' places. Gives the sets of waste, known stock and reachable cards."""
    waste = known = reachable = 0
    places, drawn, seen = (
        reachable_places(state),
        state[WASTE_SIZE],
        state[TALON_SIZE] - state[UNSEEN],
    )
    # Loops of a fixed length become vector code, and are never mispredicted.
    for place in range(24):
        bit = int(place < seen) << (state[TALON + place] & 63)
        known |= bit
        waste |= bit if place < drawn else 0
        reachable |= bit if places >> place & 1 else 0
    # Unused places hold card 0, so they go first.
    for place in range(23, 0, -1):
        card = state[TALON + place] & 63
        out[_PACKET + card] = place // 3 if place < seen else 0
        out[_SLOT + card] = place % 3 if place < seen else 0
    out[_PACKET + (state[TALON] & 63)] = out[_SLOT + (state[TALON] & 63)] = 0
    return waste, known ^ waste, reachable


@inlined
def _show_face_down(state: Words, out: Bytes) -> int:
    cards = 0
    for column in range(7):
        for depth in range(state[DOWN_COUNTS + column]):
            card = state[down_at(column) + depth]
            out[_COLUMNS + 52 * column + card], out[_DEPTH + card] = 1, depth
            cards |= 1 << card
    return cards


@inlined
def _thirds(cards: int) -> int:
    """The low 18 cards as every third bit."""
    return int(_THIRDS[cards & 511] | _THIRDS[cards >> 9 & 511] << 27)


@inlined
def _write_mask(mask: Bools, up: int, first: int, second: int, draw: bool) -> None:
    """Interleaves the three sets without a loop over moves, whose length would be mispredicted."""
    for card in (0, 18):
        actions = _thirds(up >> card) | _thirds(first >> card) << 1 | _thirds(second >> card) << 2
        spread(actions, 54, mask, 3 * card)
    actions = _thirds(up >> 36) | _thirds(first >> 36) << 1 | _thirds(second >> 36) << 2
    spread(actions | int(draw) << 48, 49, mask, 108)


@inlined
def _unseen_reachable(state: Words) -> int:
    cards, places = 0, reachable_places(state)
    for place in range(state[TALON_SIZE] - state[UNSEEN], state[TALON_SIZE]):
        cards |= (places >> place & 1) << state[TALON + place]
    return cards


@inlined
def _survey_columns(state: Words) -> tuple[int, int, int, int, int]:
    """The sets of face-up cards, of tops, of bases, of bases on nothing, and of kings with room."""
    face_up = tops = bases = bottoms = room = 0
    for column in range(7):
        run = state[RUNS + column]
        base = run & 1 << (highest(run | 1) & 63)
        face_up |= run
        tops |= run & -run
        bases |= base
        bottoms |= 0 if state[DOWN_COUNTS + column] else base
        room |= 0 if run else KINGS
    return face_up, tops, bases, bottoms, room


@inlined
def _moves(
    state: Words, columns: tuple[int, int, int, int, int], reachable: int
) -> tuple[int, int, int, bool, bool]:
    face_up, tops, bases, bottoms, room = columns
    foundation, size, drawn = state[FOUNDATION], state[TALON_SIZE], state[WASTE_SIZE]
    fits_up, free = next_up(foundation), stock_is_free(state)
    fits_first, fits_second = children(tops & FIRST_SUITS) | room, children(tops & ~FIRST_SUITS)
    in_hand = reachable if free else 1 << state[TALON + drawn - 1] if drawn else 0
    if state[FORWARD]:
        climbers, movers = tops | face_up & twins(tops), bases
    else:
        climbers, movers = tops, face_up | foundation & ~(foundation >> 4)
    climbers = (climbers | in_hand) & fits_up
    movers = (movers & ~(bottoms & KINGS) | in_hand) & (fits_first | fits_second)
    can_draw = not free and (drawn < size or (size > 0 and can_turn_over(state)))
    over = no_card_moves = climbers | movers == 0
    if no_card_moves:
        over = (reachable | _unseen_reachable(state)) & (fits_up | fits_first | fits_second) == 0
    return climbers, movers & fits_first, movers & fits_second, can_draw | no_card_moves, over


@inlined
def legal_sets(state: Words) -> tuple[int, int, int, bool, bool]:
    """The cards that may go to each target, whether `draw` is legal, and whether all is over."""
    reachable, places = 0, reachable_places(state)
    for place in range(state[TALON_SIZE] - state[UNSEEN]):
        reachable |= (places >> place & 1) << state[TALON + place]
    return _moves(state, _survey_columns(state), reachable)


@kernel
def observe(state: Words, out: Bytes, mask: Bools) -> bool:
    columns = _survey_columns(state)
    face_up, tops, bases, _, room = columns
    for at in range(_DEPTH, _COUNTS):
        out[at] = 0
    for column in range(7):
        run, down = state[RUNS + column], state[DOWN_COUNTS + column]
        spread(run, 52, out, _COLUMNS + 52 * column)
        # An empty column is given card 0, and adds nothing to it.
        out[_DEPTH + (highest(run | 1) & 63)] += down
        out[_COUNTS + column] = down
    face_down = _show_face_down(state, out) if state[THOUGHTFUL] else 0
    waste, stock, reachable = _show_talon(state, out)

    foundation, size, drawn = state[FOUNDATION], state[TALON_SIZE], state[WASTE_SIZE]
    spread(DECK ^ (face_up | face_down | waste | stock | foundation), 52, out, _UNSEEN)
    spread(stock, 52, out, _STOCK)
    spread(waste, 52, out, _WASTE)
    spread(foundation, 52, out, _FOUNDATION)
    spread(face_down, 52, out, _FACE_DOWN)
    spread(tops, 52, out, _TOP)
    spread(bases, 52, out, _BASE)
    spread(reachable, 52, out, _REACHABLE)
    spread(next_up(foundation), 52, out, _FITS_UP)
    spread(children(tops) | room, 52, out, _FITS_COLUMN)
    spread(((1 << size - drawn) - 1) | ((1 << drawn) - 1) << 24, 48, out, _STOCK_SIZE)
    out[_RULES], out[_RULES + 1] = state[DRAW_COUNT] == 3, state[FORWARD]
    out[_RULES + 2] = state[PASSES] - state[TURNOVERS] if state[PASSES] else 0

    if state[STATUS] != PLAYING:
        _write_mask(mask, 0, 0, 0, True)
        return True
    up, first, second, can_draw, over = _moves(state, columns, reachable)
    _write_mask(mask, up, first, second, can_draw)
    return over


def position_of(observation: Bytes, rng: np.random.Generator, passes: int | None) -> Position:
    """The position that an observation shows, with its unseen cards shuffled into the gaps."""
    values = observation.tobytes()

    def members(plane: int) -> list[int]:
        return observation[plane : plane + 52].nonzero()[0].tolist()

    def in_order(plane: int) -> list[int]:
        return sorted(members(plane), key=lambda c: (values[_PACKET + c], values[_SLOT + c]))

    unseen = members(_UNSEEN)
    rng.shuffle(unseen)
    face_down, face_up = [], []
    for column in range(7):
        cards = members(_COLUMNS + 52 * column)
        down = sorted(
            (c for c in cards if values[_FACE_DOWN + c]), key=lambda c: values[_DEPTH + c]
        )
        face_up.append([card for card in reversed(cards) if card not in down])
        face_down.append(down or [unseen.pop() for _ in range(values[_COUNTS + column])])
    return Position(
        face_down,
        face_up,
        members(_FOUNDATION),
        in_order(_WASTE),
        in_order(_STOCK) + unseen,
        unseen_stock=len(unseen),
        turnovers=passes - values[_RULES + 2] if passes else 0,
    )
