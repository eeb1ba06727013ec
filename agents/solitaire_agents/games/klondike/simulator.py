"""The reduced board behind the simulator's interface.

The world is followed by a survey of the talon, which `legal` and `read` take of their node, and by
the features' working space.
"""

import numpy as np

from solitaire_agents.engine.simulator import NEARLY_WINS, SHOWED, WINS, Simulator
from solitaire_agents.games.klondike import board
from solitaire_agents.games.klondike.board import BASES, BENEATH, DEPTH, FACE_UP, HIDDEN
from solitaire_envs import Game
from solitaire_envs.arrays import Bytes, Words
from solitaire_envs.card_sets import DECK, KINGS
from solitaire_envs.compiled import kernel
from solitaire_envs.compiled.bits import count, highest, lowest
from solitaire_envs.deals.shuffling import splitmix
from solitaire_envs.klondike import DRAW
from solitaire_envs.klondike import state as words
from solitaire_envs.klondike.rules import down_at, score

SURVEY = board.WORLD_SIZE
OUTLOOK = SURVEY + board.SURVEY_SIZE
_KEY_SIZE, _PRIME = 5, 2**55 - 55


@kernel
def enter(node: Words, world: Words, state: Words) -> None:
    face_up = bases = talon = hidden = world[board.DEEP] = world[board.VERY_DEEP] = 0
    for column in range(7):
        run, beneath, down = state[words.RUNS + column], -1, state[words.DOWN_COUNTS + column]
        for depth in range(down):
            card = state[down_at(column) + depth]
            board.lay(world, card, beneath, depth)
            beneath, hidden = card, hidden | (int(not state[words.THOUGHTFUL]) << card)
        if run and (down or not run & KINGS):
            board.lay(world, highest(run), beneath, down)
            bases |= 1 << highest(run)
        face_up |= run
    size, unseen = state[words.TALON_SIZE], state[words.UNSEEN]
    for place in range(size):
        card = state[words.TALON + place]
        world[board.TALON_AT + place], world[board.PLACE_OF + card] = card, place
        talon |= int(place < size - unseen) << card
        hidden |= int(place >= size - unseen) << card
    passes = state[words.PASSES]
    node[board.FOUNDATION], node[FACE_UP], node[BASES] = state[words.FOUNDATION], face_up, bases
    node[board.TALON], node[board.PLACES], node[board.UNSEEN] = talon, (1 << size) - 1, unseen
    node[board.WASTE] = state[words.WASTE_SIZE]
    node[board.TURNS] = passes - state[words.TURNOVERS] - 1 if passes else board.UNLIMITED
    world[board.STRIDE], world[HIDDEN] = state[words.DRAW_COUNT], hidden
    world[board.FOLDED] = state[words.FORWARD] != 0 and not passes


@kernel
def read(node: Words, world: Words, observation: Bytes) -> bool:
    board.read(observation, node, world)
    board.take_survey(node, world, world[SURVEY:])
    return True


