"""The networks in torch. Each has an actor, which scores the legal actions, and a critic."""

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
from solitaire_agents.learning.sb3.legal import ILLEGAL, Legal
from solitaire_agents.network import legacy
from solitaire_agents.network.encoder import Encoded, encoder_for, features_for
from solitaire_agents.network.protocol import CheckedNetwork
from solitaire_envs import Game
from solitaire_envs.arrays import Bools, Bytes, Floats, Words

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
    game = getattr(space, "game", None)
    return game if isinstance(game, Game) else legacy.game_of_sizes(space.shape, actions)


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


class ActorCritic(nn.Module):
    """`read` does the work that the actor and the critic share. `logits` and `value` finish it."""

    actor: nn.Module
    critic: nn.Module
    _needs_bytes = True

    def __init__(self, space: gym.Space[Any], actions: int) -> None:
        super().__init__()
        if not isinstance(space, gym.spaces.Box) or len(space.shape) != 1:
            raise ValueError(f"these networks read a flat Box, not {space}")
        self.size, self.actions = space.shape[0], actions

    def read(self, observations: Tensor, masks: Any, critic: bool = True) -> Reading:
        self._check(observations)
        shape = len(observations), self.actions
        if isinstance(masks, Tensor):
            masks = masks.cpu().numpy()
        flags = np.ones(shape, bool) if masks is None else np.asarray(masks, bool).reshape(shape)
        owners, actions = np.divmod(np.flatnonzero(flags), self.actions)
        return self._read(observations, owners, actions, critic)

    def _read(self, observations: Tensor, owners: Words, actions: Words, critic: bool) -> Reading:
        """Action `actions[i]` is legal in row `owners[i]`."""
        raise NotImplementedError

    def _legal(self, observations: Tensor, owners: Words, actions: Words) -> Legal:
        return Legal.of(owners, actions, (len(observations), self.actions), observations.device)

    def logits(self, inputs: Any, legal: Legal) -> Tensor:
        """One for each legal action."""
        return self.actor(inputs, legal)  # type: ignore[no-any-return]

    def value(self, inputs: Any) -> Tensor:
        """Of shape (B, 1)."""
        return self.critic(inputs)  # type: ignore[no-any-return]

    def values(self, observations: Tensor) -> Tensor:
        nothing = np.zeros((len(observations), self.actions), bool)
        return self.value(self.read(observations, nothing).inputs)

    @torch.no_grad()
    def evaluate(self, observations: Bytes, masks: Bools) -> tuple[Floats, Floats]:
        """Logits for all the actions, and values, as arrays."""
        device = next(self.parameters()).device
        inputs, legal = self.read(torch.as_tensor(observations, device=device), masks)
        logits, values = legal.dense(self.logits(inputs, legal)), self.value(inputs).flatten()
        return logits.cpu().numpy(), values.cpu().numpy()

    def greedy(self, observations: Tensor, masks: Any) -> Tensor:
        inputs, legal = self.read(observations, masks, critic=False)
        return legal.argmax(self.logits(inputs, legal))

    def _check(self, observations: Tensor) -> None:
        if torch.jit.is_tracing():  # type: ignore[attr-defined, no-untyped-call]
            raise RuntimeError(
                "this policy cannot be traced, as it lists the legal moves outside torch: "
                "trace SB3's MlpPolicy, or play these weights without torch through make_agent"
            )
        if observations.shape[1:] != (self.size,):
            raise ValueError(f"an observation has {self.size} values, not {observations.shape[1:]}")
        doubtful = self._needs_bytes and observations.dtype != torch.uint8
        if doubtful and not torch.equal(observations.byte().type_as(observations), observations):
            raise ValueError(
                "the observations have been rescaled, and these policies need the game's own "
                "bytes: give VecNormalize norm_obs=False"
            )


def as_bytes(observations: Tensor) -> Bytes:
    return np.ascontiguousarray(observations.detach().cpu().numpy(), np.uint8)


class PlainNetwork(ActorCritic):
    def __init__(self, space: gym.Space[Any], actions: int, width: int, _: int | None) -> None:
        super().__init__(space, actions)
        self._needs_bytes = space.dtype == np.uint8
        self.actor = PlainActor(_tower(self.size, width, actions, 0.01))
        self.critic = nn.Sequential(_tower(self.size, width, 1, 1.0))

    def _read(self, observations: Tensor, owners: Words, actions: Words, critic: bool) -> Reading:
        return Reading(observations.float(), self._legal(observations, owners, actions))


class StructuredNetwork(ActorCritic):
    """It reads the first version of a game's features, unless another is named."""

    def __init__(
        self, space: gym.Space[Any], actions: int, width: int, features: int | None
    ) -> None:
        super().__init__(space, actions)
        game = game_behind(space, actions)
        features_for(game)  # refuses a game that has none
        self.encoder = encoder_for(game, features or kit_for(game).features[0].version)
        self.actor = MoveActor(self.encoder.features, width)
        self.critic = PositionCritic(self.encoder.features, width)

    def _read(self, observations: Tensor, owners: Words, actions: Words, critic: bool) -> Reading:
        encoded = self.encoder.encode(as_bytes(observations), owners, actions, items=critic)
        if encoded.dropped.any():
            # A finished game has no move, and keeps its mask's so that its row is not empty.
            kept = ~encoded.dropped | (np.bincount(owners, ~encoded.dropped)[owners] == 0)
            owners, actions = owners[kept], actions[kept]
            encoded = encoded._replace(moves=encoded.moves[kept])
        return Reading(encoded, self._legal(observations, owners, actions))


class ModuleNetwork(ActorCritic):
    """A user's module, as the actor. If it gives no values, a plain critic stands beside it."""

    def __init__(self, space: gym.Space[Any], actions: int, module: nn.Module, width: int) -> None:
        super().__init__(space, actions)
        game = game_behind(space, actions)
        opening: list[Any] = [np.tile(part, (2, 1)) for part in game.observe(game.deal_state(0))]
        checked = CheckedNetwork(module, game, by_forward=True)
        self._has_values = checked.evaluate(*opening)[1] is not None
        self.actor = module
        self.critic = nn.Sequential(
            OrderedDict() if self._has_values else _tower(self.size, width, 1, 1.0)
        )

    def _read(self, observations: Tensor, owners: Words, actions: Words, critic: bool) -> Reading:
        legal = self._legal(observations, owners, actions)
        masks = torch.zeros(legal.shape, dtype=torch.bool, device=observations.device)
        masks[legal.owners, legal.actions] = True
        logits, values = self.actor(observations.to(torch.uint8), masks)
        if not self._has_values:
            values = self.critic(observations.float())
        return Reading((logits, values), legal)

    def logits(self, inputs: Any, legal: Legal) -> Tensor:
        # A module may rule a legal move out with -inf, whose entropy would be NaN.
        logits: Tensor = inputs[0][legal.owners, legal.actions]
        return logits.float().clamp_min(ILLEGAL)

    def value(self, inputs: Any) -> Tensor:
        values: Tensor = inputs[1]
        return values.float().reshape(-1, 1)
