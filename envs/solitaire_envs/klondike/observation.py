"""What a player knows, and the legal moves. Both come from one pass over the state."""

import numpy as np

from solitaire_envs.arrays import Bools, Bytes, Words
from solitaire_envs.card_sets import DECK, FIRST_SUITS, KINGS, children, next_up, twins
from solitaire_envs.compiled import inlined, kernel
from solitaire_envs.compiled.bits import highest, spread
from solitaire_envs.compiled.scratch import scratch_bytes
from solitaire_envs.compiled.word_runs import equal_to, highest_bits, lowest_bits, set_of
from solitaire_envs.game import PLAYING, STATUS
from solitaire_envs.game.layout import Field, Layout
from solitaire_envs.klondike.rules import (
    COLUMNS,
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
_THIRDS = np.array([sum(((n >> bit) & 1) << (3 * bit) for bit in range(9)) for n in range(512)])


@inlined
def _code(place: int) -> int:
    """A talon place as four times its packet, plus its slot."""
    return place + place // 3


@inlined
def _locate_talon(state: Words, codes: Bytes) -> None:
    """One store a place, in a loop of a fixed length, which is never mispredicted."""
    for card in range(64):
        codes[card] = _code(24)
    # Unused places hold card 0 too, so its earliest place is written last.
    for place in range(23, -1, -1):
        codes[state[TALON + place] & 63] = _code(place)


@inlined
def _number_talon(codes: Bytes, known: int, out: Bytes) -> None:
    """Number the first `known` places. This spills past both planes, as `spread` does."""
    limit = np.uint8(_code(known))
    for card in range(64):
        out[_PACKET + card] = codes[card] >> 2 if codes[card] < limit else 0
    for card in range(64):
        out[_SLOT + card] = codes[card] & 3 if codes[card] < limit else 0


@inlined
def _show_face_down(state: Words, out: Bytes) -> None:
    for column in range(7):
        for depth in range(state[DOWN_COUNTS + column]):
            card = state[down_at(column) + depth] & 63
            out[_COLUMNS + 52 * column + card], out[_DEPTH + card] = 1, depth
            out[_UNSEEN + card], out[_FACE_DOWN + card] = 0, 1


@inlined
def _thirds(cards: int) -> int:
    """The low 18 cards as every third bit."""
    return int(_THIRDS[cards & 511] | (_THIRDS[(cards >> 9) & 511] << 27))


@inlined
def _write_mask(mask: Bools, up: int, first: int, second: int, draw: bool) -> None:
    """Interleaves the three sets without a loop over moves, whose length would be mispredicted."""
    for card in (0, 18):
        actions = (
            _thirds(up >> card) | (_thirds(first >> card) << 1) | (_thirds(second >> card) << 2)
        )
        spread(actions, 64, mask, 3 * card)
    actions = _thirds(up >> 36) | (_thirds(first >> 36) << 1) | (_thirds(second >> 36) << 2)
    spread(actions | (int(draw) << 48), 49, mask, 108)


@inlined
def _survey_columns(state: Words) -> tuple[int, int, int, int, int]:
    """The sets of face-up cards, of tops, of bases, of bases on nothing, and of kings with room."""
    face_up = 0
    for column in range(7):
        face_up |= state[RUNS + column]
    tops, bases = lowest_bits(state, RUNS, 8, COLUMNS), highest_bits(state, RUNS, 8, COLUMNS)
    bottoms = highest_bits(state, RUNS, 8, equal_to(state, DOWN_COUNTS, 8, 0) & COLUMNS)
    return face_up, tops, bases, bottoms, KINGS if equal_to(state, RUNS, 8, 0) & COLUMNS else 0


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
        climbers, movers = tops | (face_up & twins(tops)), bases
    else:
        climbers, movers = tops, face_up | (foundation & ~(foundation >> 4))
    climbers = (climbers | in_hand) & fits_up
    movers = ((movers & ~(bottoms & KINGS)) | in_hand) & (fits_first | fits_second)
    can_draw = not free and (drawn < size or (size > 0 and can_turn_over(state)))
    over = no_card_moves = (climbers | movers) == 0
    if no_card_moves:
        seen_or_not = set_of(state, TALON, 24, reachable_places(state))
        over = (seen_or_not & (fits_up | fits_first | fits_second)) == 0
    return climbers, movers & fits_first, movers & fits_second, can_draw | no_card_moves, over


@inlined
def legal_sets(state: Words) -> tuple[int, int, int, bool, bool]:
    """The cards that may go to each target, whether `draw` is legal, and whether all is over."""
    places = reachable_places(state) & ((1 << (state[TALON_SIZE] - state[UNSEEN])) - 1)
    return _moves(state, _survey_columns(state), set_of(state, TALON, 24, places))


@kernel
def observe(state: Words, out: Bytes, mask: Bools) -> bool:
    # Long before they are read, since reading them as a vector at once would stall the processor.
    codes = scratch_bytes(64)
    _locate_talon(state, codes)
    columns = _survey_columns(state)
    face_up, tops, bases, _, room = columns
    foundation, size, drawn = state[FOUNDATION], state[TALON_SIZE], state[WASTE_SIZE]
    known = set_of(state, TALON, 24, (1 << (size - state[UNSEEN])) - 1)
    waste = set_of(state, TALON, 24, (1 << drawn) - 1)
    reachable = set_of(state, TALON, 24, reachable_places(state)) & known

    # A whole word is quickest to write, and what spills from each plane is overwritten by the next.
    spread(DECK ^ (face_up | known | foundation), 64, out, _UNSEEN)
    spread(known ^ waste, 64, out, _STOCK)
    spread(waste, 64, out, _WASTE)
    spread(foundation, 64, out, _FOUNDATION)
    spread(0, 64, out, _FACE_DOWN)
    for column in range(7):
        spread(state[RUNS + column], 64, out, _COLUMNS + 52 * column)
    spread(tops, 64, out, _TOP)
    spread(bases, 64, out, _BASE)
    spread(reachable, 64, out, _REACHABLE)
    spread(next_up(foundation), 64, out, _FITS_UP)
    spread(children(tops) | room, 64, out, _FITS_COLUMN)
    spread(0, 64, out, _DEPTH)
    for column in range(7):
        # An empty column writes past this plane.
        out[_DEPTH + (highest(state[RUNS + column]) & 63)] = state[DOWN_COUNTS + column]
    if state[THOUGHTFUL]:
        _show_face_down(state, out)
    _number_talon(codes, size - state[UNSEEN], out)
    for column in range(7):
        out[_COUNTS + column] = state[DOWN_COUNTS + column]
    spread(((1 << (size - drawn)) - 1) | (((1 << drawn) - 1) << 24), 48, out, _STOCK_SIZE)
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
