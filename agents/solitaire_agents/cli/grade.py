from pathlib import Path
from typing import Annotated

import typer

from solitaire_agents.cli import flags


def command(
    results: Annotated[Path, typer.Argument(help="A benchmark's folder.")],
    agent: Annotated[str | None, typer.Option(help="Its label in the benchmark.")] = None,
    deals: Annotated[int | None, typer.Option(metavar="N", help="Only the first N games.")] = None,
    budget: flags.Budget = None,
    losses: Annotated[
        bool, typer.Option("--losses", help="Instead, sort the games by how they were lost.")
    ] = False,
) -> None:
    """Count how often an agent's moves kept a winnable game winnable."""
    from solitaire_agents.benchmark.grading import grade
    from solitaire_agents.benchmark.tables import interval
    from solitaire_agents.cli.terminal import print_table, progress_bar
    from solitaire_agents.support.blame import printable

    if losses:
        return _print_endings(results, agent, deals, budget)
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


def _print_endings(results: Path, agent: str | None, deals: int | None, budget: int | None) -> None:
    from solitaire_agents.benchmark.losses import ENDINGS, SAMPLES, UNDECIDED, count_endings
    from solitaire_agents.benchmark.tables import interval
    from solitaire_agents.cli.terminal import print_table, progress_bar
    from solitaire_agents.support.estimates import wilson

    with progress_bar("Solving") as show:
        counts = count_endings(results, agent, deals, budget, show)
    shares = {ending: wilson(counts[ending], counts.total()) for ending in ENDINGS}
    rows = [
        [ending, f"{counts[ending]:,}", f"{share.value:.1%}", interval(share)]
        for ending, share in shares.items()
    ]
    print_table(f"{counts.total():,} games", ["Ending", "Games", "Share", "95% interval"], rows)
    print(f"Before the move that lost a game, the unseen cards are dealt {SAMPLES} times or more.")
    print("Of the deals that can be won, the move's risk is the share that it loses.")
    print("Only wins count here, whatever the reward.")
    if counts[UNDECIDED]:
        print("A larger --budget may decide more games.")
