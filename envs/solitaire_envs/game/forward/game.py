"""What games with a history of quiet moves share: their options and the ends of their states."""

from abc import abstractmethod
from dataclasses import replace
from typing import Any, ClassVar, Self, cast

import numpy as np

from solitaire_envs.arrays import Words
from solitaire_envs.game import FORMAT, STATUS, Game
from solitaire_envs.game.forward.history import FIRST_FREE_WORD, PATIENCE, QUIET
from solitaire_envs.support.checks import unknown_name, whole_number

DEFAULT_PATIENCE, MOST_PATIENCE = 20, 100
PATIENCE_OPTION = {"label": "Forward moves in a row without progress"}


class ReversibleGame(Game):
    """A subclass is a dataclass with the fields `moves` and `patience`."""

    moves: str
    patience: int
    state_format: ClassVar[int]
    state_size: ClassVar[int]
    """Words in a state, without the history."""

    def __post_init__(self) -> None:
        if self.moves not in ("table", "forward"):
            raise ValueError(unknown_name("moves", self.moves, ("table", "forward")))
        patience = whole_number("patience", self.patience, 1, MOST_PATIENCE)
        object.__setattr__(self, "patience", patience)

    @abstractmethod
    def option_words(self) -> list[int]:
        """The game's own options, as they follow the history's words in a state."""

    @abstractmethod
    def check_cards(self, state: Words) -> None:
        """Raise a ValueError that names the first thing wrong with the cards of a state."""

    def _repetition_rule(self, progress: str) -> str:
        return (
            f"A move makes progress if {progress}. Any other move must not repeat a position "
            f"reached since the last progress, and at most {self.patience} such moves may be made "
            "in a row."
        )

    def blank_state(self) -> Words:
        patience, options = self.patience if self.moves == "forward" else 0, self.option_words()
        state = np.zeros(self.state_size + patience, np.int64)
        state[FORMAT], state[PATIENCE] = self.state_format, patience
        state[FIRST_FREE_WORD : FIRST_FREE_WORD + len(options)] = options
        return state

    def check_position(self, state: Words) -> None:
        options = [PATIENCE, *range(FIRST_FREE_WORD, FIRST_FREE_WORD + len(self.option_words()))]
        if (state[options] != self.blank_state()[options]).any():
            raise ValueError(f"the state was made under other options than {self}")
        quiet = state[QUIET]
        if not 0 <= quiet <= state[PATIENCE] or state[self.state_size : len(state) - quiet].any():
            raise ValueError(f"the state's history does not hold the {quiet} moves that it counts")
        self.check_cards(state)

    @property
    def table_rules(self) -> Self:
        return cast(Self, replace(cast(Any, self), moves="table"))

    @property
    def forward_rules(self) -> Self:
        return cast(Self, replace(cast(Any, self), moves="forward"))

    def adopt(self, state: Words) -> Words:
        adopted = self.blank_state()
        if state[PATIENCE] == adopted[PATIENCE]:
            return state.copy()
        adopted[STATUS] = state[STATUS]
        adopted[FIRST_FREE_WORD : self.state_size] = state[FIRST_FREE_WORD : self.state_size]
        return adopted
