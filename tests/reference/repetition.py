"""Forward moves, by playing each move on a copy and comparing whole positions."""

import copy


class Repetition:
    """A subclass has `candidates`, `apply`, `position`, `is_progress`, `won` and `last_action`."""

    def begin(self, moves, patience):
        self.forward, self.patience, self.earlier = moves == "forward", patience, []

    def allows(self, move):
        if not self.forward or self.is_progress(move):
            return True
        twin = copy.copy(self)
        twin.columns = [list(cards) for cards in self.columns]
        twin.apply(move)
        return len(self.earlier) < self.patience and twin.position() not in self.earlier

    def moves(self):
        return set(filter(self.allows, self.candidates()))

    @property
    def over(self):
        return self.won or not self.moves()

    def legal(self):
        return (not self.won and self.moves()) or {self.last_action}

    def play(self, move):
        self.earlier = [] if self.is_progress(move) else [*self.earlier, self.position()]
        self.apply(move)
