from pathlib import Path
from typing import Annotated

import typer

from solitaire_agents.cli import bench, suite


def command(
    results: Annotated[Path, typer.Argument(help="A folder from bench or suite.")],
    env: Annotated[
        str | None, typer.Option(metavar="MODULE:ID", help="For a game that is not built in.")
    ] = None,
) -> None:
    """Replay a folder's games, and check its figures against them."""
    from solitaire_agents import verify
    from solitaire_agents.benchmark import Summary
    from solitaire_agents.benchmark.records import read_records, variant_of
    from solitaire_agents.support.environments import Variant

    if env:
        named, own = Variant.named(env), variant_of(read_records(results)[0])
        if named.registered_id != own.registered_id:
            raise ValueError(f"{results} is of {own.registered_id}, not {named.registered_id}")
    games, result = verify(results)
    if isinstance(result, Summary):
        bench.print_summary(result)
    else:
        suite.print_result(result)
    print(f"Verified: all {games:,} games replay, and the figures follow from them.")
    print("The records cannot show who played, what they saw, or how many attempts they had.")
