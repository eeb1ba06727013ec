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
    deals: Annotated[str, typer.Argument(metavar="FILE|N", help="A file, or deals 0 to N-1.")],
    draw: Annotated[int, typer.Option(help="1 or 3.")] = 3,
    passes: Annotated[int | None, typer.Option(help="[default: unlimited]")] = None,
    budget: Annotated[
        int | None, typer.Option(help="The most positions to visit for a deal. [default: 3000000]")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object a line.")] = False,
    jobs: flags.Jobs = 1,
    save_winnable: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the winnable deals to a file.")
    ] = None,
) -> None:
    """Decide Klondike deals with every card in view."""
    from contextlib import closing

    from solitaire_agents.benchmark.run import MOST_DEALS
    from solitaire_agents.cli.terminal import progress_bar
    from solitaire_agents.games.klondike.solver import DEFAULT_BUDGET, check_budget
    from solitaire_agents.parallel import check_workers, in_order
    from solitaire_envs import read_deals, write_deals
    from solitaire_envs.checks import whole_number
    from solitaire_envs.klondike import Klondike

    Klondike(draw, passes)
    check_workers(jobs, None)
    budget = check_budget(DEFAULT_BUDGET if budget is None else budget)
    if save_winnable and (save_winnable.exists() or not save_winnable.parent.is_dir()):
        raise ValueError(f"{save_winnable} must be a new file in a folder that exists")
    source = Path(deals) if Path(deals).is_file() else flags.count_or_file(deals)
    chosen = (
        read_deals(source)
        if isinstance(source, Path)
        else range(whole_number("the number of deals", source, 1, MOST_DEALS))
    )
    verdicts, winnable = Counter[str](), []
    work = functools.partial(_solve, draw=draw, passes=passes, budget=budget)
    with progress_bar("Solving") as show, closing(in_order(work, chosen, jobs)) as solutions:
        for deal, solution in zip(chosen, solutions, strict=True):
            verdicts[solution.verdict] += 1
            if save_winnable and solution.verdict == "winnable":
                winnable.append(deal)
            print(_as_json(solution) if as_json else _as_text(deal, solution), flush=True)
            show(verdicts.total(), len(chosen))
    typer.echo(_closing_line(verdicts), err=as_json)
    if save_winnable:
        write_deals(save_winnable, winnable)


def _solve(deal: "Deal", draw: int, passes: int | None, budget: int) -> "Solution":
    from solitaire_agents import solve

    return solve(deal, draw, passes, budget)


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
