"""`--algo distil`: the card network learns another network's choices, in one game or in several.

The student plays more and more of the moves itself, so it also learns to recover from its mistakes.
"""

from typing import Any

import numpy as np

from solitaire_agents.learning.algorithm import Resources, Update
from solitaire_agents.learning.algorithms.torch_base import TorchAlgorithm
from solitaire_agents.learning.imitation import Demonstrations
from solitaire_agents.learning.plan import Plan
from solitaire_agents.learning.settings import Count, Fraction, Settings, Weight
from solitaire_agents.learning.validation import validate
from solitaire_agents.network.archive import Archive
from solitaire_agents.network.catalog import ANY_GAME, plays_for_a_score
from solitaire_agents.network.player import NetworkAgent
from solitaire_agents.network.protocol import as_network
from solitaire_agents.players.catalog import agent_names, make_agent
from solitaire_agents.support import suites
from solitaire_agents.support.environments import full_id, short_id
from solitaire_envs import Batch, Game, SolitaireEnv
from solitaire_envs.arrays import Floats
from solitaire_envs.support.checks import unknown_name


class DistilSettings(Settings, frozen=True, kw_only=True):
    teacher: str = "policy"
    other_games: str = ""
    rollout_steps: Count = 16
    batch_size: Count = 256
    gae_lambda: Fraction = 0.9
    value_weight: Weight = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.network != "cards":
            raise ValueError("algo distil trains the card network only: give --policy cards")
        if self.imitate:
            raise ValueError("algo distil has its own teacher: give --set teacher=NAME")
        if ":" in self.other_games:
            raise ValueError("other_games takes ids without a module: import it beforehand")


def _plans(plan: Plan) -> list[Plan]:
    """The run's own, and one for each other game, with the same kind of observation."""
    assert isinstance(plan.settings, DistilSettings)
    words = plan.settings.other_games.replace(",", " ").split()
    ids = [
        full_id(name) for word in words for name in (suites.TASKS if word == "suite" else [word])
    ]
    options = {"observation": plan.game.observation}
    others = [env_id for env_id in dict.fromkeys(ids) if env_id != plan.env_id]
    return [plan, *(plan._replace(env_id=env_id, options=options, deals=None) for env_id in others)]


class _Task:
    """One game's batch, its teacher, and the student's network for it."""

    def __init__(self, plan: Plan) -> None:
        assert isinstance(plan.settings, DistilSettings)
        self.plan, self.settings, self.game = plan, plan.settings, plan.game.forward_rules
        self._full, name = self.game.with_observation("full"), plan.settings.teacher
        if name not in agent_names(self._full):
            raise ValueError(
                unknown_name(f"teacher for {plan.env_id}", name, agent_names(self._full))
            )
        teacher = make_agent(name, plan.teachers_env(self.game), 0)
        self._teacher = as_network(teacher, self._full, f"the teacher {name}")
        self._batch = Batch(
            self.game,
            plan.settings.games,
            reward=plan.reward,
            deals=plan.deals,
            max_episode_steps=plan.step_limit,
            autoreset_mode="SameStep",
        )
        self.network: Any = None
        self._seen: Any = None

    def play(self, teachers_share: float, rng: np.random.Generator) -> Demonstrations:
        """A rollout of every game, with the teacher's probabilities and TD(lambda) returns."""
        batch, settings, wins = self._batch, self.settings, list[bool]()
        if self._seen is None:
            self._seen = batch.reset(int(rng.integers(2**62)))[0]
        steps: list[tuple[Any, ...]] = []
        for _ in range(settings.rollout_steps):
            states, masks = batch.get_state(), batch.action_masks()
            taught = self._teacher.logits(self._full.observe_states(states)[0], masks)
            own, values = self.network.evaluate(self._seen, masks)
            follows = rng.random(len(masks)) < teachers_share
            result = batch.step(np.where(follows, taught.argmax(axis=1), own.argmax(axis=1)))
            ended = result.terminated | result.truncated
            steps.append((self._seen, masks, states, taught, values, result.rewards, ended))
            wins += result.success[ended].tolist()
            self._seen = result.observations
        seen, masks, states, taught, values, rewards, ended = map(
            np.array, zip(*steps, strict=True)
        )
        later = target = self.network.evaluate(self._seen, batch.action_masks())[1]
        returns = np.empty(rewards.shape, np.float32)
        for step in reversed(range(len(returns))):
            ahead = settings.gamma * (later + settings.gae_lambda * (target - later))
            returns[step] = settings.reward_scale * rewards[step] + np.where(ended[step], 0, ahead)
            later, target = values[step], returns[step]
        seen, masks, states, taught = map(np.concatenate, (seen, masks, states, taught))
        chances: Floats = np.exp(taught - taught.max(axis=1, keepdims=True))
        chances /= chances.sum(axis=1, keepdims=True)
        return Demonstrations(seen, masks, taught.argmax(1), returns.ravel(), states, wins, chances)


