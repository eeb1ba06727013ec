"""`--algo expert`: the search plays, the policy learns its moves, and the values its results."""

import math
import warnings
from typing import Any

import numpy as np

from solitaire_agents.learning.algorithm import Algorithm, Arrays, Resources, Update
from solitaire_agents.learning.algorithms.expert import games
from solitaire_agents.learning.algorithms.expert.games import Task, Workers
from solitaire_agents.learning.algorithms.expert.settings import VALUE_SETTINGS, ExpertSettings
from solitaire_agents.learning.algorithms.expert.values import ValueTrainer
from solitaire_agents.learning.algorithms.ppo import Ppo
from solitaire_agents.learning.algorithms.reinforce.algorithm import Reinforce
from solitaire_agents.learning.imitation import Demonstrations
from solitaire_agents.learning.plan import Plan
from solitaire_agents.learning.settings import Settings
from solitaire_agents.learning.validation import validation_deals
from solitaire_agents.network.archive import Archive
from solitaire_agents.network.catalog import plays_for_a_score
from solitaire_agents.planning.value_model import Targets, joined
from solitaire_envs import Game

_GAMES_A_TASK, _PRACTICE_A_TASK = 8, 512
_LENGTH, _FIRST_LENGTH = "expert.game_length", 50.0


class Expert(Algorithm):
    settings_class = ExpertSettings
    uses_workers = True

    def __init__(self, plan: Plan, resources: Resources) -> None:
        super().__init__(plan, resources)
        assert isinstance(plan.settings, ExpertSettings)
        self._settings, self._length = plan.settings, _FIRST_LENGTH
        kind, own_plan = _student(plan)
        self._student = kind(own_plan, Resources(resources.device))
        self.uses_torch = self._student.uses_torch
        self._values, self._workers = _value_trainer(plan), Workers(plan, resources)

    @classmethod
    def rules(cls, game: Game) -> Game:
        return game.forward_rules

    @classmethod
    def check(cls, plan: Plan, device: str) -> None:
        kind, own_plan = _student(plan)
        kind.check(own_plan, device)
        _value_trainer(plan)

    @classmethod
    def check_start(cls, plan: Plan) -> None:
        if values := _value_trainer(plan):
            values.start()
        settings, defaults = plan.settings.as_dict(), ExpertSettings(algo="expert").as_dict()
        useless = [] if "positions" in games.search_options(plan) else ["positions", "sure"]
        if not values and plan.settings.network == "structured":
            useless += VALUE_SETTINGS
        for name in useless:
            if settings[name] != defaults[name]:
                warnings.warn(f"this game's search has no use for the setting {name}", stacklevel=4)

    def update(self, done: int, total: int, most: int) -> Update:
        """A step is a move of the search or, in a run where it plays no games, a practice game."""
        settings, left = self._settings, max(0.0, 1 - done / total)
        count = min(settings.games, math.ceil(most / self._length))
        practice = (
            settings.practice * count // settings.games if count else min(settings.practice, most)
        )
        rng = np.random.default_rng([settings.seed, done])
        task = Task(self._archive(), self._targets(left), 0)
        tasks = [task._replace(games=some) for some in _parts(count, _GAMES_A_TASK)]
        tasks += [task._replace(practice=some) for some in _parts(practice, _PRACTICE_A_TASK)]
        played = [*self._workers.play([t._replace(seed=int(rng.integers(2**62))) for t in tasks])]

        figures = {}
        if self._values:
            examples = joined([examples for part in played for examples in part.examples])
            figures["value_loss"] = self._values.study(examples, left, rng)
        if not count:
            return Update(practice, practice, sum(part.practice_wins for part in played), figures)
        shown = _together([game for part in played for game in part.games])
        if settings.network != "structured":
            observations, masks = self.game.observe_states(shown.states)
            shown = shown._replace(observations=observations, masks=masks)
        if settings.learn_policy:
            losses = [
                self.imitate(shown, settings.learning_rate * left) for _ in range(settings.epochs)
            ]
            figures["imitation_loss"] = losses[0]
        self._length = len(shown.actions) / count
        return Update(len(shown.actions), count, sum(shown.wins), figures)

    def _targets(self, left: float) -> Targets:
        # Progress teaches most at first, while wins are rare.
        settings = self._settings
        shaping = settings.shaping * (0.25 + 0.75 * left)
        return Targets(settings.gae_lambda, shaping, settings.sure or math.inf, settings.positions)

    def _archive(self) -> Archive:
        settings, game = self._settings, self.game
        description: dict[str, Any] = {
            "env_id": self.plan.env_id,
            "game": type(game).__name__,
            "options": game.options,
            "reward": self.plan.reward,
            "policy": settings.network,
            "features": settings.features,
            "settings": settings.as_dict(),
        }
        return Archive(description | self.description(), self.weights())

    def imitate(self, shown: Demonstrations, rate: float) -> float:
        return self._student.imitate(shown, rate)

    def validate(self, weights: Archive) -> dict[str, float]:
        """Of the policy alone or, where only the values change, of the search."""
        if self._settings.learn_policy:
            return self._student.validate(weights)
        deals, task = validation_deals(self.plan), Task(weights, self._targets(0), 0)
        groups = [tuple(deals[at:][:_GAMES_A_TASK]) for at in range(0, len(deals), _GAMES_A_TASK)]
        played = self._workers.play([task._replace(deals=some, seed=some[0]) for some in groups])
        ends = [game for part in played for game in part.games]
        returns = np.array([game.returns[0] for game in ends], np.float64)
        figures = {"win_rate": np.array([game.wins[0] for game in ends]), "return": returns}
        if plays_for_a_score(reward := self.plan.reward):
            index, score = self.game.reward_index(reward), self.game.kernels.score
            figures["score"] = returns + [score(game.states[0], index) for game in ends]
            figures["score_sd"] = np.std(figures["score"], ddof=len(ends) > 1)
        return {f"validation_{name}": float(np.mean(each)) for name, each in figures.items()}

    def description(self) -> dict[str, Any]:
        return self._student.description()

    def weights(self) -> Arrays:
        return self._student.weights() | (self._values.weights() if self._values else {})

    def state(self) -> Arrays:
        values = self._values.state() if self._values else {}
        return self._student.state() | values | {_LENGTH: np.array(self._length)}

    def restore(self, arrays: Arrays, done: int) -> None:
        self._student.restore(arrays, done)
        self._length = float(arrays.get(_LENGTH, _FIRST_LENGTH))
        if self._values:
            self._values.restore(arrays)

    def close(self) -> None:
        self._workers.close()
        self._student.close()


