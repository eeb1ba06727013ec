"""Examples for Spider's value network, and its gradient."""

import numpy as np

from solitaire_agents.games.spider import evaluation, lines
from solitaire_agents.games.spider.evaluation import (
    DEALING,
    MOVING,
    OUTPUT,
    POSITION_ROWS,
    ROWS,
    TURNING,
    VERSION,
    Nodes,
)
from solitaire_agents.games.spider.lines import Tree
from solitaire_agents.games.spider.piles import MOST_ROWS, PileCache, aligned_rows
from solitaire_agents.games.spider.planner import Planner, chance_of
from solitaire_agents.network.lanes import WIDTH, add_scaled, dot, gate, load, store
from solitaire_agents.planning.guidance import Guidance
from solitaire_agents.planning.value_model import Examples, Targets, ValueModel, joined
from solitaire_agents.planning.values import check_shapes
from solitaire_envs.arrays import Floats, Words
from solitaire_envs.compiled import inlined, kernel
from solitaire_envs.game import STATUS, WON
from solitaire_envs.spider import rules
from solitaire_envs.spider.actions import DEAL
from solitaire_envs.spider.state import DOWN_COUNTS, FACE_DOWN, RELAXED

_MOST_EXAMPLES = 2 * (44 + 5)  # two for each turned card and each deal
_RELAXED_EVERY, _FINISHED_EVERY = 4, 7


@kernel
def _note(cache: PileCache, node: Nodes, comes: int, entry: Nodes) -> None:
    """An example's rows start with that of its output layer."""
    evaluation.describe_position(cache, node, comes, cache.rows)
    entry[1], total = cache.rows[POSITION_ROWS - 1], POSITION_ROWS - 1
    for column in range(10):
        rows = cache.rows[total:]
        total += evaluation.describe_pile(cache.piles, cache.facts, node[column], rows)
    entry[0] = 1 + total
    for index in range(total):
        entry[2 + index] = cache.rows[index]


@kernel
def _replay(tree: Tree, state: Words, actions: Words, out: Examples) -> int:
    """Note where each line starts and ends, and count the examples. A start's target is for now
    the value that the network gives its end."""
    cache, start, end, noted = tree.cache, tree.nodes[0], tree.nodes[1], 0
    lines.read_state(cache, state, start)
    for action in actions:
        face_down = state[FACE_DOWN]
        if action == DEAL:
            lines.read_columns(cache, state, end)
        for column in range(10):
            tree.nodes[2, column] = state[DOWN_COUNTS + column]
        rules.play(state, action)
        if action != DEAL and state[FACE_DOWN] == face_down:
            continue
        if action != DEAL:
            lines.read_columns(cache, state, end)
            for column in range(10):
                if state[DOWN_COUNTS + column] < tree.nodes[2, column]:
                    end[column] = tree.nodes[2, column]  # as it was before its card turned
        comes = DEALING if action == DEAL else TURNING
        _note(cache, start, MOVING, out.rows[noted])
        _note(cache, end, comes, out.rows[noted + 1])
        out.targets[noted] = chance_of(evaluation.appraise(cache, end, comes))
        noted += 2
        lines.read_state(cache, state, start)
    return noted


@kernel
def _set_targets(targets: Floats, result: float, trace: float) -> None:
    for start in range(len(targets) - 2, -1, -2):
        targets[start + 1] = result
        result += (1 - trace) * (targets[start] - result)
        targets[start] = result


@inlined
def _accumulate(gradient: Floats, row: int, vector: Floats, factor: float) -> None:
    store(gradient, row, add_scaled(load(gradient, row), vector, factor))


@kernel
def _add_gradient(weights: Floats, examples: Examples, chosen: Words, gradient: Floats) -> float:
    squares = 0.0
    for place in chosen:
        entry = examples.rows[place]
        rows = entry[2 : 1 + entry[0]]
        hidden = evaluation.add_rows(weights, rows, len(rows))
        output = evaluation.output_layer(weights, entry[1])
        active = gate(hidden, hidden)
        error = examples.targets[place] - chance_of(dot(active, output))
        _accumulate(gradient, OUTPUT, active, error)
        _accumulate(gradient, entry[1], active, error)
        for row in rows:
            _accumulate(gradient, row, gate(output, hidden), error)
        squares += error * error
    return squares


class SpiderValues(ValueModel):
    version = VERSION

    def __init__(self, guidance: Guidance, width: int, rng: np.random.Generator) -> None:
        if width != WIDTH:
            raise ValueError(f"value_width cannot be {width}: Spider's value network has {WIDTH}")
        self.table = aligned_rows(ROWS, WIDTH)
        self.table[:OUTPUT] = rng.normal(0, 0.01, (OUTPUT, WIDTH))
        self.table[OUTPUT] = np.resize([0.15, -0.15], WIDTH)
        self._planner: Planner | None = None
        rows = np.zeros((_MOST_EXAMPLES, MOST_ROWS), np.int32)
        self._noted = Examples(rows, np.zeros(_MOST_EXAMPLES, np.float32))

    def arrays(self) -> dict[str, Floats]:
        return {"table": self.table.copy()}

    def load(self, arrays: dict[str, Floats]) -> None:
        check_shapes(arrays, {"table": (ROWS, WIDTH)})
        self.table[:], self._planner = arrays["table"], None

    def _planner_for(self, targets: Targets) -> Planner:
        self._planner = self._planner or Planner(self.table, targets.positions)
        return self._planner

    def examples(self, start: Words, actions: Words, targets: Targets) -> Examples:
        return self._examples(start, actions, targets, False)

    def _examples(self, start: Words, actions: Words, targets: Targets, sure: bool) -> Examples:
        state = start.copy()
        noted = _replay(self._planner_for(targets).tree, state, actions, self._noted)
        won = sure or state[STATUS] == WON
        rows, values = self._noted.rows[:noted], self._noted.targets[:noted].copy()
        _set_targets(values, 1.0 if won else targets.shaping * rules.score(state, 0), targets.trace)
        return Examples(rows[:, : 1 + rows[:, 0].max(initial=0)].copy(), values)

    def practise(self, starts: Words, seed: int, targets: Targets) -> tuple[Examples, int]:
        """Some games are relaxed, so that one network serves both rules. Some are played to the
        end however sure they look, so that the network stays honest."""
        parts, wins = [], 0
        for number, start in enumerate(starts.copy()):
            start[RELAXED] |= number % _RELAXED_EVERY == _RELAXED_EVERY - 1
            sure = targets.sure if number % _FINISHED_EVERY else np.inf
            actions, chance = self._planner_for(targets).play_on(start.copy(), sure)
            parts.append(self._examples(start, actions, targets, chance > 0))
            wins += chance > 0
        return joined(parts), wins

    def add_gradient(self, examples: Examples, chosen: Words, gradient: Floats) -> float:
        return _add_gradient(self.table, examples, chosen, gradient)
