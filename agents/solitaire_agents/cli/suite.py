from typing import TYPE_CHECKING, Annotated

import typer

from solitaire_agents.cli import bench, flags

if TYPE_CHECKING:
    from solitaire_agents.benchmark import SuiteResult

_AGENT = f"{flags.AGENT} A folder from train --suite is one agent. Repeat to compare."


def command(
    agent: Annotated[list[str], typer.Option(help=_AGENT)],
    deals: Annotated[int, typer.Option(metavar="N", help="Deals 0 to N-1 of each task.")] = 1000,
    out: bench.Out = None,
    seed: flags.Seed = 0,
    jobs: flags.Jobs = 1,
    scheduler: bench.Scheduler = None,
    time_limit: bench.TimeLimit = None,
    retry_errors: bench.RetryErrors = False,
    concurrency: bench.Concurrency = 1,
    token_budget: bench.TokenBudget = None,
) -> None:
    """Score agents on the suite's eight tasks."""
    from solitaire_agents import suite
    from solitaire_agents.benchmark.suites.outputs import FIGURE
    from solitaire_agents.cli.terminal import on_interrupt, progress_bar

    advice = "The same command carries on." if out else "With --out, the suite can carry on."
    with on_interrupt(advice), progress_bar("Playing") as show:
        result = suite(
            agent,
            deals,
            out,
            seed=seed,
            jobs=jobs,
            scheduler=scheduler,
            time_limit=time_limit,
            retry_errors=retry_errors,
            concurrency=concurrency,
            token_budget=token_budget,
            on_progress=show,
        )
    if result.unplayed:
        return bench.exit_after_an_outage(result.unplayed)
    print_result(result)
    if out:
        total = sum(each.deals * len(each.runs) * len(each.tasks) for each in result.agents)
        bench.print_reuse(result.reused, total, result.reuse_checks)
        print(f"Figure: {out / FIGURE}")


def print_result(result: "SuiteResult") -> None:
    from solitaire_agents.benchmark.suites.outputs import text_tables
    from solitaire_agents.cli.terminal import print_table

    for table in text_tables(result):
        print_table(*table)