def _student(plan: Plan) -> tuple[type[Algorithm], Plan]:
    """The algorithm that holds the network, with a plan of its own. Only its `imitate` is used."""
    settings = plan.settings
    assert isinstance(settings, ExpertSettings)
    shared = {name: getattr(settings, name) for name in Settings.__struct_fields__}
    kind: type[Algorithm] = Reinforce if settings.network == "structured" else Ppo
    own = {"games": 32, "value_weight": 1.0 if settings.learn_policy else 0.0}
    options = plan.options | plan.game.forward_rules.options
    return kind, plan._replace(settings=kind.settings_class.checked(shared | own), options=options)


def _value_trainer(plan: Plan) -> ValueTrainer | None:
    """Where the game's search has a value network apart from the policy's own critic."""
    settings = plan.settings
    assert isinstance(settings, ExpertSettings)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "search cannot play for")  # the error below says so
        guidance = games.search_with(plan, None, games.forward_env(plan)).guidance
    if plays_for_a_score(plan.reward) and guidance.objective != plan.reward:
        raise ValueError(f"the search cannot play for reward={plan.reward} here: use algo ppo")
    if guidance.value_version() is None:
        if settings.practice or settings.value_init or not settings.learn_policy:
            raise ValueError(
                f"the search of {type(plan.game).__name__} has no value network of its own, which "
                "practice, value_init and learn_policy=false need"
            )
        return None
    return ValueTrainer(plan, guidance) if settings.network == "structured" else None


def _parts(total: int, most: int) -> list[int]:
    return [min(most, total - first) for first in range(0, total, most)]


def _together(played: list[Demonstrations]) -> Demonstrations:
    arrays = [np.concatenate(column) for column in zip(*(game[:5] for game in played), strict=True)]
    return Demonstrations._make([*arrays, [won for game in played for won in game.wins], None])
