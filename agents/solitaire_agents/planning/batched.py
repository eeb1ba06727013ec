"""The search's way to any network: many rollouts at once, which share each call of it."""

import math
from collections.abc import Callable

import numpy as np

from solitaire_agents.engine.calling import BOOLS, BYTES, WORDS, Address, address_of, call
from solitaire_agents.engine.simulator import (
    KernelAddresses,
    Simulator,
    addresses_of,
    copy_words,
    digest,
    simulator_of,
)
from solitaire_agents.network.protocol import CheckedNetwork
from solitaire_agents.network.scoring import Context
from solitaire_agents.planning import rollouts
from solitaire_agents.planning.guide import Guide
from solitaire_agents.planning.rollouts import (
    AT_HORIZON,
    DEPTH,
    LINE,
    NEEDS_LOGITS,
    RESULT,
    STATUS,
    Stack,
    Terms,
)
from solitaire_agents.planning.values import ValueNetwork
from solitaire_envs import Game
from solitaire_envs.arrays import Bools, Doubles, Floats, Words
from solitaire_envs.compiled import inlined, kernel

_LOWEST_LOGIT = -1e30

Values = Callable[[Words], Doubles]
"""Gives what each of some states will be worth when its game ends."""


class OutOfEvaluationsError(Exception):
    pass


@kernel
def _observe(observe: Address, states: Words, size: int, actions: int, out: Words) -> None:
    """A row of `out` gets an observation and a mask as bytes, then `over`, then their hash."""
    for row in range(len(states)):
        words, seen = out[row], out[row].view(np.uint8)
        mask = seen[size : size + actions].view(np.bool_)
        words[-2] = call(observe, states[row], seen[:size], mask) & 1
        words[-1] = digest(words, len(words) - 1, 0)


@kernel
def _replay(
    kernels: KernelAddresses,
    moves: Words,
    states: Words,
    paths: Words,
    world: Words,
    actions: Words,
) -> None:
    """In each state, play the first legal action for each move of its path, which ends at -1."""
    for row in range(len(states)):
        for step in range(paths.shape[1]):
            if paths[row, step] < 0:
                break
            for index in range(call(kernels.legal, states[row], world, actions)):
                if moves[actions[index]] == paths[row, step]:
                    call(kernels.play, states[row], world, actions[index])
                    break


