"""Action `4 * lower card + the higher card's suit`, then the four kings, then `draw`."""

from solitaire_envs.cards import NAMES
from solitaire_envs.compiled import inlined

KINGS, DRAW = 96, 100
FIRST_KING = 48


@inlined
def removed_by(action: int) -> int:
    """The set of cards that an action other than `draw` takes off the table."""
    if action >= KINGS:
        return 1 << (FIRST_KING + action - KINGS)
    return (1 << (action >> 2)) | (1 << (44 - 4 * (action >> 4) + (action & 3)))


def cards_of(action: int) -> tuple[int, ...]:
    """The same cards, lower first, for code that should not wait for a compiler."""
    if action >= KINGS:
        return (FIRST_KING + action - KINGS,)
    low, suit = divmod(action, 4)
    return low, 4 * (11 - low // 4) + suit


ACTION_NAMES = (
    *("+".join(NAMES[card] for card in cards_of(action)) for action in range(KINGS)),
    *(f"{name}>F" for name in NAMES[FIRST_KING:]),
    "draw",
)
