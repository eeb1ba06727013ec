"""Everything that decides how a run goes."""

from typing import Any, NamedTuple

import gymnasium as gym

from solitaire_agents.learning.settings import Settings
from solitaire_agents.players.catalog import Source
from solitaire_agents.support.environments import make_env, reward_of, step_limit_of, unwrap
from solitaire_envs import Deal, Game


class Plan(NamedTuple):
    """`module` and `teacher` may be code, so only a user supplies them, and never a run folder."""

    run_id: str
    """Tells this run's checkpoints from another's."""
    env_id: str
    options: dict[str, Any]
    deals: list[Deal] | None
    settings: Settings
    command: str
    module: Any = None
    """A user's policy: its class, or a name such as "mine.py:MyModule"."""
    teacher: Source | None = None
    """The agent to imitate."""

    def named_teacher(self) -> Source:
        if self.teacher is None:
            raise ValueError(
                f"this run still has to imitate {self.settings.imitate!r}, which is missing, or is "
                "code that is not imported unless you name it: give the same --imitate again"
            )
        return self.teacher

    def make_env(self) -> gym.Env[Any, Any]:
        return make_env(self.env_id, self.options)

    def teachers_env(self, rules: Game) -> gym.Env[Any, Any]:
        """With the training deals, under these rules. A teacher chooses its own observation."""
        own = {"deals": self.deals, "observation": "full"}
        return make_env(self.env_id, self.options | rules.options | own)

    @property
    def game(self) -> Game:
        return unwrap(self.make_env()).game

    @property
    def reward(self) -> str:
        return reward_of(self.make_env())

    @property
    def step_limit(self) -> int:
        """-1 for none."""
        return step_limit_of(self.make_env())
