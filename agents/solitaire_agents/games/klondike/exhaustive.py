"""The exact solver's kernels: depth-first search over a set of visited positions.

A step is one committing move, with the fewest placements before it that make it legal (its
*support*), and every harmless foundation move after it. docs/solver.md proves each rule.
"""

from solitaire_agents.engine.simulator import copy_words
from solitaire_agents.engine.visited import find_word
from solitaire_agents.games.klondike import board
from solitaire_agents.games.klondike.board import (
    BASES,
    DEPTH,
    FACE_UP,
    FOUNDATION,
    INDEX_OF,
    PLACES,
    STRIDE,
    TALON,
    TURNS,
    UNLIMITED,
    WASTE,
    free_cards,
    tally,
)
from solitaire_agents.planning.driver import EXHAUSTED, INCOMPLETE, SEARCHING, SOLVED
from solitaire_envs.arrays import Words
from solitaire_envs.card_sets import CLUBS, DECK, KINGS, children, next_up, parents
from solitaire_envs.compiled import inlined, kernel
from solitaire_envs.compiled.bits import count, highest, lowest
from solitaire_envs.deals.shuffling import splitmix

# A node on the path has more words: a number for how far each column is dug out, the talon cards
# whose play is still to be tried from it, and the step that led to it.
DUG, UNTRIED, SUPPORT, MOVE = range(board.NODE_SIZE, board.NODE_SIZE + 4)
PATH_WORDS, MOST_DEPTH = board.NODE_SIZE + 4, 512
# The plan: each column card's share of DUG, whether cards may come off the foundations, a seed
# that disturbs the order of moves unless it is 0, and then the search's own counters.
TAKE_BACK, SALT, PENDING, VISITED, WON_AT, PLAN_SIZE = range(52, 58)
# A pending step is (priority, depth, support, move). More than this many end the search undecided.
MOST_PENDING = 1 << 13

# Rows of the working space.
_SURVEY, _SUPPORTS, LINE = range(3)
SPACE_SHAPE = (3, 256)


@inlined
def _open_talon(node: Words, world: Words) -> int:
    """With draw one and unlimited passes, the talon's cards: all playable at any time, for free."""
    return int(node[TALON]) if world[STRIDE] == 1 and node[TURNS] == UNLIMITED else 0


@inlined
def _play(node: Words, world: Words, plan: Words, move: int) -> None:
    card = move >> 1
    if (node[BASES] >> card) & 1:
        node[DUG] += plan[card]
        board.lift_base(node, world, card)
    elif (node[TALON] >> card) & 1:
        board.take_from_talon(node, world, card)
        node[UNTRIED] = DECK
    node[FACE_UP] = (node[FACE_UP] & ~(1 << card)) | ((move & 1) << card)
    node[FOUNDATION] = (node[FOUNDATION] & ~(1 << card)) | ((~move & 1) << card)


@kernel
def take_step(node: Words, world: Words, plan: Words, line: Words) -> int:
    """Play the node's SUPPORT and MOVE (-1 for none), then settle. Lists the moves in `line`."""
    support, move, length = node[SUPPORT], node[MOVE], 0
    while support:
        line[length] = 2 * highest(support) + 1
        support ^= 1 << highest(support)
        _play(node, world, plan, line[length])
        length += 1
    while True:
        if move >= 0:
            line[length] = move
            length += 1
            _play(node, world, plan, move)
        uncovered = node[FACE_UP] & free_cards(node[FACE_UP], node[BASES])[0]
        harmless = (uncovered | _open_talon(node, world)) & board.safe_cards(node[FOUNDATION])
        if not harmless and plan[TAKE_BACK]:
            harmless = uncovered & ~node[BASES] & next_up(node[FOUNDATION])
        if not harmless:
            return length
        move = 2 * lowest(harmless)


@inlined
def _key(node: Words) -> int:
    key = node[DUG] | (node[PLACES] << 32) | ((node[TURNS] + 1) << 56) | (1 << 62)
    for suit in range(4):
        key |= count(node[FOUNDATION] & (CLUBS << suit)) << (16 + 4 * suit)
    return int(key)


@inlined
def _push(
    pending: Words, first: int, top: int, priority: int, depth: int, support: int, move: int
) -> int:
    """Insert a step among those from `first`, keeping the highest priority on top."""
    if top == MOST_PENDING:
        return top
    row = top
    while row > first and pending[row - 1, 0] > priority:
        copy_words(pending[row - 1], pending[row], 4)
        row -= 1
    pending[row, 0], pending[row, 1], pending[row, 2], pending[row, 3] = (
        priority,
        depth,
        support,
        move,
    )
    return top + 1


@inlined
def _short_of(face_up: int, placed: int) -> int:
    """Twins of which too few are face up to carry the placed cards of the rank below."""
    one_up, two_up = tally(face_up)
    return (parents(placed) & ~one_up) | (parents(tally(placed)[1]) & ~two_up)


