from typing import Annotated

import typer

from solitaire_agents.cli import flags


def command(
    env: Annotated[str, typer.Argument(metavar="ID", help="An id, or module:id for your own.")],
    option: flags.Options = None,
    deals: Annotated[int, typer.Option(min=1, help="How many deals to play and test.")] = 20,
) -> None:
    """Test a game and its kit for leaks of hidden cards, and for kernels that disagree."""
    from solitaire_agents.checking import run_checks
    from solitaire_agents.support.blame import printable

    for passed in run_checks(flags.rules(env, "play", option)[2], deals):
        print(f"ok  {printable(passed)}", flush=True)
