"""Golf with lists of card names. Slow and plain, and shares no code with the engine."""

RANKS = "A23456789TJQK"


class Golf:
    last_action = "draw"

    def __init__(self, deal, wrap=False, queens_on_kings=True, thoughtful=False):
        cards = deal.split()
        self.columns = [cards[at : at + 5] for at in range(0, 35, 5)]
        self.waste, self.stock = [cards[35]], cards[36:]
        self.wrap, self.queens_on_kings, self.thoughtful = wrap, queens_on_kings, thoughtful

    def fits(self, card):
        top = self.waste[-1][0]
        if top == "K" and not self.queens_on_kings:
            return False
        ladder = RANKS + "A" * self.wrap
        return top + card[0] in ladder or card[0] + top in ladder

    def moves(self):
        plays = {f"{cards[-1]}>W" for cards in self.columns if cards and self.fits(cards[-1])}
        return plays | ({"draw"} if self.stock else set())

    @property
    def won(self):
        return not any(self.columns)

    @property
    def over(self):
        return self.won or not self.moves()

    def legal(self):
        return {"draw"} if self.over else self.moves()

    def scores(self):
        return {"progress": 1 - sum(map(len, self.columns)) / 35}

    def play(self, move):
        if move == "draw":
            self.waste.append(self.stock.pop(0))
        else:
            self.waste.append(next(cards for cards in self.columns if move[:2] in cards).pop())
