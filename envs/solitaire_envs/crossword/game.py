"""Crossword's options, and its parts gathered for the adapters."""

from dataclasses import dataclass, field

import numpy as np

from solitaire_envs.arrays import Bytes, Words
from solitaire_envs.crossword import explain, rules
from solitaire_envs.crossword import state as words
from solitaire_envs.crossword.card_view import CARD_VIEW
from solitaire_envs.crossword.grid import ACTION_NAMES
from solitaire_envs.crossword.observation import LAYOUT, observe, position_of
from solitaire_envs.crossword.planning import PLANNING
from solitaire_envs.crossword.scene import scene_of
from solitaire_envs.crossword.validity import is_valid
from solitaire_envs.game import FORMAT, Game, Kernels
from solitaire_envs.game.positions import BLANK, GAP, BoardForm, Line, Piles, Stack
from solitaire_envs.render.scene import Scene
from solitaire_envs.support.checks import flag


@dataclass(frozen=True)
class Crossword(Game):
    reserve: bool = field(default=True, metadata={"label": "Face cards form a reserve"})
    spaced_faces: bool = field(
        default=False, metadata={"label": "Reserve cards may not share a side"}
    )
    leftovers: bool = field(
        default=False, metadata={"label": "The three cards left over may replace others"}
    )

    layout = LAYOUT
    kernels = Kernels(rules.start, rules.play, observe, rules.score)
    planning = PLANNING
    is_valid = staticmethod(is_valid)
    card_view = CARD_VIEW
    action_names = ACTION_NAMES
    notation = (
        "The cell c4 is the third from the left in row 4. S>c4 puts the stock's card there, and "
        "R>c4 a reserve card. -- is an empty cell, and ## a reserve card."
    )

    def __post_init__(self) -> None:
        for name in ("reserve", "spaced_faces", "leftovers"):
            object.__setattr__(self, name, flag(name, getattr(self, name)))
        if self.spaced_faces and not self.reserve:
            raise ValueError("spaced_faces=True contradicts reserve=False: no reserve to space")

    def blank_state(self) -> Words:
        state = np.zeros(words.SIZE, np.int64)
        state[FORMAT] = words.VERSION
        state[words.RESERVE : words.STOCK_SIZE] = self._option_words()
        return state

    def _option_words(self) -> list[int]:
        return [self.reserve, self.spaced_faces, self.leftovers]

    def check_position(self, state: Words) -> None:
        if state[words.RESERVE : words.STOCK_SIZE].tolist() != self._option_words():
            raise ValueError(f"the state was made under other options than {self}")
        words.check(state)

    def fill_state(self, observation: Bytes, rng: np.random.Generator, state: Words) -> None:
        position_of(observation, rng).write(state)

    @property
    def board_form(self) -> BoardForm:
        stock = Line("stock", "last")
        others = (stock, Line("covered")) if self.leftovers else (stock,)
        row, deck = Line("row", marks=(GAP, BLANK)), tuple(range(40 if self.reserve else 52))
        return BoardForm(row, 7, others, "stock", ("reserve",) if self.reserve else (), deck)

    def piles_of(self, state: Words) -> Piles:
        position = words.Position.of(state)
        grid = dict.fromkeys(position.face_down, BLANK) | position.face_up
        rows = [Stack([grid.get(7 * row + at, GAP) for at in range(7)]) for row in range(7)]
        covered = set(self.board_form.deck or ()) - {*grid.values(), *position.stock}
        stock = Stack(position.stock, max(0, len(position.stock) - 1))
        named = {"stock": stock, "covered": Stack(sorted(covered))}
        return Piles(rows, named, {"reserve": position.reserve} if self.reserve else {})

    def place_piles(self, piles: Piles, state: Words) -> None:
        for number, row in enumerate(piles.columns, 1):
            if len(row.cards) not in (0, 7):
                raise ValueError(f"row {number} has {len(row.cards)} cells: write -- for each gap")
        grid = dict(enumerate(card for row in piles.columns for card in row.cards or [GAP] * 7))
        face_up = {cell: card for cell, card in grid.items() if card >= 0}
        face_down = {cell for cell, card in grid.items() if card == BLANK}
        reserve = piles.counts.get("reserve", (12 if self.reserve else 0) - len(face_down))
        words.Position(face_up, face_down, list(piles.named["stock"].cards), reserve).write(state)

    def scene(self, state: Words, last_action: int | None = None) -> Scene:
        return scene_of(state, last_action)

    @property
    def rules_text(self) -> str:
        return explain.rules_text(self.reserve, self.spaced_faces, self.leftovers)

    def move_text(self, state: Words, action: int) -> str:
        return explain.move_text(state, action)

    def why_illegal(self, state: Words, action: int) -> str:
        return explain.why_illegal(state, action)
