"""A game as the planners and the compiled learner play it: without observations or checks."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from solitaire_agents.engine.calling import BYTES, WORD, WORDS, Address, address_of
from solitaire_envs import Game
from solitaire_envs.arrays import Bytes, Words
from solitaire_envs.compiled import inlined, kernel, specialise
from solitaire_envs.deals.shuffling import splitmix
from solitaire_envs.game import PLAYING, STATUS, WON, Planning

SHOWED, WINS, NEARLY_WINS = 1, 2, 4
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


class Simulator(NamedTuple):
    """A position is a *node*, which moves change, beside a *world*, which they leave alone.

    Unless a kit has a reduced form of its game, the node is the state, a move is an action, and
    the world is working space.
    """

    blank: Words
    """A node to fill."""
    world_size: int
    moves: Words
    """The move for each action."""

    enter: Callable[[Words, Words, Words], None]
    """(node, world, state)"""
    read: Callable[[Words, Words, Bytes], bool] | None
    """(node, world, observation): fill a blank node, and say whether that was possible."""
    arrange: Callable[[Words, Words, int, int], None] | None
    """(node, world, seed, sample): deal the unseen cards afresh. Without this and `read`, states
    are sampled in Python."""
    legal: Callable[[Words, Words, Words], int]
    """(node, world, moves): list the moves and count them; 0 once the game is over."""
    play: Callable[[Words, Words, int], int]
    """(node, world, move): gives SHOWED if it may have shown a card, plus WINS if it wins. With
    SHOWED, it may add NEARLY_WINS where so few games are lost that a long rollout can stop."""
    progress: Callable[[Words, Words], float]
    """(node, world)"""
    key: Callable[[Words, Words, Words], None]
    """(node, world, out): as `Planning.key`."""
    key_size: int
    score_kernel: Callable[[str], Callable[[Words, Words], float] | None] = lambda name: None
    """Gives a kernel (node, world) for the game's score of that name, if a node decides it."""
    fill: Callable[[Words, Words, Words], None] | None = None
    """(node, world, state): put the unseen cards of a state where the world has them. With it, a
    reduced form can be searched under any network."""


class KernelAddresses(NamedTuple):
    """A simulator's kernels by address, for other kernels to call."""

    enter: Address
    read: Address
    arrange: Address
    legal: Address
    play: Address
    progress: Address
    key: Address


@inlined
def copy_words(source: Words, target: Words, size: int) -> None:
    for index in range(size):
        target[index] = source[index]


@inlined
def digest(words: Words, size: int, salt: int) -> int:
    mixed = np.uint64(salt)
    for index in range(size):
        mixed = (mixed ^ np.uint64(words[index]) ^ mixed >> np.uint64(32)) * _MULTIPLIER
    return np.int64(mixed)  # type: ignore[return-value]


# Bound by `specialise`, to a game's kernels and sizes.
play: Any = None
observe: Any = None
score: Any = None
legal: Any = None
key: Any = None
unpack: Any = None
resample: Any = None
unseen: Any = None
STATE_SIZE = OBSERVATION_SIZE = ACTIONS = INDEX = 0


def _enter(node: Words, world: Words, state: Words) -> None:
    copy_words(state, node, STATE_SIZE)


def _read(node: Words, world: Words, observation: Bytes) -> Any:
    return unpack(observation, node)


def _arrange(node: Words, world: Words, seed: int, sample: int) -> None:
    resample(node, splitmix(seed, sample + 1, 1 << 62))


def _legal(node: Words, world: Words, moves: Words) -> int:
    return int(legal(node, moves)) if node[STATUS] == PLAYING else 0


def _legal_from_the_mask(node: Words, world: Words, moves: Words) -> int:
    # The world's end is lent for the outputs, and its start is left to any features.
    outputs = world.view(np.uint8)[-OBSERVATION_SIZE - ACTIONS :]
    mask, total = outputs[OBSERVATION_SIZE:].view(np.bool_), 0
    if node[STATUS] != PLAYING or observe(node, outputs[:OBSERVATION_SIZE], mask):
        return 0
    for action in range(ACTIONS):
        if mask[action]:
            moves[total] = action
            total += 1
    return total


