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
    """Returns the sinusoidal position encodings."""
    rates = 10_000.0 ** (-torch.arange(0, width, 2, device=device) / width)
    angles = torch.arange(length, device=device)[:, None] * rates
    return torch.cat([angles.sin(), angles.cos()], -1)


class Attention(nn.Module):
    """Multi-head attention, optionally aware of the relations between graph nodes."""

    def __init__(self, weights: Weights, settings: ModelSettings) -> None:
        super().__init__()
        self.heads, self.dropout = settings.heads, nn.Dropout(settings.attention_dropout)
        self.maps = nn.ModuleDict({name: linear(**x) for name, x in weights.items()})

    def split(self, name: str, x: States) -> Float[Tensor, "batch heads positions depth"]:
        """Applies the named projection, and splits the result into heads."""
        return self.maps[name](x).unflatten(-1, (self.heads, -1)).transpose(1, 2)

    def project_keys_values(self, x: States) -> KeysValues:
        """Returns the keys and values of a sequence."""
        return self.split("key", x), self.split("value", x)

    def fused(
        self, x: States, keys_values: KeysValues, mask: Tensor | None, causal: bool = False
    ) -> States:
        """Attends with PyTorch's fused kernel, which does not return the attention weights."""
        rate = self.dropout.p * self.training
        mixed = functional.scaled_dot_product_attention(
            self.split("query", x), *keys_values, mask, rate, causal
        )
        return self.maps["output"](mixed.transpose(1, 2).flatten(2))

    def forward(
        self,
        x: States,
        keys_values: KeysValues,
        mask: Bool[Tensor, "batch 1 1 keys"],
        relations: Float[Tensor, "batch positions keys relation"] | None = None,
    ) -> tuple[States, Float[Tensor, "batch heads positions keys"]]:
        """Returns the attention's output and its weights."""
        queries = self.split("query", x) * keys_values[0].shape[-1] ** -0.5
        scores = queries @ keys_values[0].mT
        if relations is not None:
            scores = scores + torch.einsum(
                "bhqr,bqkr->bhqk", self.maps["relation_key"](queries), relations
            )
        weights = scores.masked_fill(~mask, -1e9).softmax(-1)
        kept = self.dropout(weights)
        mixed = kept @ keys_values[1]
        if relations is not None:
            mixed = mixed + self.maps["relation_value"](
                torch.einsum("bhqk,bqkr->bhqr", kept, relations)
            )
        return self.maps["output"](mixed.transpose(1, 2).flatten(2)), weights


def feed_forward(weights: Weights, dropout: float) -> nn.Sequential:
    """Returns a pre-norm feed-forward block, without its residual connection."""
    return nn.Sequential(
        layer_norm(**weights["norm"]),
        linear(**weights["hidden"]),
        nn.ReLU(inplace=True),
        nn.Dropout(dropout),
        linear(**weights["output"]),
        nn.Dropout(dropout),
    )


class EncoderLayer(nn.Module):
    """A graph Transformer layer, with relation-aware self-attention."""

    def __init__(self, weights: Weights, settings: ModelSettings) -> None:
        super().__init__()
        self.norm, self.dropout = layer_norm(**weights["norm"]), nn.Dropout(settings.dropout)
        self.attention = Attention(weights["attention"], settings)
        self.feed_forward = feed_forward(weights["feed_forward"], settings.dropout)

    def forward(self, x: States, mask: Tensor, relations: Tensor) -> States:
        normed = self.norm(x)
        x = x + self.dropout(
            self.attention(normed, self.attention.project_keys_values(normed), mask, relations)[0]
        )
        return x + self.feed_forward(x)


class DecoderLayer(nn.Module):
    """A Transformer decoder layer. Only the `last` layer returns its attention over the graph."""

    def __init__(self, weights: Weights, settings: ModelSettings, last: bool) -> None:
        super().__init__()
        self.last, self.dropout = last, nn.Dropout(settings.dropout)
        self.self_norm = layer_norm(**weights["self_norm"])
        self.cross_norm = layer_norm(**weights["cross_norm_0"])
        self.self_attention = Attention(weights["self_attention"], settings)
        self.cross = Attention(weights["cross_attention_0"], settings)
        self.feed_forward = feed_forward(weights["feed_forward"], settings.dropout)

    def forward(
        self, x: States, graph: KeysValues, mask: Tensor, past: KeysValues | None = None
    ) -> tuple[States, Tensor | None, KeysValues]:
        """Returns the new states, any attention over the graph, and the self-attention cache.

        With `past`, each row of `x` is one position of one hypothesis.
        """
        normed = self.self_norm(x)
        keys, values = self.self_attention.project_keys_values(normed)
        if past:
            keys, values = torch.cat([past[0], keys], 2), torch.cat([past[1], values], 2)
        x = x + self.dropout(
            self.self_attention.fused(normed, (keys, values), None, causal=past is None)
        )
        # The hypotheses of an example are its queries, so that they share its keys and values.
        normed, attention = self.cross_norm(x).reshape(len(mask), -1, x.shape[-1]), None
        if self.last:
            context, weights = self.cross(normed, graph, mask)
            attention = weights.mean(1)
        else:
            context = self.cross.fused(normed, graph, mask)
        x = x + self.dropout(context.reshape(x.shape))
        return x + self.feed_forward(x), attention, (keys, values)
