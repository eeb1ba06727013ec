"""Spider's options, and its parts gathered for the adapters."""

from dataclasses import dataclass, field

from solitaire_envs.arrays import Words
from solitaire_envs.game import MOVES, Kernels, Planning
from solitaire_envs.game.forward.game import DEFAULT_PATIENCE, PATIENCE_OPTION, ReversibleGame
from solitaire_envs.game.positions import BoardForm, Line, Piles, Stack
from solitaire_envs.game.rules import THOUGHTFUL
from solitaire_envs.render.scene import Scene
from solitaire_envs.spider import explain, observation, rules
from solitaire_envs.spider.actions import ACTION_NAMES
from solitaire_envs.spider.card_view import CARD_VIEW
from solitaire_envs.spider.deals import FORMATS
from solitaire_envs.spider.scene import scene_of
from solitaire_envs.spider.state import SIZE, VERSION, Position, check
from solitaire_envs.spider.validity import is_valid
from solitaire_envs.support.checks import flag, is_integer


@dataclass(frozen=True)
class Spider(ReversibleGame):
    suits: int = field(default=4, metadata={"label": "Suits", "choices": (1, 2, 4)})
    relaxed: bool = field(default=False, metadata={"label": "Deal even with an empty column"})
    moves: str = field(default="table", metadata=MOVES)
    thoughtful: bool = field(default=False, metadata=THOUGHTFUL)
    patience: int = field(default=DEFAULT_PATIENCE, metadata=PATIENCE_OPTION)

    layout = observation.LAYOUT
    kernels = Kernels(rules.start, rules.play, observation.observe, rules.score)
    planning = Planning(
        rules.legal,
        rules.key,
        rules.KEY_SIZE,
        observation.unpack,
        observation.resample,
        observation.unseen,
    )
    is_valid = staticmethod(is_valid)
    card_view = CARD_VIEW
    action_names = ACTION_NAMES
    notation = "c3>c5:2 moves the top 2 cards of column 3 to column 5. `deal` deals a row."
    deal_formats = FORMATS
    score_names = rules.SCORE_NAMES
    step_limit = 5000
    state_format, state_size = VERSION, SIZE

    def __post_init__(self) -> None:
        super().__post_init__()
        if not is_integer(self.suits) or self.suits not in (1, 2, 4):
            raise ValueError(f"suits must be 1, 2 or 4, not {self.suits!r}")
        object.__setattr__(self, "suits", int(self.suits))
        for name in ("relaxed", "thoughtful"):
            object.__setattr__(self, name, flag(name, getattr(self, name)))

    @property
    def deck(self) -> tuple[int, ...]:
        return tuple(card for card in range(52) if (card & 3) >= 4 - self.suits) * (8 // self.suits)

    @property
    def shows_hidden_cards(self) -> bool:
        return self.thoughtful

    def option_words(self) -> list[int]:
        return [self.suits, self.relaxed, self.thoughtful]

    def check_cards(self, state: Words) -> None:
        check(state)

    @property
    def board_form(self) -> BoardForm:
        others = Line("stock", "last"), Line("foundations", tops=True)
        return BoardForm(Line("column", "first"), 10, others, "stock")

    def piles_of(self, state: Words) -> Piles:
        face_down, face_up, stock, completed = Position.of(state)
        columns = [Stack(down + up, len(down)) for down, up in zip(face_down, face_up, strict=True)]
        home = [c for suit, runs in enumerate(completed) for c in [*range(suit, 52, 4)] * runs]
        return Piles(columns, {"stock": Stack(stock, len(stock)), "foundations": Stack(home)}, {})

    def place_piles(self, piles: Piles, state: Words) -> None:
        home = list(piles.named["foundations"].cards)
        completed = [home.count(ace) for ace in range(4)]
        if len(home) != 13 * sum(completed):
            raise ValueError("only whole runs reach the foundations: name each by its king")
        Position(
            [list(column.down) for column in piles.columns],
            [list(column.up) for column in piles.columns],
            list(piles.named["stock"].cards),
            completed,
        ).write(state)

    def scene(self, state: Words, last_action: int | None = None) -> Scene:
        return scene_of(state, last_action)

    @property
    def rules_text(self) -> str:
        return explain.rules_text(
            self.suits,
            self.relaxed,
            self.thoughtful,
            self.moves == "forward" and self._repetition_rule(explain.PROGRESS),
        )

    def move_text(self, state: Words, action: int) -> str:
        return explain.move_text(state, action)

    def why_illegal(self, state: Words, action: int) -> str:
        return explain.why_illegal(state, action)
