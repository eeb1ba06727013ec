"""A game in a player's words: its rules, its moves, and why a move is refused."""

from __future__ import annotations

import inspect
import re
from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from solitaire_envs.arrays import Words
from solitaire_envs.cards import NAMES, is_red

if TYPE_CHECKING:
    from solitaire_envs.game.kernels import Kernels
    from solitaire_envs.render.scene import Scene

_TWO_PARTS = re.compile(r"(.+?)([>+])(.+?)(?::(\d{1,4}))?")
_PLACES = {"F": "its foundation", "E": "an empty column", "C": "a free cell"}


class MoveParts(NamedTuple):
    """A move's name is a word, `SOURCE>TARGET`, `SOURCE>TARGET:COUNT` or a pair, `CARD+CARD`."""

    source: str
    sign: str = ""
    target: str = ""
    cards: int = 0

    @classmethod
    def of(cls, name: str) -> MoveParts:
        parts = _TWO_PARTS.fullmatch(name)
        return cls(parts[1], parts[2], parts[3], int(parts[4] or 0)) if parts else cls(name)


class Wording:
    """The part of `Game` that speaks to people. Cards are written as in moves, such as `TH`."""

    action_names: ClassVar[tuple[str, ...]]
    kernels: ClassVar[Kernels]
    notation: ClassVar[str] = ""
    """How to read the names of moves, for a language model."""

    if TYPE_CHECKING:

        @property
        def options(self) -> dict[str, Any]: ...
        def scene(self, state: Words, last_action: int | None = None) -> Scene: ...

    @property
    def rules_text(self) -> str:
        """The goal and the rules under these options, with a paragraph on each line.

        By default it is the docstring of the game's class, and then the options.
        """
        name, written = type(self).__name__, type(self).__doc__ or ""
        if not written or written.startswith(f"{name}("):  # what `dataclass` puts there
            written = f"{name} has no written rules. Choose among the legal moves."
        lines = [" ".join(lines.split()) for lines in inspect.cleandoc(written).split("\n\n")]
        options = ", ".join(f"{k}={v}" for k, v in self.options.items() if k != "observation")
        return paragraphs(*lines, options and f"The options are {options}.")

    def move_text(self, state: Words, action: int) -> str:
        """A legal move as a person says it, such as "7H onto 8S"."""
        name = self.action_names[action]
        source, sign, target, cards = MoveParts.of(name)
        if sign == "+":
            return f"pair {source} with {target}"
        if source not in NAMES or cards or not sign:
            return name
        if target in NAMES:
            return f"{source} onto {target}"
        piles = (f"the {p.name}" for p in self.scene(state).piles if p.name and p.code == target)
        return f"{source} to {_PLACES.get(target) or next(piles, target)}"

    def moves_text(self, state: Words, actions: Sequence[int]) -> str:
        """Legal moves in a row, such as "draw twice, then 7H onto 8S"."""
        state, said = state.copy(), []
        for action in actions:
            said.append(self.move_text(state, action))
            self.kernels.play(state, action)
        runs = [(words, len(list(run))) for words, run in groupby(said)]
        said = [words if count == 1 else f"{words} {times(count)}" for words, count in runs]
        return ", then ".join(filter(None, [", ".join(said[:-1]), *said[-1:]]))

    def why_illegal(self, state: Words, action: int) -> str:
        """Why the mask forbids `action`."""
        return "the rules do not allow it now"

    def why_no_action(self, source: str, target: str) -> str | None:
        """The rule that forbids a move in every position, such as 5C onto 8C, if there is one.

        `source` and `target` are cards, or the codes of piles.
        """
        return None


def paragraphs(*lines: object) -> str:
    """The lines that apply: a false one is left out."""
    return "\n".join(str(line) for line in lines if line)


def times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count} times")


def passes_rule(passes: int | None) -> str:
    if passes == 1:
        return "You go through the stock only once."
    limit = f"{times(passes)} in all" if passes else "as often as you like"
    return (
        "When the stock is empty, a draw turns the waste over to make a new stock. "
        f"You may go through the stock {limit}."
    )


def foundation_order(card: int) -> str:
    """Why a card cannot go to a foundation that lacks the card before it."""
    return f"foundations build up by suit, so {NAMES[card - 4]} must go there first"


def alternating_colours(source: str, target: str) -> str | None:
    """Why one card never lies on another in a column, if that is so."""
    if source not in NAMES or target not in NAMES:
        return None
    card = NAMES.index(source)
    if source[0] == "K":
        return "columns build down, so a king goes onto no card, only into an empty column"
    parents = [NAMES[c] for c in range(52) if c // 4 == card // 4 + 1 and is_red(c) != is_red(card)]
    rule = (
        f"columns build down in alternating colours, so {source} goes onto {' or '.join(parents)}"
    )
    return None if target in parents else rule
