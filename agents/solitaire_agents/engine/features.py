"""What a kit supplies to the move network."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from solitaire_agents.engine.simulator import Simulator, simulator_of
from solitaire_envs import Game
from solitaire_envs.arrays import Bytes, Floats, Words
from solitaire_envs.compiled import specialise


class Items(NamedTuple):
    """Dense features of cards or lines, over which the critic of PPO and DQN sums."""

    shape: tuple[int, int]
    describe: Callable[[Words, Words, Floats], None]
    """(state, space, out): fill `out`, which arrives as zeros, after `describe_position`."""


class FeatureSizes(list[int]):
    """The sizes of some features, listed so that each gets a name for its place in `out`."""

    def add(self, *sizes: int) -> int:
        """List a feature, or several in a row, and give the place of the first."""
        self.extend(sizes)
        return len(self) - len(sizes)


@dataclass(frozen=True)
class Features:
    """Categorical features of a position, and of each legal move in it.

    A feature's value runs from 0 to its size less one. The kernels get a full state, and must read
    no unseen card in it. Weights depend on every detail, so any change takes a new `version`.
    """

    version: int
    position_sizes: tuple[int, ...]
    """The critic sees these features alone."""
    move_sizes: tuple[int, ...]
    describe_position: Callable[[Words, Words, Words], None]
    """(state, space, out): write the values. What it leaves in `space` is there for its moves."""
    describe_move: Callable[[Words, Words, int, Words], int]
    """(state, space, action, out): write the values of a legal move, and give its kind."""
    kinds: int = 1
    """Each kind of move has weights of its own for every move feature."""
    space: int = 0
    """Words of working space."""
    shortlist: Callable[[Words, Words, Words, int], int] | None = None
    """(state, space, actions, total): move those worth a thought, one at least, to the front, and
    count them. The network plays no other. It is called before `describe_position`."""
    items: Items | None = None
    featureless_kind: bool = False
    """Whether one more kind, numbered `kinds`, has a single row of weights for all its features."""
    rare_rows: range = range(0)
    """A new network seldom tries the moves that have one of these rows."""
    skim: Callable[[Words, Words, Bytes], bool] | None = None
    """(state, space, observation): a quicker `unpack`, of just what the features read. The kernels
    must then be safe on whatever it makes of any bytes, and on any action."""
    simulator: Callable[[Game], Simulator] = simulator_of
    """With a reduced form of the game, the kernels get its node, world and move."""
    _moves_first: bool = False  # the order in which release 0.1.0 summed the rows

    @property
    def position_rows(self) -> int:
        return sum(self.position_sizes)

    @property
    def rows(self) -> int:
        """The size of the embedding table: the position's rows, then each kind's."""
        return self.position_rows + self.kinds * sum(self.move_sizes) + self.featureless_kind

    @cached_property
    def first_rows(self) -> Words:
        """Where each position feature starts, and then each move feature of the first kind."""
        return np.cumsum((0, *self.position_sizes, *self.move_sizes), dtype=np.int64)[:-1]

    def for_other_rules(self, game: Game) -> "Features":
        """The same values for every move, with the game's own kernels making the moves."""
        plain = replace(self, shortlist=None, skim=None, simulator=simulator_of)
        if self.simulator is simulator_of:
            return plain
        reduced = self.simulator(game)
        world_at = len(reduced.blank) + len(reduced.moves)
        names: dict[str, Any] = {"NODE_SIZE": len(reduced.blank), "WORLD_AT": world_at}
        names["MOVES"] = reduced.moves

        def on_states(template: Any, describe: Any) -> Any:
            callees = {"enter": reduced.enter, "legal": reduced.legal, "describe": describe}
            return specialise(template, **callees, **names)

        return replace(
            plain,
            describe_position=on_states(_describe_position, self.describe_position),
            describe_move=on_states(_describe_move, self.describe_move),
            items=self.items
            and self.items._replace(describe=on_states(_describe_items, self.items.describe)),
            space=world_at + reduced.world_size + self.space,
        )


# Bound by `specialise`. These keep a reduced form of the state in the working space: its node, a
# list of moves, and its world.
enter: Any = None
legal: Any = None
describe: Any = None
MOVES: Any = None
NODE_SIZE = WORLD_AT = 0


def _describe_position(state: Words, space: Words, out: Words) -> None:
    node, world = space[:NODE_SIZE], space[WORLD_AT:]
    enter(node, world, state)
    legal(node, world, space[NODE_SIZE:WORLD_AT])  # features may read what this leaves in the world
    describe(node, world, out)


def _describe_move(state: Words, space: Words, action: int, out: Words) -> Any:
    return describe(space[:NODE_SIZE], space[WORLD_AT:], MOVES[action], out)


def _describe_items(state: Words, space: Words, out: Floats) -> None:
    describe(space[:NODE_SIZE], space[WORLD_AT:], out)
