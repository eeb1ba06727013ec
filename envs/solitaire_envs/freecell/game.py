"""FreeCell's options, and its parts gathered for the adapters."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from solitaire_envs.arrays import Words
from solitaire_envs.freecell import explain, observation, rules, runs
from solitaire_envs.freecell.actions import ACTION_NAMES
from solitaire_envs.freecell.card_view import CARD_VIEW
from solitaire_envs.freecell.deals import FORMATS, microsoft_deal
from solitaire_envs.freecell.scene import scene_of
from solitaire_envs.freecell.state import MOST_DEALT, SIZE, VERSION, Position, check
from solitaire_envs.freecell.validity import is_valid
from solitaire_envs.game import MOVES, Kernels, Planning
from solitaire_envs.game.filling import alternating_from
from solitaire_envs.game.forward.game import DEFAULT_PATIENCE, PATIENCE_OPTION, ReversibleGame
from solitaire_envs.game.positions import BoardForm, Line, Piles, Stack
from solitaire_envs.game.wording import alternating_colours
from solitaire_envs.render.scene import Scene
from solitaire_envs.support.checks import whole_number


@dataclass(frozen=True)
class FreeCell(ReversibleGame):
    cells: int = field(default=4, metadata={"label": "Free cells"})
    moves: str = field(default="table", metadata=MOVES)
    patience: int = field(default=DEFAULT_PATIENCE, metadata=PATIENCE_OPTION)

    layout = observation.LAYOUT
    kernels = Kernels(rules.start, rules.play, observation.observe, rules.score)
    planning = Planning(
        rules.legal,
        rules.key,
        3,
        observation.unpack,
        observation.resample,
        observation.unseen,
        runs.expand,
    )
    is_valid = staticmethod(is_valid)
    card_view = CARD_VIEW
    action_names = ACTION_NAMES
    notation = (
        "7H>8S moves the 7H onto the 8S. 7H>F moves it to its foundation, 7H>C to a free cell, "
        "and 7H>E to an empty column."
    )
    step_limit = 2500
    state_format, state_size = VERSION, SIZE
    deal_formats = FORMATS

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "cells", whole_number("cells", self.cells, 0, 4))

    def option_words(self) -> list[int]:
        return [self.cells]

    def check_cards(self, state: Words) -> None:
        check(state)

    def named_deal(self, text: str) -> tuple[str, Sequence[int]] | None:
        return microsoft_deal(text)

    @property
    def board_form(self) -> BoardForm:
        column = Line("column", choose=alternating_from(MOST_DEALT - 1))
        cells = Line("cells", aliases=("freecell", "freecells", "fc"))
        return BoardForm(column, 8, (cells, Line("foundations", tops=True)))

    def piles_of(self, state: Words) -> Piles:
        columns, cells, foundation = Position.of(state)
        named = {"cells": Stack(cells), "foundations": Stack(foundation)}
        return Piles([Stack(cards) for cards in columns], named, {})

    def place_piles(self, piles: Piles, state: Words) -> None:
        cells, foundation = (list(piles.named[name].cards) for name in ("cells", "foundations"))
        Position([list(column.cards) for column in piles.columns], cells, foundation).write(state)

    def scene(self, state: Words, last_action: int | None = None) -> Scene:
        return scene_of(state, last_action)

    @property
    def rules_text(self) -> str:
        return explain.rules_text(
            self.cells, self.moves == "forward" and self._repetition_rule(explain.PROGRESS)
        )

    def why_illegal(self, state: Words, action: int) -> str:
        return explain.why_illegal(state, action)

    def why_no_action(self, source: str, target: str) -> str | None:
        return alternating_colours(source, target)

    def run_moves(self, state: Words) -> dict[int, list[int]]:
        if self.moves == "forward" or not self.planning:
            return {}
        forward = self.forward_rules
        state = forward.adopt(state)
        actions = forward.observe(state)[1].nonzero()[0].tolist()
        lines = {action: forward.table_moves(state, action) for action in actions}
        return {action: line for action, line in lines.items() if len(line) > 1}

    def table_moves(self, state: Words, action: int) -> list[int]:
        return runs.expand_line(state, np.array([action], np.int64))
