"""The part of `Game` that checks, deals, observes and steps states, as rows of plain arrays."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, cast

import numpy as np

from solitaire_envs.arrays import Bools, Bytes, Doubles, Words
from solitaire_envs.compiled.scratch import MOST_CARDS
from solitaire_envs.deals.decks import LAST_DEAL, Deal, DealError, in_order
from solitaire_envs.game.kernels import FORMAT, LOST, PLAYING, STATUS, WON
from solitaire_envs.game.playing import playing, state_stepper
from solitaire_envs.game.validity import validator
from solitaire_envs.support.checks import flag, whole_number

if TYPE_CHECKING:
    from solitaire_envs.game.rules import Game


class StateStep(NamedTuple):
    """What `step_states` gives, in new arrays with a row for each state."""

    states: Words
    observations: Bytes
    masks: Bools
    rewards: Doubles
    terminated: Bools
    won: Bools
    illegal: Bools
    """All false, unless `strict` was turned off."""


class States:
    is_valid: ClassVar[Callable[..., bool] | None] = None
    """An optional kernel (state, blank state) that speeds up `check_states`. It is safe on any
    words, and passes nothing that `check_position` refuses. That judges what it does not pass."""

    def __init_subclass__(cls) -> None:
        # An inherited kernel would pass states that the subclass's own checks refuse.
        checks = ("blank_state", "check_state", "check_position", "check_cards")
        owner = next(base for base in cls.__mro__ if "is_valid" in vars(base))
        if any(getattr(cls, name, None) is not getattr(owner, name, None) for name in checks):
            cls.is_valid = None

    @property
    def _game(self) -> Game:
        return cast("Game", self)

    def check_state(self, state: Any) -> Words:
        """A validated copy of a state that comes from outside."""
        blank, values = self._game.blank_state(), np.asarray(state)
        if values.dtype.kind not in "iu" or values.shape != blank.shape:
            raise ValueError(
                f"a {type(self).__name__} state is {len(blank)} integers, "
                f"not {values.dtype} of shape {values.shape}"
            )
        words = values.astype(np.int64)
        if words[FORMAT] != blank[FORMAT]:
            raise ValueError(f"state format {words[FORMAT]} is not this release's {blank[FORMAT]}")
        if words[STATUS] not in (PLAYING, WON, LOST):
            raise ValueError(f"the state's status, {words[STATUS]}, is not 0, 1 or 2")
        try:
            self._game.check_position(words)
        except ValueError as error:
            if values.itemsize < words.itemsize:
                raise ValueError(f"a state needs int64, and this one is {values.dtype}") from error
            raise
        return words

    def check_states(self, states: Any) -> Words:
        """A validated copy of any number of states. An error names the first row at fault."""
        blank = self._game.blank_state()
        try:
            values = np.asarray(states)
        except ValueError:  # rows of different lengths
            values = np.fromiter(states, object)
        if values.shape == (0,):
            values = np.empty((0, len(blank)), np.int64)
        if values.ndim != 2 and not (values.ndim == 1 and values.dtype == object):
            raise ValueError(
                f"states have a row each, in the shape (n, {len(blank)}), not {values.shape}"
            )
        is_valid = type(self).is_valid
        if is_valid is None or values.dtype.kind not in "iu" or values.shape[1:] != blank.shape:
            rows = [self._check_row(row, state) for row, state in enumerate(values)]
            return np.array(rows, np.int64).reshape(-1, len(blank))
        words, count_valid = np.array(values, np.int64, order="C"), validator(is_valid)
        row = count_valid(words, blank)
        while row < len(words):
            self._check_row(row, words[row].astype(values.dtype))
            row += 1 + count_valid(words[row + 1 :], blank)
        return words

    def _check_row(self, row: int, state: Any) -> Words:
        try:
            return self.check_state(state)
        except ValueError as error:
            raise ValueError(f"row {row}: {error}") from None

    def check_starts(self, states: Any) -> Words:
        """A validated copy of one or more states from which a game can go on."""
        checked = self.check_states(states if isinstance(states, np.ndarray) else list(states))
        for row in np.flatnonzero(checked[:, STATUS] != PLAYING):
            raise ValueError(f"start state {row} is of a game that has ended")
        if not len(checked):
            raise ValueError("the list of start states is empty")
        return checked

    def deal_states(self, deals: Iterable[Deal]) -> Words:
        """The opening state of each deal."""
        game = self._game
        if hasattr(deals, "__array__"):
            deals = np.asarray(deals)
        if isinstance(deals, str | bytes) or not np.iterable(deals):
            raise DealError(f"give a list of deals, such as range(100), not {deals!r:.60}")
        if not _are_deal_numbers(deals):
            deals = [self._check_deal(row, deal) for row, deal in enumerate(deals)]
            if any(isinstance(deal, str) for deal in deals):
                return np.array([game.deal_state(deal) for deal in deals])
        whole_number("a deck's size", len(game.deck), 1, MOST_CARDS)
        numbers = np.array(deals, np.int64)
        states = np.tile(game.blank_state(), (len(numbers), 1))
        playing(game.kernels).deal_all(numbers, in_order(game.deck), states)
        return states

    def _check_deal(self, row: int, deal: Any) -> Deal:
        if type(deal) is int and 0 <= deal <= LAST_DEAL:
            return deal
        try:
            return self._game.check_deal(deal)
        except DealError as error:
            raise DealError(f"row {row}: {error}") from None

    def observe_states(self, states: Any) -> tuple[Bytes, Bools]:
        """The observation and the mask of each state."""
        checked = self.check_states(states)
        observations, masks = self._outputs(len(checked))
        playing(self._game.kernels).observe_all(checked, observations, masks)
        return observations, masks

    def step_states(
        self, states: Any, actions: Any, reward: str = "progress", *, strict: bool = True
    ) -> StateStep:
        """Make one move in each state. The arguments are left as they are.

        A game that has ended stays as it is, and earns nothing. An action that the mask forbids
        is refused or, with `strict=False`, changes nothing.
        """
        after = self.check_states(states)
        outputs = self._outputs(len(after))
        return self._step_in_place(after, actions, reward, flag("strict", strict), *outputs)

    def _step_in_place(
        self,
        after: Words,
        actions: Any,
        reward: str,
        strict: bool,
        observations: Bytes,
        masks: Bools,
    ) -> StateStep:
        """`step_states` on states that have been checked, into outputs of the right shapes."""
        game, paid = self._game, self._game.reward_index(reward)
        moves = _check_actions(actions, len(after), len(game.action_names))
        rewards, illegal = np.zeros(len(after)), np.zeros(len(after), np.bool_)
        step_all = state_stepper(game.kernels, game._mask_writer())
        step_all(after, moves, paid, observations, masks, rewards, illegal)
        if strict and illegal.any():
            row = int(illegal.argmax())
            action = int(moves[row])
            raise ValueError(
                f"row {row}: illegal action {action} ({game.action_name(action)}): "
                + game.why_illegal(after[row], action)
            )
        terminated, won = after[:, STATUS] != PLAYING, after[:, STATUS] == WON
        return StateStep(after, observations, masks, rewards, terminated, won, illegal)

    def _outputs(self, rows: int) -> tuple[Bytes, Bools]:
        size, actions = self._game.layout.size, len(self._game.action_names)
        return np.empty((rows, size), np.uint8), np.empty((rows, actions), np.bool_)


def _are_deal_numbers(deals: Any) -> bool:
    if not isinstance(deals, np.ndarray) or deals.dtype.kind not in "iu" or deals.ndim != 1:
        return False
    return bool((deals.astype(np.int64) >= 0).all())


def _check_actions(actions: Any, rows: int, count: int) -> Words:
    given = np.asarray(actions)
    if given.shape != (rows,):
        raise ValueError(f"{rows} states need actions of shape ({rows},), not {given.shape}")
    if rows and given.dtype.kind not in "iu":
        raise TypeError(f"actions must be integers, not {given.dtype}")
    words = given.astype(np.int64)
    # As unsigned numbers, negative actions are too large as well.
    for row in np.flatnonzero(words.view(np.uint64) >= count):
        raise ValueError(
            f"row {row}: action {given[row]} is out of range: actions run from 0 to {count - 1}"
        )
    return words
