from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from solitaire_agents.cli import flags

if TYPE_CHECKING:
    from solitaire_agents.benchmark import Summary

Out = Annotated[
    Path | None, typer.Option(help="A folder for records and reports; needed to carry on later.")
]
Scheduler = Annotated[str | None, typer.Option(help="A Dask scheduler's address.")]
TimeLimit = Annotated[
    float | None, typer.Option(metavar="SECONDS", help="A game that takes longer is lost.")
]
RetryErrors = Annotated[
    bool, typer.Option("--retry-errors", help="Play stored games that ended in an error again.")
]
Concurrency = Annotated[
    int, typer.Option(metavar="N", help="Games at once in this process, for agents that wait.")
]
TokenBudget = Annotated[
    int | None, typer.Option(metavar="N", help="Chat agents stop once they have spent N tokens.")
]


def command(
    agent: Annotated[list[str], typer.Option(help=f"{flags.AGENT} Repeat to compare.")],
    env: flags.Env = None,
    deals: Annotated[
        str, typer.Option(metavar="N|FILE", help="Deals 0 to N-1, or a file.")
    ] = "1000",
    out: Out = None,
    option: flags.Options = None,
    seed: flags.Seed = 0,
    jobs: flags.Jobs = 1,
    scheduler: Scheduler = None,
    winnable: Annotated[
        bool, typer.Option("--winnable", help="Also report wins among the winnable deals.")
    ] = False,
    time_limit: TimeLimit = None,
    retry_errors: RetryErrors = False,
    deal_format: flags.DealFormat = None,
    concurrency: Concurrency = 1,
    token_budget: TokenBudget = None,
) -> None:
    """Compare agents on the same deals."""
    from solitaire_agents import bench
    from solitaire_agents.cli.terminal import on_interrupt, progress_bar

    env_id, options, game = flags.rules(env, "bench", option)
    advice = "The same command carries on." if out else "With --out, a benchmark can carry on."
    with on_interrupt(advice), progress_bar("Playing") as show:
        summary = bench(
            env_id,
            agent,
            flags.many_deals(deals, game, deal_format),
            out,
            options=options,
            seed=seed,
            jobs=jobs,
            scheduler=scheduler,
            winnable=winnable,
            time_limit=time_limit,
            retry_errors=retry_errors,
            concurrency=concurrency,
            token_budget=token_budget,
            on_progress=show,
        )
    print_summary(summary)
    if out and not summary.unplayed:
        total = sum(result.games for result in summary.agents)
        print_reuse(summary.reused, total, summary.reuse_checks)
    if out and summary.agents:
        print(f"Report: {out / 'report.html'}")
    exit_after_an_outage(summary.unplayed)


def exit_after_an_outage(unplayed: dict[str, str]) -> None:
    """A warning has given the cause. Reaching the budget is no failure."""
    from solitaire_agents.benchmark.conversations import OUT_OF_TOKENS

    if set(unplayed.values()) - {OUT_OF_TOKENS}:
        raise typer.Exit(1)


def print_reuse(reused: int, total: int, checks: dict[str, str]) -> None:
    from solitaire_agents.support.blame import printable

    print(f"Reused {reused:,} stored games, and played {total - reused:,}.")
    for label, check in checks.items():
        print(printable(f"Stored games of {label}: {check}."))


def print_summary(summary: "Summary") -> None:
    from solitaire_agents.benchmark import tables
    from solitaire_agents.cli.terminal import print_table
    from solitaire_agents.support.blame import printable

    print(printable(tables.description(summary)), end="\n\n")
    for table in tables.text_tables(summary):
        print_table(*table)
    for note in tables.notes(summary):
        print(printable(note))
