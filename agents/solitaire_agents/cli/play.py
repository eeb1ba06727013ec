from pathlib import Path
from typing import Annotated

import typer

from solitaire_agents.cli import flags


def command(
    env: flags.Env = None,
    deal: flags.OneDeal = None,
    pick: flags.Pick = 1,
    agent: Annotated[str | None, typer.Option(help=f"Gives hints. {flags.AGENT}")] = None,
    option: flags.Options = None,
    seed: flags.Seed = 0,
    deal_format: flags.DealFormat = None,
    position: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Play on from a position's text.")
    ] = None,
) -> None:
    """Play a game yourself, in the terminal."""
    from solitaire_agents.benchmark.playing import game_seed
    from solitaire_agents.support.environments import make_env, unwrap
    from solitaire_agents.viewing.interactive import TerminalGame
    from solitaire_envs.game.knowledge import Knowledge

    if position and deal:
        raise ValueError("give --deal or --position, not both")
    env_id, options, game = flags.rules(env, "play", option)
    chosen, table = flags.one_deal(deal, pick, game, deal_format), make_env(env_id, options)
    if position:
        start, title = flags.position(position, game), position.name
    else:
        chosen = table.reset(options={"deal": chosen})[1]["deal"]
        start, title = Knowledge(game, game.deal_state(chosen)), f"Deal {chosen}"
        seed = game_seed(seed, game, chosen)  # as in `watch`, so that hints play its game
    TerminalGame(unwrap(table), start, *flags.one_agent(agent, game), seed).run(title)
