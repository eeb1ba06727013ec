"""Pyramid's options, and its parts gathered for the adapters."""

from dataclasses import dataclass, field

import numpy as np

from solitaire_envs.arrays import Words
from solitaire_envs.game import FORMAT, Game, Kernels
from solitaire_envs.game.positions import GAP, BoardForm, Line, Piles, Stack
from solitaire_envs.game.rules import PASSES, THOUGHTFUL
from solitaire_envs.pyramid import explain, rules
from solitaire_envs.pyramid import state as words
from solitaire_envs.pyramid.actions import ACTION_NAMES
from solitaire_envs.pyramid.card_view import CARD_VIEW
from solitaire_envs.pyramid.deals import FORMATS
from solitaire_envs.pyramid.observation import LAYOUT, observe
from solitaire_envs.pyramid.planning import PLANNING
from solitaire_envs.pyramid.removed import choose_removed
from solitaire_envs.pyramid.scene import scene_of
from solitaire_envs.pyramid.validity import is_valid
from solitaire_envs.render.scene import Scene
from solitaire_envs.support.checks import flag, whole_number


@dataclass(frozen=True)
class Pyramid(Game):
    passes: int | None = field(default=3, metadata=PASSES)
    clear_all: bool = field(
        default=False, metadata={"label": "The stock and waste must be cleared too"}
    )
    thoughtful: bool = field(default=False, metadata=THOUGHTFUL)

    layout = LAYOUT
    kernels = Kernels(rules.start, rules.play, observe, rules.score)
    planning = PLANNING
    is_valid = staticmethod(is_valid)
    card_view = CARD_VIEW
    action_names = ACTION_NAMES
    notation = "6H+7C removes that pair, and KS>F removes a king. A draw is `draw`."
    deal_formats = FORMATS

    def __post_init__(self) -> None:
        for name in ("clear_all", "thoughtful"):
            object.__setattr__(self, name, flag(name, getattr(self, name)))
        if self.passes is not None:
            passes = whole_number("passes (None for unlimited)", self.passes, 1, words.MOST_PASSES)
            object.__setattr__(self, "passes", passes)

    def blank_state(self) -> Words:
        state = np.zeros(words.SIZE, np.int64)
        state[FORMAT] = words.VERSION
        state[words.PASSES : words.PASSES_LEFT] = self._option_words()
        return state

    def _option_words(self) -> list[int]:
        return [self.passes or 0, self.clear_all, self.thoughtful]

    def check_position(self, state: Words) -> None:
        if state[words.PASSES : words.PASSES_LEFT].tolist() != self._option_words():
            raise ValueError(f"the state was made under other options than {self}")
        words.check(state)

    @property
    def board_form(self) -> BoardForm:
        gone = Line("foundation", is_heap=True, aliases=("gone", "removed"), choose=choose_removed)
        others = Line("waste"), Line("stock", "last"), gone
        counts = ("passes left",) if self.passes else ()
        return BoardForm(Line("row", marks=(GAP,)), 7, others, "foundation", counts)

    def piles_of(self, state: Words) -> Piles:
        position = words.Position.of(state)
        places = [GAP if card is None else card for card in position.pyramid]
        rows = [Stack(places[words.first_place(row) :][: row + 1]) for row in range(7)]
        named = {
            "waste": Stack(position.waste),
            "stock": Stack(position.stock, position.unseen_stock),
            "foundation": Stack(position.foundation),
        }
        return Piles(rows, named, {"passes left": position.passes_left} if self.passes else {})

    def place_piles(self, piles: Piles, state: Words) -> None:
        places: list[int | None] = []
        for size, row in enumerate(piles.columns, 1):
            if len(row.cards) not in (0, size):
                raise ValueError(f"row {size} has {len(row.cards)} places: write -- for each gap")
            places += [None if card == GAP else card for card in row.cards] or [None] * size
        waste, stock, gone = (piles.named[name] for name in ("waste", "stock", "foundation"))
        unseen = 0 if self.thoughtful else min(stock.hidden, max(0, len(stock.cards) - 1))
        passes = piles.counts.get("passes left", self.passes or 0)
        words.Position(places, waste.up, list(stock.cards), gone.up, unseen, passes).write(state)

    def scene(self, state: Words, last_action: int | None = None) -> Scene:
        return scene_of(state, last_action)

    @property
    def rules_text(self) -> str:
        return explain.rules_text(self.passes, self.clear_all, self.thoughtful)

    def move_text(self, state: Words, action: int) -> str:
        return explain.move_text(state, action) or super().move_text(state, action)

    def why_illegal(self, state: Words, action: int) -> str:
        return explain.why_illegal(state, action)

    def why_no_action(self, source: str, target: str) -> str | None:
        return explain.why_no_action(source, target)

    @property
    def shows_hidden_cards(self) -> bool:
        return self.thoughtful
