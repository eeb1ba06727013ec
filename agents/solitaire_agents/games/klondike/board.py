"""Klondike reduced to what matters for winning, for the search, the solver and the features.

A run can step between twin parents at will, so which twin it lies on never matters. A position is
then a few sets of cards (a *node*), beside a *world* that is fixed for the deal: what lies beneath
each column card, and the talon's order. docs/solver.md shows that nothing is lost.

A *base* is the lowest face-up card of a column, unless it is a king with nothing beneath. All other
face-up cards are *placed*. A move is `2 * card` to a foundation, one more to a column, or DRAW.
"""

from solitaire_envs.arrays import Bytes, Words
from solitaire_envs.card_sets import CLUBS, DECK, KINGS, children, next_up, twins
from solitaire_envs.compiled import inlined, kernel
from solitaire_envs.compiled.bits import count, gather, highest, lowest
from solitaire_envs.klondike import Klondike

# A node. PLACES is the set of the world's talon places still occupied, WASTE the waste's size,
# TURNS the turn-overs left, and UNSEEN how many cards at the stock's end are unknown.
FOUNDATION, FACE_UP, BASES, TALON, PLACES, WASTE, TURNS, UNSEEN = range(8)
NODE_SIZE = 8
UNLIMITED = -1

# A world: three tables by card, the talon by place, then single words.
BENEATH, DEPTH, PLACE_OF, TALON_AT = 0, 64, 128, 192
STRIDE, FOLDED, HIDDEN, DEEP, VERY_DEEP = range(216, 221)
WORLD_SIZE = 221
# HIDDEN is the set of unknown cards. DEEP and VERY_DEEP have at least one and three cards beneath.

DRAW = 104

# A survey of the known talon: its cards by place modulo the stride, then tables by place or card.
RESIDUES, SIZE, LAST, CARD_AT, BEFORE, INDEX_OF = 0, 3, 4, 6, 34, 60
SURVEY_SIZE = 124

_LAYOUT = Klondike.layout
_UNSEEN, _STOCK, _WASTE, _FOUNDATION, _FACE_DOWN, _COLUMN, _BASE, _DEPTH, _PACKET, _SLOT = (
    _LAYOUT.offset(f"cards.{plane}")
    for plane in (
        *("unseen", "stock", "waste", "foundation", "face_down", "column_1"),
        *("base", "depth", "packet", "slot"),
    )
)
_COUNTS, _STOCK_SIZE, _WASTE_SIZE, _RULES = map(
    _LAYOUT.offset, ("face_down", "stock", "waste", "rules")
)


@inlined
def _plane(observation: Bytes, at: int) -> int:
    return gather(observation, at, 52)


@inlined
def lay(world: Words, card: int, beneath: int, depth: int) -> None:
    """Record that `card` lies on `beneath` (-1 for nothing), with `depth` cards under it."""
    world[BENEATH + card], world[DEPTH + card] = beneath, depth
    world[DEEP] = (world[DEEP] & ~(1 << card)) | (int(depth >= 1) << card)
    world[VERY_DEEP] = (world[VERY_DEEP] & ~(1 << card)) | (int(depth >= 3) << card)


