"""What the algorithms that train in torch share. Torch is imported on first use."""

from typing import Any

from solitaire_agents.learning.algorithm import Algorithm, Arrays, Resources
from solitaire_agents.learning.plan import Plan
from solitaire_agents.learning.validation import validate
from solitaire_agents.network.archive import Archive
from solitaire_agents.network.encoder import features_for
from solitaire_agents.network.protocol import CheckedNetwork
from solitaire_agents.players.modules import new_module
from solitaire_agents.players.networks import GreedyAgent
from solitaire_envs.support.extras import require_extra


class TorchAlgorithm(Algorithm):
    """A subclass sets `network` and `optimiser`, and uses torch only within `isolated()`."""

    uses_torch = True
    network: Any
    optimiser: Any

    def __init__(self, plan: Plan, resources: Resources) -> None:
        from solitaire_agents.learning.sb3.isolation import Isolation, check_device

        super().__init__(plan, resources)
        check_device(resources.device)
        self.isolated = Isolation(plan.settings.threads, resources.device)

    @classmethod
    def check(cls, plan: Plan, device: str) -> None:
        if plan.settings.network == "structured":
            features_for(plan.game, plan.settings.features)
        require_extra("train")
        from solitaire_agents.learning.sb3.isolation import Isolation, check_device

        check_device(device)
        if plan.module is not None:
            with Isolation(plan.settings.threads, "cpu")():
                new_module(plan.module, plan.make_env())

    def validate(self, weights: Archive) -> dict[str, float]:
        if self.plan.module is None:
            return super().validate(weights)
        with self.isolated():
            agent = GreedyAgent(CheckedNetwork(self.network.actor, self.game, by_forward=True))
            return validate(agent, self.game, self.plan)

    def weights(self) -> Arrays:
        from solitaire_agents.learning.sb3.arrays import arrays_of

        return arrays_of(self.network)

    def state(self) -> Arrays:
        from solitaire_agents.learning.sb3.arrays import moments_of

        return self.weights() | moments_of(self.optimiser)

    def restore(self, arrays: Arrays, done: int) -> None:
        from solitaire_agents.learning.sb3.arrays import load_moments, load_weights

        load_weights(self.network, arrays)
        load_moments(self.optimiser, arrays)