@kernel
def arrange(root: Words, world: Words, seed: int, sample: int) -> None:
    """Each shuffle is used in all its rotations, so that every card visits every gap as often."""
    hidden, size, cards = world[HIDDEN], 0, world[SURVEY:]
    while hidden:
        cards[size] = lowest(hidden)
        hidden &= hidden - 1
        size += 1
    if size == 0:
        return
    for place in range(size - 1, 0, -1):
        other = splitmix(seed, sample // size * 64 + place, place + 1)
        cards[place], cards[other] = cards[other], cards[place]
    taken, bases = sample, root[BASES]
    # Only the stock is unseen if the columns' cards are known, as they are to a thoughtful player.
    while bases and size > root[board.UNSEEN]:
        base, beneath = lowest(bases), -1
        bases &= bases - 1
        for depth in range(world[DEPTH + base]):
            board.lay(world, cards[taken % size], beneath, depth)
            beneath = cards[taken % size]
            taken += 1
        world[BENEATH + base] = beneath
    for back in range(root[board.UNSEEN]):
        card, place = cards[(taken + back) % size], highest(root[board.PLACES]) - back
        world[board.TALON_AT + place], world[board.PLACE_OF + card] = card, place


@kernel
def legal(node: Words, world: Words, moves: Words) -> int:
    board.take_survey(node, world, world[SURVEY:])
    return board.list_moves(node, world, world[SURVEY:], moves)


@kernel
def safe_move_alone(node: Words, world: Words, moves: Words, total: int) -> int:
    """A card that nothing can need goes up without a thought."""
    harmless = DECK if world[board.FOLDED] and world[board.STRIDE] == 1 else node[FACE_UP]
    up = 0
    for index in range(total):
        up |= (~moves[index] & 1) << (moves[index] >> 1)
    forced = up & harmless & board.safe_cards(node[board.FOUNDATION])
    if forced:
        moves[0] = 2 * lowest(forced)
    return 1 if forced else total


@kernel
def play(node: Words, world: Words, move: int) -> int:
    showed = board.play(node, world, move)
    known = count(node[FACE_UP] | node[board.FOUNDATION] | node[board.TALON])
    nearly = showed & (known >= 51) & (world[board.FOLDED] != 0)
    return int(SHOWED * showed + WINS * board.is_won(node, world) + NEARLY_WINS * nearly)


@kernel
def progress(node: Words, world: Words) -> float:
    return count(node[FACE_UP] | node[board.FOUNDATION]) / 52


@kernel
def _progress_score(node: Words, world: Words) -> float:
    """The environment's `progress`. A game that plays itself counts as finished."""
    if board.is_won(node, world):
        return 1.0
    turned, bases = 21, node[BASES]
    while bases:
        turned, bases = turned - world[DEPTH + lowest(bases)], bases & (bases - 1)
    return float((turned * 4 * 52 + count(node[board.FOUNDATION]) * 21) / (5 * 21 * 52))


@kernel
def _vegas_score(node: Words, world: Words) -> float:
    return 5.0 * (52 if board.is_won(node, world) else count(node[board.FOUNDATION])) - 52.0


@kernel
def fill(node: Words, world: Words, state: Words) -> None:
    for column in range(7):
        card = highest(state[words.RUNS + column])
        for depth in range(state[words.DOWN_COUNTS + column] - 1, -1, -1):
            card = state[down_at(column) + depth] = world[BENEATH + card]
    for back in range(node[board.UNSEEN]):
        card = world[board.TALON_AT + highest(node[board.PLACES]) - back]
        state[words.TALON + state[words.TALON_SIZE] - 1 - back] = card


@kernel
def key(node: Words, world: Words, out: Words) -> None:
    """All that a player knows, among positions that come from one observation."""
    bases, depths, order = node[BASES], 0, 0
    while bases:
        depths, bases = (depths << 3) | world[DEPTH + lowest(bases)], bases & (bases - 1)
    if not world[board.FOLDED]:
        for place in range(highest(node[board.PLACES]) + 1 - node[board.UNSEEN]):
            order = (order * 67 + world[board.TALON_AT + place]) % _PRIME
    out[0], out[1], out[2] = node[board.FOUNDATION], node[FACE_UP], node[BASES]
    waste = node[board.WASTE]
    # Every such size of the waste leaves the same cards within reach.
    if world[board.FOLDED] and (
        world[board.STRIDE] == 1 or waste % 3 == 0 or waste == count(node[board.PLACES])
    ):
        waste = 0
    out[3] = node[board.PLACES] | (waste << 24) | (node[board.UNSEEN] << 29) | (depths << 34)
    out[4] = (order << 8) | (node[board.TURNS] + 1)


_MOVES = [board.DRAW if a == DRAW else a // 3 * 2 + (a % 3 > 0) for a in range(DRAW + 1)]


def simulator_of(game: Game) -> Simulator:
    blank, moves = np.zeros(board.NODE_SIZE, np.int64), np.array(_MOVES)
    kernels = enter, read, arrange, legal, play, progress, key
    # The standard score depends on the moves that were made, which a node does not hold.
    scores = {"progress": _progress_score, "vegas": _vegas_score}
    known = scores if game.kernels.score is score else {}
    return Simulator(blank, OUTLOOK, moves, *kernels, _KEY_SIZE, known.get, fill)
