"""Klondike's options, and its parts gathered for the adapters."""

from dataclasses import dataclass, replace

import numpy as np

from solitaire_envs.arrays import Bytes, Words
from solitaire_envs.checks import flag, is_integer, unknown_name, whole_number
from solitaire_envs.game import FORMAT, STATUS, Game, Kernels
from solitaire_envs.klondike import rules
from solitaire_envs.klondike import state as words
from solitaire_envs.klondike.actions import ACTION_NAMES, DRAW, TO_FOUNDATION
from solitaire_envs.klondike.explain import why_illegal
from solitaire_envs.klondike.observation import LAYOUT, MOST_PASSES, observe, position_of
from solitaire_envs.klondike.scene import scene_of
from solitaire_envs.klondike.state import Position
from solitaire_envs.render.scene import Scene


@dataclass(frozen=True)
class Klondike(Game):
    draw: int = 3
    passes: int | None = None
    moves: str = "table"
    thoughtful: bool = False

    layout = LAYOUT
    kernels = Kernels(rules.start, rules.play, observe, rules.score)
    action_names = ACTION_NAMES
    score_names = rules.SCORE_NAMES

    def __post_init__(self) -> None:
        if not is_integer(self.draw) or self.draw not in (1, 3):
            raise ValueError(f"draw must be 1 or 3, not {self.draw!r}")
        if self.moves not in ("table", "forward"):
            raise ValueError(unknown_name("moves", self.moves, ("table", "forward")))
        # NumPy scalars become plain ones, so that options can be written as JSON.
        object.__setattr__(self, "draw", int(self.draw))
        object.__setattr__(self, "thoughtful", flag("thoughtful", self.thoughtful))
        if self.passes is not None:
            passes = whole_number("passes (None for unlimited)", self.passes, 1, MOST_PASSES)
            object.__setattr__(self, "passes", passes)

    def blank_state(self) -> Words:
        state = np.zeros(words.SIZE, np.int64)
        state[FORMAT] = words.VERSION
        state[STATUS + 1 : words.TURNOVERS] = self._option_words()
        return state

    def _option_words(self) -> list[int]:
        return [self.draw, self.passes or 0, self.moves == "forward", self.thoughtful]

    def state_of(self, position: Position) -> Words:
        """The validated state of a position built by hand."""
        state = self.blank_state()
        position.write(state)
        return self.check_state(state)

    def check_position(self, state: Words) -> None:
        if state[STATUS + 1 : words.TURNOVERS].tolist() != self._option_words():
            raise ValueError(f"the state was made under other options than {self}")
        words.check(state)

    def fill_state(self, observation: Bytes, rng: np.random.Generator, state: Words) -> None:
        position_of(observation, rng, self.passes).write(state)

    def scene(self, state: Words, last_action: int | None = None) -> Scene:
        return scene_of(state, last_action)

    def why_illegal(self, state: Words, action: int) -> str:
        return why_illegal(state, action)

    @property
    def shows_hidden_cards(self) -> bool:
        return self.thoughtful

    @property
    def table_rules(self) -> "Klondike":
        return replace(self, moves="table")

    @property
    def forward_rules(self) -> "Klondike":
        return replace(self, moves="forward")

    def adopt(self, state: Words) -> Words:
        adopted = state.copy()
        adopted[STATUS + 1 : words.TURNOVERS] = self._option_words()
        if self.thoughtful or (self.moves == "forward" and self.passes is None):
            adopted[words.UNSEEN] = 0
        return adopted

    def table_moves(self, state: Words, action: int) -> list[int]:
        if self.moves == "table" or action == DRAW:
            return [action]
        card, target = divmod(action, 3)
        values = state.tolist()
        size, drawn = values[words.TALON_SIZE], values[words.WASTE_SIZE]
        talon = values[words.TALON : words.TALON + size]
        if card in talon:
            for draws in range(2 * size + 2):
                if drawn == talon.index(card) + 1:
                    return [DRAW] * draws + [action]
                drawn = min(size, drawn + self.draw) if drawn < size else 0
            raise ValueError(f"{ACTION_NAMES[action]} is illegal: no draw brings the card up")
        runs = values[words.RUNS : words.RUNS + 7]
        riders = sum(run & ((1 << card) - 1) for run in runs if run >> card & 1)
        if target == TO_FOUNDATION and riders:
            # The twin is the first parent exactly when the card is the second: a heart or spade.
            return [3 * (riders.bit_length() - 1) + (1 if card & 2 else 2), action]
        return [action]
