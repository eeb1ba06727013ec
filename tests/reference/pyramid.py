"""Pyramid with a dict of places. Slow and plain, and shares no code with the engine."""

from itertools import combinations

PLACES = [(row, index) for row in range(7) for index in range(row + 1)]


def value(card):
    return "A23456789TJQK".index(card[0]) + 1


def removals(free):
    pairs = combinations(sorted(free, key=value), 2)
    kings = {f"{card}>F" for card in free if value(card) == 13}
    return kings | {f"{low}+{high}" for low, high in pairs if value(low) + value(high) == 13}


class Pyramid:
    last_action = "draw"

    def __init__(self, deal, passes=3, clear_all=False, thoughtful=False):
        cards = deal.split()
        self.pyramid = dict(zip(PLACES, cards, strict=False))
        self.stock, self.waste = cards[28:], []
        self.passes, self.clear_all, self.trip = passes, clear_all, 1
        self.seen = set(cards if thoughtful else cards[:29])

    def uncovered(self):
        return [
            card
            for (row, index), card in self.pyramid.items()
            if (row + 1, index) not in self.pyramid and (row + 1, index + 1) not in self.pyramid
        ]

    def free(self):
        return self.uncovered() + self.stock[:1] + self.waste[-1:]

    def can_draw(self):
        if self.passes is not None:
            return self.stock or (self.waste and self.trip < self.passes)
        talon = self.waste + self.stock
        helps = any(removals(self.uncovered() + talon[at : at + 2]) for at in range(len(talon)))
        return helps or not self.seen.issuperset(talon)

    def moves(self):
        return removals(self.free()) | ({"draw"} if self.can_draw() else set())

    def left(self):
        return len(self.pyramid) + self.clear_all * len(self.stock + self.waste)

    @property
    def won(self):
        return self.left() == 0

    @property
    def over(self):
        return self.won or not self.moves()

    def legal(self):
        return {"draw"} if self.over else self.moves()

    def scores(self):
        return {"progress": 1 - self.left() / (52 if self.clear_all else 28)}

    def play(self, move):
        if move != "draw":
            gone = move.removesuffix(">F").split("+")
            self.pyramid = {at: card for at, card in self.pyramid.items() if card not in gone}
            self.stock = [card for card in self.stock if card not in gone]
            self.waste = [card for card in self.waste if card not in gone]
        elif self.stock:
            self.waste.append(self.stock.pop(0))
        else:
            self.stock, self.waste = self.waste, []
            self.trip += 1
        self.seen.update(self.stock[:1])
