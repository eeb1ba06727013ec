"""An action for each card and target, target by target, and then `stop`."""

from solitaire_envs.cards import NAMES
from solitaire_envs.compiled import inlined

TO_FOUNDATION, TO_CELL, TO_EMPTY, TO_FIRST_PARENT, TO_SECOND_PARENT = range(5)
# Kings have no parents, so the last two targets have 48 actions each.
FIRST_ACTIONS = (0, 52, 104, 156, 204)
STOP = 252


@inlined
def split(action: int) -> tuple[int, int]:
    """The card and the target of any action but `stop`."""
    spaced = action + 4 * (action >= FIRST_ACTIONS[TO_SECOND_PARENT])
    return spaced % 52, spaced // 52


@inlined
def parent_of(card: int, target: int) -> int:
    """The card that a move to a parent lands on. Parents go in suit order."""
    black = (card ^ (card >> 1) ^ 1) & 1
    return (card | 3) + 1 + (black if target == TO_FIRST_PARENT else 3 - black)


def _parent_names(suits: str) -> list[str]:
    """`suits` has the parent's suit for a club, a diamond, a heart and a spade."""
    return [f"{NAMES[card]}>{NAMES[card + 4][0]}{suits[card % 4]}" for card in range(48)]


ACTION_NAMES = (
    *(f"{name}>{target}" for target in "FCE" for name in NAMES),
    *_parent_names("DCCD"),
    *_parent_names("HSSH"),
    "stop",
)
