"""FreeCell with lists of card names. Slow and plain, and shares no code with the engine."""

from itertools import pairwise

from tests.reference.repetition import Repetition


def rank(card):
    return "A23456789TJQK".index(card[0])


def fits(card, under):
    return rank(under) == rank(card) + 1 and (card[1] in "DH") != (under[1] in "DH")


class FreeCell(Repetition):
    last_action = "stop"

    def __init__(self, deal, cells=4, moves="table", patience=20):
        cards = iter(deal.split())
        self.columns = [[next(cards) for _ in range(7 - column // 4)] for column in range(8)]
        self.room, self.cells, self.home = cells, frozenset(), frozenset()
        self.begin(moves, patience)

    def runs(self):
        """Each run that could move, and whether it is a whole column."""
        yield from (([card], False) for card in self.cells)
        for cards in self.columns:
            for at in range(len(cards)):
                run = cards[at:]
                if all(fits(b, a) for a, b in pairwise(run)) and (self.forward or len(run) == 1):
                    yield run, at == 0

    def candidates(self):
        free, empty = self.room - len(self.cells), self.columns.count([])
        for run, whole in self.runs():
            card = run[0]
            if len(run) == 1 and rank(card) == sum(c[1] == card[1] for c in self.home):
                yield f"{card}>F"
            if len(run) == 1 and free and card not in self.cells:
                yield f"{card}>C"
            if empty and not whole and len(run) <= (free + 1) * 2 ** (empty - 1):
                yield f"{card}>E"
            if len(run) <= (free + 1) * 2**empty:
                yield from (f"{card}>{c[-1]}" for c in self.columns if c and fits(card, c[-1]))

    def position(self):
        return self.cells, sorted(map(tuple, self.columns))

    def is_progress(self, move):
        lies_on = {b: a for cards in self.columns for a, b in pairwise(cards)}
        card = move[:2]
        return move.endswith("F") or (card in lies_on and not fits(card, lies_on[card]))

    def apply(self, move):
        card, target = move.split(">")
        source = next((cards for cards in self.columns if card in cards), [card])
        landing = next((c for c in self.columns if (target in c if len(target) > 1 else not c)), [])
        run = source[source.index(card) :]
        del source[-len(run) :]
        self.cells = self.cells | {card} if target == "C" else self.cells - {card}
        if target == "F":
            self.home = self.home | {card}
        elif target != "C":
            landing += run

    @property
    def won(self):
        return len(self.home) == 52

    def scores(self):
        return {"progress": len(self.home) / 52}
