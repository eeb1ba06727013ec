"""Examples for a value network over `ValueFeatures`, and its gradient."""

import numpy as np

from solitaire_agents.engine.calling import call
from solitaire_agents.engine.simulator import NEARLY_WINS, SHOWED, WINS, copy_words
from solitaire_agents.kit import kit_for
from solitaire_agents.learning.algorithms.reinforce.gradient import (
    Gradients,
    add_move,
    add_position,
)
from solitaire_agents.network.lanes import WIDTH
from solitaire_agents.network.scoring import Context, PackedNetwork, list_moves, score_moves
from solitaire_agents.network.table import SECOND_LAYER, actor_arrays, actor_rows, aligned
from solitaire_agents.planning import rollouts, values
from solitaire_agents.planning.guidance import Guidance
from solitaire_agents.planning.rollouts import AT_HORIZON, DEPTH, RESULT, WEIGHT, Stack, Terms
from solitaire_agents.planning.value_model import Examples, Targets, ValueModel
from solitaire_agents.planning.values import ValueNetwork
from solitaire_envs.arrays import Doubles, Floats, Words
from solitaire_envs.compiled import inlined, kernel
from solitaire_envs.deals.shuffling import splitmix

_MOST_EXAMPLES = 128  # of one game
_OPENING, _WHIM = 24, 6
# What is noted beside an example: the network's share, the score so far, and the rollout's weight
# and result so far.
_SHARE, _FLOOR, _WEIGHT, _RESULT = range(4)


@kernel
def _note(
    context: Context, terms: Terms, value: ValueNetwork, node: Words, entry: Words, note: Doubles
) -> None:
    total = entry[0] = values.describe(value, node, context.world, value.rows)
    copy_words(value.rows, entry[1:], total)
    note[_SHARE] = values.predict(value.network, value.rows, total)
    note[_FLOOR], note[_WEIGHT], note[_RESULT] = (
        rollouts.floor_of(context, terms, node),
        1.0,
        -np.inf,
    )


@kernel
def _set_targets(notes: Doubles, result: float, most: float, trace: float, out: Floats) -> None:
    """Go back through a game. Each target is what the position was worth to its rollout."""
    for at in range(len(out) - 1, -1, -1):
        floor, weight, before = notes[at, _FLOOR], notes[at, _WEIGHT], notes[at, _RESULT]
        before = floor if before == -np.inf else before
        room = max(most - floor, 1e-9)
        worth = before + (result - before) / weight
        out[at] = min(1.0, max(0.0, (worth - floor) / room))
        predicted = before + weight * max(0.0, floor + notes[at, _SHARE] * room - before)
        result += (1 - trace) * (predicted - result)


@kernel
def _replay(
    context: Context,
    terms: Terms,
    value: ValueNetwork,
    node: Words,
    moves: Words,
    out: Examples,
    notes: Doubles,
) -> tuple[int, float]:
    """Note each position in which a card has just shown. Gives their count, and the result."""
    noted = outcome = 0
    for move in moves:
        outcome = call(context.kernels.play, node, context.world, move)
        if outcome & WINS:
            break
        if outcome & SHOWED and noted < len(notes):
            _note(context, terms, value, node, out.rows[noted], notes[noted])
            noted += 1
    return noted, rollouts.worth_of(context, terms, node, outcome & WINS != 0)


@inlined
def _open(context: Context, node: Words, seed: int) -> None:
    """The search also asks about unlikely lines, so an opening has a random move now and then."""
    for step in range(splitmix(seed, 1, _OPENING)):
        total = list_moves(context, node)
        if total == 0:
            break
        choice = splitmix(seed, step + 2, total * _WHIM)
        if choice >= total:
            choice = score_moves(context, node, total)
        call(context.kernels.play, node, context.world, context.moves[choice])


