"""Training the move scorer by policy gradient, with games on one deal as one another's baseline.

It is all in kernels because a game takes tens of microseconds, far less than a call into torch.
"""

from collections.abc import Iterator

import numpy as np

from solitaire_agents.games.klondike import board
from solitaire_agents.games.klondike.board import MOST_MOVES, NODE_SIZE, WORLD_SIZE
from solitaire_agents.games.klondike.features import MOVE_FEATURES, POSITION_FEATURES, ROWS
from solitaire_agents.games.klondike.lanes import WIDTH, add_scaled, dot, gate, load, store
from solitaire_agents.games.klondike.scorer import (
    FEATURES,
    FIRST_BIAS,
    FIRST_OUT,
    HIDDEN,
    MOVES,
    POSITION,
    SCORES,
    SECOND_BIAS,
    SECOND_LAYER,
    SECOND_OUT,
    SURVEY,
    TABLE_ROWS,
    ZEROS,
    add_rows,
    aligned,
    layers,
    new_scratch,
    score_moves,
    to_probabilities,
)
from solitaire_envs import FIRST_TRAINING_DEAL
from solitaire_envs.arrays import Bytes, Doubles, Floats, Words
from solitaire_envs.bits import count
from solitaire_envs.compiled import inlined, kernel
from solitaire_envs.shuffling import shuffle, splitmix

GAMES_A_DEAL = 6
DEALS_A_STEP = 256
LEARNING_RATE = 0.004
ENTROPY = 0.002
# A logged move: its features, its position's, and the game that it belongs to.
_GAME = MOVE_FEATURES + POSITION_FEATURES
_LOG_ROWS = 1 << 14
_NEGLIGIBLE = 2e-4


@kernel
def deal(deck: Bytes, draw: int, turns: int, node: Words, world: Words) -> None:
    """The opening position of a deck, under forward moves."""
    for index in range(NODE_SIZE):
        node[index] = 0
    dealt = 0
    for column in range(7):
        for depth in range(column + 1):
            board.lay(world, int(deck[dealt]), int(deck[dealt - 1]) if depth else -1, depth)
            dealt += 1
        node[board.FACE_UP] |= 1 << deck[dealt - 1]
        if column or deck[0] < 48:
            node[board.BASES] |= 1 << deck[dealt - 1]
    folded = turns == board.UNLIMITED
    for place in range(24):
        world[board.TALON_AT + place] = deck[28 + place]
        world[board.PLACE_OF + deck[28 + place]] = place
        node[board.TALON] |= int(folded) << deck[28 + place]
    node[board.PLACES], node[board.TURNS] = (1 << 24) - 1, turns
    node[board.UNSEEN] = 0 if folded else 24
    world[board.STRIDE], world[board.FOLDED] = draw, folded


@inlined
def _accumulate(gradient: Floats, row: int, vector: Floats, factor: float) -> None:
    store(gradient, row, add_scaled(load(gradient, row), vector, factor))


@kernel
def _backward(table: Floats, rows: Words, slope: float, floats: Floats, gradient: Floats) -> None:
    """Add `slope` times the gradient of one move's score."""
    shared = add_rows(load(table, FIRST_BIAS), table, rows[MOVE_FEATURES:], POSITION_FEATURES)
    first, second = layers(table, shared, rows, floats)
    _accumulate(gradient, FIRST_OUT, first, slope)
    _accumulate(gradient, SECOND_OUT, second, slope)
    upper = gate(add_scaled(load(floats, ZEROS), load(table, SECOND_OUT), slope), second)
    _accumulate(gradient, SECOND_BIAS, upper, 1.0)
    for unit in range(WIDTH):
        _accumulate(gradient, SECOND_LAYER + unit, upper, floats[HIDDEN, unit])
        floats[HIDDEN, unit] = dot(upper, load(table, SECOND_LAYER + unit))
    lower = gate(add_scaled(load(floats, HIDDEN), load(table, FIRST_OUT), slope), first)
    _accumulate(gradient, FIRST_BIAS, lower, 1.0)
    for index in range(_GAME):
        _accumulate(gradient, rows[index], lower, 1.0)


