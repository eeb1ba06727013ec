"""Other programs' shuffles. Each gives the pack in the order in which it is dealt."""

import random
from collections.abc import Sequence

CLUBS, DIAMONDS, HEARTS, SPADES = range(4)
_PYSOL_SUITS = {
    4: (CLUBS, SPADES, HEARTS, DIAMONDS),
    2: (SPADES, SPADES, HEARTS, HEARTS),  # PySol has clubs where we have spades
    1: (SPADES,) * 4,
}


def microsoft_pack(number: int, cards: Sequence[int] = range(52)) -> list[int]:
    seed, pack, dealt = number, list(cards), []
    while pack:
        seed = (214013 * seed + 2531011) % 2**32
        draw = seed >> 16
        draw = draw & 0x7FFF if number < 2**31 else draw | 0x8000 if number < 2**32 else draw + 1
        place = draw % len(pack)
        dealt.append(pack[place])
        pack[place] = pack[-1]
        pack.pop()
    return dealt


def pysol_pack(number: int, deck: Sequence[int]) -> list[int]:
    """PySolFC's first 32,000 games use Microsoft's generator, and the rest a Mersenne Twister."""
    suits = _PYSOL_SUITS[len({card % 4 for card in deck})] * (len(deck) // 52)
    pack = [4 * rank + suit for suit in suits for rank in range(13)]
    if number <= 32_000:
        return microsoft_pack(number, sorted(pack) if len(pack) == 52 else pack)
    rng = random.Random(number)
    for place in range(len(pack) - 1, 0, -1):
        other = int(rng.random() * (place + 1))
        pack[place], pack[other] = pack[other], pack[place]
    return pack[::-1]