class Distil(TorchAlgorithm):
    settings_class = DistilSettings

    def __init__(self, plan: Plan, resources: Resources) -> None:
        import torch
        from stable_baselines3.common.utils import get_device

        from solitaire_agents.learning.sb3.card_network import CardNetwork
        from solitaire_agents.learning.sb3.policies import ADAM

        super().__init__(plan, resources)
        self._tasks = [_Task(each) for each in _plans(plan)]
        self._settings = settings = self._tasks[0].settings
        with self.isolated():
            torch.manual_seed(settings.seed)
            for task in self._tasks:
                space = SolitaireEnv(task.game).observation_space
                task.network = CardNetwork(space, len(task.game.action_names), **settings.shape)
        self.network = self._tasks[0].network.to(get_device(resources.device))
        for task in self._tasks:
            task.network.actor, task.network.critic = self.network.actor, self.network.critic
        options: Any = ADAM
        self.optimiser = torch.optim.Adam(self.network.parameters(), **options)

    @classmethod
    def rules(cls, game: Game) -> Game:
        return game.forward_rules

    @classmethod
    def check(cls, plan: Plan, device: str) -> None:
        super().check(plan, device)
        plans = _plans(plan)
        for each in plans:
            if len(plans) > 1 and plays_for_a_score(each.reward):
                raise ValueError(
                    f"{short_id(each.env_id)} plays for {each.reward}, and checkpoints of several "
                    "games are compared by their wins: train it without other_games"
                )
            _Task(each)

    def update(self, done: int, total: int, most: int) -> Update:
        from solitaire_agents.learning.sb3.supervised import imitate

        settings, left = self._settings, max(0.0, 1 - done / total)
        rng = np.random.default_rng([settings.seed, done])
        with self.isolated():
            shown = {task.network: task.play(left, rng) for task in self._tasks}
            np.random.seed(rng.integers(2**32))
            rate = settings.learning_rate * left
            loss = imitate(shown, self.optimiser, rate, settings.value_weight, settings.batch_size)
        wins = [won for each in shown.values() for won in each.wins]
        steps = sum(len(each.actions) for each in shown.values())
        return Update(steps, len(wins), sum(wins), {"imitation_loss": loss})

    def description(self) -> dict[str, Any]:
        if len(self._tasks) == 1:
            return {}
        return {"game": ANY_GAME, "options": {"observation": self.game.observation}}

    def validate(self, weights: Archive) -> dict[str, float]:
        """With several games, the means over them, and then each one's win rate."""
        found = {
            short_id(task.plan.env_id): validate(
                NetworkAgent(weights, task.game), task.game, task.plan
            )
            for task in self._tasks
        }
        if len(found) == 1:
            return found.popitem()[1]
        means = {
            name: float(np.mean([figures[name] for figures in found.values()]))
            for name in ("validation_win_rate", "validation_return")
        }
        return means | {task: figures["validation_win_rate"] for task, figures in found.items()}
