"""The two networks. Each has an actor, which scores the legal actions, and a critic."""

import warnings
from collections import OrderedDict
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np
import torch
from torch import Tensor, nn

from solitaire_agents.engine.features import Features
from solitaire_agents.kit import kit_for
from solitaire_agents.learning.sb3.embeddings import sum_rows
from solitaire_agents.learning.sb3.legal import Legal
from solitaire_agents.network.encoder import Encoded, encoder_for, features_for
from solitaire_envs import Game, env_ids, make_game

_ITEM_WIDTH = 32


class MoveActor(nn.Module):
    """One small network, shared by all moves, on the features of each legal one."""

    def __init__(self, features: Features, width: int) -> None:
        super().__init__()
        # From zero, so that a feature never met in training counts for nothing.
        self.embedding = nn.Parameter(torch.zeros(features.rows, width))
        self.bias = nn.Parameter(torch.full((width,), 0.1))
        self.hidden = nn.Linear(width, width)
        self.out = nn.Linear(2 * width, 1, bias=False)
        if features.rare_rows:
            with torch.no_grad():  # one unit starts out lowering their logits by 4
                self.embedding[list(features.rare_rows), 0], self.out.weight[0, 0] = 2.0, -2.0

    def forward(self, encoded: Encoded, legal: Legal) -> Tensor:
        first = sum_rows(self.embedding, encoded.positions, encoded.moves, legal.owners)
        first = first.add_(self.bias).relu_()
        from_first, from_second = self.out.weight[0].chunk(2)
        return first @ from_first + self.hidden(first).relu_() @ from_second  # type: ignore[no-any-return]


class PositionCritic(nn.Module):
    """Values a position's features, and the sum of a layer that reads each of its items, if any."""

    def __init__(self, features: Features, width: int) -> None:
        super().__init__()
        items = features.items
        self.item = nn.Linear(items.shape[1], _ITEM_WIDTH, bias=False) if items else None
        self.embedding = nn.Parameter(torch.zeros(features.position_rows, width))
        self.hidden: Any = (
            nn.Linear(_ITEM_WIDTH, width)
            if items
            else nn.ParameterDict({"bias": torch.full((width,), 0.1)})
        )
        self.out = nn.Linear(width, 1)

    def forward(self, encoded: Encoded) -> Tensor:
        shared = encoded.positions
        hidden = sum_rows(self.embedding, shared, shared[:, :0], torch.arange(len(shared)))
        if self.item is None:
            hidden = hidden + self.hidden["bias"]
        else:
            items = torch.from_numpy(encoded.items).to(hidden.device)
            hidden = hidden + self.hidden(self.item(items).relu_().sum(1) / 8)
        return self.out(hidden.relu_())  # type: ignore[no-any-return]


def _tower(inputs: int, width: int, outputs: int, gain: float) -> OrderedDict[str, nn.Module]:
    """SB3's default tower, with its initialisation."""
    layers = nn.Linear(inputs, width), nn.Linear(width, width), nn.Linear(width, outputs)
    for layer, scale in zip(layers, (2**0.5, 2**0.5, gain), strict=True):
        nn.init.orthogonal_(layer.weight, scale)
        nn.init.zeros_(layer.bias)
    first, hidden, out = layers
    return OrderedDict(first=first, squash=nn.Tanh(), hidden=hidden, again=nn.Tanh(), out=out)


class PlainActor(nn.Sequential):
    def forward(self, observations: Tensor, legal: Legal) -> Tensor:  # type: ignore[override]
        logits: Tensor = super().forward(observations)  # type: ignore[no-untyped-call]
        return logits.flatten().index_select(0, legal.owners * legal.shape[1] + legal.actions)


def game_behind(space: gym.Space[Any], actions: int) -> Game:
    """The game that a space names or, if it was rebuilt or is from 0.1.0, one of its sizes."""
    if isinstance(game := getattr(space, "game", None), Game):
        return game
    for game in map(make_game, env_ids()):
        if ((game.layout.size,), len(game.action_names)) == (space.shape, actions):
            return game.forward_rules
    raise ValueError(f"no game has observations of shape {space.shape} and {actions} actions")


