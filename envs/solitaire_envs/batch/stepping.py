"""Stepping and resetting a batch, written once and compiled against each game's kernels."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

from solitaire_envs.arrays import Bools, Bytes, Doubles, Words
from solitaire_envs.batch.prefetching import prefetch_row
from solitaire_envs.compiled import inlined, kernel, specialise
from solitaire_envs.compiled.scratch import scratch_bytes
from solitaire_envs.deals.shuffling import draw_deal, shuffle_deck
from solitaire_envs.game import PLAYING, WON, Kernels
from solitaire_envs.game.playing import playing

# Columns of a batch's counters. ENDED is 1 from a game's last step until its reset, and DRAWN is
# what `draw_deal` chose for the game in play.
STEPS, ENDED, STREAM, DRAWS, DRAWN = range(5)
COUNTERS = 5
# Rows of a step's flags.
TERMINATED, TRUNCATED, ILLEGAL, SUCCESS, RESET = range(5)
FLAGS = 5
NEXT_STEP, SAME_STEP, DISABLED = range(3)
STUCK = 1 << 32  # added to the count of resets for a game whose last step was an illegal one
_FEW_STEPS = 20
_CACHED_GAMES, _MASKS_AT_ONCE = 4096, 32
IDLE = -1  # the action of a game that sits a step out

Source = tuple[Bytes, Bytes, Words]
"""What resets start from: the deck in order, then a pool's decks and its states."""

# Bound by `specialise`, to a game's kernels and to the compiled forms of the templates below.
start: Any = None
observe: Any = None
step: Any = None
redeal: Any = None


@inlined
def _copy(source: Any, target: Any) -> None:
    for index in range(len(source)):
        target[index] = source[index]


def _redeal(state: Words, counters: Words, source: Source, observation: Bytes, mask: Bools) -> None:
    """Start the next deal of this game's stream."""
    order, decks, states = source
    counters[DRAWS] += 1
    drawn = draw_deal(counters[STREAM], counters[DRAWS], len(states) + len(decks))
    counters[STEPS], counters[ENDED], counters[DRAWN] = 0, 0, drawn
    if len(states):
        _copy(states[drawn], state)
    elif len(decks):
        start(state, decks[drawn])
    else:
        deck = scratch_bytes(len(order))
        shuffle_deck(drawn, order, deck)
        start(state, deck)
    observe(state, observation, mask)


def _step_many(
    first: int,
    stop: int,
    settings: tuple[int, int, int],
    actions: Words,
    order: Bytes,
    decks: Bytes,
    starts: Words,
    states: Words,
    counters: Words,
    drawn: Words,
    masks: Bools,
    observations: Bytes,
    fresh_masks: Bools,
    rewards: Doubles,
    flags: Bools,
    final_observations: Bytes,
    final_masks: Bools,
) -> int:
    """Step games `first` to `stop`, and count the resets. `flags` must arrive all false.

    `drawn` is written only for the games that are reset.
    """
    reward, limit, mode = settings
    resets, copied = 0, first
    for game in range(first, stop):
        # Kernels jump about within a row, which defeats the processor's own prefetching. Without
        # this, 65,536 games take a third longer; with it, 1,024 take a tenth longer.
        if len(states) > _CACHED_GAMES:
            prefetch_row(observations, game + 2)
            prefetch_row(states, game + 2)
            prefetch_row(masks, game + 2)
            prefetch_row(fresh_masks, game + 2)
        state, mask, observation = states[game], masks[game], observations[game]
        reset = counters[game, ENDED] != 0
        if actions[game] == IDLE:
            observe(state, observation, mask)
            rewards[game], reset = 0.0, False
        elif reset:
            rewards[game] = 0.0
        else:
            rewards[game], status, illegal = step(state, actions[game], reward, observation, mask)
            counters[game, STEPS] += 1
            if illegal:
                flags[ILLEGAL, game] = True
            if status != PLAYING or counters[game, STEPS] == limit:
                flags[TERMINATED, game] = status != PLAYING
                flags[TRUNCATED, game] = counters[game, STEPS] == limit
                flags[SUCCESS, game] = status == WON
                counters[game, ENDED] = 1
                resets += STUCK * int(illegal and limit > _FEW_STEPS)
                if mode == SAME_STEP:
                    observe(state, final_observations[game], final_masks[game])
                    reset = True
        if reset:
            redeal(state, counters[game], (order, decks, starts), observation, mask)
            flags[RESET, game], drawn[game] = True, counters[game, DRAWN]
            resets += 1
        # Reading each mask just after it was written would stall the processor.
        if game + 1 == min(stop, copied + _MASKS_AT_ONCE):
            size = (game + 1 - copied) * masks.shape[1]
            _copy(
                masks[copied : game + 1].reshape(size), fresh_masks[copied : game + 1].reshape(size)
            )
            copied = game + 1
    return resets


@kernel
def all_below(numbers: Words, bound: int) -> bool:
    """The caches are cold between steps, so one kernel is quicker than three NumPy calls."""
    inside = True
    for number in numbers:
        inside &= (number >= 0) & (number < bound)
    return inside


class Steppers(NamedTuple):
    redeal: Callable[[Words, Words, Source, Bytes, Bools], None]
    step_many: Callable[..., int]


@functools.cache
def steppers(kernels: Kernels) -> Steppers:
    """The templates above, bound to one game. Each compiles when it is first called."""
    again, each = specialise(_redeal, **kernels._asdict()), playing(kernels).merged_step
    return Steppers(again, specialise(_step_many, step=each, redeal=again, observe=kernels.observe))