@kernel
def read(observation: Bytes, node: Words, world: Words) -> None:
    """Overwrite `node` and `world`. Any bytes of the right length keep all indices in bounds."""
    for index in range(WORLD_SIZE):
        world[index] = -1 if index < DEPTH else 0
    spare = world[HIDDEN] = _plane(observation, _UNSEEN)
    face_down, face_up, bases = _plane(observation, _FACE_DOWN), 0, 0
    for column in range(7):
        cards = _plane(observation, _COLUMN + 52 * column)
        run, beneath, down = cards & ~face_down, -1, min(6, observation[_COUNTS + column])
        for depth in range(down):
            card, shown = lowest(spare) & 63, cards & face_down
            spare &= spare - 1
            while shown:
                card = lowest(shown) if observation[_DEPTH + lowest(shown)] == depth else card
                shown &= shown - 1
            lay(world, card, beneath, depth)
            beneath = card
        if run and (down or not run & KINGS):
            lay(world, highest(run), beneath, down)
            bases |= 1 << highest(run)
        face_up |= run
    known = talon = _plane(observation, _STOCK) | _plane(observation, _WASTE)
    size = min(24, count(talon | spare))
    while known:
        card = lowest(known)
        known &= known - 1
        world[PLACE_OF + card] = min(
            23, 3 * observation[_PACKET + card] + observation[_SLOT + card]
        )
        world[TALON_AT + world[PLACE_OF + card]] = card
    node[UNSEEN] = max(0, size - count(talon))
    node[TALON] = talon
    for place in range(count(talon), size):
        world[TALON_AT + place], world[PLACE_OF + lowest(spare)] = lowest(spare), place
        spare &= spare - 1
    node[FOUNDATION], node[FACE_UP], node[BASES] = _plane(observation, _FOUNDATION), face_up, bases
    node[PLACES], node[WASTE] = (1 << size) - 1, min(size, count(_plane(observation, _WASTE)))
    node[TURNS] = int(observation[_RULES + 2]) - 1
    world[STRIDE] = 3 if observation[_RULES] else 1
    world[FOLDED] = observation[_RULES + 1] != 0 and node[TURNS] == UNLIMITED


@inlined
def tally(cards: int) -> tuple[int, int]:
    """Twins of which at least one, and of which both, are among `cards`."""
    other = twins(cards)
    return cards | other, cards & other


@inlined
def free_cards(face_up: int, bases: int) -> tuple[int, int]:
    """Twins of which at least one, and of which both, are uncovered in the columns."""
    one_up, two_up = tally(face_up)
    one_on, two_on = tally(face_up & ~bases)
    # Each pair of twins fills two bits, so swapping the colours of a rank is an exchange of bits.
    covered = (((one_on & (CLUBS * 5)) << 5) | ((one_on & (CLUBS * 10)) << 3)) & DECK
    both_covered = (((two_on & (CLUBS * 5)) << 5) | ((two_on & (CLUBS * 10)) << 3)) & DECK
    return (one_up & ~covered) | (two_up & ~both_covered), two_up & ~covered


@inlined
def empty_columns(face_up: int, bases: int) -> int:
    return 7 - count(bases | (face_up & KINGS))


@inlined
def safe_cards(foundation: int) -> int:
    """Cards with both opposite colours up to two ranks below, and their twin's suit up to three."""
    both = tally(foundation)[1]
    opposite = ((both & (CLUBS * 5)) << 1) | ((both & (CLUBS * 10)) >> 1)
    return next_up(foundation) & ((opposite << 8) | 0xFF) & ((twins(foundation) << 12) | 0xFFF)


@inlined
def take_survey(node: Words, world: Words, survey: Words) -> None:
    """Index the known part of the talon in its present order."""
    places, cards, first, second, third = node[PLACES], 0, 0, 0, 0
    size = count(places)
    known = size - node[UNSEEN]
    bit = 0
    for index in range(known):
        card = world[TALON_AT + (lowest(places) & 31)] & 63
        places &= places - 1
        bit = 1 << card
        survey[CARD_AT + index], survey[BEFORE + index], survey[INDEX_OF + card] = bit, cards, index
        cards |= bit
        first, second, third = second, third, first | bit
    for index in range(3):
        survey[CARD_AT + known + index] = 0
    survey[CARD_AT - 1], survey[BEFORE + known], survey[SIZE] = 0, cards, size
    survey[LAST] = 0 if node[UNSEEN] else bit
    if world[STRIDE] == 1:
        first = second = third = cards
    survey[RESIDUES + known % 3] = first
    survey[RESIDUES + (known + 1) % 3] = second
    survey[RESIDUES + (known + 2) % 3] = third


@inlined
def reach_at(survey: Words, waste: int) -> tuple[int, int]:
    """Known cards that draws bring up in this pass, from a waste of that size, and in the next."""
    ahead = survey[RESIDUES + (waste + 2) % 3] & ~survey[BEFORE + waste]
    return survey[CARD_AT + waste - 1] | ahead | survey[LAST], survey[RESIDUES + 2] | survey[LAST]


