"""Named views of a flat observation."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from solitaire_envs.arrays import Bytes


@dataclass(frozen=True)
class Field:
    """A tensor within the observation.

    With `planes`, it is stored as one contiguous plane of `shape` for each name, which is what
    kernels write fastest, and its view has the planes as its last axis. `high` is the largest
    value: one for the field, or one for each plane or element.
    """

    name: str
    shape: tuple[int, ...]
    high: int | tuple[int, ...] = 1
    planes: tuple[str, ...] = ()

    @property
    def stored_shape(self) -> tuple[int, ...]:
        return (len(self.planes), *self.shape) if self.planes else self.shape


class Layout:
    """The fields of an observation, one after another."""

    def __init__(self, *fields: Field) -> None:
        self.fields = fields
        self._spans: dict[str, slice] = {}
        highs: list[Bytes] = []
        self.size = 0
        for field in fields:
            size, area = math.prod(field.stored_shape), math.prod(field.shape)
            self._spans[field.name] = slice(self.size, self.size + size)
            for index, plane in enumerate(field.planes):
                start = self.size + index * area
                self._spans[f"{field.name}.{plane}"] = slice(start, start + area)
            high = np.array(field.high, np.uint8, ndmin=1)
            highs.append(high.repeat(size // len(high)))
            self.size += size
        self.high = np.concatenate(highs)

    def span(self, name: str) -> slice:
        """Where a field, or one plane named as "field.plane", lies in the flat observation."""
        return self._spans[name]

    def offset(self, name: str) -> int:
        """Where that span starts."""
        return int(self._spans[name].start)

    def views(self, observation: NDArray[Any]) -> dict[str, NDArray[Any]]:
        """Every field as a view of `observation`, keeping any leading batch axes.

        A torch tensor or a JAX array gives more of its kind, through which gradients flow.
        """
        move_axis: Any = getattr(type(observation), "movedim", None)
        if move_axis is None:
            if not hasattr(observation, "__array_namespace__"):
                observation = np.asarray(observation)
            move_axis = observation.__array_namespace__().moveaxis
        if observation.shape[-1:] != (self.size,):
            raise ValueError(f"an observation has {self.size} values, not {observation.shape}")
        batch = observation.shape[:-1]
        views = {}
        for field in self.fields:
            view = observation[..., self._spans[field.name]].reshape(*batch, *field.stored_shape)
            views[field.name] = move_axis(view, len(batch), -1) if field.planes else view
        return views

    def check(self, observation: Any) -> Bytes:
        """One observation as contiguous bytes, or an error if its shape or values are wrong."""
        values = np.asarray(observation)
        if values.shape != (self.size,):
            raise ValueError(f"an observation has shape ({self.size},), not {values.shape}")
        return self._as_bytes(values)

    def check_rows(self, observations: Any) -> Bytes:
        """The same for a batch."""
        values = np.asarray(observations)
        if values.shape[1:] != (self.size,):
            raise ValueError(f"a batch has shape (n, {self.size}), not {values.shape}")
        return self._as_bytes(values)

    def _as_bytes(self, values: NDArray[Any]) -> Bytes:
        if values.dtype != np.uint8:
            if values.dtype.kind not in "iuf" or not np.isin(values, np.arange(256)).all():
                raise ValueError("an observation holds small whole numbers only")
            values = values.astype(np.uint8)
        if (values > self.high).any():
            raise ValueError("the observation has values outside the observation space")
        return np.require(values, requirements=["C", "W"])
