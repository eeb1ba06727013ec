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
) -> None:
    """Play a game yourself, in the terminal."""
    from solitaire_agents.support.environments import make_env, unwrap
    from solitaire_agents.viewing.interactive import Sitting

    env_id, options, game = flags.rules(env, "play", option)
    chosen, (label, adviser) = (
        flags.one_deal(deal, pick, game, deal_format),
        flags.one_agent(agent, game),
    )
    Sitting(unwrap(make_env(env_id, options)), chosen, adviser, seed, label).run()
