"""`--algo reinforce`: games and gradients in kernels, without torch."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, Any

import numpy as np
from msgspec import Meta

from solitaire_agents.engine.calling import BYTES, WORDS, address_of
from solitaire_agents.engine.simulator import Simulator, addresses_of
from solitaire_agents.learning.adam import Adam
from solitaire_agents.learning.algorithm import Algorithm, Arrays, Resources, Update
from solitaire_agents.learning.algorithms.reinforce import games
from solitaire_agents.learning.algorithms.reinforce.gradient import Gradients
from solitaire_agents.learning.algorithms.reinforce.weights import Weights
from solitaire_agents.learning.imitation import Demonstrations
from solitaire_agents.learning.plan import Plan
from solitaire_agents.learning.settings import Fraction, Settings, Weight
from solitaire_agents.network.catalog import plays_for_a_score
from solitaire_agents.network.encoder import features_for
from solitaire_agents.network.scoring import new_context
from solitaire_envs import FIRST_TRAINING_DEAL, Game
from solitaire_envs.arrays import Floats
from solitaire_envs.deals.decks import in_order
from solitaire_envs.deals.pool import Pool

# A batch is always cut into this many parts, so that the count of threads changes no sum.
_PARTS = 8
_LOG_ROWS = 1 << 15
_MINIBATCH = 1024  # of a teacher's moves


class ReinforceSettings(Settings, frozen=True, kw_only=True):
    tries: Annotated[int, Meta(ge=1, le=64)] = 6
    shaping: Weight = 0.0
    entropy: Weight = 0.002
    value_weight: Weight = 0.0
    gae_lambda: Fraction = 0.8

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.network != "structured":
            raise ValueError(
                "algo reinforce trains the structured network only, which needs a game with move "
                f"features, and not policy {self.policy}"
            )

    def unused(self, reward: str) -> dict[str, str]:
        unused = super().unused(reward)
        name = "shaping" if plays_for_a_score(reward) else "reward_scale"
        unused[name] = f"algo reinforce, with reward={reward},"
        if not self.value_weight:
            method = f"algo reinforce, with tries={self.tries} and no critic,"
            unused |= {"gamma": method, "entropy" if self.tries == 1 else "gae_lambda": method}
        return unused


class Reinforce(Algorithm):
    settings_class = ReinforceSettings

    def __init__(self, plan: Plan, resources: Resources) -> None:
        super().__init__(plan, resources)
        assert isinstance(plan.settings, ReinforceSettings)
        self._settings = settings = plan.settings
        self._step_limit = 2**31 if plan.step_limit == -1 else plan.step_limit
        self._plays_to_win = not plays_for_a_score(plan.reward)
        self._features = features_for(self.game, settings.features)
        self._simulator = _simulator_for(plan)
        rng = np.random.default_rng(settings.seed)
        self._weights = Weights(self._features, settings.width, settings.value_weight > 0, rng)
        self._adam = Adam(self._weights.table, _PARTS)
        self._pool = Pool(self.game, plan.deals)
        self._start = address_of(self.game.kernels.start, WORDS, BYTES)
        self._workspaces = [self._new_workspace(part) for part in self._adam.gradients]
        self._threads = ThreadPoolExecutor(settings.threads) if settings.threads > 1 else None

    @classmethod
    def rules(cls, game: Game) -> Game:
        return game.forward_rules

    @classmethod
    def check(cls, plan: Plan, device: str) -> None:
        settings = plan.settings
        assert isinstance(settings, ReinforceSettings)
        if device not in ("auto", "cpu"):
            raise ValueError(f"algo reinforce runs on the CPU, so it cannot use device {device!r}")
        _simulator_for(plan)
        if plays_for_a_score(plan.reward) and settings.tries == 1 and not settings.value_weight:
            raise ValueError(
                f"with tries=1 and no critic, algo reinforce learns only to win: for "
                f"reward={plan.reward}, raise tries or value_weight"
            )

    def _new_workspace(self, gradient: Floats) -> games.Workspace:
        simulator, weights = self._simulator, self._weights
        kernels = addresses_of(simulator, "enter", "legal", "play", "progress")
        context = new_context(simulator, kernels, self._features, weights.actor())
        return games.Workspace(
            context,
            weights.critic(),
            Gradients(gradient[: weights.split], gradient[weights.split :], weights.transposed),
            self.game.blank_state(),
            simulator.blank.copy(),
            np.empty(len(self.game.deck), np.uint8),
            np.empty((_LOG_ROWS, context.rows.shape[1]), np.int64),
            np.empty((_LOG_ROWS, games.NOTES)),
            np.empty((self._settings.tries, games.RESULTS)),
            np.zeros(games.TOTALS),
        )

    def _step(self, work: Callable[[int], None], rate: float) -> Any:
        """Gather a gradient in parts, and follow it. Gives the parts' totals."""
        map_parts: Any = self._threads.map if self._threads else map
        for workspace in self._workspaces:
            workspace.totals[:] = 0
        list(map_parts(work, range(_PARTS)))
        self._adam.step(rate, map_parts)
        self._weights.refresh()
        return sum(workspace.totals for workspace in self._workspaces)

    def update(self, done: int, total: int, most: int) -> Update:
        settings, left = self._settings, max(0.0, 1 - done / total)
        # Progress teaches the first steps, when wins are rare. A warm start is past them.
        at_first = 0.0 if settings.init or settings.imitate else 1 - 10 * done / total
        shaping = max(settings.shaping, at_first) if self._plays_to_win else settings.reward_scale
        method = games.Method(
            settings.tries,
            self._step_limit,
            float(self._plays_to_win),
            float(shaping),
            float(settings.entropy * (1 + 4 * left)),
            float(settings.gamma),
            float(settings.gae_lambda),
        )
        rng = np.random.default_rng([settings.seed, done])
        numbers = np.array_split(rng.integers(FIRST_TRAINING_DEAL, 2**53, settings.games), _PARTS)
        source = self._start, in_order(self.game.deck), self._pool.decks

        def work(part: int) -> None:
            games.learn_from_deals(self._workspaces[part], method, *source, numbers[part])

        totals = self._step(work, settings.learning_rate * left)
        steps, played, won = (int(totals[at]) for at in (games.STEPS, games.GAMES, games.WON))
        return Update(max(1, steps), played, won)

    def imitate(self, shown: Demonstrations, rate: float) -> float:
        """The actor copies the teacher's moves, and any critic learns its returns."""
        moves, loss = self._simulator.moves[shown.actions], 0.0
        returns = shown.returns.astype(np.float64) * self._settings.reward_scale
        rng = np.random.default_rng([self._settings.seed, self._adam.steps])
        for batch in np.array_split(rng.permutation(len(moves)), max(1, len(moves) // _MINIBATCH)):

            def work(part: int, batch: Any = batch) -> None:
                rows = batch[part::_PARTS]
                examples = shown.states[rows], moves[rows], returns[rows]
                games.learn_from_teacher(self._workspaces[part], *examples)

            loss += self._step(work, rate)[games.LOSS]
        return float(loss / len(moves))

    def weights(self) -> Arrays:
        return self._weights.arrays()

    def state(self) -> Arrays:
        return self.weights() | self._adam.state()

    def restore(self, arrays: Arrays, done: int) -> None:
        self._weights.load(arrays)
        self._adam.restore(arrays)

    def close(self) -> None:
        if self._threads:
            self._threads.shutdown()


def _simulator_for(plan: Plan) -> Simulator:
    """Where a score is the objective, it takes the place of progress."""
    game, reward = plan.game.forward_rules, plan.reward
    simulator = features_for(game, plan.settings.features).simulator(game)
    if not plays_for_a_score(reward):
        return simulator
    if (score := simulator.score_kernel(reward)) is None:
        raise ValueError(f"algo reinforce cannot count reward={reward} in this game: use algo ppo")
    return simulator._replace(progress=score)
