"""What a game supplies. The adapters, the renderers and the benchmark are written against this."""

from __future__ import annotations

import dataclasses
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from solitaire_envs.arrays import Bools, Bytes, Words
from solitaire_envs.cards import plain_spelling
from solitaire_envs.deals.decks import Deal, DealFormat, Deck, text_of
from solitaire_envs.game.card_piles import piles_seen
from solitaire_envs.game.filling import deck_of, fillings
from solitaire_envs.game.forward.replaying import unless_mismatched
from solitaire_envs.game.kernels import WIN_REWARD, Kernels, Planning
from solitaire_envs.game.layout import Layout
from solitaire_envs.game.notation import notation_of, tidy
from solitaire_envs.game.observing import Observing
from solitaire_envs.game.position_text import read_piles
from solitaire_envs.game.positions import Board, BoardForm, Piles, board_of
from solitaire_envs.game.sampling import sampler
from solitaire_envs.game.states import States
from solitaire_envs.game.wording import MoveParts, Wording
from solitaire_envs.support.checks import check_action, unknown_name

if TYPE_CHECKING:
    from solitaire_envs.render.scene import Scene

MOVES = {"label": "Kind of moves", "choices": ("table", "forward")}
"""Metadata for an option's field. A page shows its `label`, and offers its `choices` in a menu."""
THOUGHTFUL = {"label": "Show the hidden cards"}
PASSES = {"label": "Trips through the stock (blank for unlimited)"}
_LONGEST_MOVE = 80
_RAW = "observation: "  # the text of a position in a game with no `board_form`


