"""A Golf move as features: those of the best run that it starts, and of the table that is left."""

from solitaire_agents.engine.features import Features, FeatureSizes
from solitaire_agents.games.golf import runs
from solitaire_agents.games.golf.runs import COST, HEIGHTS_LEFT, LENGTH, NO_COLUMN, RECORD, RUNS
from solitaire_agents.games.golf.tallies import at_rank, beside, leading, stranded, tally
from solitaire_envs.arrays import Words
from solitaire_envs.compiled import inlined, kernel
from solitaire_envs.compiled.bits import count
from solitaire_envs.golf import DRAW
from solitaire_envs.golf.rules import cards_left, top_card
from solitaire_envs.golf.state import COLUMNS, HEIGHTS, STOCK_SIZE

_BEST = runs.SPACE
_HEIGHTS = _BEST + 1
SPACE = _HEIGHTS + 7

_POSITION = FeatureSizes()
_STOCK_SIZE = _POSITION.add(17)
_CARDS_LEFT = _POSITION.add(36)
_BEST_COST = _POSITION.add(24 * 4)

_MOVE = FeatureSizes()
_EXCESS_COST = _MOVE.add(24)  # over that of the best run
_RUN_LENGTH = _MOVE.add(12 * 5)
_STRANDED = _MOVE.add(3 * 17)
_STARTERS = _MOVE.add(17 * 17)
_LEFT_AFTER = _MOVE.add(36 * 6)
_RANK_LEADERS = _MOVE.add(*[5 * 9 * 9] * 13)
_RANK_TOPS = _MOVE.add(*[3 * 3 * 4] * 13)
_COLUMN_SHAPES = _MOVE.add(*[6 * 4 * 4] * 7)
_IS_DRAW = _MOVE.add(2 * 17)
_RANK_RUNS = _MOVE.add(*[5 * 8] * 13)
_RANK_DEPTHS = _MOVE.add(*[3 * 3 * 4 * 5] * 13)
_MEAN_RUN = _MOVE.add(24 * 6)


@kernel
def describe_position(state: Words, space: Words, out: Words) -> None:
    space[_BEST] = RUNS + RECORD * runs.find_runs(state, space)
    out[_STOCK_SIZE], out[_CARDS_LEFT] = state[STOCK_SIZE], cards_left(state)
    out[_BEST_COST] = max(0, min(23, space[space[_BEST] + COST] // 200)) * 4 + min(
        3, state[STOCK_SIZE] >> 2
    )


@inlined
def _record(state: Words, action: int) -> int:
    source = NO_COLUMN
    for column in range(7):
        source = column if state[HEIGHTS + column] and top_card(state, column) == action else source
    return RUNS + RECORD * source


@kernel
def rate(state: Words, space: Words, action: int) -> int:
    """The heuristic: the cheaper the table that a run leaves, the better."""
    return -int(space[_record(state, action) + COST])


@inlined
def _shape(state: Words, column: int, height: int) -> int:
    """A column's height, and how near in rank its top three cards are."""
    at = COLUMNS + 5 * column + height - 1
    first = min(3, runs.gap(state, state[at], state[at - 1])) if height > 1 else 0
    second = min(3, runs.gap(state, state[at - 1], state[at - 2])) if height > 2 else 0
    return (height * 4 + first) * 4 + second


@inlined
def _quick_run(state: Words, space: Words, heights: int, waste: int) -> int:
    """The length of a run from the card tallied in `waste`, taking from the tallest column."""
    for column in range(7):
        space[_HEIGHTS + column] = space[heights + column]
    for length in range(7):
        wanted, tallest, source = beside(state, leading(state, waste)), 0, 0
        for column in range(7):
            height = space[_HEIGHTS + column]
            if space[runs.TOPS + 6 * column + height] & wanted and height > tallest:
                tallest, source = height, column
        if not tallest:
            return length
        waste = space[runs.TOPS + 6 * source + tallest]
        space[_HEIGHTS + source] -= 1
    return 7


@kernel
def _describe_ranks(state: Words, space: Words, heights: int, out: Words) -> None:
    """For each rank: what its stock cards would start, and how deep its column cards lie."""
    stock, total, near, middle, deep = tally(space[runs.STOCK_CARDS]), 0, 0, 0, 0
    for column in range(7):
        height = space[heights + column]
        for place in range(1, height + 1):
            card, above = space[runs.TOPS + 6 * column + place], height - place
            near, middle = near + card * (above == 1), middle + card * (above == 2)
            deep += card * (above > 2)
    for rank in range(13):
        cards = at_rank(stock, rank)
        length = _quick_run(state, space, heights, 1 << (4 * rank)) if cards else 0
        total, out[_RANK_RUNS + rank] = total + cards * length, cards * 8 + length
        lying = min(2, at_rank(near, rank)) * 3 + min(2, at_rank(middle, rank))
        out[_RANK_DEPTHS + rank] = (lying * 4 + min(3, at_rank(deep, rank))) * 5
        out[_RANK_DEPTHS + rank] += min(4, at_rank(space[runs.FROM_STOCK], rank))
    out[_MEAN_RUN] = min(23, 6 * total // max(1, state[STOCK_SIZE])) * 6 + state[STOCK_SIZE] // 3


@kernel
def describe_move(state: Words, space: Words, action: int, out: Words) -> int:
    record, size = _record(state, action), state[STOCK_SIZE]
    columns, heights = space[record + runs.TALLY_LEFT], record + HEIGHTS_LEFT
    excess = space[record + COST] - space[space[_BEST] + COST]
    out[_EXCESS_COST] = (
        min(15, (excess + 19) // 20) if excess < 300 else min(23, 15 + excess // 200)
    )
    length = space[record + LENGTH]
    out[_RUN_LENGTH] = min(11, length) * 5 + min(4, space[record + runs.LONGEST] - length)
    lost = stranded(state, columns, tally(space[runs.STOCK_CARDS]))
    out[_STRANDED] = min(2, lost) * 17 + size
    out[_STARTERS] = count(runs.starters(state, space, heights)) * 17 + size
    from_columns, tops, left = beside(state, leading(state, columns)), 0, 0
    for column in range(7):
        tops += space[runs.TOPS + 6 * column + space[heights + column]]
        left += space[heights + column]
    out[_LEFT_AFTER] = left * 6 + min(5, size // 3)
    for rank in range(13):
        out[_RANK_LEADERS + rank] = runs.leaders_of(space, columns, from_columns, rank)
        near = min(2, at_rank(beside(state, tops), rank))
        from_stock = min(3, at_rank(space[runs.FROM_STOCK], rank))
        out[_RANK_TOPS + rank] = (min(2, at_rank(tops, rank)) * 3 + near) * 4 + from_stock
    # Sorted, because the order of the columns is of no account.
    for column in range(7):
        shape, place = _shape(state, column, space[heights + column]), column
        while place and out[_COLUMN_SHAPES + place - 1] < shape:
            out[_COLUMN_SHAPES + place], place = out[_COLUMN_SHAPES + place - 1], place - 1
        out[_COLUMN_SHAPES + place] = shape
    out[_IS_DRAW] = int(action == DRAW) * 17 + size
    _describe_ranks(state, space, heights, out)
    return 0


FEATURES = Features(
    version=1,
    position_sizes=tuple(_POSITION),
    move_sizes=tuple(_MOVE),
    describe_position=describe_position,
    describe_move=describe_move,
    space=SPACE,
)