def _play(node: Words, world: Words, move: int) -> int:
    before = unseen(node)
    play(node, move)
    return int(SHOWED * (unseen(node) != before) + WINS * (node[STATUS] == WON))


def _play_in_the_dark(node: Words, world: Words, move: int) -> int:
    play(node, move)
    return int(SHOWED + WINS * (node[STATUS] == WON))


def _score(node: Words, world: Words) -> float:
    return float(score(node, INDEX))


def _key(node: Words, world: Words, out: Words) -> None:
    key(node, out)


@kernel
def whole_node(node: Words, world: Words, out: Words) -> None:
    """The key that merges no positions."""
    copy_words(node, out, len(out))


@kernel
def _read_state(node: Words, world: Words, state: Bytes) -> bool:
    copy_words(state.view(np.int64), node, len(node))
    return True


@kernel
def _leave_as_sampled(node: Words, world: Words, seed: int, sample: int) -> None:
    pass


_ARGUMENTS = {
    "enter": (WORDS,),
    "read": (BYTES,),
    "arrange": (WORD, WORD),
    "legal": (WORDS,),
    "play": (WORD,),
    "progress": (),
    "key": (WORDS,),
}


def addresses_of(simulator: Simulator, *needed: str) -> KernelAddresses:
    """Compile the kernels that are needed. Where there is no `read`, it takes a state's bytes."""
    kernels = simulator._asdict()
    kernels["read"] = simulator.read or _read_state
    kernels["arrange"] = simulator.arrange or _leave_as_sampled
    return KernelAddresses(
        *(
            address_of(kernels[name], WORDS, WORDS, *_ARGUMENTS[name]) if name in needed else 0
            for name in KernelAddresses._fields
        )
    )


@functools.cache
def simulator_of(game: Game) -> Simulator:
    """The simulator that a game's own kernels make."""
    blank, actions, planning = game.blank_state(), len(game.action_names), game.planning
    sampling = _sampling_kernels(game)
    names: dict[str, Any] = game.kernels._asdict() | (sampling._asdict() if sampling else {})
    names |= {"STATE_SIZE": len(blank), "OBSERVATION_SIZE": game.layout.size, "ACTIONS": actions}

    def bound(template: Any) -> Any:
        return _specialised(template, tuple(names.items()))

    def score_kernel(name: str) -> Any:
        if name not in game.score_names:
            return None
        index = game.score_names.index(name)
        return _specialised(_score, (("score", game.kernels.score), ("INDEX", index)))

    return Simulator(
        blank=blank,
        world_size=0 if planning else (game.layout.size + actions) // 8 + 1,
        moves=np.arange(actions),
        enter=bound(_enter),
        read=bound(_read) if sampling else None,
        arrange=bound(_arrange) if sampling else None,
        legal=bound(_legal if planning else _legal_from_the_mask),
        play=bound(_play if sampling else _play_in_the_dark),
        progress=score_kernel(game.score_names[0]),
        key=bound(_key) if planning else whole_node,
        key_size=planning.key_size if planning else len(blank),
        score_kernel=score_kernel,
    )


def _sampling_kernels(game: Game) -> Planning | None:
    """Under other rules a base class's `unpack`, `resample` and `unseen` still serve, as they do
    in `sample_state`, unless the subclass fills its states in its own way."""
    base: Any
    for base in type(game).__mro__:
        if planning := vars(base).get("planning"):
            return game.planning or (planning if type(game).fill_state is base.fill_state else None)
    return None


@functools.cache
def _specialised(template: Any, names: tuple[tuple[str, Any], ...]) -> Any:
    """Shared by all the options of a game."""
    return specialise(template, **dict(names))


def count_unseen(game: Game, state: Words) -> int:
    """How many cards a player cannot place. Without planning kernels: 0, or 2 for any number."""
    if sampling := _sampling_kernels(game):
        return int(sampling.unseen(state))
    observation = game.observe(state)[0]
    samples = {game.sample_state(observation, seed).tobytes() for seed in range(24)}
    return 0 if len(samples) == 1 else 2
