"""Choosing lines by the best-first search, and playing whole games that way."""

from typing import NamedTuple

import numpy as np

from solitaire_agents.games.spider import lines
from solitaire_agents.games.spider.evaluation import MOVING, appraise
from solitaire_agents.games.spider.lines import Tree
from solitaire_agents.games.spider.samples import draw_sample, play_in_order
from solitaire_agents.network.table import aligned
from solitaire_envs.arrays import Bools, Doubles, Floats, Words
from solitaire_envs.compiled import inlined, kernel
from solitaire_envs.game import PLAYING, STATUS, WON
from solitaire_envs.spider import Spider
from solitaire_envs.spider.observation import unseen
from solitaire_envs.spider.state import DEALT_DOWN

ROLLOUT_POSITIONS = 600
"""The size of the tree that chooses each line of a rollout."""


class Limits(NamedTuple):
    positions: int
    horizon: int
    """Play stops before the line with this number."""
    sure: float
    """It also stops before a line whose logit is above this."""


@inlined
def chance_of(logit: float) -> float:
    return float(1 / (1 + np.exp(-logit)))


@kernel
def _play_on(
    tree: Tree, state: Words, order: Words, limits: Limits, mask: Bools, actions: Words
) -> tuple[int, float]:
    """Play the best lines, and give the count of `actions` written and the chance of winning."""
    total = chosen = 0
    while state[STATUS] == PLAYING and total + lines.MOST_DEPTH < len(actions):
        queue = lines.search(tree, state, mask, limits.positions)
        if not tree.sizes[queue]:
            break
        node, logit = lines.pop(tree, queue)
        chosen += 1
        if chosen == limits.horizon or limits.sure < logit < lines.WON:
            return total, chance_of(logit)
        for _ in range(lines.trace(tree.nodes, node, actions[total:])):
            play_in_order(state, actions[total], order)
            total += 1
    return total, 1.0 if state[STATUS] == WON else 0.0


@kernel
def _play_rivals(
    tree: Tree,
    states: Words,
    rivals: Words,
    order: Words,
    limits: Limits,
    mask: Bools,
    actions: Words,
    chances: Doubles,
) -> None:
    for rival in range(len(rivals)):
        for action in rivals[rival]:
            if action >= 0:
                play_in_order(states[rival], action, order)
        chances[rival] = _play_on(tree, states[rival], order, limits, mask, actions)[1]


@kernel
def _appraise_all(tree: Tree, states: Words, out: Doubles) -> None:
    for row in range(len(states)):
        lines.read_state(tree.cache, states[row], tree.nodes[0])
        out[row] = chance_of(appraise(tree.cache, tree.nodes[0], MOVING))


class Planner:
    """Grows trees of `positions` positions, or a few more."""

    def __init__(self, weights: Floats, positions: int) -> None:
        self.tree, self._positions = lines.new_tree(aligned(weights), positions), positions
        self._actions = np.zeros(Spider.step_limit + lines.MOST_DEPTH, np.int64)
        self._any_move = np.ones(len(Spider.action_names), np.bool_)
        self._order = np.zeros(sum(DEALT_DOWN), np.int64)

    def best_lines(self, state: Words, mask: Bools, most: int) -> list[tuple[float, list[int]]]:
        """Each with its logit of winning, best first."""
        tree, found = self.tree, []
        queue = lines.search(tree, state, mask, self._positions)
        for _ in range(min(most, tree.sizes[queue])):
            node, value = lines.pop(tree, queue)
            length = lines.trace(tree.nodes, node, self._actions)
            found.append((value, self._actions[:length].tolist()))
        return found

    @property
    def visited(self) -> int:
        return int(self.tree.sizes[lines.NODES])

    def play_on(self, state: Words, sure: float = np.inf) -> tuple[Words, float]:
        """Play in `state`, and give the actions and the chance of winning after them."""
        limits, order = Limits(self._positions, 0, float(sure)), self._order[:0]
        total, chance = _play_on(self.tree, state, order, limits, self._any_move, self._actions)
        return self._actions[:total], chance

    def roll_out(
        self, state: Words, rivals: Words, horizon: int, seed: int, sample: int
    ) -> tuple[Words, Doubles]:
        """Play on from each of some lines in one sample. Gives the ends, and their chances."""
        state, order = state.copy(), self._order if unseen(state) else self._order[:0]
        draw_sample(state, seed, sample, order)
        ends, chances = np.tile(state, (len(rivals), 1)), np.empty(len(rivals))
        limits = Limits(self._positions, horizon, np.inf)
        _play_rivals(self.tree, ends, rivals, order, limits, self._any_move, self._actions, chances)
        return ends, chances

    def chances(self, states: Words) -> Doubles:
        """The value network's, with no search."""
        out = np.empty(len(states))
        _appraise_all(self.tree, states, out)
        return out
