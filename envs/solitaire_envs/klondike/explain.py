"""Klondike in a player's words. A refusal never gives away where an unseen card is."""

from solitaire_envs.arrays import Words
from solitaire_envs.cards import NAMES
from solitaire_envs.game.wording import (
    alternating_colours,
    foundation_order,
    paragraphs,
    passes_rule,
)
from solitaire_envs.klondike.actions import DRAW, TO_FOUNDATION, TO_SECOND_PARENT, parent_of
from solitaire_envs.klondike.state import FORWARD, PASSES, Position


def rules_text(draw: int, passes: int | None, forward: bool, thoughtful: bool) -> str:
    turned = "one card" if draw == 1 else "three cards, or all that are left,"
    return paragraphs(
        "Move all 52 cards to the four foundations, which build up by suit from ace to king.",
        "Seven columns start with 1 to 7 cards, of which only the top one is face up. A face-down "
        "card turns over as soon as it is uncovered. The other 24 cards are the stock.",
        "Columns build down in alternating colours: a red 7 goes onto a black 8. A face-up card "
        "moves with all the cards that lie on it. Only a king may go into an empty column.",
        f"A draw turns {turned} from the stock onto the waste. The waste's top card may go to a "
        f"column or a foundation. {passes_rule(passes)}",
        not forward and "The top card of a foundation may come back to a column.",
        forward
        and "This game allows only forward moves. No card leaves a foundation, and only a "
        "column's whole face-up run may move to another column. A covered card may still go to "
        "its foundation if the cards on it can move to the other card of its rank and colour, "
        "which they then do.",
        forward
        and not passes
        and "You never draw by hand. The order of the stock is shown, and any card that drawing "
        "could bring to the top of the waste is played in one move.",
        thoughtful and "The face-down cards and the order of the stock are shown.",
        "The game is lost when no card can move, whatever is drawn.",
    )


def move_text(state: Words, action: int) -> str | None:
    position = Position.of(state)
    return (
        "turn the waste over" if action == DRAW and position.waste and not position.stock else None
    )


def why_no_action(source: str, target: str) -> str | None:
    if source in NAMES and source[0] != "K" and target == "E":
        return "only a king may go into an empty column"
    return alternating_colours(source, target)


def why_illegal(state: Words, action: int) -> str:
    position = Position.of(state)
    folded = state[FORWARD] and not state[PASSES]
    if action == DRAW:
        if folded:
            return "forward moves draw by themselves: name the stock card to play"
        return "no pass through the stock is left" if position.waste else "the stock is used up"
    card, target = divmod(action, 3)
    name = NAMES[card]
    run = next((run for run in position.face_up if card in run), None)
    seen_stock = position.stock[: len(position.stock) - position.unseen_stock]
    if run is None and card not in position.foundation + position.waste + seen_stock:
        return f"{name} is not face up"
    refusal = _refused_at_target(position, card, target)
    if refusal:
        return refusal
    if card in position.foundation:
        if state[FORWARD]:
            return "forward moves never take a card off a foundation"
        return f"{name} is not the top card of its foundation"
    if run is None:
        if folded:
            return f"no draw brings {name} to the top of the waste"
        return f"only the waste's top card plays, and {name} is not on top"
    if target == TO_FOUNDATION:
        return f"{name} is covered, and only a column's top card goes to a foundation"
    if card >= 48:
        return f"{name} is already at the bottom of a column"
    return "forward moves shift only a column's whole face-up run"


def _refused_at_target(position: Position, card: int, target: int) -> str | None:
    if target == TO_FOUNDATION:
        if card in position.foundation:
            return f"{NAMES[card]} is already on its foundation"
        if card >= 4 and card - 4 not in position.foundation:
            return foundation_order(card)
    elif card >= 48:
        if target == TO_SECOND_PARENT:
            return "this action is never used"
        if all(position.face_up):
            return "no column is empty"
    elif not any(run[-1:] == [parent_of(card, target)] for run in position.face_up):
        return f"{NAMES[parent_of(card, target)]} is not the top card of a column"
    return None
