"""Training a value network alone, into one file.

python -m solitaire_agents.learning.judging OUT.npz --env ID --games 3000000
"""

from pathlib import Path
from typing import Annotated

import typer

from solitaire_agents.learning.algorithms.expert.value_file import write_value_file


def main(
    out: Path,
    env: Annotated[str, typer.Option(metavar="ID")],
    games: Annotated[int, typer.Option(min=128)] = 3_000_000,
    seed: Annotated[int, typer.Option(min=0)] = 0,
) -> None:
    """Short for train --algo expert on practice games, keeping only the value network."""
    try:
        if out.exists():
            raise ValueError(f"{out} must be a new file in a folder that exists")
        write_value_file(out, env, games, seed=seed % 2**32, value_init="new", practice=2048)
    except ValueError as fault:
        raise typer.BadParameter(str(fault)) from None


if __name__ == "__main__":
    typer.run(main)