@kernel
def _play_and_log(
    table: Floats,
    node: Words,
    world: Words,
    seed: int,
    game: int,
    words: Words,
    floats: Floats,
    log: Words,
    slopes: Doubles,
    logged: int,
) -> int:
    """Play to the end, sampling moves. Logs each move's slopes of log-probability and entropy."""
    draws = 0
    while not board.is_won(node, world):
        board.take_survey(node, world, words[SURVEY])
        total, chosen = board.list_moves(node, world, words[SURVEY], words[MOVES]), 0
        if total == 0:
            break
        if total > 1:
            to_probabilities(floats, total, score_moves(table, node, world, total, words, floats))
            draws += 1
            luck, entropy = splitmix(seed, 4096 * game + draws, 1 << 30) / (1 << 30), 0.0
            for index in range(total):
                chosen = index if luck >= 0 else chosen
                luck -= floats[SCORES, index]
                entropy -= floats[SCORES, index] * np.log(floats[SCORES, index])
            for index in range(total if logged + MOST_MOVES < len(log) else 0):
                chance = floats[SCORES, index]
                if abs((index == chosen) - chance) > 1e-3:
                    board.copy_words(words[FEATURES + index], log[logged], MOVE_FEATURES)
                    board.copy_words(
                        words[POSITION], log[logged, MOVE_FEATURES:], POSITION_FEATURES
                    )
                    log[logged, _GAME] = game
                    slopes[logged, 0] = (index == chosen) - chance
                    slopes[logged, 1] = -chance * (np.log(chance) + entropy)
                    logged += 1
        board.play(node, world, words[MOVES, chosen])
    return logged


@kernel
def _learn_from_deal(
    table: Floats,
    number: int,
    rules: tuple[int, int],
    bonuses: tuple[float, float],
    deck: Bytes,
    node: Words,
    world: Words,
    words: Words,
    floats: Floats,
    log: Words,
    slopes: Doubles,
    results: Doubles,
    gradient: Floats,
) -> int:
    """Add one deal's policy gradient, and count its wins."""
    (draw, turns), (for_progress, for_entropy) = rules, bonuses
    shuffle(number, deck)
    logged, wins, mean = 0, 0, 0.0
    for game in range(GAMES_A_DEAL):
        deal(deck, draw, turns, node, world)
        logged = _play_and_log(
            table, node, world, ~number, game, words, floats, log, slopes, logged
        )
        won = board.is_won(node, world)
        out = 52 if won else count(node[board.FACE_UP] | node[board.FOUNDATION])
        results[game] = won + for_progress * out / 52
        mean += results[game] / GAMES_A_DEAL
        wins += won
    # Where luck decided, the games say nothing about the moves, so they are not worth the time.
    if 0 < wins < GAMES_A_DEAL or for_progress:
        for row in range(logged):
            slope = (
                slopes[row, 0] * (results[log[row, _GAME]] - mean) + slopes[row, 1] * for_entropy
            )
            if abs(slope) > _NEGLIGIBLE:
                _backward(table, log[row], slope, floats, gradient)
    return wins


def new_table(rng: np.random.Generator) -> Floats:
    """Starting weights. Embeddings are zero, so that a feature never met counts for nothing."""
    table = np.zeros((TABLE_ROWS, WIDTH), np.float32)
    table[ROWS:] = rng.normal(0, WIDTH**-0.5, table[ROWS:].shape)
    table[FIRST_BIAS] = 0.1
    return aligned(table)


def train_scorer(
    table: Floats, draw: int, passes: int | None, games: int, rng: np.random.Generator
) -> Iterator[tuple[int, float]]:
    """Improve `table` in place with Adam. Yields the games and win rate of each step."""
    rules = (draw, board.UNLIMITED if passes is None else passes - 1)
    gradient, mean, square = (aligned(np.zeros_like(table)) for _ in range(3))
    space = (
        np.empty(52, np.uint8),
        np.zeros(NODE_SIZE, np.int64),
        np.zeros(WORLD_SIZE, np.int64),
        *new_scratch(),
        np.empty((_LOG_ROWS, _GAME + 1), np.int64),
        np.empty((_LOG_ROWS, 2)),
        np.empty(GAMES_A_DEAL),
    )
    batch = GAMES_A_DEAL * DEALS_A_STEP
    steps = -(-games // batch)
    for step in range(1, steps + 1):
        left = 1 - (step - 1) / steps
        # Progress teaches the first steps, when wins are rare; after that only wins count.
        bonuses = (max(0.0, 1 - step / (0.1 * steps)), ENTROPY * (1 + 4 * left))
        gradient[:] = 0
        numbers = rng.integers(FIRST_TRAINING_DEAL, 2**53, DEALS_A_STEP).tolist()
        wins = sum(
            _learn_from_deal(table, number, rules, bonuses, *space, gradient) for number in numbers
        )
        mean += 0.1 * (gradient - mean)
        square += 0.002 * (gradient * gradient - square)
        rate = LEARNING_RATE * left * (1 - 0.998**step) ** 0.5 / (1 - 0.9**step)
        # The constant damps rows that are seldom met, which Adam would otherwise throw about.
        table += np.float32(rate) * mean / (np.sqrt(square) + np.float32(0.01))
        mean[np.abs(mean) < 1e-20] = 0  # subnormal numbers are slow
        yield batch, wins / batch
