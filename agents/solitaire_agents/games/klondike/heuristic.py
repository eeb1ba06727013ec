"""A Klondike player made of rules of thumb: no search, and no learned weights.

Each rule gives a forward move some points, and the move with the most is played. `draw` gets none.
"""

from collections.abc import Callable
from typing import NamedTuple

from solitaire_agents.agent import checked_inputs
from solitaire_envs.arrays import Bools, Bytes
from solitaire_envs.klondike import DRAW, Klondike
from solitaire_envs.support.checks import unknown_name

_KINGS = {48, 49, 50, 51}


def children(card: int) -> set[int]:
    """The two cards that may lie on this one."""
    return {(card ^ 1) - 4, (card ^ 2) - 4}


class Position:
    """What the rules look at."""

    def __init__(self, game: Klondike, observation: Bytes) -> None:
        def plane(name: str) -> list[int]:
            return list(observation[game.layout.span(f"cards.{name}")].tobytes())

        def cards(name: str) -> set[int]:
            return set(observation[game.layout.span(f"cards.{name}")].nonzero()[0].tolist())

        depth, packet, slot = plane("depth"), plane("packet"), plane("slot")
        self.game = game
        self.foundation, self.tops = cards("foundation"), cards("top")
        self.fits, self.reachable = cards("fits_column"), cards("reachable")
        self.talon = {
            card: 3 * packet[card] + slot[card] for card in cards("stock") | cards("waste")
        }
        """Each known talon card's place."""
        self.buried = {card: depth[card] for card in cards("base")}
        """How many face-down cards lie under each run's base."""
        self.stuck = {
            card for card, below in self.buried.items() if below and card not in self.fits
        }
        """Bases that cover a card and have nowhere to go."""

    def is_safe(self, card: int) -> bool:
        """Whether no card still in play could need this one to lie on."""
        needed = [(card ^ 1) - 8, (card ^ 2) - 8, (card ^ 3) - 12]
        return all(other < 0 or other in self.foundation for other in needed)


class Move(NamedTuple):
    card: int
    up: bool
    """To a foundation, rather than to a column."""


def play_safe_cards(position: Position, move: Move) -> int:
    """A card that nothing else needs goes up; from a draw-three stock, with less haste."""
    if not (move.up and position.is_safe(move.card)):
        return 0
    return 60 if move.card in position.talon and position.game.draw == 3 else 1000


def turn_cards_first(position: Position, move: Move) -> int:
    return 500 if position.buried.get(move.card) else 0


def dig_the_deepest_column(position: Position, move: Move) -> int:
    return 10 * position.buried.get(move.card, 0)


def build_toward_stuck_runs(position: Position, move: Move) -> int:
    """Bring down a stock card that a stuck run can use, directly or through more stock cards."""
    if move.up or move.card not in position.talon:
        return 0
    landing = children(move.card)
    for links in range(4):
        if landing & position.stuck:
            return (
                300
                - 50 * links
                + 5 * max(position.buried[card] for card in landing & position.stuck)
            )
        bridges = landing & (position.reachable - position.fits)
        landing = children(min(bridges)) if bridges else set()
    return 0


def climb_toward_stuck_runs(position: Position, move: Move) -> int:
    """Raise a foundation when that leads to a stuck run's base, or clears its twin's place."""
    if not move.up:
        return 0
    for links, card in enumerate(range(move.card, min(52, move.card + 16), 4)):
        if (links and card in position.stuck) or (
            card in position.tops and (card ^ 3) in position.stuck
        ):
            return 260 - 40 * links
        if links and card not in (position.reachable | position.tops):
            break
    return 0


def do_not_rush_to_the_foundations(position: Position, move: Move) -> int:
    """Hold back a card that others may still need, and the more so the higher it is."""
    if not move.up or position.is_safe(move.card):
        return 0
    lowest = min((card // 4 for card in set(range(52)) - position.foundation), default=0)
    return -8 * (move.card // 4 - lowest)


def empty_a_column_only_for_a_king(position: Position, move: Move) -> int:
    if position.buried.get(move.card) != 0:
        return 0
    if _KINGS & position.stuck:
        return 350
    return 40 if _KINGS & (position.reachable - position.fits) else -70


def take_late_stock_cards_first(position: Position, move: Move) -> int:
    """In draw three, playing a card shifts all those behind it, and leaves those ahead in reach."""
    return 2 * position.talon.get(move.card, 0) if position.game.draw == 3 else 0


def keep_stock_cards_in_hand(position: Position, move: Move) -> int:
    """Where every stock card is always at hand, placing one early only closes options."""
    free = position.game.draw == 1 and position.game.passes is None
    return -60 if free and move.card in position.talon and not move.up else 0


def play_before_drawing(position: Position, move: Move) -> int:
    """With limited passes, a card that is passed over may never come back."""
    return 50


RULES: dict[str, Callable[[Position, Move], int]] = {
    rule.__name__: rule
    for rule in (
        play_safe_cards,
        turn_cards_first,
        dig_the_deepest_column,
        build_toward_stuck_runs,
        climb_toward_stuck_runs,
        do_not_rush_to_the_foundations,
        empty_a_column_only_for_a_king,
        take_late_stock_cards_first,
        keep_stock_cards_in_hand,
        play_before_drawing,
    )
}


class HeuristicAgent:
    """Plays forward moves. `without` names a rule to leave out, to measure what it is worth."""

    def __init__(self, game: Klondike, without: str = "") -> None:
        if without and without not in RULES:
            raise ValueError(unknown_name("rule", without, RULES))
        self._game = game
        self._rules = [rule for name, rule in RULES.items() if name != without]

    def reseed(self, seed: int | None) -> None:
        pass

    def reset(self) -> None:
        pass

    def act(self, observation: Bytes, mask: Bools) -> int:
        observation, legal = checked_inputs(self._game, observation, mask)
        actions: list[int] = legal.tolist()
        if len(actions) == 1:
            return actions[0]
        position = Position(self._game, observation)

        def points(action: int) -> int:
            move = Move(action // 3, action % 3 == 0)
            return 0 if action == DRAW else sum(rule(position, move) for rule in self._rules)

        return max(actions, key=points)
