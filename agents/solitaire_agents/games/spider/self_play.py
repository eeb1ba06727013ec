"""Training Spider's value network alone, into one file. Nothing imports this command.

python -m solitaire_agents.games.spider.self_play OUT.npz --suits 2 --games 80000
"""

import math
from pathlib import Path

import typer

from solitaire_agents.learning.algorithms.expert.value_file import write_value_file

_FEWEST_ROUNDS = 200  # play improves only from one round to the next


def main(
    out: Path,
    suits: int = 4,
    games: int = 100_000,
    positions: int = 300,
    rate: float = 0.0005,
    shaping: float = 0.9,
    seed: int = 0,
    init: Path | None = None,
    sure: float = math.inf,
) -> None:
    """Short for train --algo expert on practice games, keeping only the value network."""
    try:
        write_value_file(
            out,
            "SpiderForward-v0",
            games,
            {"suits": suits},
            practice=min(max(8, games // _FEWEST_ROUNDS), 256),
            epochs=4,
            positions=positions,
            value_rate=rate,
            shaping=shaping,
            seed=seed % 2**32,
            value_init=str(init or "new"),
            **{} if sure == math.inf else {"sure": sure},
        )
    except ValueError as fault:
        raise typer.BadParameter(str(fault)) from None


if __name__ == "__main__":
    typer.run(main)