@kernel
def _practise(
    context: Context,
    stack: Stack,
    terms: Terms,
    value: ValueNetwork,
    starts: Words,
    trace: float,
    out: Examples,
    notes: Doubles,
) -> tuple[int, int]:
    """The same for a rollout from each of `starts`, with targets. Counts examples and wins."""
    total = wins = 0
    for game in range(len(starts)):
        call(context.kernels.enter, stack.nodes[0], context.world, starts[game])
        _open(context, stack.nodes[0], terms.seed + game)
        rollouts.begin(context, stack, terms, stack.path[:0], terms.seed + game)
        noted = 0
        while rollouts.advance(context, stack, terms, (noted + 1) % len(notes)) == AT_HORIZON:
            node, note = stack.nodes[stack.cursor[DEPTH]], notes[noted]
            _note(context, terms, value, node, out.rows[total + noted], note)
            note[_WEIGHT], note[_RESULT] = stack.tally[WEIGHT], stack.tally[RESULT]
            noted += 1
        _set_targets(notes, stack.tally[RESULT], value.most, trace, out.targets[total:][:noted])
        total, wins = total + noted, wins + (stack.tally[RESULT] == value.most)
    return total, wins


@kernel
def _add_gradient(
    network: PackedNetwork, examples: Examples, chosen: Words, rows: Words, gradients: Gradients
) -> float:
    squares = 0.0
    for place in chosen:
        total = examples.rows[place, 0]
        for index in range(total):
            rows[index] = examples.rows[place, 1 + index]
        error = examples.targets[place] - values.predict(network, rows, total)
        add_move(network, rows, total, error, gradients)
        add_position(network, rows, 0, gradients)
        squares += error * error
    return squares


class RolloutValues(ValueModel):
    """It has the move network's layers, with a whole position as its one move."""

    def __init__(self, guidance: Guidance, width: int, rng: np.random.Generator) -> None:
        assert guidance.value_features
        self._guidance, self._features, self._width = guidance, guidance.value_features, width
        self.version = self._features.version
        shapes = values.value_shapes(self._features, width)
        arrays = {"actor.embedding": np.zeros(shapes.pop("actor.embedding"), np.float32)}
        for name, shape in shapes.items():
            arrays[name] = rng.normal(0, width**-0.5, shape).astype(np.float32)
        arrays["actor.bias"][:] = 0.1
        self._value = values.value_network_of(self._features, arrays, guidance.most_reward())
        self.table = self._value.network.table
        self._rows = self.table.reshape(-1, WIDTH * self._value.network.blocks)
        self._settings = kit_for(guidance.game).search
        self._stack = rollouts.new_stack(guidance.guide.simulator, self._settings)
        self._notes = np.zeros((_MOST_EXAMPLES, _RESULT + 1))

    def arrays(self) -> dict[str, Floats]:
        return actor_arrays(self._rows, self._width)

    def load(self, arrays: dict[str, Floats]) -> None:
        values.check_shapes(arrays, values.value_shapes(self._features, self._width))
        self._rows[:] = actor_rows(arrays)

    def _terms(self, seed: int, targets: Targets) -> Terms:
        score, settings = self._guidance.rollout_score, self._settings
        goal = WINS if score else WINS + NEARLY_WINS
        backtracking = int(settings.backtracks), float(settings.hindsight)
        return Terms(seed, *backtracking, 0, goal, float(targets.shaping), score)

    def _room_for(self, games: int) -> Examples:
        most = games * _MOST_EXAMPLES
        rows = np.zeros((most, 1 + self._features.most_rows), np.int32)
        return Examples(rows, np.zeros(most, np.float32))

    def examples(self, start: Words, actions: Words, targets: Targets) -> Examples:
        (simulator, context), node = self._guidance.guide, self._stack.nodes[0]
        simulator.enter(node, context.world, start)
        terms, moves, out = self._terms(0, targets), simulator.moves[actions], self._room_for(1)
        noted, result = _replay(context, terms, self._value, node, moves, out, self._notes)
        _set_targets(self._notes, result, self._value.most, targets.trace, out.targets[:noted])
        return Examples(out.rows[:noted], out.targets[:noted])

    def practise(self, starts: Words, seed: int, targets: Targets) -> tuple[Examples, int]:
        context, out = self._guidance.guide.context, self._room_for(len(starts))
        terms, trace = self._terms(seed, targets), float(targets.trace)
        total, wins = _practise(
            context, self._stack, terms, self._value, starts, trace, out, self._notes
        )
        return Examples(out.rows[:total].copy(), out.targets[:total].copy()), wins

    def add_gradient(self, examples: Examples, chosen: Words, gradient: Floats) -> float:
        second = self._rows[self._features.rows + SECOND_LAYER :]
        gradients = Gradients(gradient, gradient, aligned(second.T))
        return _add_gradient(self._value.network, examples, chosen, self._value.rows, gradients)
