"""PyTorch layers that are built from Flax weights, and the conversion of a batch to tensors."""

from typing import Any

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor, nn
from torch.nn import functional

from amrjax.features.batch import Batch
from amrjax.features.pieces import PAD, START, UNKNOWN

Weights = dict[str, Any]
Tensors = dict[str, Tensor]


def parameter(array: Any) -> nn.Parameter:
    return nn.Parameter(torch.tensor(np.ascontiguousarray(array)))


def linear(kernel: Any, bias: Any = None) -> nn.Linear:
    """Returns a linear layer with a Flax layer's kernel and bias."""
    layer = nn.Linear(kernel.shape[0], kernel.shape[1], bias is not None, device="meta")
    layer.weight = parameter(kernel.T)
    if bias is not None:
        layer.bias = parameter(bias)
    return layer


def layer_norm(scale: Any, bias: Any) -> nn.LayerNorm:
    """Returns a layer norm with a Flax layer's scale and bias."""
    layer = nn.LayerNorm(len(scale), eps=1e-6)
    layer.weight, layer.bias = parameter(scale), parameter(bias)
    return layer


class Embedding(nn.Module):
    """An embedding table, scaled by the square root of its width, with word dropout."""

    def __init__(self, table: Any) -> None:
        super().__init__()
        self.table = parameter(table)

    def forward(
        self, ids: Int[Tensor, "*shape"], word_dropout: float = 0.0
    ) -> Float[Tensor, "*shape width"]:
        if word_dropout and self.training:
            ids = ids.masked_fill(torch.rand(ids.shape, device=ids.device) < word_dropout, UNKNOWN)
        return functional.embedding(ids, self.table) * self.table.shape[1] ** 0.5


def tensors(batch: Batch, device: str) -> Tensors:
    """Returns a batch's arrays as tensors on the device, by name."""
    arrays = {name: np.asarray(x) for name, x in batch._asdict().items() if x is not None}
    return {
        name: torch.tensor(x if x.dtype.kind == "f" else x.astype(np.int64), device=device)
        for name, x in arrays.items()
    }


def shifted(target: Int[Tensor, "batch target"]) -> Int[Tensor, "batch target"]:
    """Returns the decoder's inputs: the target shifted right, after the start token."""
    return functional.pad(target[:, :-1], (1, 0), value=START)


def word_loss(
    logits: Float[Tensor, "batch target pieces"],
    target: Int[Tensor, "batch target"],
    smoothing: float,
) -> Float[Tensor, ""]:
    """Returns the label-smoothed cross-entropy, summed over the tokens that are not padding."""
    return functional.cross_entropy(
        logits.flatten(0, 1),
        target.flatten(),
        ignore_index=PAD,
        reduction="sum",
        label_smoothing=smoothing,
    )
