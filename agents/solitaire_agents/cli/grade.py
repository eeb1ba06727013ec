from pathlib import Path
from typing import Annotated

import typer

from solitaire_agents.cli import flags


def command(
    results: Annotated[Path, typer.Argument(help="A benchmark's folder.")],
    agent: Annotated[str | None, typer.Option(help="Its label in the benchmark.")] = None,
    deals: Annotated[int | None, typer.Option(metavar="N", help="Only the first N games.")] = None,
    budget: flags.Budget = None,
) -> None:
    """Count how often an agent's moves kept a winnable game winnable."""
    from solitaire_agents.benchmark.grading import grade
    from solitaire_agents.benchmark.tables import interval
    from solitaire_agents.cli.terminal import print_table, progress_bar
    from solitaire_agents.support.blame import printable

    with progress_bar("Solving") as show:
        result = grade(results, agent, deals, budget, show)
    met = f"{result.agent} met {result.choices:,} real choices in {result.games:,} games"
    print(printable(f"{met}: positions in which some moves can still win and some cannot."))
    if result.kept:
        shares = [(result.agent, result.kept)]
        shares += [(f"{name}, in its place", share) for name, share in result.baselines.items()]
        rows = [[name, f"{share.value:.2%}", interval(share)] for name, share in shares]
        print_table("Choices that kept the game winnable", ["Agent", "Kept", "95% interval"], rows)
    print("This is hindsight: the solver sees every card, so no fair player reaches 100%.")
    if result.undecided:
        print(f"{result.undecided:,} positions are left out as undecided: raise --budget.")