@dataclasses.dataclass(frozen=True)
class Game(States, Observing, Wording, ABC):
    """The rules of a game under one choice of options, which are the dataclass's fields.

    A game holds no position, so an agent may keep it without learning any hidden card.
    """

    layout: ClassVar[Layout]
    kernels: ClassVar[Kernels]
    action_names: ClassVar[tuple[str, ...]]
    score_names: ClassVar[tuple[str, ...]] = ("progress",)
    """Progress, a bounded measure, comes first."""
    planning: ClassVar[Planning | None] = None
    _sampling: ClassVar[Planning | None] = None
    step_limit: ClassVar[int] = 1000
    deal_formats: ClassVar[tuple[DealFormat, ...]] = ()

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if hasattr(super(cls, cls), "kernels") and cls.kernels[1:3] != super(cls, cls).kernels[1:3]:
            for words in {"rules_text", "why_illegal", "why_no_action"} - set(vars(cls)):
                setattr(cls, words, vars(Wording)[words])  # the parent's describe other rules
            if "forward_rules" not in vars(cls):
                inherited: Any = cls.forward_rules
                checked = property(lambda game: unless_mismatched(inherited.__get__(game), game))
                cls.forward_rules = checked  # type: ignore[assignment, method-assign]
        # Inherited planning kernels would go on playing the old rules.
        owner = next(base for base in cls.__mro__ if "planning" in vars(base))
        if cls.planning and hasattr(owner, "kernels") and cls.kernels[1:3] != owner.kernels[1:3]:
            cls._sampling, cls.planning = cls.planning, None

    @abstractmethod
    def blank_state(self) -> Words:
        """A state with its format and options set, and no cards."""

    @abstractmethod
    def check_position(self, state: Words) -> None:
        """Raise a ValueError unless `state`, of the right shape, is safe for the kernels."""

    @abstractmethod
    def scene(self, state: Words, last_action: int | None = None) -> Scene:
        """What a player sees on the table."""

    def fill_state(self, observation: Bytes, rng: np.random.Generator, state: Words) -> None:
        """Set a blank state to what `observation` shows, with the unseen cards shuffled."""
        planning = self.planning or self._sampling
        if planning is None:
            raise NotImplementedError(f"{type(self).__name__} needs `fill_state` or `planning`")
        if not planning.unpack(observation, state):
            raise ValueError("its parts disagree")
        planning.resample(state, int(rng.integers(2**62)))

    @property
    def deck(self) -> tuple[int, ...]:
        """The cards of a deal, in the order from which a deal number shuffles them."""
        return tuple(range(52))

    def named_deal(self, text: str) -> tuple[str, Sequence[int]] | None:
        """The standard name and the cards of a deal that goes by a name, or else None."""
        return None

    @property
    def board_form(self) -> BoardForm | None:
        """The lines of a position's text. A game with them has `piles_of` and `place_piles`."""
        return None

    def piles_of(self, state: Words) -> Piles:
        raise NotImplementedError

    def place_piles(self, piles: Piles, state: Words) -> None:
        """Fill a blank state. It is validated afterwards."""
        raise NotImplementedError

    @property
    def shows_hidden_cards(self) -> bool:
        """Whether observations hold more than a player at a table could know."""
        return False

    @property
    def table_rules(self) -> Game:
        """This game as it is played on a table, without moves that stand for several."""
        return self

    @property
    def forward_rules(self) -> Game:
        """This game in moves that cannot go round in circles, which is how planners think."""
        return self

    def adopt(self, state: Words) -> Words:
        """A copy of a valid state of this game's table or forward rules, under these rules."""
        return state.copy()

    def table_moves(self, state: Words, action: int) -> list[int]:
        """The moves under `table_rules` that a legal `action` stands for."""
        return [action]

    def run_moves(self, state: Words) -> dict[int, list[int]]:
        """The masked actions that people make in one go, each with the legal moves that do it."""
        return {}

    @property
    def options(self) -> dict[str, Any]:
        """The options by name. `observation` is among them only if it is not "full"."""
        options = dataclasses.asdict(self)
        if self.observation == "full":
            del options["observation"]
        return options

    def views(self, observation: NDArray[Any]) -> dict[str, NDArray[Any]]:
        """The named tensors of an observation, or of a batch of them."""
        return self.layout.views(observation)

    def action_name(self, action: int) -> str:
        """The text of a move."""
        return self.action_names[check_action(action, len(self.action_names))]

    def action_id(self, text: str) -> int:
        """The action that a move's text names, as in `AC>F`, `ac -> f` or `A♣ to F`."""
        if not isinstance(text, str):
            raise TypeError(f"a move's text must be a string, not {type(text).__name__}")
        name = plain_spelling("".join(text.split()))
        action = self._action_ids.get(name)
        if action is None and len(text) <= _LONGEST_MOVE:
            mention = notation_of(self.action_names).whole(tidy(text))
            action = mention.actions[0] if mention and len(mention.actions) == 1 else None
        if action is None:
            source, _, target, _ = MoveParts.of(name[:40])
            rule = self.why_no_action(source, target)
            examples = f"{self.action_names[0]} or {self.action_names[-1]}"
            raise ValueError(
                f"{text[:40]!r} is not a move in this game{f': {rule}' if rule else ''}; "
                f"moves look like {examples}"
            )
        return action

    @cached_property
    def _action_ids(self) -> dict[str, int]:
        return {plain_spelling(name): action for action, name in enumerate(self.action_names)}

    def reward_index(self, reward: str) -> int:
        """The number by which kernels know a `reward` option."""
        if reward == "win":
            return WIN_REWARD
        if reward not in self.score_names:
            raise ValueError(unknown_name("reward", reward, ("win", *self.score_names)))
        return self.score_names.index(reward)

    @property
    def dealing(self) -> Deck:
        return Deck(self.deck, self.named_deal, self.deal_formats)

    def check_deal(self, deal: object) -> Deal:
        """A valid deal of this game in its standard form."""
        return self.dealing.check(deal)

    def deal_cards(self, deal: Deal) -> Bytes:
        return self.dealing.deal(deal)

    def deal_text(self, deal: Deal) -> str:
        return text_of(self.deal_cards(deal).tolist())

    def deal_state(self, deal: Deal) -> Words:
        """The opening position of a deal."""
        state = self.blank_state()
        self.kernels.start(state, self.deal_cards(deal))
        return state

    def board(self, observation: Any) -> Board:
        """What an observation shows, pile by pile."""
        state = self.sample_state(observation, 0)
        if self.board_form is None:
            return Board([], {}, {}, f"{_RAW}{self.observe(state)[0].tobytes().hex()}")
        piles = self.piles_of(state)
        if self.observation == "visible":
            piles = piles_seen(self, self.board_form, self.layout.check(observation))
        return board_of(self.board_form, piles, self.shows_hidden_cards)

    def position_state(self, text: str | Board, seed: int | None = None) -> Words:
        """The state that a position's text describes, with its unseen cards dealt from `seed`."""
        if not isinstance(text, str | Board):
            raise TypeError(f"a position is a text or a Board, not {type(text).__name__}")
        form, rng = self.board_form, np.random.default_rng(seed)
        try:
            if form is None:
                values = bytes.fromhex(str(text).strip().removeprefix(_RAW))
                return self.sample_state(np.frombuffer(values, np.uint8), rng)
            piles = read_piles(str(text), form, deck_of(self, form))
            return next(fillings(self, form, piles, rng))[1]
        except ValueError as error:
            raise ValueError(f"not a position of {type(self).__name__}: {error}") from None

    def sample_states(
        self, observations: Any, seed: int | np.random.Generator | None = None
    ) -> Words:
        """A state for each row, as from `sample_state`. With `planning`, in one compiled call."""
        seen, rng = self.layout.check_rows(observations), np.random.default_rng(seed)
        states = np.tile(self.blank_state(), (len(seen), 1))
        doubtful = range(len(seen))
        if self.planning and self.observation == "full":
            sample = sampler(self.planning.unpack, self.planning.resample, self.kernels.observe)
            outputs = self.observe(self.deal_state(0))
            doubtful = doubtful[sample(seen, int(rng.integers(2**62)), *outputs, states) :]
        for row in doubtful:
            try:
                states[row] = self.sample_state(seen[row], rng)
            except ValueError as error:
                raise ValueError(f"row {row}: {error}") from None
        return states

    def sample_state(
        self, observation: Any, seed: int | np.random.Generator | None = None
    ) -> Words:
        """A full position, drawn uniformly from those that agree with `observation`."""
        seen, state = self.layout.check(observation), self.blank_state()
        rng = np.random.default_rng(seed)
        try:
            if self.observation == "full":
                self.fill_state(seen, rng, state)
            elif (form := self.board_form) is not None:
                state = next(fillings(self, form, piles_seen(self, form, seen), rng))[1]
            else:
                raise NotImplementedError(f"sampling from {self.observation!r} needs `board_form`")
            self.check_position(state)
            if not np.array_equal(self.observe(state)[0], seen):
                raise ValueError("its parts disagree, or it was made under other options")
        except (ValueError, IndexError) as error:
            raise ValueError(f"no position of {self} has this observation: {error}") from None
        return state

    def observe(self, state: Words) -> tuple[Bytes, Bools]:
        """The observation and mask of a state that is known to be valid."""
        observation = np.empty(self.layout.size, np.uint8)
        mask = np.empty(len(self.action_names), np.bool_)
        self.kernels.observe(state, observation, mask)
        return observation, mask