@inlined
def _priority(node: Words, world: Words, move: int, fits: int, survey: Words) -> int:
    card = move >> 1
    if (node[BASES] >> card) & 1:
        if world[DEPTH + card]:
            return int(200 + 4 * world[DEPTH + card] - (move & 1))
        return 120 - (move & 1) if (node[BASES] | node[TALON]) & KINGS & ~fits else 60
    if not (node[TALON] >> card) & 1:
        return 40
    # Later talon cards first: playing one leaves the earlier cards where they were.
    frees_base = move & 1 and children(1 << card) & node[BASES] & ~fits
    return int((160 if frees_base else 80 if move & 1 else 110) + survey[INDEX_OF + card])


@inlined
def _expand(
    node: Words, depth: int, world: Words, plan: Words, in_hand: int, space: Words, pending: Words
) -> None:
    face_up, bases, foundation = node[FACE_UP], node[BASES], node[FOUNDATION]
    placed, ready, free = face_up & ~bases, next_up(foundation), free_cards(face_up, bases)[0]
    fits = children(free) | (KINGS if board.empty_columns(face_up, bases) else 0)
    open_talon, supports = _open_talon(node, world), space[_SUPPORTS]
    spare = open_talon | (foundation if plan[TAKE_BACK] else 0)
    across = bases | (in_hand & ~open_talon)
    if plan[TAKE_BACK]:  # going up is as good, since the card may come back down
        across &= ~(ready & (in_hand | free))
    first = top = plan[PENDING]
    for target in range(2):
        cards = across & (fits | children(spare)) if target else ready & (face_up | in_hand)
        while cards:
            card, bit = lowest(cards), cards & -cards
            cards ^= bit
            # What must hold during the move: a card on its way up can carry nothing.
            carriers, riders = face_up | bit, placed | bit
            if not target:
                carriers, riders = face_up & ~bit, placed
            supports[0], waiting = 0, 1
            while waiting:
                waiting -= 1
                support = supports[waiting]
                if count(bases) + count((riders | support) & KINGS) > 7:
                    continue
                short = _short_of(carriers | support, riders | support)
                if not short:
                    move = 2 * card + target
                    priority = _priority(node, world, move, fits, space[_SURVEY])
                    priority -= 3 * count(support) + 30 * count(support & foundation)
                    if plan[SALT]:
                        priority += splitmix(plan[SALT], move, 128)
                    top = _push(pending, first, top, priority, depth, support, move)
                    continue
                pair = ((1 << lowest(short)) | (1 << (lowest(short) ^ 3))) & spare & ~support
                while pair:
                    extra = lowest(pair)
                    pair &= pair - 1
                    # A foundation card brings down those above it.
                    supports[waiting] = support | (1 << extra) | (foundation & (CLUBS << extra))
                    waiting += 1
    plan[PENDING] = top


@kernel
def search(
    path: Words, world: Words, plan: Words, seen: Words, pending: Words, space: Words, stop: int
) -> int:
    """Carry on until the search is decided, or `stop` positions have been visited."""
    survey = space[_SURVEY]
    while plan[PENDING] and plan[VISITED] < stop:
        plan[PENDING] -= 1
        step = pending[plan[PENDING]]
        depth = step[1] + 1
        if depth == MOST_DEPTH:
            return INCOMPLETE
        node = path[depth]
        copy_words(path[depth - 1], node, SUPPORT)
        node[SUPPORT], node[MOVE] = step[2], step[3]
        if node[TURNS] > 0 and step[3] >= 0 and (node[TALON] >> (step[3] >> 1)) & 1:
            node[TURNS] -= not (node[UNTRIED] >> (step[3] >> 1)) & 1
        take_step(node, world, plan, space[LINE])
        if node[FOUNDATION] == DECK:
            plan[WON_AT] = depth
            return SOLVED
        slot = find_word(seen, _key(node))
        is_new = seen[slot, 0] == 0
        if not is_new and not node[UNTRIED] & node[TALON] & ~seen[slot, 1]:
            continue
        board.take_survey(node, world, survey)
        now, again = board.reach_at(survey, node[WASTE])
        if node[TURNS] == UNLIMITED:
            now, again = now | again, 0
        node[UNTRIED] &= now & ~seen[slot, 1]
        if is_new or node[UNTRIED]:
            seen[slot, 0] = _key(node)
            seen[slot, 1] |= node[UNTRIED]
            plan[VISITED] += 1
            in_hand = node[UNTRIED] | (again & ~now if node[TURNS] > 0 else 0)
            _expand(node, depth, world, plan, in_hand, space, pending)
            if plan[PENDING] == MOST_PENDING:
                return INCOMPLETE
    return SEARCHING if plan[PENDING] else EXHAUSTED
