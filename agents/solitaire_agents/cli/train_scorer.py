from pathlib import Path
from typing import Annotated

import typer


def command(
    out: Annotated[Path, typer.Argument(help="The .npz file to write.")],
    draw: Annotated[int, typer.Option(help="1 or 3.")] = 3,
    passes: Annotated[int | None, typer.Option(help="[default: unlimited]")] = None,
    games: Annotated[int, typer.Option(min=1)] = 1_000_000,
    seed: Annotated[int, typer.Option(min=0)] = 0,
) -> None:
    """Train a move scorer, for use as --agent search:scorer=FILE."""
    import numpy as np

    from solitaire_agents.cli.terminal import progress_bar
    from solitaire_agents.games.klondike.scorer_file import write_scorer
    from solitaire_agents.games.klondike.scorer_training import new_table, train_scorer
    from solitaire_envs.klondike import Klondike

    game = Klondike(draw, passes, "forward")
    if out.exists() or not out.parent.is_dir():
        raise ValueError(f"{out} must be a new file in a folder that exists")
    rng = np.random.default_rng(seed)
    table, played = new_table(rng), 0
    with progress_bar("Training") as show:
        for batch, win_rate in train_scorer(table, draw, passes, games, rng):
            played += batch
            show(min(played, games), games, f"win rate {win_rate:.1%}")
    write_scorer(out, table, game, games, seed)
    print(f"Saved the scorer in {out}")
