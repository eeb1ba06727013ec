"""What a network is, and calling anyone's safely."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from solitaire_agents.agent import checked_batch
from solitaire_agents.support.blame import blamed
from solitaire_envs import Game
from solitaire_envs.arrays import Bools, Bytes, Floats

Evaluation = tuple[Floats, Floats | None]
"""Logits of shape (B, actions), and values of shape (B,) or None."""


@runtime_checkable
class Network(Protocol):
    """Scores a batch of positions. A torch module whose `forward` does the same counts as one."""

    def evaluate(self, observations: Bytes, masks: Bools) -> Evaluation:
        """(B, size) uint8 and (B, actions) bool give logits, and the reward to come or None."""


def is_module(value: object) -> bool:
    """Whether `value` is a torch module. Finding out does not import torch."""
    return "torch" in sys.modules and isinstance(value, sys.modules["torch"].nn.Module)


def is_network(value: object) -> bool:
    has_method = callable(getattr(value, "evaluate", None)) and not isinstance(value, type)
    return has_method or is_module(value)


def has_memory(network: object) -> bool:
    """A network with `reset()` remembers its game, unless that belongs to an agent's `act`."""
    return hasattr(network, "reset") and not hasattr(network, "act")


def as_network(network: Any, game: Game, name: str = "the network") -> "CheckedNetwork":
    """A module, or any object with `evaluate`, once it has been tried on an opening position."""
    if isinstance(network, CheckedNetwork) and network.game == game:
        return network
    if not is_network(network):
        raise ValueError(
            f"{name} is no torch module, and has no evaluate(observations, masks): {network!r:.60}"
        )
    try:
        return CheckedNetwork(network, game).tried(name)
    except ValueError:
        if is_module(network) and hasattr(network, "evaluate"):
            # Many an actor-critic has an `evaluate(states, actions)` for its own loss.
            with suppress(ValueError):
                return CheckedNetwork(network, game, by_forward=True).tried(name)
        raise


class CheckedNetwork:
    """Gives float32 arrays of the right shapes, with no NaN, and -inf for the masked actions.

    With `by_forward`, a module's `forward` is called even if the module has an `evaluate`.
    """

    def __init__(self, network: Any, game: Game, *, by_forward: bool = False) -> None:
        self.network, self.game = network, game
        self._by_forward = by_forward or not hasattr(network, "evaluate")

    def tried(self, name: str) -> "CheckedNetwork":
        """Itself, once it has evaluated an opening position. An error calls it `name`."""
        observation, mask = self.game.observe(self.game.deal_state(0))
        rows = 1 if has_memory(self.network) else 2
        with blamed(f"{name} cannot play {self.game}"):
            if has_memory(self.network):
                self.network.reset()
            self.evaluate(np.tile(observation, (rows, 1)), np.tile(mask, (rows, 1)))
        return self

    def evaluate(self, observations: Bytes, masks: Bools) -> Evaluation:
        evaluate = self._forward if self._by_forward else self.network.evaluate
        return self._checked(evaluate, observations, masks)

    def logits(self, observations: Bytes, masks: Bools) -> Floats:
        """The same without the values, which some of our own networks can then skip."""
        if hasattr(self.network, "_evaluate_logits"):
            return self._checked(self.network._evaluate_logits, observations, masks)[0]
        return self.evaluate(observations, masks)[0]

    def _forward(self, observations: Bytes, masks: Bools) -> Any:
        return self.network(*_as_tensors(self.network, observations, masks))

    def _checked(self, evaluate: Any, observations: Bytes, masks: Bools) -> Evaluation:
        observations, masks = checked_batch(self.game, observations, masks)
        if not len(masks):
            return np.empty(masks.shape, np.float32), None
        with _inference(self.network):
            result = evaluate(observations, masks.copy())  # it may write over the masks
        if not isinstance(result, tuple | list) or len(result) != 2:
            raise ValueError(
                f"a network gives (logits, values) or (logits, None), not {type(result).__name__}"
            )
        logits, values = result
        logits = _as_floats(logits, "logits")
        if logits.shape != masks.shape:
            raise ValueError(f"the logits should have shape {masks.shape}, not {logits.shape}")
        legal = np.flatnonzero(masks)  # few are, so this is quicker than a pass over them all
        kept, logits = logits.take(legal), np.full(masks.shape, -np.inf, np.float32)
        for at in np.flatnonzero(~(kept < np.inf)):
            move = self.game.action_names[legal[at] % masks.shape[1]]
            raise ValueError(f"the logit of the legal move {move} is {kept[at]}")
        logits.reshape(-1)[legal] = kept
        return logits, None if values is None else _checked_values(values, len(masks))


@contextmanager
def _inference(network: Any) -> Iterator[None]:
    """No gradients, and evaluation mode. The modes are put back: its owner may be training it."""
    if "torch" not in sys.modules:
        yield
        return
    training = [part for part in network.modules() if part.training] if is_module(network) else []
    try:
        for part in training:
            part.training = False
        with sys.modules["torch"].no_grad():
            yield
    finally:
        for part in training:
            part.training = True


def _as_tensors(module: Any, *arrays: NDArray[Any]) -> list[Any]:
    tensors = (tensor for source in (module.parameters, module.buffers) for tensor in source())
    device = next((tensor.device for tensor in tensors), "cpu")
    return [sys.modules["torch"].from_numpy(array).to(device) for array in arrays]


def _as_floats(values: Any, what: str) -> Floats:
    if hasattr(values, "detach"):
        values = values.detach().float().cpu().numpy()
    if np.asarray(values).dtype.kind not in "fiubV":  # JAX's bfloat16 is of kind V
        raise ValueError(f"the {what} should be an array of numbers, not {values!r:.60}")
    return np.asarray(values, np.float32)


def _checked_values(given: Any, rows: int) -> Floats:
    values = _as_floats(given, "values")
    if values.shape not in ((rows,), (rows, 1)) and (rows, values.shape) != (1, ()):
        raise ValueError(f"the values should have shape ({rows},), not {values.shape}")
    if not np.isfinite(values).all():
        raise ValueError(f"the values should be finite, not {values[~np.isfinite(values)][0]}")
    return values.reshape(rows)
