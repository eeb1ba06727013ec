"""A leaner rollout buffer."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from sb3_contrib.common.maskable.buffers import MaskableRolloutBuffer
from stable_baselines3.common.buffers import RolloutBuffer


class ByteMaskBuffer(MaskableRolloutBuffer):
    """Keeps masks as bytes rather than float32, and leaves out two copies of every observation."""

    def reset(self) -> None:
        self.mask_dims = int(self.action_space.n)  # type: ignore[attr-defined]
        self.action_masks = np.ones((self.buffer_size, self.n_envs, self.mask_dims), np.bool_)
        RolloutBuffer.reset(self)

    @staticmethod
    def swap_and_flatten(arr: NDArray[Any]) -> NDArray[Any]:
        # Minibatches are drawn at random, so the order of the rows is of no account.
        return arr.reshape(arr.shape[0] * arr.shape[1], -1)

    def to_torch(self, array: NDArray[Any], copy: bool = False) -> torch.Tensor:
        return super().to_torch(array, copy)  # indexing a minibatch has copied it already
