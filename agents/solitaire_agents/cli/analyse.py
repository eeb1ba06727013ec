from pathlib import Path
from typing import Annotated

import typer

from solitaire_agents.cli import flags


def command(
    position: Annotated[Path | None, typer.Argument(help="A file with a position's text.")] = None,
    env: flags.Env = None,
    option: flags.Options = None,
    samples: Annotated[
        int | None, typer.Option(help="Games after each move. [default: 1000]")
    ] = None,
    seed: Annotated[int | None, typer.Option(min=0, help="Decides those games' cards.")] = None,
    record: Annotated[Path | None, typer.Option(metavar="DIR", help="A benchmark.")] = None,
    agent: Annotated[
        str | None, typer.Option(help="Whose game in it, or whose move to show for a position.")
    ] = None,
    deal: flags.OneDeal = None,
    budget: flags.Budget = None,
) -> None:
    """Find where a recorded game was lost, or rank a position's moves."""
    of_position = {"env": env, "option": option or None, "samples": samples, "seed": seed}
    of_game = {"deal": deal, "budget": budget}
    if (position is None) == (record is None):
        raise ValueError("give either a position's file or --record")
    for name, value in (of_position if record else of_game).items():
        if value is not None:
            raise ValueError(f"--{name} does not go with {'--record' if record else 'a position'}")
    if record:
        _game(record, agent, deal, budget)
    elif position:
        _position(position, env, option, agent, 1000 if samples is None else samples, seed or 0)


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
    path: Path,
    env: str | None,
    option: list[str] | None,
    agent: str | None,
    samples: int,
    seed: int,
) -> None:
    from solitaire_agents.benchmark.tables import interval, percent
    from solitaire_agents.cli.terminal import print_table, progress_bar
    from solitaire_agents.planning.adviser import Adviser, unnamed_remark, whose_chances
    from solitaire_agents.planning.chances import playout_agent, win_chances
    from solitaire_agents.planning.phrases import whole_moves, words_for
    from solitaire_agents.players.catalog import make_agent
    from solitaire_agents.support.blame import printable
    from solitaire_agents.support.environments import make_env
    from solitaire_agents.viewing.screens import with_suits

    env_id, options, game = flags.rules(env, "play", option)
    known = flags.position(path, game)
    if known.is_over or known.is_stuck():
        print(f"This position is {'won' if known.is_over else 'lost'}: no move is left.")
        return
    name, source = flags.one_agent(agent or playout_agent(game), game)
    advice = Adviser(name, make_agent(source, make_env(env_id, options), seed), seed).move(known)
    lines = whole_moves(known)
    with progress_bar("Playing") as show:
        chances = win_chances(known, lines, samples, seed, show)
    rows, chosen = [], advice.hints[0].moves if advice.hints else ()
    for line, chance in zip(lines, chances, strict=True):
        moves, rate = tuple(game.action_names[action] for action in line), chance.estimate
        figures = percent(rate.value, 1), "exact" if chance.exact else interval(rate)
        row = [" ".join(moves), *figures, with_suits(words_for(known, line))]
        rows.append((-rate.value, moves != chosen, row))
    if rows:
        header = ["Move", "Wins", "95% interval", "In words"]
        print_table("Fair win chances", header, [row for *_, row in sorted(rows)], header[-1])
        print(whose_chances(known, chances) + unnamed_remark(known))
    print(printable(with_suits(advice.text)))
