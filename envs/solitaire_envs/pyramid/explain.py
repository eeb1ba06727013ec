"""Pyramid in a player's words. A refusal never gives away the order of the stock."""

from solitaire_envs.arrays import Words
from solitaire_envs.cards import NAMES
from solitaire_envs.game.wording import paragraphs, passes_rule
from solitaire_envs.pyramid.actions import DRAW, KINGS, cards_of
from solitaire_envs.pyramid.state import Position, resting_on


def rules_text(passes: int | None, clear_all: bool, thoughtful: bool) -> str:
    return paragraphs(
        "Remove all 52 cards: the pyramid, the stock and the waste."
        if clear_all
        else "Remove all 28 cards of the pyramid.",
        "The pyramid has seven face-up rows, and each card is covered by the two below it. The "
        "other 24 cards are the stock, whose top card is face up.",
        "Remove two free cards that add up to 13, or a free king alone. An ace counts 1, a jack "
        "11 and a queen 12. A card is free if it is uncovered in the pyramid, or on top of the "
        "stock or the waste.",
        f"A draw moves the stock's top card to the waste. {passes_rule(passes)}",
        thoughtful and "The order of the stock is shown.",
        "The game is lost when no card can be removed and "
        + ("no draw is left." if passes else "no draw can change that."),
    )


def move_text(state: Words, action: int) -> str | None:
    if action == DRAW:
        position = Position.of(state)
        return "turn the waste over" if position.waste and not position.stock else None
    return f"remove {NAMES[cards_of(action)[0]]}" if action >= KINGS else None


def why_no_action(source: str, target: str) -> str | None:
    if source in NAMES and target == "F":
        return None if source[0] == "K" else "only a king leaves alone; other cards pair up to 13"
    if source not in NAMES or target not in NAMES:
        return None
    total = NAMES.index(source) // 4 + NAMES.index(target) // 4 + 2
    return (
        None if total == 13 else f"a pair must add up to 13, and {source} and {target} make {total}"
    )


def why_illegal(state: Words, action: int) -> str:
    position = Position.of(state)
    if action == DRAW:
        if position.waste:
            return "no pass through the stock is left"
        return "the stock and the waste are used up"
    return " and ".join(filter(None, (_why_not_free(position, card) for card in cards_of(action))))


def _why_not_free(position: Position, card: int) -> str | None:
    if card in position.pyramid:
        covers = [position.pyramid[place] for place in resting_on(position.pyramid.index(card))]
        names = [NAMES[cover] for cover in covers if cover is not None]
        return f"{NAMES[card]} is covered by {' and '.join(names)}" if names else None
    if card in position.waste:
        return None if card == position.waste[-1] else f"{NAMES[card]} is buried in the waste"
    if card in position.stock:
        return None if card == position.stock[0] else f"{NAMES[card]} is not the stock's top card"
    return f"{NAMES[card]} has already left"