@inlined
def reach_after(survey: Words, index: int) -> tuple[int, int]:
    """The same, once the card at `index` has been played."""
    before, after = survey[BEFORE + index], ~(survey[BEFORE + index] | survey[CARD_AT + index])
    top = survey[CARD_AT + index - 1]
    last = top if index == survey[SIZE] - 1 else survey[LAST]
    again = (survey[RESIDUES + 2] & before) | (survey[RESIDUES] & after) | last
    return top | (survey[RESIDUES + index % 3] & after) | last, again


@inlined
def legal_sets(node: Words, world: Words, survey: Words) -> tuple[int, int, bool]:
    """Forward moves: cards that can go up, cards that can go to a column, and whether to draw."""
    face_up, bases = node[FACE_UP], node[BASES]
    free = free_cards(face_up, bases)[0]
    fits = children(free) | (KINGS if empty_columns(face_up, bases) else 0)
    if world[FOLDED]:
        now, again = reach_at(survey, node[WASTE])
        in_hand, can_draw = now | again, False
    else:
        in_hand = survey[CARD_AT + node[WASTE] - 1]
        can_draw = node[WASTE] < survey[SIZE] or (node[WASTE] > 0 and node[TURNS] != 0)
    up = next_up(node[FOUNDATION]) & ((face_up & free) | in_hand)
    return up, fits & (bases | in_hand), can_draw


@inlined
def list_moves(node: Words, world: Words, survey: Words, moves: Words) -> int:
    """Write the forward moves, and count them."""
    up, across, can_draw = legal_sets(node, world, survey)
    total = 0
    for target in range(2):
        cards = across if target else up
        while cards:
            moves[total] = 2 * lowest(cards) + target
            total += 1
            cards &= cards - 1
    moves[total] = DRAW
    return total + can_draw


@inlined
def lift_base(node: Words, world: Words, card: int) -> bool:
    """Take a base from its column, and turn the card beneath. Says whether there was one."""
    node[BASES] ^= 1 << card
    beneath = world[BENEATH + card]
    if beneath < 0:
        return False
    node[FACE_UP] |= 1 << beneath
    if beneath < 48 or world[BENEATH + beneath] >= 0:
        node[BASES] |= 1 << beneath
    return True


@inlined
def take_from_talon(node: Words, world: Words, card: int) -> None:
    place = 1 << world[PLACE_OF + card]
    node[TALON] ^= 1 << card
    node[PLACES] ^= place
    node[WASTE] = count(node[PLACES] & (place - 1))


@inlined
def play(node: Words, world: Words, move: int) -> bool:
    """Make a forward move. Says whether it turned a column card or showed new stock cards."""
    if move == DRAW:
        size = count(node[PLACES])
        if node[WASTE] == size:
            node[WASTE] = 0
            node[TURNS] -= node[TURNS] > 0
            return False
        node[WASTE] = min(size, node[WASTE] + world[STRIDE])
        shown = node[UNSEEN] > size - node[WASTE]
        while node[UNSEEN] > size - node[WASTE]:
            node[TALON] |= 1 << world[TALON_AT + highest(node[PLACES]) + 1 - node[UNSEEN]]
            node[UNSEEN] -= 1
        return bool(shown)
    card = move >> 1
    turned = False
    if (node[BASES] >> card) & 1:
        turned = lift_base(node, world, card)
    elif (node[TALON] >> card) & 1:
        take_from_talon(node, world, card)
    if move & 1:
        node[FACE_UP] |= 1 << card
    else:
        node[FACE_UP] &= ~(1 << card)
        node[FOUNDATION] |= 1 << card
    return turned


@inlined
def is_won(node: Words, world: Words) -> bool:
    """Whether nothing is face down and the talon is no obstacle, so that the rest plays itself."""
    easy_talon = node[PLACES] == 0 or (world[FOLDED] != 0 and world[STRIDE] == 1)
    return bool(easy_talon and (node[BASES] & world[DEEP]) == 0)
