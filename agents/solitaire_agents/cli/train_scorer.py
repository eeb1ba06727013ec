from pathlib import Path
from typing import Annotated

import typer

_STEPS_A_GAME = 40


def command(
    out: Annotated[Path, typer.Argument(help="The .npz file to write.")],
    draw: Annotated[int, typer.Option(help="1 or 3.")] = 3,
    passes: Annotated[int | None, typer.Option(help="[default: unlimited]")] = None,
    games: Annotated[int, typer.Option(min=1)] = 1_000_000,
    seed: Annotated[int, typer.Option(min=0)] = 0,
) -> None:
    """Short for train --algo reinforce on bench's default game, keeping only the weights."""
    import tempfile

    from solitaire_agents.cli.terminal import progress_bar
    from solitaire_agents.learning.run import train
    from solitaire_agents.network.archive import read_archive, write_archive
    from solitaire_agents.network.catalog import weights_file
    from solitaire_envs.registry import default_id

    if out.exists() or not out.parent.is_dir():
        raise ValueError(f"{out} must be a new file in a folder that exists")
    with tempfile.TemporaryDirectory() as folder, progress_bar("Training") as show:
        run = train(
            folder,
            default_id("bench"),
            options={"draw": draw, "passes": passes},
            algo="reinforce",
            steps=_STEPS_A_GAME * games,
            seed=seed % 2**32,
            on_progress=lambda status: show(status.steps, status.total),
        )
        write_archive(out, read_archive(weights_file(run)), compress=True)
    print(f"Saved the scorer in {out}")
