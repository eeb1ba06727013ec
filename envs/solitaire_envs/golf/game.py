"""Golf's options, and its parts gathered for the adapters."""

from dataclasses import dataclass, field

import numpy as np

from solitaire_envs.arrays import Words
from solitaire_envs.game import FORMAT, Game, Kernels
from solitaire_envs.game.positions import BoardForm, Line, Piles, Stack
from solitaire_envs.game.rules import THOUGHTFUL
from solitaire_envs.golf import explain, rules
from solitaire_envs.golf import state as words
from solitaire_envs.golf.actions import ACTION_NAMES
from solitaire_envs.golf.card_view import CARD_VIEW
from solitaire_envs.golf.deals import FORMATS
from solitaire_envs.golf.observation import LAYOUT, observe
from solitaire_envs.golf.planning import PLANNING
from solitaire_envs.golf.scene import scene_of
from solitaire_envs.golf.validity import is_valid
from solitaire_envs.render.scene import Scene
from solitaire_envs.support.checks import flag


@dataclass(frozen=True)
class Golf(Game):
    wrap: bool = field(default=False, metadata={"label": "Aces and kings are neighbours"})
    queens_on_kings: bool = field(default=True, metadata={"label": "A queen may go onto a king"})
    thoughtful: bool = field(default=False, metadata=THOUGHTFUL)

    layout = LAYOUT
    kernels = Kernels(rules.start, rules.play, observe, rules.score)
    planning = PLANNING
    is_valid = staticmethod(is_valid)
    card_view = CARD_VIEW
    action_names = ACTION_NAMES
    notation = "7H>W moves the 7H onto the waste. A draw is `draw`."
    deal_formats = FORMATS

    def __post_init__(self) -> None:
        for name in ("wrap", "queens_on_kings", "thoughtful"):
            object.__setattr__(self, name, flag(name, getattr(self, name)))
        if self.wrap and not self.queens_on_kings:
            raise ValueError(
                "wrap=True lets aces onto kings, and queens_on_kings=False lets nothing onto them; "
                "choose one"
            )

    def blank_state(self) -> Words:
        state = np.zeros(words.SIZE, np.int64)
        state[FORMAT] = words.VERSION
        state[words.WRAP : words.WASTE] = self._option_words()
        return state

    def _option_words(self) -> list[int]:
        return [self.wrap, self.queens_on_kings, self.thoughtful]

    def check_position(self, state: Words) -> None:
        if state[words.WRAP : words.WASTE].tolist() != self._option_words():
            raise ValueError(f"the state was made under other options than {self}")
        words.check(state)

    @property
    def board_form(self) -> BoardForm:
        return BoardForm(
            Line("column"),
            7,
            (
                Line("waste", "first", is_heap=True, aliases=("foundation", "foundations")),
                Line("stock", "last"),
            ),
            "stock",
        )

    def piles_of(self, state: Words) -> Piles:
        position = words.Position.of(state)
        named = {
            "waste": Stack(position.waste),
            "stock": Stack(position.stock, len(position.stock)),
        }
        return Piles([Stack(column) for column in position.columns], named, {})

    def place_piles(self, piles: Piles, state: Words) -> None:
        waste, stock = (list(piles.named[name].cards) for name in ("waste", "stock"))
        words.Position([column.up for column in piles.columns], waste, stock).write(state)

    def scene(self, state: Words, last_action: int | None = None) -> Scene:
        return scene_of(state, last_action)

    @property
    def rules_text(self) -> str:
        return explain.rules_text(self.wrap, self.queens_on_kings, self.thoughtful)

    def why_illegal(self, state: Words, action: int) -> str:
        return explain.why_illegal(state, action)

    def why_no_action(self, source: str, target: str) -> str | None:
        return explain.why_no_action(source, target)

    @property
    def shows_hidden_cards(self) -> bool:
        return self.thoughtful
