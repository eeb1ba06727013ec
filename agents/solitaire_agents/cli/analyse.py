import json
from pathlib import Path
from typing import Annotated

import typer

from solitaire_agents.cli import flags

_MOST_BYTES = 1 << 16


def command(
    position: Annotated[Path | None, typer.Argument(help="A file with a position's text.")] = None,
    env: flags.Env = None,
    option: flags.Options = None,
    samples: Annotated[
        int | None, typer.Option(help="Games after each move. [default: 1000]")
    ] = None,
    seed: Annotated[int | None, typer.Option(min=0, help="Decides those games' cards.")] = None,
    record: Annotated[Path | None, typer.Option(metavar="DIR", help="A benchmark.")] = None,
    agent: Annotated[str | None, typer.Option(help="Whose game in it.")] = None,
    deal: flags.OneDeal = None,
    budget: flags.Budget = None,
) -> None:
    """Find where a recorded game was lost, or rank a position's moves."""
    of_position = {"env": env, "option": option or None, "samples": samples, "seed": seed}
    of_game = {"agent": agent, "deal": deal, "budget": budget}
    if (position is None) == (record is None):
        raise ValueError("give either a position's file or --record")
    for name, value in (of_position if record else of_game).items():
        if value is not None:
            raise ValueError(f"--{name} does not go with {'--record' if record else 'a position'}")
    if record:
        _game(record, agent, deal, budget)
    elif position:
        _position(position, env, option, 1000 if samples is None else samples, seed or 0)


def _game(record: Path, agent: str | None, deal: str | None, budget: int | None) -> None:
    from solitaire_agents.benchmark.analysis import analyse_game
    from solitaire_agents.benchmark.records import read_records
    from solitaire_agents.support.blame import printable
    from solitaire_agents.support.environments import game_of, make_env

    header = read_records(record)[0]
    game = game_of(make_env(header["env_id"], header["options"]))
    analysis = analyse_game(record, agent, flags.one_deal(deal, 1, game), budget)
    print(*map(printable, str(analysis).split("\n")), sep="\n")
    if analysis.position and game.board_form:
        print(f"\nThe position after {analysis.last_winnable} moves:\n{analysis.position}")


def _position(
    path: Path, env: str | None, option: list[str] | None, samples: int, seed: int
) -> None:
    from solitaire_agents.benchmark.analysis import analyse_position
    from solitaire_agents.benchmark.tables import interval
    from solitaire_agents.cli.terminal import print_table
    from solitaire_agents.players.catalog import agent_names

    game = flags.rules(env, "play", option)[2]
    with path.open("rb") as file:
        data = file.read(_MOST_BYTES + 1)
    if len(data) > _MOST_BYTES:
        raise ValueError(f"{path} is over 64 KiB, which is the limit for a position")
    text = data.decode(json.detect_encoding(data), "replace")
    rows = [
        [move, f"{rate.value:.1%}", "exact" if exact else interval(rate)]
        for move, rate, _, exact in analyse_position(game, text, samples, seed)
    ]
    print_table("Fair win chances", ["Move", "Wins", "95% interval"], rows)
    player = "policy" if "policy" in agent_names(game) else "random"
    print(f"After each move, {player} played {samples:,} arrangements of the unseen cards, blind.")
