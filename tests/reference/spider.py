"""Spider with lists of card names. Slow and plain, and shares no code with the engine."""

import re
from itertools import pairwise

from tests.reference.repetition import Repetition


def rank(card):
    return "A23456789TJQK".index(card[0])


def linked(under, card):
    return rank(under) == rank(card) + 1 and under[1] == card[1]


def is_run(cards):
    return all(linked(*pair) for pair in pairwise(cards))


class Spider(Repetition):
    last_action = "deal"

    def __init__(self, deal, suits=4, relaxed=False, moves="table", thoughtful=False, patience=20):
        cards = iter(deal.split())
        self.down = [[next(cards) for _ in range(6 if n < 4 else 5)] for n in range(10)]
        self.columns = [[pile.pop()] for pile in self.down]
        self.stock, self.relaxed, self.runs, self.made = list(cards), relaxed, 0, 0
        self.begin(moves, patience)

    def candidates(self):
        empty = [n for n, cards in enumerate(self.columns) if not cards]
        for source, cards in enumerate(self.columns):
            for size in range(1, len(cards) + 1):
                if not is_run(cards[-size:]):
                    break
                head = rank(cards[-size])
                targets = [n for n, c in enumerate(self.columns) if c and rank(c[-1]) == head + 1]
                if not self.forward:
                    targets += empty
                elif size < len(cards) or self.down[source]:
                    targets += empty[:1]
                yield from (f"c{source + 1}>c{target + 1}:{size}" for target in targets)
        if self.stock and (self.relaxed or not empty):
            yield "deal"

    def parts(self, move):
        source, target, size = map(int, re.findall(r"\d+", move))
        return source - 1, target - 1, size

    def position(self):
        return [tuple(cards) for cards in self.columns]

    def is_progress(self, move):
        if move == "deal":
            return True
        source, target, size = self.parts(move)
        cards = self.columns[source]
        joined = (self.columns[target] + cards[-size:])[-13:]
        if len(joined) == 13 and is_run(joined):
            return True
        if size == len(cards):
            return bool(self.down[source])
        return rank(cards[-size - 1]) != rank(cards[-size]) + 1

    def apply(self, move):
        self.made += 1
        if move == "deal":
            for cards in self.columns:
                cards.append(self.stock.pop(0))
        else:
            source, target, size = self.parts(move)
            self.columns[target] += self.columns[source][-size:]
            del self.columns[source][-size:]
        for cards, down in zip(self.columns, self.down, strict=True):
            if len(cards) >= 13 and is_run(cards[-13:]):
                del cards[-13:]
                self.runs += 1
            if down and not cards:
                cards.append(down.pop())

    @property
    def won(self):
        return self.runs == 8

    def scores(self):
        links = sum(linked(*pair) for cards in self.columns for pair in pairwise(cards))
        built, turned = (links + 13 * self.runs) / 104, 1 - sum(map(len, self.down)) / 44
        return {"progress": (built + turned) / 2, "standard": 500 - self.made + 100 * self.runs}
