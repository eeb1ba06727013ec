import threading
import webbrowser
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from solitaire_agents.cli import flags


def command(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8052,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the link.")] = False,
    env: Annotated[
        str | None, typer.Option(metavar="ID", help="The game to open with; MODULE:ID adds yours.")
    ] = None,
    option: flags.Options = None,
    agent: Annotated[
        list[str] | None,
        typer.Option(
            metavar="[LABEL=]AGENT", help="An agent of your own, as in bench. Repeatable."
        ),
    ] = None,
    record: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="Store your games as a baseline here, new or a benchmark."
        ),
    ] = None,
    deals: Annotated[
        str | None, typer.Option(metavar="N|FILE", help="A new --record's deals. [default: 1000]")
    ] = None,
    name: Annotated[str, typer.Option(help="Your label in results.")] = "person",
) -> None:
    """Play any game in the browser, and see what the agents think."""
    from solitaire_envs.support.extras import require_extra

    require_extra("web")
    from solitaire_agents.support.options import parse_pairs
    from solitaire_agents.web.opening import open_table
    from solitaire_agents.web.server import address_of, listen, make_server

    with listen(port) as listener:
        chosen = None if deals is None else int(deals) if deals.isdecimal() else Path(deals)
        server = make_server(
            open_table(env, parse_pairs(option or ()), agent, record, chosen, name)
        )
        print(f"The table is at {address_of(listener)} (Ctrl-C stops it)", flush=True)
        if not no_browser:  # on a thread, since a browser in the terminal would not return
            threading.Thread(
                target=webbrowser.open, args=[address_of(listener)], daemon=True
            ).start()
        with suppress(KeyboardInterrupt):
            server.run([listener])
