"""One class for each `--algo`. Importing them does not import torch."""

from solitaire_agents.learning.algorithm import Algorithm
from solitaire_agents.learning.algorithms.distil import Distil
from solitaire_agents.learning.algorithms.dqn import Dqn
from solitaire_agents.learning.algorithms.expert.algorithm import Expert
from solitaire_agents.learning.algorithms.ppo import Ppo
from solitaire_agents.learning.algorithms.reinforce.algorithm import Reinforce
from solitaire_envs.support.checks import unknown_name

ALGORITHMS: dict[str, type[Algorithm]] = {
    "ppo": Ppo,
    "dqn": Dqn,
    "reinforce": Reinforce,
    "expert": Expert,
    "distil": Distil,
}


def algorithm_named(name: object) -> type[Algorithm]:
    if not isinstance(name, str) or name not in ALGORITHMS:
        raise ValueError(unknown_name("algo", name, ALGORITHMS))
    return ALGORITHMS[name]
