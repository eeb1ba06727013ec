"""A network that tells from a position how its rollout would end, so that the rollout can stop."""

from typing import NamedTuple

import numpy as np

from solitaire_agents.engine.calling import WORDS, Address, address_of, call
from solitaire_agents.engine.features import Standing
from solitaire_agents.network.archive import Archive
from solitaire_agents.network.scoring import Network, forward, new_network, share
from solitaire_agents.network.table import actor_rows, aligned, blocks_for
from solitaire_envs.arrays import Doubles, Words
from solitaire_envs.compiled import inlined


class Judge(NamedTuple):
    describe: Address
    network: Network
    rows: Words
    """For each card that a rollout shows: a count of rows, and then those. The first is for the
    position at which it stops, and a judge with no more keeps no record."""
    notes: Doubles
    """Likewise: the chance given, and what a win from there was worth."""


def judge_for(standing: Standing, archive: Archive) -> Judge:
    rows = actor_rows(archive.arrays)
    return new_judge(standing, new_network(aligned(rows), standing.rows, blocks_for(rows.shape[1])))


def new_judge(standing: Standing | None, network: Network, most: int = 1) -> Judge:
    describe = address_of(standing.describe, WORDS, WORDS, WORDS) if standing else 0
    rows = np.zeros((most, 1 + (standing.most_rows if standing else 0)), np.int64)
    return Judge(describe, network, rows, np.zeros((most, 2)))


@inlined
def chance_of(judge: Judge, node: Words, world: Words, rows: Words) -> float:
    network, own = judge.network, rows[1:]
    rows[0] = call(judge.describe, node, world, own)
    for index in range(rows[0]):
        own[index] = max(0, min(own[index], network.embeddings - 1))
    share(network, own, 0)
    return float(1 / (1 + np.exp(-forward(network, own, rows[0]))))
