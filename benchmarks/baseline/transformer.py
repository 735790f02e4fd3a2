"""Transformer layers. Attention is fused wherever its weights are not needed."""

import torch
from jaxtyping import Bool, Float
from torch import Tensor, nn
from torch.nn import functional

from amrjax.config.model import ModelSettings
from benchmarks.baseline.parts import Weights, layer_norm, linear

States = Float[Tensor, "batch positions width"]
KeysValues = tuple[Tensor, Tensor]


def sinusoids(length: int, width: int, device: torch.device) -> Float[Tensor, "length width"]:
    rates = 10_000.0 ** (-torch.arange(0, width, 2, device=device) / width)
    angles = torch.arange(length, device=device)[:, None] * rates
    return torch.cat([angles.sin(), angles.cos()], -1)


class Attention(nn.Module):
    def __init__(self, weights: Weights, settings: ModelSettings) -> None:
        super().__init__()
        self.heads, self.dropout = settings.heads, nn.Dropout(settings.attention_dropout)
        self.maps = nn.ModuleDict({name: linear(**x) for name, x in weights.items()})

    def split(self, name: str, x: States) -> Float[Tensor, "batch heads positions depth"]:
        return self.maps[name](x).unflatten(-1, (self.heads, -1)).transpose(1, 2)

    def offer(self, x: States) -> KeysValues:
        return self.split("key", x), self.split("value", x)

    def fused(
        self, x: States, offered: KeysValues, mask: Tensor | None, causal: bool = False
    ) -> States:
        rate = self.dropout.p * self.training
        mixed = functional.scaled_dot_product_attention(
            self.split("query", x), *offered, mask, rate, causal
        )
        return self.maps["output"](mixed.transpose(1, 2).flatten(2))

    def forward(
        self,
        x: States,
        offered: KeysValues,
        mask: Bool[Tensor, "batch 1 1 keys"],
        relations: Float[Tensor, "batch positions keys relation"] | None = None,
    ) -> tuple[States, Float[Tensor, "batch heads positions keys"]]:
        queries = self.split("query", x) * offered[0].shape[-1] ** -0.5
        scores = queries @ offered[0].mT
        if relations is not None:
            scores = scores + torch.einsum(
                "bhqr,bqkr->bhqk", self.maps["relation_key"](queries), relations
            )
        weights = scores.masked_fill(~mask, -1e9).softmax(-1)
        kept = self.dropout(weights)
        mixed = kept @ offered[1]
        if relations is not None:
            mixed = mixed + self.maps["relation_value"](
                torch.einsum("bhqk,bqkr->bhqr", kept, relations)
            )
        return self.maps["output"](mixed.transpose(1, 2).flatten(2)), weights


def feed_forward(weights: Weights, dropout: float) -> nn.Sequential:
    return nn.Sequential(
        layer_norm(**weights["norm"]),
        linear(**weights["hidden"]),
        nn.ReLU(inplace=True),
        nn.Dropout(dropout),
        linear(**weights["output"]),
        nn.Dropout(dropout),
    )


class EncoderLayer(nn.Module):
    def __init__(self, weights: Weights, settings: ModelSettings) -> None:
        super().__init__()
        self.norm, self.dropout = layer_norm(**weights["norm"]), nn.Dropout(settings.dropout)
        self.attention = Attention(weights["attention"], settings)
        self.feed_forward = feed_forward(weights["feed_forward"], settings.dropout)

    def forward(self, x: States, mask: Tensor, relations: Tensor) -> States:
        normed = self.norm(x)
        x = x + self.dropout(
            self.attention(normed, self.attention.offer(normed), mask, relations)[0]
        )
        return x + self.feed_forward(x)


class DecoderLayer(nn.Module):
    """Only the `last` gives its attention over the graph."""

    def __init__(self, weights: Weights, settings: ModelSettings, last: bool) -> None:
        super().__init__()
        self.last, self.dropout = last, nn.Dropout(settings.dropout)
        self.self_norm = layer_norm(**weights["self_norm"])
        self.cross_norm = layer_norm(**weights["cross_norm_0"])
        self.own = Attention(weights["self_attention"], settings)
        self.cross = Attention(weights["cross_attention_0"], settings)
        self.feed_forward = feed_forward(weights["feed_forward"], settings.dropout)

    def forward(
        self, x: States, graph: KeysValues, mask: Tensor, past: KeysValues | None = None
    ) -> tuple[States, Tensor | None, KeysValues]:
        """With `past`, each row of `x` is one position of one hypothesis."""
        normed = self.self_norm(x)
        keys, values = self.own.offer(normed)
        if past:
            keys, values = torch.cat([past[0], keys], 2), torch.cat([past[1], values], 2)
        x = x + self.dropout(self.own.fused(normed, (keys, values), None, causal=past is None))
        # The hypotheses of an example are its queries, so that they share its keys and values.
        normed, attention = self.cross_norm(x).reshape(len(mask), -1, x.shape[-1]), None
        if self.last:
            read, weights = self.cross(normed, graph, mask)
            attention = weights.mean(1)
        else:
            read = self.cross.fused(normed, graph, mask)
        x = x + self.dropout(read.reshape(x.shape))
        return x + self.feed_forward(x), attention, (keys, values)
