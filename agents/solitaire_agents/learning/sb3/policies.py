"""Policies for MaskablePPO that compute and sample over the legal actions alone."""

from collections.abc import Callable
from typing import Any

import torch
from sb3_contrib.common.maskable.distributions import MaskableDistribution
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.type_aliases import Schedule
from torch import Tensor, nn

from solitaire_agents.learning.sb3.card_network import CardNetwork
from solitaire_agents.learning.sb3.networks import (
    ActorCritic,
    ModuleNetwork,
    PlainNetwork,
    StructuredNetwork,
    as_bytes,
    warn_of_unused,
)
from solitaire_envs.arrays import Bools, Bytes

ADAM = {"eps": 1e-5, "fused": torch.__version__ >= "2.4"}  # earlier, a CPU cannot fuse it
NETWORKS: dict[str, Callable[..., ActorCritic]] = {
    "structured": StructuredNetwork,
    "cards": CardNetwork,
    "mlp": PlainNetwork,
}


class _LegalActionPolicy(MaskableActorCriticPolicy):
    kind: str

    def __init__(
        self, *args: Any, width: int = 64, features: int | None = None, **kwargs: Any
    ) -> None:
        self.width, self.features = width, features
        warn_of_unused(kwargs, net_arch={"pi": [64, 64], "vf": [64, 64]}, activation_fn=nn.Tanh)
        super().__init__(*args, **kwargs)

    def _build(self, lr_schedule: Schedule) -> None:
        actions = int(self.action_space.n)  # type: ignore[attr-defined]
        self.network = self._new_network(actions)
        options = {"lr": lr_schedule(1), **self.optimizer_kwargs}
        self.optimizer = self.optimizer_class(self.parameters(), **options)

    def _new_network(self, actions: int) -> ActorCritic:
        return NETWORKS[self.kind](self.observation_space, actions, self.width, self.features)

    def _get_constructor_parameters(self) -> dict[str, Any]:
        return super()._get_constructor_parameters() | {
            "width": self.width,
            "features": self.features,
        }

    def forward(
        self, obs: Tensor, deterministic: bool = False, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        inputs, legal = self.network.read(obs, action_masks)
        logs = legal.log_softmax(self.network.logits(inputs, legal))
        actions = legal.argmax(logs) if deterministic else legal.sample(logs)
        return actions, self.network.value(inputs), legal.pick(logs, actions)

    def evaluate_actions(
        self, obs: Tensor, actions: Tensor, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        inputs, legal = self.network.read(obs, action_masks)
        logs = legal.log_softmax(self.network.logits(inputs, legal))
        return self.network.value(inputs), legal.pick(logs, actions), -legal.sum(logs.exp() * logs)

    def get_distribution(self, obs: Any, action_masks: Any = None) -> MaskableDistribution:
        inputs, legal = self.network.read(obs, action_masks, critic=False)
        logits = legal.dense(self.network.logits(inputs, legal))
        return self.action_dist.proba_distribution(action_logits=logits)

    def predict_values(self, obs: Any) -> Tensor:
        return self.network.values(obs)


class StructuredPolicy(_LegalActionPolicy):
    """Layers shared by all cards, lines and moves. Use as `MaskablePPO(StructuredPolicy, env)`."""

    kind = "structured"


class PlainPolicy(_LegalActionPolicy):
    """The network of SB3's `MlpPolicy`: two tanh layers each for the actor and the critic."""

    kind = "mlp"


class CardPolicy(_LegalActionPolicy):
    """The card network, for an environment with `observation="cards"` or `"visible"`."""

    kind = "cards"

    def __init__(self, *args: Any, width: int = 32, layers: int = 2, **kwargs: Any) -> None:
        self.layers = layers
        super().__init__(*args, width=width, **kwargs)

    def _new_network(self, actions: int) -> ActorCritic:
        return CardNetwork(self.observation_space, actions, self.width, self.layers)

    def _get_constructor_parameters(self) -> dict[str, Any]:
        return super()._get_constructor_parameters() | {"layers": self.layers}


class ModulePolicy(_LegalActionPolicy):
    """A user's module. SB3 asks for some values without masks, which `masks_of` then supplies."""

    kind = "module"

    def __init__(
        self,
        *args: Any,
        make_module: Callable[[], nn.Module],
        masks_of: Callable[[Bytes], Bools] | None = None,
        **kwargs: Any,
    ) -> None:
        self._make_module, self._masks_of = make_module, masks_of
        super().__init__(*args, **kwargs)

    def _new_network(self, actions: int) -> ActorCritic:
        return ModuleNetwork(self.observation_space, actions, self._make_module(), self.width)

    def _get_constructor_parameters(self) -> dict[str, Any]:
        return super()._get_constructor_parameters() | {"make_module": self._make_module}

    def predict_values(self, obs: Any) -> Tensor:
        masks = self._masks_of(as_bytes(obs)) if self._masks_of else None
        return self.network.value(self.network.read(obs, masks).inputs)


POLICIES = {each.kind: each for each in (StructuredPolicy, CardPolicy, PlainPolicy, ModulePolicy)}
