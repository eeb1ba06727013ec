"""Dealing, observing and stepping states, written once and compiled against each game's kernels."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

from solitaire_envs.arrays import Bools, Bytes, Doubles, Words
from solitaire_envs.compiled import specialise
from solitaire_envs.compiled.scratch import scratch_bytes, unread_bytes
from solitaire_envs.deals.shuffling import shuffle_deck
from solitaire_envs.game.kernels import LOST, PLAYING, STATUS, WIN_REWARD, WON, Kernels

# Bound by `specialise`.
start: Any = None
play: Any = None
observe: Any = None
score: Any = None
step: Any = None
write_mask: Any = None
unread: Any = None


def _step(
    state: Words, action: int, reward: int, observation: Bytes, mask: Bools
) -> tuple[float, int, bool]:
    """Play if `mask` allows it, and refresh both outputs. Gives (reward, status, illegal)."""
    if not mask[action]:
        observe(state, observation, mask)
        return 0.0, PLAYING, True
    gain = 0.0 if reward == WIN_REWARD else -score(state, reward)
    play(state, action)
    if observe(state, observation, mask) and state[STATUS] == PLAYING:
        state[STATUS] = LOST
    if reward != WIN_REWARD:
        gain += score(state, reward)
    if reward <= 0 and state[STATUS] == WON:
        gain += 1.0
    return gain, state[STATUS], False


def _write_mask(state: Words, mask: Bools) -> bool:
    return bool(observe(state, unread(), mask))


@functools.cache
def mask_writer(observe: Any, size: int) -> Callable[[Words, Bools], bool]:
    """`observe` without its observation of `size` bytes, whose making the compiler leaves out."""
    if hasattr(observe, "py_func"):
        observe = specialise(observe.py_func, merged=True)
    return specialise(_write_mask, observe=observe, unread=unread_bytes(size))


def _deal_all(numbers: Words, order: Bytes, states: Words) -> None:
    deck = scratch_bytes(len(order))
    for row in range(len(states)):
        shuffle_deck(numbers[row], order, deck)
        start(states[row], deck)


def _observe_all(states: Words, observations: Bytes, masks: Bools) -> None:
    for row in range(len(states)):
        observe(states[row], observations[row], masks[row])


def _step_all(
    states: Words,
    actions: Words,
    reward: int,
    observations: Bytes,
    masks: Bools,
    rewards: Doubles,
    illegal: Bools,
) -> None:
    """Step each state in place. One that has ended, or whose action is illegal, stays as it is."""
    for row in range(len(states)):
        state, observation, mask = states[row], observations[row], masks[row]
        if state[STATUS] != PLAYING:
            observe(state, observation, mask)
        else:
            write_mask(state, mask)
            rewards[row], _, illegal[row] = step(state, actions[row], reward, observation, mask)


class Playing(NamedTuple):
    step: Callable[[Words, int, int, Bytes, Bools], tuple[float, int, bool]]
    merged_step: Callable[[Words, int, int, Bytes, Bools], tuple[float, int, bool]]
    """`step`, for other kernels to call."""
    deal_all: Callable[[Words, Bytes, Words], None]
    observe_all: Callable[[Words, Bytes, Bools], None]


@functools.cache
def playing(kernels: Kernels) -> Playing:
    """The templates above, bound to one game. Each compiles when it is first called."""
    callees = kernels._asdict()
    merged = specialise(_step, merged=True, **callees)
    return Playing(
        # Holding the GIL makes a single step atomic, should two threads share an environment.
        specialise(_step, nogil=False, **callees),
        merged,
        specialise(_deal_all, **callees),
        specialise(_observe_all, **callees),
    )


@functools.cache
def state_stepper(kernels: Kernels, write_mask: Any) -> Callable[..., None]:
    step = playing(kernels).merged_step
    return specialise(_step_all, step=step, observe=kernels.observe, write_mask=write_mask)
