"""Action `12 * (9 * source + other) + cards - 1`, where `other` skips the source; then `deal`."""

from solitaire_envs.compiled import inlined

LONGEST_RUN = 12  # a run of 13 leaves the table
DEAL = 10 * 9 * LONGEST_RUN


@inlined
def join(source: int, target: int, cards: int) -> int:
    return LONGEST_RUN * (9 * source + target - (target > source)) + cards - 1


@inlined
def split(action: int) -> tuple[int, int, int]:
    """The source, the target and the count of cards of any action but `deal`."""
    pair = action // LONGEST_RUN
    source, other = pair // 9, pair % 9
    return source, other + (other >= source), action - LONGEST_RUN * pair + 1


ACTION_NAMES = (
    *(
        f"c{source}>c{target}:{cards}"
        for source in range(1, 11)
        for target in range(1, 11)
        for cards in range(1, LONGEST_RUN + 1)
        if target != source
    ),
    "deal",
)
