"""Running a solver's searches: within one budget, in growing memory, and open to Ctrl-C."""

from typing import Protocol

from solitaire_agents.kit import OnProgress, Outcome

MOST_BYTES = 1 << 31
"""What one search's positions may take. Past that, the verdict is `unknown`."""
SEARCHING, SOLVED, EXHAUSTED, INCOMPLETE = range(4)
"""How a search stands. An incomplete one has ended, but had to leave some moves untried."""
_SLICE = 1 << 17  # positions between looks at Ctrl-C


class Search(Protocol):
    """One attempt at one position, which can be stopped and carried on."""

    most_positions: int

    def make_room(self, visited: int, most: int) -> int:
        """Grow, and give the number of positions that now fit."""

    def advance(self, stop: int) -> tuple[int, int]:
        """Search until it ends or has visited `stop` positions. Gives (standing, positions)."""

    def winning_line(self) -> list[int] | None:
        """The actions of a solved search; None if they cannot be played after all."""


class Driver:
    def __init__(self, budget: int, on_progress: OnProgress | None) -> None:
        self.budget, self.spent, self._on_progress = budget, 0, on_progress

    @property
    def left(self) -> int:
        return self.budget - self.spent

    def spend(self, positions: int) -> None:
        self.spent = min(self.budget, self.spent + positions)
        if self._on_progress:
            self._on_progress(self.spent, self.budget)

    def run(self, search: Search, share: int) -> Outcome:
        """Spend up to `share` positions on a search. The outcome counts all spent so far."""
        most = min(share, self.left, search.most_positions)
        standing, visited, room = SEARCHING, 0, 0
        while standing == SEARCHING and visited < most:
            if visited >= room:
                room = search.make_room(visited, most)
            before = visited
            standing, visited = search.advance(min(most, room, visited + _SLICE))
            self.spend(min(visited, most) - before)
        if standing == SOLVED and (line := search.winning_line()) is not None:
            return Outcome("winnable", line, self.spent)
        return Outcome("unwinnable" if standing == EXHAUSTED else "unknown", [], self.spent)
