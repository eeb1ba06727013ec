"""The compiled learner, as the trainer drives it."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from solitaire_agents.engine.calling import BYTES, WORDS, address_of
from solitaire_agents.engine.simulator import rules_of
from solitaire_agents.learning.algorithm import Arrays, Update
from solitaire_agents.learning.algorithms.reinforce import games
from solitaire_agents.learning.algorithms.reinforce.gradient import Sums, ascend
from solitaire_agents.learning.algorithms.reinforce.weights import Weights
from solitaire_agents.learning.imitation import Lessons
from solitaire_agents.learning.settings import Settings
from solitaire_agents.network.encoder import features_for
from solitaire_agents.network.scoring import new_desk
from solitaire_agents.network.table import aligned
from solitaire_envs import FIRST_TRAINING_DEAL, Deal, Game
from solitaire_envs.deals.decks import in_order
from solitaire_envs.deals.pool import Pool

# A batch is always cut into this many parts, so that the count of threads changes no sum.
_PARTS = 8
_LOG_ROWS = 1 << 15
_LESSONS_A_STEP = 1024


class Reinforce:
    def __init__(
        self, game: Game, settings: Settings, deals: list[Deal] | None, step_limit: int
    ) -> None:
        self.game, self._settings, self._step_limit = game.forward_rules, settings, step_limit
        self._features = features_for(self.game, settings.features)
        self._simulator = self._features.simulator(self.game)
        rng = np.random.default_rng(settings.seed)
        self._weights = Weights(self._features, settings.width, settings.value_weight > 0, rng)
        table = self._weights.table
        self._parts = aligned(np.zeros((_PARTS, *table.shape), np.float32)).reshape(
            -1, *table.shape
        )
        self._moments, self._updates = np.zeros((2, *table.shape), np.float32), 0
        self._pool = Pool(self.game, deals)
        self._start = address_of(self.game.kernels.start, WORDS, BYTES)
        self._benches = [self._new_bench(part) for part in self._parts]
        self._threads = ThreadPoolExecutor(settings.threads) if settings.threads > 1 else None

    def _new_bench(self, part: Any) -> games.Bench:
        simulator, weights = self._simulator, self._weights
        rules = rules_of(simulator, "enter", "legal", "play", "progress")
        desk = new_desk(simulator, rules, self._features, weights.actor())
        return games.Bench(
            desk,
            weights.critic(),
            Sums(part[: weights.split], part[weights.split :], weights.transposed),
            self.game.blank_state(),
            simulator.blank.copy(),
            np.empty(len(self.game.deck), np.uint8),
            np.empty((_LOG_ROWS, desk.rows.shape[1]), np.int64),
            np.empty((_LOG_ROWS, games.NOTES)),
            np.empty((self._settings.tries, 3)),
            np.zeros(games.TALLIES),
        )

    def _in_parts(self, work: Callable[[int], None]) -> None:
        list((self._threads.map if self._threads else map)(work, range(_PARTS)))

    def _step(self, work: Callable[[int], None], rate: float) -> Any:
        """Gather a gradient and follow it. Gives the tallies."""
        for bench in self._benches:
            bench.tallies[:] = 0
        self._in_parts(work)
        self._updates += 1
        rate *= (1 - 0.998**self._updates) ** 0.5 / (1 - 0.9**self._updates)
        table = self._weights.table
        edges = [len(table) * part // _PARTS for part in range(_PARTS + 1)]
        self._in_parts(lambda p: ascend(table, self._parts, self._moments, rate, *edges[p : p + 2]))
        self._weights.refresh()
        return sum(bench.tallies for bench in self._benches)

    def update(self, done: int, total: int, most: int) -> Update:
        settings, left = self._settings, max(0.0, 1 - done / total)
        # Progress teaches the first steps, when wins are rare. A warm start is past them.
        at_first = 0.0 if settings.init or settings.imitate else 1 - 10 * done / total
        terms = games.Terms(
            settings.tries,
            self._step_limit,
            float(max(settings.shaping, at_first)),
            float(settings.entropy * (1 + 4 * left)),
            float(settings.gamma),
            float(settings.gae_lambda),
        )
        rng = np.random.default_rng([settings.seed, done])
        numbers = np.array_split(rng.integers(FIRST_TRAINING_DEAL, 2**53, settings.games), _PARTS)
        source = self._start, in_order(self.game.deck), self._pool.decks
        tallies = self._step(
            lambda part: games.learn_from_deals(self._benches[part], terms, *source, numbers[part]),
            settings.learning_rate * left,
        )
        steps, played, won = (int(tallies[at]) for at in (games.STEPS, games.GAMES, games.WON))
        return Update(max(1, steps), played, won)

    def study(self, lessons: Lessons, rate: float) -> float:
        moves, loss = self._simulator.moves[lessons.actions], 0.0
        order = np.random.default_rng([self._settings.seed, self._updates]).permutation(len(moves))
        for batch in np.array_split(order, max(1, len(order) // _LESSONS_A_STEP)):

            def work(part: int, batch: Any = batch) -> None:
                rows = batch[part::_PARTS]
                games.learn_from_lessons(self._benches[part], lessons.states[rows], moves[rows])

            loss += self._step(work, rate)[games.LOSS]
        return float(loss / len(moves))

    def weights(self) -> Arrays:
        return self._weights.arrays()

    def state(self) -> Arrays:
        moments = {
            "adam.moments": self._moments.copy(),
            "adam.updates": np.array(1.0 * self._updates),
        }
        return self.weights() | moments

    def restore(self, arrays: Arrays, done: int) -> None:
        self._weights.load(arrays)
        if "adam.moments" in arrays:
            self._moments[:], self._updates = arrays["adam.moments"], int(arrays["adam.updates"])

    def close(self) -> None:
        if self._threads:
            self._threads.shutdown()
