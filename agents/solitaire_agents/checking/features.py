"""A kit's features must stay within their sizes, and read nothing that an observation lacks."""

from typing import NamedTuple

import numpy as np

from solitaire_agents.checking.playthroughs import Playthrough, look
from solitaire_agents.engine.calling import FLOATS_2D, WORDS, Address, address_of, call
from solitaire_agents.engine.features import Features
from solitaire_agents.engine.simulator import KernelAddresses, addresses_of
from solitaire_agents.network.encoder import encoder_for
from solitaire_agents.network.scoring import Describer, describer_of
from solitaire_envs import Game
from solitaire_envs.arrays import Floats, Words
from solitaire_envs.compiled import kernel

_MARGIN, _UNWRITTEN = 64, -(1 << 40)
_Work = tuple[Words, Words, Words]  # a node, a world and a list of moves


class _Values(NamedTuple):
    position: Words
    moves: Words
    kinds: Words
    shortlist: Words
    items: Floats


@kernel
def _describe(
    kernels: KernelAddresses,
    describer: Describer,
    items: Address,
    state: Words,
    work: _Work,
    out: _Values,
) -> int:
    """`out.kinds` arrives holding the moves. Gives the length of the shortlist."""
    node, world, total = work[0], work[1], len(out.kinds)
    call(kernels.enter, node, world, state)
    call(kernels.legal, node, world, work[2])
    kept = total
    if total > 1 and describer.shortlist:
        kept = call(describer.shortlist, node, world, out.shortlist, total)
    call(describer.describe_position, node, world, out.position)
    for index in range(total):
        move, values = out.kinds[index], out.moves[index]
        out.kinds[index] = call(describer.describe_move, node, world, move, values)
    if items:
        call(items, node, world, out.items)
    return kept


class _Reader:
    """Runs the kernels on whole states, as the search and `reinforce` do, without any clamping."""

    def __init__(self, game: Game, features: Features) -> None:
        self._features, self._simulator = features, features.simulator(game)
        items = (
            address_of(features.items.describe, WORDS, WORDS, FLOATS_2D) if features.items else 0
        )
        self._kernels = (
            addresses_of(self._simulator, "enter", "legal"),
            describer_of(features),
            items,
        )

    def values(self, state: Words, actions: Words) -> _Values:
        features, simulator = self._features, self._simulator
        moves, room = simulator.moves[actions], simulator.world_size + features.space
        out = _Values(
            np.full(len(features.position_sizes) + _MARGIN, _UNWRITTEN),
            np.full((len(moves), len(features.move_sizes) + _MARGIN), _UNWRITTEN),
            moves.copy(),
            moves.copy(),
            np.zeros(features.items.shape if features.items else (0, 0), np.float32),
        )
        world = np.zeros(room + _MARGIN, np.int64)
        world[room:] = _UNWRITTEN
        work = simulator.blank.copy(), world[:room], simulator.moves.copy()
        kept = _describe(*self._kernels, state, work, out)
        if (world[room:] != _UNWRITTEN).any():
            raise ValueError(f"they write past their `space` of {features.space} words")
        if not 1 <= kept <= len(moves) or not set(out.shortlist[:kept]) <= set(moves):
            raise ValueError("`shortlist` must keep one or more of the actions that it is given")
        out.moves[out.kinds == features.kinds] = _UNWRITTEN  # a featureless kind's mean nothing
        return out._replace(shortlist=np.sort(out.shortlist[:kept]))


def check_features(game: Game, features: Features, games: list[Playthrough]) -> None:
    name = f"version {features.version} of the features"
    with games[0].blaming(0, f"{name} fails"):
        reader, encoder = _Reader(game, features), encoder_for(game, features.version)
    for played in games:
        for move, state in enumerate(played.states[: len(played.actions)]):
            observation, mask, _ = look(game, state)
            actions, sample = np.flatnonzero(mask), game.sample_states(observation[None], move)[0]
            with played.blaming(move, f"{name} fails"):
                real, sampled = reader.values(state, actions), reader.values(sample, actions)
                rows = encoder.encode(observation[None], 0 * actions, actions).positions[0]
            cause = _out_of_range(features, real) or _leak(real, sampled)
            read = rows - features.first_rows[: len(rows)]
            if not cause and (read != real.position[: len(read)]).any():
                cause = "the values differ when they are read from an observation"
            if cause:
                raise played.fault(move, f"in {name}, {cause}")


def _out_of_range(features: Features, values: _Values) -> str | None:
    for kind in values.kinds.tolist():
        if not 0 <= kind < features.kinds + features.featureless_kind:
            return f"`describe_move` gives the kind {kind}, but `kinds` is {features.kinds}"
    for name, rows, sizes in (
        ("position", values.position[None], features.position_sizes),
        ("move", values.moves[values.kinds < features.kinds], features.move_sizes),
    ):
        if (rows[:, len(sizes) :] != _UNWRITTEN).any():
            return f"`describe_{name}` writes more than the {len(sizes)} features that have sizes"
        rows = rows[:, : len(sizes)]
        for row, feature in np.argwhere((rows < 0) | (rows >= sizes)).tolist():
            value, most = rows[row, feature], sizes[feature] - 1
            if value == _UNWRITTEN:
                return f"{name} feature {feature} is not written"
            return f"{name} feature {feature} is {value}, out of its range, 0 to {most}"
    return None


def _leak(real: _Values, sampled: _Values) -> str | None:
    cause = "reads a hidden card, or something else that the observation does not show"
    for name, ours, theirs in zip(("position", "move"), real, sampled, strict=False):
        for *_, feature in np.argwhere(ours != theirs).tolist():
            return f"{name} feature {feature} {cause}"
    others = {"kinds": "a move's kind", "shortlist": "`shortlist`", "items": "`items`"}
    for part, name in others.items():
        if not np.array_equal(getattr(real, part), getattr(sampled, part)):
            return f"{name} {cause}"
    return None
