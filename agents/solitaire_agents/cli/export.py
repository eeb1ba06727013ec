from pathlib import Path
from typing import Annotated

import typer


def command(
    results: Annotated[Path, typer.Argument(help="A benchmark's folder.")],
    dataset: Annotated[
        str | None, typer.Option(metavar="ID", help="A Minari id, such as solitaire/mine-v0.")
    ] = None,
    agent: Annotated[str | None, typer.Option(help="Its label in the benchmark.")] = None,
    chats: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A JSONL file of chats, for fine-tuning.")
    ] = None,
    turns: Annotated[
        int | None, typer.Option(help="The most moves in one chat. [default: the whole game]")
    ] = None,
    wins_only: Annotated[
        bool, typer.Option("--wins-only", help="Chats of won games only.")
    ] = False,
) -> None:
    """Write an agent's games as a Minari dataset, or as chats."""
    from solitaire_agents import export, export_chats

    if (dataset is None) == (chats is None):
        raise ValueError("give either --dataset ID or --chats FILE")
    if chats:
        count = export_chats(results, agent, chats, turns=turns, wins_only=wins_only)
        print(f"Saved {count:,} chats in {chats}")
    elif turns is not None or wins_only:
        raise ValueError("--turns and --wins-only go with --chats, not with --dataset")
    else:
        made = export(results, agent, dataset or "")
        size = f"{made.total_episodes:,} episodes and {made.total_steps:,} steps"
        print(f"Saved {size} in {made.storage.data_path.parent}")
