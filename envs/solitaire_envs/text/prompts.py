"""What a language model reads. It is made from an observation, and so shows nothing more."""

from collections import defaultdict

import numpy as np

from solitaire_envs.arrays import Bools, Bytes, Words
from solitaire_envs.cards import NAMES
from solitaire_envs.game import Game
from solitaire_envs.game.card_view import PILES, TABLE
from solitaire_envs.render.text import to_text

_ASK = "Reply with one move. You may think first: then end with a line that starts `Move:`."
_CARDS = "A card is its rank (A, 2 to 9, T for ten, J, Q, K) and its suit (C, D, H, S)."
_MARKS = "?? is a card that you do not know, and ??x9 is nine of them. (7H) is known but face down."
_BOARD = (
    "Each line of the table is a pile, from its deepest card to its top card, except that the "
    f"stock starts with the card that comes next. {_MARKS}"
)
_PLACES = (
    "The table lists the cards whose places you know, each pile from its deepest card. "
    f"{_MARKS} The last line counts cards, whether you know them or not."
)


def with_rules(game: Game, text: str) -> str:
    """`text` after the rules, the notation, and how to read the table."""
    names = game.action_names
    notation = game.notation or f"Moves are written like {names[0]} or {names[-1]}."
    legend = _BOARD if game.board_form else _PLACES * (game.observation != "full")
    parts = [
        f"You are playing {type(game).__name__} solitaire.\n{game.rules_text}",
        f"{_CARDS} {notation}",
        legend,
        _ASK,
        text,
    ]
    return "\n\n".join(filter(None, parts))


def legal_names(game: Game, mask: Bools) -> list[str]:
    return [game.action_names[action] for action in np.flatnonzero(mask)]


def position(game: Game, observation: Bytes, moves: list[str] | None) -> str:
    """The table, and then any `moves`."""
    if game.board_form:
        table = str(game.board(observation))
    elif game.observation != "full":
        table = _known_places(game, observation)
    else:
        table = to_text(game.scene(game.sample_state(observation, 0))._replace(notes=()))
    return table.strip("\n") + (f"\n\nLegal moves: {', '.join(moves)}" if moves else "")


def refusal(error: ValueError) -> str:
    return f"Refused: {error}. Nothing has changed. {_ASK}"


def believed_state(game: Game, observation: Bytes) -> Words | None:
    """A state from which to explain a refusal, if the observation is of a kind that gives one."""
    return game.sample_state(observation, 0) if game.observation == "full" else None


def _known_places(game: Game, observation: Bytes) -> str:
    views = game.views(observation)
    piles: dict[tuple[int, int], dict[int, str]] = defaultdict(dict)
    for rank, suit, known, face_up, pile, index, place, _ in views["cards"].tolist():
        if pile:
            name = NAMES[4 * rank + suit]
            piles[pile, index][place] = "??" if not known else name if face_up else f"({name})"
    lines = []
    for (pile, index), cards in sorted(piles.items()):
        kind = PILES[pile]
        name = kind if kind in ("stock", "waste", "reserve") else f"{kind} {index + 1}"
        gap = "--" if kind == "row" else "??"
        lines.append(f"{name}: {' '.join(cards.get(at, gap) for at in range(max(cards) + 1))}")
    counts = zip(TABLE, views["table"].tolist(), strict=True)
    lines.append(", ".join(f"{name.replace('_', ' ')} {count}" for name, count in counts if count))
    return "\n".join(lines)
