"""Summing rows of an embedding table, for torch.

On a CPU, `embedding_bag` sorts its indices on the way back, and takes several times as long.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding_bag, pad

from solitaire_agents.network.lanes import WIDTH
from solitaire_agents.network.row_sums import gather, scatter
from solitaire_envs.arrays import Words


def _run(function: Any, table: Tensor, rows: Words, other: Tensor) -> None:
    arrays = table.detach().contiguous().view(-1, WIDTH).numpy(), other.view(-1, WIDTH).numpy()
    function(arrays[0], table.shape[1] // WIDTH, np.ascontiguousarray(rows), arrays[1])


class _SumRows(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, table: Tensor, shared: Words, own: Words, owners: Tensor) -> Tensor:
        context.inputs = table.shape, shared, own, owners
        sums = table.new_zeros(len(shared), table.shape[1])
        _run(gather, table, shared, sums)
        sums = sums.index_select(0, owners)
        _run(gather, table, own, sums)
        return sums

    @staticmethod
    def backward(context: Any, slopes: Tensor) -> tuple[Tensor, None, None, None]:
        shape, shared, own, owners = context.inputs
        out, slopes = slopes.new_zeros(shape), slopes.detach().contiguous()
        _run(scatter, out, own, slopes)
        _run(
            scatter,
            out,
            shared,
            out.new_zeros(len(shared), shape[1]).index_add_(0, owners, slopes),
        )
        return out, None, None, None


def sum_rows(table: Tensor, shared: Words, own: Words, owners: Tensor) -> Tensor:
    """For each `i`, the sum of the rows `own[i]` and `shared[owners[i]]`."""
    width = table.shape[1]
    if table.device.type != "cpu" or table.dtype != torch.float32:
        rows = np.concatenate([shared[owners.cpu().numpy()], own], axis=1)
        return embedding_bag(torch.from_numpy(rows).to(table.device), table, mode="sum")
    if width % WIDTH:
        return sum_rows(pad(table, (0, -width % WIDTH)), shared, own, owners)[:, :width].clone()
    return _SumRows.apply(table, shared, own, owners)  # type: ignore[no-any-return, no-untyped-call]
