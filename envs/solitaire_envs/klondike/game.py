"""Klondike's options, and its parts gathered for the adapters."""

from dataclasses import dataclass, field, replace

import numpy as np

from solitaire_envs.arrays import Bytes, Words
from solitaire_envs.game import FORMAT, MOVES, STATUS, Game, Kernels
from solitaire_envs.game.filling import alternating_from
from solitaire_envs.game.positions import BoardForm, Line, Piles, Stack
from solitaire_envs.game.rules import PASSES, THOUGHTFUL
from solitaire_envs.klondike import explain, rules
from solitaire_envs.klondike import state as words
from solitaire_envs.klondike.actions import ACTION_NAMES, DRAW
from solitaire_envs.klondike.card_view import CARD_VIEW
from solitaire_envs.klondike.deal_formats import FORMATS
from solitaire_envs.klondike.observation import LAYOUT, MOST_PASSES, observe, position_of
from solitaire_envs.klondike.planning import PLANNING, draws_to, expand
from solitaire_envs.klondike.scene import scene_of
from solitaire_envs.klondike.state import Position
from solitaire_envs.klondike.validity import is_valid
from solitaire_envs.render.scene import Scene
from solitaire_envs.support.checks import flag, is_integer, unknown_name, whole_number


@dataclass(frozen=True)
class Klondike(Game):
    draw: int = field(default=3, metadata={"label": "Cards in a draw", "choices": (1, 3)})
    passes: int | None = field(default=None, metadata=PASSES)
    moves: str = field(default="table", metadata=MOVES)
    thoughtful: bool = field(default=False, metadata=THOUGHTFUL)

    layout = LAYOUT
    kernels = Kernels(rules.start, rules.play, observe, rules.score)
    planning = PLANNING
    deal_formats = FORMATS
    is_valid = staticmethod(is_valid)
    card_view = CARD_VIEW
    action_names = ACTION_NAMES
    notation = (
        "7H>8S moves the 7H, with any cards on it, onto the 8S. AC>F moves a card to its "
        "foundation, and KS>E moves a king to an empty column. A draw is `draw`."
    )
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

    @property
    def board_form(self) -> BoardForm:
        others = Line("waste"), Line("stock", "last"), Line("foundations", tops=True)
        counts = ("passes left",) if self.passes else ()
        column = Line("column", "first", choose=alternating_from(0))
        return BoardForm(column, 7, others, "stock", counts)

    def piles_of(self, state: Words) -> Piles:
        position = Position.of(state)
        columns = zip(position.face_down, position.face_up, strict=True)
        named = {
            "waste": Stack(position.waste),
            "stock": Stack(position.stock, position.unseen_stock),
            "foundations": Stack(position.foundation),
        }
        counts = {"passes left": self.passes - position.turnovers} if self.passes else {}
        return Piles([Stack(down + up, len(down)) for down, up in columns], named, counts)

    def place_piles(self, piles: Piles, state: Words) -> None:
        waste, stock, home = (piles.named[name] for name in ("waste", "stock", "foundations"))
        down, up = [pile.down for pile in piles.columns], [pile.up for pile in piles.columns]
        words.check_runs(down, up)
        turnovers = 0
        if self.passes:
            left = piles.counts.get("passes left", self.passes)
            turnovers = self.passes - whole_number("passes left", left, 1, self.passes)
        unseen = 0 if turnovers or self._knows_the_stock else stock.hidden
        Position(down, up, home.up, waste.up, list(stock.cards), unseen, turnovers).write(state)

    @property
    def _knows_the_stock(self) -> bool:
        return self.thoughtful or (self.moves == "forward" and self.passes is None)

    def scene(self, state: Words, last_action: int | None = None) -> Scene:
        return scene_of(state, last_action)

    @property
    def rules_text(self) -> str:
        return explain.rules_text(self.draw, self.passes, self.moves == "forward", self.thoughtful)

    def move_text(self, state: Words, action: int) -> str:
        return explain.move_text(state, action) or super().move_text(state, action)

    def why_illegal(self, state: Words, action: int) -> str:
        return explain.why_illegal(state, action)

    def why_no_action(self, source: str, target: str) -> str | None:
        return explain.why_no_action(source, target)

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
        if self._knows_the_stock:
            adopted[words.UNSEEN] = 0
        return adopted

    def table_moves(self, state: Words, action: int) -> list[int]:
        if self.moves == "table" or action == DRAW:
            return [action]
        state, moves = self.adopt(state), np.empty(256, np.int64)
        if draws_to(state, action // 3) < 0:
            raise ValueError(f"{ACTION_NAMES[action]} is illegal: no draw brings the card up")
        return moves[: expand(state, int(action), moves)].tolist()  # type: ignore[no-any-return]