class BatchedNetwork:
    """Shows a network the search's positions as observations, and counts those evaluations."""

    def __init__(self, network: CheckedNetwork, game: Game, simulator: Simulator) -> None:
        self._network, self._simulator, self._plain = network, simulator, simulator_of(game)
        self._kernels = addresses_of(self._plain, "legal", "play")
        self._observe = address_of(network.game.kernels.observe, WORDS, BYTES, BOOLS)
        self._by_move = np.argsort(simulator.moves, kind="stable")
        self._moves, self._starts = np.unique(simulator.moves[self._by_move], return_index=True)
        self.used, self.limit = 0, math.inf
        self.has_values = self._evaluate(game.deal_state(0)[None])[1] is not None

    def states(self, starts: Words, nodes: Words, paths: Words) -> Words:
        """The states at `nodes`. A reduced form's are found by playing `paths` from `starts`."""
        if self._simulator.fill is None:
            return nodes
        space = np.zeros(self._plain.world_size, np.int64), self._plain.moves.copy()
        _replay(self._kernels, self._simulator.moves, starts, paths, *space)
        return starts

    def logits(self, states: Words) -> Floats:
        """For each of the simulator's moves, the highest logit of the actions that make it."""
        logits = np.maximum(self._evaluate(states)[0], np.float32(_LOWEST_LOGIT))
        if self._simulator.fill is not None:
            best = np.maximum.reduceat(logits[:, self._by_move], self._starts, axis=1)
            logits[:, self._moves] = best
        return logits

    def values(self, states: Words, reward: str) -> Doubles:
        """What each game will have earned in the end: the score so far, and the reward to come."""
        _, values, over = self._evaluate(states)
        if values is None:
            raise ValueError("the scorer gave values for some batches, and None for another")
        to_come, game = np.where(over, 0.0, values), self._network.game
        if reward == "win":
            return to_come
        index = game.reward_index(reward)
        return np.asarray(to_come + [game.kernels.score(state, index) for state in states])

    def _evaluate(self, states: Words) -> tuple[Floats, Floats | None, Bools]:
        """Rollouts often differ only in unseen cards, so equal observations are evaluated once."""
        size, actions = self._network.game.layout.size, len(self._simulator.moves)
        out = np.zeros((len(states), (size + actions) // 8 + 3), np.int64)
        _observe(self._observe, states, size, actions, out)
        _, firsts, copies = np.unique(out[:, -1], return_index=True, return_inverse=True)
        if self.used + len(firsts) > self.limit:
            raise OutOfEvaluationsError
        self.used += len(firsts)
        seen = out.view(np.uint8)
        masks = seen[firsts, size : size + actions].view(np.bool_)
        logits, values = self._network.evaluate(seen[firsts, :size], masks)
        return logits[copies], None if values is None else values[copies], out[:, -2] != 0


@inlined
def _stack_at(stacks: Stack, at: int) -> Stack:
    return Stack(
        stacks.cursor[at],
        stacks.tally[at],
        stacks.nodes[at],
        stacks.frames[at],
        stacks.untried[at],
        stacks.path[at],
        stacks.memory[at],
        stacks.key[at],
        stacks.logits[at],
        stacks.orders,
    )


@inlined
def _in_world(context: Context, world: Words) -> Context:
    return Context(
        context.kernels,
        context.describer,
        context.network,
        world,
        context.moves,
        context.rows,
        context.scores,
    )


@kernel
def _begin_all(
    context: Context,
    stacks: Stack,
    terms: Terms,
    roots: Words,
    worlds: Words,
    lines: Words,
    first: int,
) -> None:
    for sample in range(len(roots)):
        call(context.kernels.arrange, roots[sample], worlds[sample], terms.seed, first + sample)
        for line in range(len(lines)):
            stack = _stack_at(stacks, sample * len(lines) + line)
            copy_words(roots[sample], stack.nodes[0], roots.shape[1])
            salt = rollouts.salt_of(sample, line)
            rollouts.begin(_in_world(context, worlds[sample]), stack, terms, lines[line], salt)


@kernel
def _advance_all(
    context: Context,
    stacks: Stack,
    terms: Terms,
    value: ValueNetwork,
    worlds: Words,
    lines: int,
    chosen: Words,
) -> None:
    for at in chosen:
        own, stack = _in_world(context, worlds[at // lines]), _stack_at(stacks, at)
        status = rollouts.advance(own, stack, terms, terms.horizon)
        if status == AT_HORIZON and value.network.blocks:
            rollouts.finish_by_value(own, stack, terms, value)


@kernel
def _reach_all(stacks: Stack, terms: Terms, chosen: Words, worths: Doubles) -> None:
    for index in range(len(chosen)):
        rollouts.reach(_stack_at(stacks, chosen[index]), terms, worths[index])


class BatchedRollouts:
    """Gives the results of `rollouts.play_out`, where logits or values come from Python."""

    def __init__(
        self,
        guide: Guide,
        stack: Stack,
        network: BatchedNetwork | None,
        value: ValueNetwork,
        values: Values | None,
    ) -> None:
        self._simulator, self._context = guide
        self._network, self._value, self._values = network, value, values
        logits = np.zeros(len(self._simulator.moves) if network else 0, np.float32)
        self._one = stack._replace(logits=logits)
        self._stacks = self._new_stacks(0, 0)

    def _new_stacks(self, count: int, longest_line: int) -> Stack:
        """A `Stack` with a row of each array for each rollout. They share the cache of orders."""
        one = self._one._replace(path=np.zeros(longest_line + len(self._one.nodes), np.int64))
        return Stack._make([*(np.zeros((count, *a.shape), a.dtype) for a in one[:-1]), one.orders])

    def __call__(
        self, state: Words, roots: Words, lines: Words, terms: Terms, first: int
    ) -> Doubles:
        count, (rows, room) = len(roots) * len(lines), self._stacks.path.shape
        if count > rows or lines.shape[1] + len(self._one.nodes) > room:
            self._stacks = self._new_stacks(max(count, rows), 2 * lines.shape[1])
        stacks, worlds = self._stacks, np.tile(self._context.world, (len(roots), 1))
        stacks.memory[:count] = 0
        _begin_all(self._context, stacks, terms, roots, worlds, lines, first)
        starts = np.tile(state, (len(roots), 1))
        if fill := self._simulator.fill:
            for root, world, start in zip(roots, worlds, starts, strict=True):
                fill(root, world, start)
        starts, waiting = np.repeat(starts, len(lines), axis=0), np.arange(count)
        while True:
            _advance_all(self._context, stacks, terms, self._value, worlds, len(lines), waiting)
            waiting = waiting[stacks.cursor[waiting, STATUS] == NEEDS_LOGITS]
            if not self._network or not len(waiting):
                break
            stacks.logits[waiting] = self._network.logits(self._states(starts, waiting))
        leaves = np.flatnonzero(stacks.cursor[:count, STATUS] == AT_HORIZON)
        if self._values and len(leaves):
            _reach_all(stacks, terms, leaves, self._values(self._states(starts, leaves)))
        return stacks.tally[:count, RESULT].reshape(len(roots), len(lines)).copy()

    def _states(self, starts: Words, chosen: Words) -> Words:
        cursors = self._stacks.cursor[chosen]
        nodes = self._stacks.nodes[chosen, cursors[:, DEPTH]]
        if not self._network:
            return nodes
        lengths = cursors[:, LINE] + cursors[:, DEPTH]
        paths = self._stacks.path[chosen, : lengths.max()]
        paths[np.arange(paths.shape[1]) >= lengths[:, None]] = -1
        return self._network.states(starts[chosen], nodes, paths)
