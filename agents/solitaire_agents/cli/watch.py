from pathlib import Path
from typing import Annotated

import typer

from solitaire_agents.cli import flags


def command(
    env: flags.Env = None,
    agent: Annotated[str | None, typer.Option(help=f"{flags.AGENT} [default: heuristic]")] = None,
    deal: flags.OneDeal = None,
    pick: flags.Pick = 1,
    record: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Replay a game from this benchmark.")
    ] = None,
    option: flags.Options = None,
    seed: flags.Seed = 0,
    window: Annotated[bool, typer.Option("--window", help="Show it in a window.")] = False,
    gif: Annotated[Path | None, typer.Option(metavar="FILE", help="Write an animation.")] = None,
    fps: Annotated[float, typer.Option(min=0.1, max=1000, help="Moves a second.")] = 4,
    deal_format: flags.DealFormat = None,
) -> None:
    """Watch an agent play a deal, or replay a game that a benchmark stored."""
    from solitaire_agents.benchmark.records import read_records
    from solitaire_agents.support.blame import printable
    from solitaire_agents.support.environments import game_of, make_env
    from solitaire_agents.viewing import games, screens

    if window and gif:
        raise ValueError("choose --window or --gif, not both")
    if record is None:
        env_id, options, game = flags.rules(env, "play", option)
        chosen, (label, player) = (
            flags.one_deal(deal, pick, game, deal_format),
            flags.one_agent(agent, game),
        )
        showing = games.live(env_id, options, player, chosen, seed, label)
    elif env or option or seed:
        raise ValueError("a stored game has its own --env, --option and --seed")
    else:
        header = read_records(record)[0]
        game = game_of(make_env(header["env_id"], header["options"]))
        showing = games.stored(record, agent, flags.one_deal(deal, pick, game, deal_format))
    if gif:
        screens.to_gif(showing.scenes(), gif, fps)
    else:
        (screens.to_window if window else screens.to_terminal)(showing.scenes(), fps)
    print(printable(showing.outcome()))
