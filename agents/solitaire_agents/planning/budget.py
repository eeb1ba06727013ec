"""Sharing a game's evaluations of a network among its decisions."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

from solitaire_agents.planning.batched import BatchedNetwork

DEFAULT_EVALUATIONS = 100_000
# The share of what is left that one decision gets is one over the decisions still expected.
_FEWEST_DECISIONS, _DECISIONS_A_CARD = 8, 0.4
_FIRST_GUESS = 20.0  # evaluations for each rollout


class EvaluationBudget:
    """Turns evaluations into rollouts, at the rate that the last decision paid."""

    def __init__(self, network: BatchedNetwork, evaluations: int, step_limit: int) -> None:
        # The network alone needs one evaluation a move, so enough is kept to finish any game.
        self._network, self._spendable = network, evaluations - min(step_limit, evaluations // 2)
        self.reset()

    def reset(self) -> None:
        self._network.used = self._decisions = self.played = 0
        self._rate = _FIRST_GUESS

    @contextmanager
    def decision(self, unseen: int) -> Iterator[int]:
        """Gives the rollouts that a decision can afford. It counts those it plays in `played`."""
        network, before = self._network, self._network.used
        expected = max(_FEWEST_DECISIONS + self._decisions / 2, _DECISIONS_A_CARD * unseen)
        share = max(0, self._spendable - before) / expected
        network.limit, self.played = before + 3 * share, 0
        try:
            yield int(share / self._rate)
        finally:
            network.limit, self._decisions = math.inf, self._decisions + 1
            if self.played:
                self._rate = max(1.0, (network.used - before) / self.played)

    @contextmanager
    def set_aside(self) -> Iterator[None]:
        """A fresh budget, after which the game's own carries on."""
        saved = self._network.used, self._decisions, self._rate
        self.reset()
        try:
            yield
        finally:
            self._network.used, self._decisions, self._rate = saved
