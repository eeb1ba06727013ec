from pathlib import Path
from typing import Annotated

import typer


def command(
    results: Annotated[Path, typer.Argument(help="A benchmark's folder.")],
    dataset: Annotated[str, typer.Option(metavar="ID", help="Such as solitaire/mine-v0.")],
    agent: Annotated[str | None, typer.Option(help="Its label in the benchmark.")] = None,
) -> None:
    """Write an agent's games as a Minari dataset, with masks."""
    from solitaire_agents.benchmark.datasets import export

    made = export(results, agent, dataset)
    size = f"{made.total_episodes:,} episodes and {made.total_steps:,} steps"
    print(f"Saved {size} in {made.storage.data_path.parent}")
