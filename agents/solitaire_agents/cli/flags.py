"""Flags that several subcommands share."""

from __future__ import annotations

import json
import re
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from pathlib import Path

    from solitaire_envs import Deal, Game
    from solitaire_envs.game.knowledge import Knowledge

_LONGEST_COUNT = 40  # more digits than that spell out a deal
AGENT = "A name, a run folder, module:name, file.py:name or sb3:FILE, after an optional LABEL=."
Env = Annotated[
    str | None, typer.Option(metavar="ID", help="An id, with or without Solitaire/; see `list`.")
]
DealFormat = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="For another program's deals that look like ours."),
]
Budget = Annotated[int | None, typer.Option(help="The most positions that the solver may visit.")]
Options = Annotated[
    list[str] | None,
    typer.Option("--option", metavar="NAME=VALUE", help="An environment option, such as passes=3."),
]
Jobs = Annotated[int, typer.Option(help="Local processes to use.")]
Seed = Annotated[int, typer.Option(help="Decides the agents' random choices.")]
OneDeal = Annotated[
    str | None,
    typer.Option(
        "--deal", "--deals", metavar="DEAL", help="A number, its cards, or a file of deals."
    ),
]
Pick = Annotated[int, typer.Option(min=1, help="Which of a file's deals, counting from 1.")]


def rules(
    env: str | None, purpose: str, option: list[str] | None
) -> tuple[str, dict[str, Any], Game]:
    """The id, the options and the game that `--env` and `--option` ask for."""
    from solitaire_agents.support.environments import full_id, game_of, make_env
    from solitaire_agents.support.options import parse_pairs
    from solitaire_envs.registry import default_id

    env_id, options = full_id(env or default_id(purpose)), parse_pairs(option or ())
    return env_id, options, game_of(make_env(env_id, options))


def many_deals(text: str, game: Game, form: str | None = None) -> int | list[Deal]:
    """`--deals`: a count, a file, or one deal by its cards or its name."""
    if len(text) > _LONGEST_COUNT or not text.removeprefix("-").replace("_", "").isdecimal():
        return _listed(text, game, form)
    if form:
        raise ValueError("--deal-format is for a file of deals, not for a count")
    return int(text)


def one_deal(text: str | None, pick: int, game: Game, form: str | None = None) -> Deal | None:
    if text is None:
        if form or pick != 1:
            raise ValueError("--pick and --deal-format need --deal")
        return None
    deals = _listed(text, game, form)
    if pick > len(deals):
        raise ValueError(f"--pick {pick} is past the last of {len(deals)} deals")
    return deals[pick - 1]


def _listed(text: str, game: Game, form: str | None) -> list[Deal]:
    from os.path import exists  # unlike pathlib's, it accepts text too long to be a path

    from solitaire_envs import parse_deal, read_deals

    is_file = exists(text) and not text.isdecimal()  # noqa: PTH110
    if is_file or re.fullmatch(r"[^{./\\]*[./\\][^{]*", text):
        return read_deals(text, game, form)
    try:
        deal = parse_deal(text, game, form)
    except ValueError as error:
        raise ValueError(f"{text[:60]!r} is neither a file nor a deal: {error}") from None
    if deal is None:
        raise ValueError("the deal is blank")
    return [deal]


def position(path: Path, game: Game) -> Knowledge:
    """What a file with a position's text tells."""
    from solitaire_envs.game.position_text import MOST_TEXT
    from solitaire_envs.game.typed_position import read_position

    with path.open("rb") as file:
        data = file.read(4 * MOST_TEXT + 8)  # over the limit in any encoding, if the file is
    return read_position(game, data.decode(json.detect_encoding(data), "replace"))


def one_agent(text: str | None, game: Game) -> tuple[str, str]:
    """A label and an agent. The default is the game's heuristic, or else its search."""
    from solitaire_agents.players.catalog import agent_names, label_agents

    default = "heuristic" if "heuristic" in agent_names(game) else "search"
    return label_agents([text or default]).popitem()
