"""The card network without torch. The tests hold it equal to torch's."""

from collections.abc import Mapping

import numpy as np

from solitaire_agents.network.cards.features import MOVE_ROWS, NODE_ROWS
from solitaire_agents.network.cards.graph import RELATIONS, Graph, graph_of
from solitaire_agents.network.cards.mixing import mix
from solitaire_agents.network.lanes import WIDTH
from solitaire_agents.network.row_sums import gather
from solitaire_agents.network.table import aligned, blocks_for
from solitaire_envs import Game
from solitaire_envs.arrays import Bools, Bytes, Floats, Words

RELATION_SCALES = np.array(list(RELATIONS.values()), np.float32)[:, None]
EPSILON = 1e-5
"""Of the layer normalisation."""
POOLING = 1 / 16
"""The critic's factor for its sum over the nodes."""


def inner_width(width: int) -> int:
    """Of the layers between the nodes' own."""
    return WIDTH * blocks_for(2 * width)


def count_layers(weights: Mapping[str, Floats]) -> int:
    return sum(name.endswith(".relations") for name in weights)


def shapes_of(width: int, layers: int) -> dict[str, tuple[int, ...]]:
    """Of all its arrays."""
    inner = inner_width(width)
    dense = {"actor.first": (inner, 4 * width), "actor.hidden": (width, inner)}
    dense |= {"actor.out": (1, width), "critic.first": (width, width)}
    dense |= {"critic.hidden": (inner, width), "critic.out": (1, inner)}
    shapes: dict[str, tuple[int, ...]] = {"actor.nodes": (NODE_ROWS, width)}
    shapes["actor.moves"] = MOVE_ROWS, inner
    for layer in (f"actor.layers.{number}" for number in range(layers)):
        dense |= {f"{layer}.send": (inner, width), f"{layer}.receive": (width, inner)}
        shapes[f"{layer}.relations"] = len(RELATIONS), inner
    for name, shape in dense.items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[:1]}
    return shapes


class CardScorer:
    """Gives the logits of the legal moves, and values. The weights have `shapes_of`'s shapes."""

    def __init__(self, weights: Mapping[str, Floats], game: Game) -> None:
        self._weights, self._game = weights, game
        self._tables = {
            name: aligned(np.pad(table, ((0, 0), (0, -table.shape[1] % WIDTH))))
            for name, table in weights.items()
            if name in ("actor.nodes", "actor.moves")
        }

    def scores(
        self, observations: Bytes, masks: Bools, critic: bool
    ) -> tuple[Floats, Floats | None]:
        """The logits are in the order of `np.nonzero(masks)`."""
        graph = graph_of(self._game, observations, masks)
        nodes = self._nodes(graph)
        joined = nodes[graph.move_nodes].reshape(len(graph.move_nodes), 4 * nodes.shape[1])
        first = self._dense("actor.first", joined) + self._embed("actor.moves", graph.move_rows)
        logits = self._dense(
            "actor.out", _activated(self._dense("actor.hidden", _activated(first)))
        )[:, 0]
        if not critic:
            return logits, None
        pooled = np.add.reduceat(_relu(self._dense("critic.first", nodes)), graph.starts[:-1])
        hidden = _relu(self._dense("critic.hidden", pooled * np.float32(POOLING)))
        return logits, self._dense("critic.out", hidden)[:, 0]

    def _nodes(self, graph: Graph) -> Floats:
        nodes = self._embed("actor.nodes", graph.table_rows)[graph.owners]
        nodes += self._embed("actor.nodes", graph.node_rows)
        for number in range(count_layers(self._weights)):
            layer = f"actor.layers.{number}"
            sent = self._dense(f"{layer}.send", nodes)
            heard = np.empty_like(sent)
            mix(graph, sent, self._weights[f"{layer}.relations"] * RELATION_SCALES, heard)
            nodes += self._dense(f"{layer}.receive", heard)
        return nodes

    def _embed(self, name: str, rows: Words) -> Floats:
        width = self._weights[name].shape[1]
        sums = np.zeros((len(rows), WIDTH * blocks_for(width)), np.float32)
        gather(self._tables[name], blocks_for(width), rows, sums.reshape(-1, WIDTH))
        return sums[:, :width]

    def _dense(self, name: str, inputs: Floats) -> Floats:
        outputs: Floats = inputs @ self._weights[f"{name}.weight"].T
        outputs += self._weights[f"{name}.bias"]
        return outputs


def _activated(values: Floats) -> Floats:
    centred = values - values.mean(axis=1, keepdims=True)
    return _relu(centred / np.sqrt(np.square(centred).mean(axis=1, keepdims=True) + EPSILON))


def _relu(values: Floats) -> Floats:
    return np.maximum(values, 0, out=values)