def warn_of_unused(options: dict[str, Any], **defaults: Any) -> None:
    """SB3's options for the shape of a network have no meaning for ours."""
    shaping = {"ortho_init": True, "share_features_extractor": True} | defaults
    for name in options.keys() & {
        *shaping,
        "features_extractor_kwargs",
        "features_extractor_class",
    }:
        value, is_flat = options[name], getattr(options[name], "__name__", "") == "FlattenExtractor"
        if value not in (None, {}, shaping.get(name)) and not is_flat:
            warnings.warn(f"{name} has no effect on this policy: set its `width`", stacklevel=3)


class Reading(NamedTuple):
    """A batch as the actor and the critic take it."""

    inputs: Any
    legal: Legal


class Network(nn.Module):
    """`policy` is "structured" or "mlp". The features are a game's first unless one is named."""

    def __init__(
        self, policy: str, space: gym.Space[Any], actions: int, width: int, features: int | None
    ) -> None:
        super().__init__()
        if not isinstance(space, gym.spaces.Box) or len(space.shape) != 1:
            raise ValueError(f"these networks read a flat Box, not {space}")
        if policy not in ("structured", "mlp"):
            raise ValueError(f"the network is 'structured' or 'mlp', not {policy!r}")
        self.size, self.actions, self.encoder = space.shape[0], actions, None
        self._bytes_only = policy == "structured" or space.dtype == np.uint8
        self.actor: nn.Module
        self.critic: nn.Module
        if policy == "mlp":
            self.actor = PlainActor(_tower(self.size, width, actions, 0.01))
            self.critic = nn.Sequential(_tower(self.size, width, 1, 1.0))
        else:
            game = game_behind(space, actions)
            features_for(game)  # refuses a game that has none
            self.encoder = encoder_for(game, features or kit_for(game).features[0].version)
            self.actor = MoveActor(self.encoder.features, width)
            self.critic = PositionCritic(self.encoder.features, width)

    def read(self, observations: Tensor, masks: Any, critic: bool = True) -> Reading:
        self._check(observations)
        shape, device = (len(observations), self.actions), observations.device
        if isinstance(masks, Tensor):
            masks = masks.cpu().numpy()
        flags = np.ones(shape, bool) if masks is None else np.asarray(masks, bool).reshape(shape)
        owners, actions = np.divmod(np.flatnonzero(flags), self.actions)
        if self.encoder is None:
            return Reading(observations.float(), Legal.of(owners, actions, shape, device))
        seen = np.ascontiguousarray(observations.detach().cpu().numpy(), np.uint8)
        encoded = self.encoder.encode(seen, owners, actions, items=critic)
        if encoded.dropped.any():
            # A finished game has no move, and keeps its mask's so that its row is not empty.
            kept = ~encoded.dropped | (np.bincount(owners, ~encoded.dropped)[owners] == 0)
            owners, actions = owners[kept], actions[kept]
            encoded = encoded._replace(moves=encoded.moves[kept])
        return Reading(encoded, Legal.of(owners, actions, shape, device))

    def _check(self, observations: Tensor) -> None:
        if torch.jit.is_tracing():  # type: ignore[attr-defined, no-untyped-call]
            raise RuntimeError(
                "this policy cannot be traced, as it lists the legal moves outside torch: "
                "trace SB3's MlpPolicy, or play these weights without torch through make_agent"
            )
        if observations.shape[1:] != (self.size,):
            raise ValueError(f"an observation has {self.size} values, not {observations.shape[1:]}")
        doubtful = self._bytes_only and observations.dtype != torch.uint8
        if doubtful and not torch.equal(observations.byte().type_as(observations), observations):
            raise ValueError(
                "the observations have been rescaled, and these policies need the game's own "
                "bytes: give VecNormalize norm_obs=False"
            )

    def values(self, observations: Tensor) -> Tensor:
        nothing = np.zeros((len(observations), self.actions), bool)
        return self.critic(self.read(observations, nothing).inputs)  # type: ignore[no-any-return]

    def greedy(self, observations: Tensor, masks: Any) -> Tensor:
        inputs, legal = self.read(observations, masks, critic=False)
        return legal.argmax(self.actor(inputs, legal))
