import numpy as np
import pytest

from solitaire_envs import deal_cards, deal_text
from tests.support import make

PINNED = {
    0: "QH TC 3C JC 4H 7C QC 3D 4S AC 3H 2H 9H 2S KH TH 8H AD 8C 2C",
    1: "5S 3C 5C 9D 6C JS 6S 5H QS 3H 5D 7D AH 4H TC 8H 9C 8D AD 4D",
    17: "KD JD TH 8S 3H KC 4S TC KS 5C 5S 3S 5H 6H 7C 7H 9D JS 2C TS",
    2**32: "7H 8D 4C 3S 6C TS 8C KH KS 8H JD QD 4S KC QH 4H AD 7C 4D 2S",
    2**63 - 1: "2C 3H 9D 7H 6H 9H AD 3D QH TD 8C AH KC 3S 6C TS 4H 5S 9C KD",
}


def documented_deal(number):
    """The generator as docs/deals.md gives it."""
    cards, state = list(range(52)), number
    for place in range(51, 0, -1):
        z = state = (state + 0x9E3779B97F4A7C15) % 2**64
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
        other = (z ^ z >> 31) % (place + 1)
        cards[place], cards[other] = cards[other], cards[place]
    return cards


@pytest.mark.parametrize("number", PINNED)
def test_deal_numbers_never_change(number):
    assert deal_text(number).startswith(PINNED[number])
    assert deal_cards(number).tolist() == documented_deal(number)


def test_a_seeds_deals_never_change():
    env = make("Klondike-v0")
    assert [env.reset(seed=0)[1]["deal"], env.reset()[1]["deal"]] == [
        7501042603013480,
        3011387833130517,
    ]


@pytest.mark.parametrize("first", [0, 2**32])
def test_deals_are_uniform(first):
    decks = np.array([deal_cards(first + number) for number in range(26_000)], int)
    by_place = np.bincount((decks + 52 * np.arange(52)).ravel())
    successive = np.bincount(decks[:-1, 51] * 52 + decks[1:, 51], minlength=52 * 52)
    for counts in (by_place, successive):
        chi_square = ((counts - counts.mean()) ** 2).sum() / counts.mean()
        assert abs(chi_square - 52 * 51) < 4 * (2 * 52 * 52) ** 0.5


def test_many_deals_are_the_documented_ones():
    for number in np.random.default_rng(0).integers(2**63, size=2000).tolist():
        assert list(deal_cards(number)) == documented_deal(number)
