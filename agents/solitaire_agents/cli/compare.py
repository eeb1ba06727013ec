from pathlib import Path
from typing import Annotated

import typer


def command(
    results: Annotated[list[Path], typer.Argument(help="Folders of benchmarks, runs or groups.")],
    form: Annotated[str, typer.Option("--format", metavar="markdown|latex|csv")] = "markdown",
    figure: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also draw a PDF, SVG or PNG.")
    ] = None,
    metric: Annotated[
        str | None,
        typer.Option(
            metavar="SCORE", help="win, or a score such as vegas. [default: the objective]"
        ),
    ] = None,
) -> None:
    """Join results into one table of games by agents; or draw runs' learning curves."""
    from solitaire_agents.benchmark.comparison import compare

    print(compare(results, form, figure, metric=metric), end="")
