import functools
import json
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from solitaire_agents.cli import flags

if TYPE_CHECKING:
    from solitaire_agents import Solution
    from solitaire_envs import Deal


def command(
    deals: Annotated[
        str, typer.Argument(metavar="FILE|N|DEAL", help="A file, deals 0 to N-1, or one deal.")
    ],
    env: flags.Env = None,
    option: flags.Options = None,
    draw: Annotated[int | None, typer.Option(help="Short for --option draw=N.")] = None,
    passes: Annotated[int | None, typer.Option(help="Short for --option passes=N.")] = None,
    budget: flags.Budget = None,
    deal_format: flags.DealFormat = None,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object a line.")] = False,
    jobs: flags.Jobs = 1,
    save_winnable: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the winnable deals to a file.")
    ] = None,
) -> None:
    """Decide deals with every card in view, under table rules."""
    from contextlib import closing

    from solitaire_agents.benchmark.run import deals_of
    from solitaire_agents.cli.terminal import progress_bar
    from solitaire_agents.planning.solver import check_budget, solve_deal
    from solitaire_agents.support.parallel import check_workers, in_order
    from solitaire_envs import make_game, write_deals

    short = [f"{k}={v}" for k, v in (("draw", draw), ("passes", passes)) if v is not None]
    _, options, game = flags.rules(env, "play", [*(option or ()), *short])
    make_game(game, **options)  # refuses what is no rule, such as a reward
    check_workers(jobs, None)
    budget = None if budget is None else check_budget(budget)
    if save_winnable and (save_winnable.exists() or not save_winnable.parent.is_dir()):
        raise ValueError(f"{save_winnable} must be a new file in a folder that exists")
    named = (
        f"./{deals}"
        if deals[:40].isdecimal() and len(deals) < 40 and Path(deals).is_file()
        else deals
    )
    chosen = deals_of(flags.many_deals(named, game, deal_format), game)
    verdicts, winnable = Counter[str](), []
    work = functools.partial(solve_deal, game, budget=budget)
    with progress_bar("Solving") as show, closing(in_order(work, chosen, jobs)) as solutions:
        for deal, solution in zip(chosen, solutions, strict=True):
            verdicts[solution.verdict] += 1
            if save_winnable and solution.verdict == "winnable":
                winnable.append(deal)
            print(_as_json(solution) if as_json else _as_text(deal, solution), flush=True)
            show(verdicts.total(), len(chosen))
    typer.echo(_closing_line(verdicts), err=as_json)
    if save_winnable:
        write_deals(save_winnable, winnable, game=game)


def _as_json(solution: "Solution") -> str:
    return json.dumps({"deal": solution.deal, "verdict": solution.verdict, "moves": solution.moves})


def _as_text(deal: "Deal", solution: "Solution") -> str:
    line = f" in {len(solution.moves)} moves: {' '.join(solution.moves)}" if solution.moves else ""
    return f"{deal}: {solution.verdict}{line}"


def _closing_line(verdicts: Counter[str]) -> str:
    from solitaire_agents.benchmark.statistics import wilson

    proved, unknown, total = verdicts["winnable"], verdicts["unknown"], verdicts.total()
    least, most = wilson(proved, total), wilson(proved + unknown, total)
    share = f"{least.value:.2%} to {most.value:.2%}" if unknown else f"{least.value:.2%}"
    return (
        f"{proved:,} winnable, {verdicts['unwinnable']:,} unwinnable, {unknown:,} unknown. "
        f"Winnable share {share} (95% interval {least.low:.2%} to {most.high:.2%})."
    )
