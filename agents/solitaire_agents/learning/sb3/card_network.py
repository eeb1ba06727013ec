"""The card network in torch. `network.cards` makes its inputs, and has its twin in NumPy."""

from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import layer_norm

from solitaire_agents.learning.sb3.embeddings import sum_rows
from solitaire_agents.learning.sb3.legal import Legal
from solitaire_agents.learning.sb3.networks import ActorCritic, Reading, as_bytes
from solitaire_agents.network.cards.features import MOVE_ROWS, NODE_ROWS
from solitaire_agents.network.cards.graph import FIRST_NODE, RELATIONS, Graph, graph_of
from solitaire_agents.network.cards.mixing import mix, unmix
from solitaire_agents.network.cards.player import EPSILON, POOLING, RELATION_SCALES, inner_width
from solitaire_envs import Game
from solitaire_envs.arrays import Words


class _Mix(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, values: Tensor, weights: Tensor, graph: Graph) -> Tensor:
        mixed = torch.empty_like(values)
        mix(graph, values.detach().numpy(), weights.detach().numpy(), mixed.numpy())
        context.graph = graph
        context.save_for_backward(values, weights, mixed)
        return mixed

    @staticmethod
    def backward(context: Any, slopes: Tensor) -> tuple[Tensor, Tensor, None]:
        values, weights, mixed = (tensor.detach().numpy() for tensor in context.saved_tensors)
        out = slopes.new_empty(values.shape)
        found = unmix(context.graph, values, weights, mixed, slopes.detach().numpy(), out.numpy())
        return out, torch.from_numpy(found), None


def mixed(graph: Graph, values: Tensor, weights: Tensor) -> Tensor:
    """`network.cards.mixing`, by its kernels on a CPU, and in plain torch elsewhere."""
    if values.device.type == "cpu" and values.dtype == torch.float32:
        return _Mix.apply(values, weights, graph)  # type: ignore[no-any-return, no-untyped-call]

    def slots_of(local: Any) -> Tensor:
        return torch.from_numpy(local + graph.slots * graph.owners[:, None]).to(values.device)

    own = FIRST_NODE + np.arange(len(values)) - graph.starts[graph.owners]
    members = slots_of(np.column_stack([graph.groups, own]))
    slots = values.new_zeros((len(graph.starts) - 1) * graph.slots, values.shape[1])
    slots = slots.index_add(
        0, members.flatten(), values.relu().repeat_interleave(members.shape[1], 0)
    )
    return (slots[slots_of(graph.relations)] * weights).sum(1).relu()


class _Layer(nn.Module):
    """Each node sends values to its relations, and adds what it receives to its own."""

    scales: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        inner = inner_width(width)
        self.send, self.receive = nn.Linear(width, inner), nn.Linear(inner, width)
        self.relations = nn.Parameter(0.4 * torch.randn(len(RELATIONS), inner))
        self.register_buffer("scales", torch.tensor(RELATION_SCALES), persistent=False)
        with torch.no_grad():
            self.relations[0] = 1.0  # a node's own values

    def forward(self, graph: Graph, nodes: Tensor) -> Tensor:
        heard = mixed(graph, self.send(nodes), self.relations * self.scales)
        return self.receive(heard).add_(nodes)  # type: ignore[no-any-return]


def _activated(values: Tensor) -> Tensor:
    """Without the normalisation, most of these units soon fall below zero for every move."""
    return layer_norm(values, values.shape[1:], eps=EPSILON).relu()


class Nodes(NamedTuple):
    """What the actor's layers make of a batch. The critic reads it too."""

    graph: Graph
    values: Tensor


class CardActor(nn.Module):
    def __init__(self, width: int, layers: int) -> None:
        super().__init__()
        inner = inner_width(width)
        self.nodes = nn.Parameter(0.05 * torch.randn(NODE_ROWS, width))
        self.layers = nn.ModuleList(_Layer(width) for _ in range(layers))
        self.moves = nn.Parameter(torch.zeros(MOVE_ROWS, inner))
        self.first, self.hidden = nn.Linear(4 * width, inner), nn.Linear(inner, width)
        self.out = nn.Linear(width, 1)
        nn.init.normal_(self.out.weight, std=0.02)  # so that a new network tries every move

    def read(self, graph: Graph) -> Nodes:
        owners = torch.from_numpy(graph.owners)
        values = sum_rows(self.nodes, graph.table_rows, graph.node_rows, owners)
        for layer in self.layers:
            values = layer(graph, values)
        return Nodes(graph, values)

    def forward(self, nodes: Nodes, legal: Legal) -> Tensor:
        graph, values = nodes
        chosen = torch.from_numpy(graph.move_nodes).to(values.device).flatten()
        joined = values.index_select(0, chosen).view(-1, self.first.in_features)
        own = sum_rows(self.moves, graph.table_rows[:, :0], graph.move_rows, legal.owners)
        first = _activated(self.first(joined).add_(own))
        return self.out(_activated(self.hidden(first))).flatten()  # type: ignore[no-any-return]


class CardCritic(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        inner = inner_width(width)
        self.first, self.hidden = nn.Linear(width, width), nn.Linear(width, inner)
        self.out = nn.Linear(inner, 1)

    def forward(self, nodes: Nodes) -> Tensor:
        graph, each = nodes.graph, self.first(nodes.values).relu_()
        pooled = each.new_zeros(len(graph.table_rows), each.shape[1])
        pooled = pooled.index_add(0, torch.from_numpy(graph.owners).to(each.device), each)
        return self.out(self.hidden(pooled * POOLING).relu_())  # type: ignore[no-any-return]


class CardNetwork(ActorCritic):
    """No weight depends on the game, so the same actor and critic can serve in any other."""

    actor: CardActor

    def __init__(self, space: gym.Space[Any], actions: int, width: int, layers: int) -> None:
        super().__init__(space, actions)
        game = getattr(space, "game", None)
        if not isinstance(game, Game) or game.observation == "full":
            raise ValueError(
                "the card network needs an environment that was made with observation='cards' or "
                "'visible', and whose observation space no wrapper has replaced"
            )
        self.game, self.actor, self.critic = game, CardActor(width, layers), CardCritic(width)

    def _read(self, observations: Tensor, owners: Words, actions: Words, critic: bool) -> Reading:
        masks = np.zeros((len(observations), self.actions), np.bool_)
        masks[owners, actions] = True
        nodes = self.actor.read(graph_of(self.game, as_bytes(observations), masks))
        return Reading(nodes, self._legal(observations, owners, actions))
