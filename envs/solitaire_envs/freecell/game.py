"""FreeCell's options, and its parts gathered for the adapters."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from solitaire_envs.arrays import Words
from solitaire_envs.freecell import observation, rules, runs
from solitaire_envs.freecell.actions import ACTION_NAMES
from solitaire_envs.freecell.deals import FORMATS, microsoft_deal
from solitaire_envs.freecell.explain import why_illegal
from solitaire_envs.freecell.scene import scene_of
from solitaire_envs.freecell.state import SIZE, VERSION, Position, check
from solitaire_envs.game import MOVES, Kernels, Planning
from solitaire_envs.game.forward.game import DEFAULT_PATIENCE, ReversibleGame
from solitaire_envs.game.positions import BoardForm, Line, Piles, Stack
from solitaire_envs.render.scene import Scene
from solitaire_envs.support.checks import whole_number


@dataclass(frozen=True)
class FreeCell(ReversibleGame):
    cells: int = 4
    moves: str = field(default="table", metadata=MOVES)
    patience: int = DEFAULT_PATIENCE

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
    action_names = ACTION_NAMES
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
        return BoardForm(Line("column"), 8, (Line("cells"), Line("foundations", tops=True)))

    def piles_of(self, state: Words) -> Piles:
        columns, cells, foundation = Position.of(state)
        named = {"cells": Stack(cells), "foundations": Stack(foundation)}
        return Piles([Stack(cards) for cards in columns], named, {})

    def place_piles(self, piles: Piles, state: Words) -> None:
        cells, foundation = (list(piles.named[name].cards) for name in ("cells", "foundations"))
        Position([list(column.cards) for column in piles.columns], cells, foundation).write(state)

    def scene(self, state: Words, last_action: int | None = None) -> Scene:
        return scene_of(state, last_action)

    def why_illegal(self, state: Words, action: int) -> str:
        return why_illegal(state, action)

    def table_moves(self, state: Words, action: int) -> list[int]:
        return runs.expand_line(state, np.array([action], np.int64))
