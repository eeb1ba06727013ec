"""Other programs' shuffles. Each gives the pack in the order in which it is dealt."""

import random


def microsoft_pack(number: int) -> list[int]:
    seed, pack, dealt = number, list(range(52)), []
    while pack:
        seed = (214013 * seed + 2531011) % 2**32
        draw = seed >> 16
        draw = draw & 0x7FFF if number < 2**31 else draw | 0x8000 if number < 2**32 else draw + 1
        place = draw % len(pack)
        dealt.append(pack[place])
        pack[place] = pack[-1]
        pack.pop()
    return dealt


def pysol_pack(number: int) -> list[int]:
    """PySolFC's first 32,000 games are Microsoft's, and the rest come from a Mersenne Twister."""
    if number <= 32_000:
        return microsoft_pack(number)
    rng, pack = (
        random.Random(number),
        [4 * rank + suit for suit in (0, 3, 2, 1) for rank in range(13)],
    )
    for place in range(51, 0, -1):
        other = int(rng.random() * (place + 1))
        pack[place], pack[other] = pack[other], pack[place]
    return pack[::-1]
