"""The full back-parsing model, with shared label embeddings and a tied output layer."""

from collections.abc import Generator

import jax
import torch
from jaxtyping import Float, Int
from torch import Tensor, nn
from torch.nn import functional

from amrjax.config.settings import Settings
from amrjax.features.pieces import PAD, START
from amrjax.features.relations import SELF
from benchmarks.baseline.parts import Embedding, Tensors, Weights, layer_norm, linear, word_loss
from benchmarks.baseline.transformer import DecoderLayer, EncoderLayer, States, sinusoids


class Biaffine(nn.Module):
    """A biaffine scorer of arcs or labels between a position and the earlier positions."""

    def __init__(self, weights: Weights) -> None:
        super().__init__()
        self.later, self.earlier = linear(**weights["later"]), linear(**weights["earlier"])
        self.bilinear = linear(weights["bilinear"], weights["of_earlier"]["kernel"].T.ravel())
        self.linear = linear(**weights["of_later"])

    def forward(
        self, states: Float[Tensor, "*shape width"], keys: Float[Tensor, "*#shape earlier size"]
    ) -> Float[Tensor, "*shape earlier outputs"]:
        x = self.later(states)
        queries = self.bilinear(x).unflatten(-1, (-1, x.shape[-1]))
        return torch.einsum("...os,...es->...eo", queries, keys) + self.linear(x)[..., None, :]


class BackParsing(nn.Module):
    """The graph Transformer with node and edge prediction, and feedback from both."""

    def __init__(self, weights: Weights, settings: Settings) -> None:
        super().__init__()
        self.settings, s = settings, settings.model
        encoder, decoder = weights["graph_encoder"], weights["decoder"]

        def layer(stack: Weights, index: int) -> Weights:
            return jax.tree.map(lambda x: x[index], stack["layers"])

        self.pieces, self.relations = (
            Embedding(**weights["pieces"]),
            Embedding(**weights["relations"]),
        )
        self.encoder = nn.ModuleList(EncoderLayer(layer(encoder, n), s) for n in range(s.layers))
        self.decoder = [
            DecoderLayer(layer(decoder, n), s, n == s.layers - 1) for n in range(s.layers)
        ]
        self.registered = nn.ModuleList(self.decoder)
        self.encoder_norm, self.norm = layer_norm(**encoder["norm"]), layer_norm(**decoder["norm"])
        self.arc, self.label = (
            Biaffine(decoder["edges"]["arc"]),
            Biaffine(decoder["edges"]["label"]),
        )
        self.node, self.edge = (linear(**decoder["feedback"][name]) for name in ("node", "edge"))
        self.dropout, self.feedback_dropout = nn.Dropout(s.dropout), nn.Dropout(s.feedback_dropout)

    def encode(self, batch: Tensors) -> tuple[States, Tensor]:
        """Returns the graph encoder's states, and the mask of the nodes that are not padding."""
        s, nodes, rows = self.settings.model, batch["nodes"], batch["relations"]
        relations = (self.relations(rows) * (rows > 0)[..., None]).sum(-2)
        relations = functional.layer_norm(relations, relations.shape[-1:], eps=1e-6)
        x = self.pieces(nodes, s.word_dropout) + sinusoids(nodes.shape[1], s.width, nodes.device)
        x, mask = self.dropout(x), (nodes != PAD)[:, None, None]
        for layer in self.encoder:
            x = layer(x, mask, relations)
        return self.encoder_norm(x), mask

    def feedback(self, node: States, labels: Tensor, ends: States) -> States:
        """Returns the node and edge feedback that is added to the decoder's next input."""
        table = self.relations(SELF + torch.arange(labels.shape[-1], device=labels.device))
        edge = self.edge(torch.cat([labels @ table, ends], -1))
        return self.feedback_dropout(self.node(node)) + self.feedback_dropout(edge)

    def forward(self, batch: Tensors) -> Float[Tensor, ""]:
        """Returns the training loss per target token."""
        s, target, alignment = self.settings, batch["target"], batch["alignment"]
        (graph, mask), real, length = self.encode(batch), target != PAD, target.shape[1]
        row, place = batch["arcs"][..., 2].nonzero(as_tuple=True)
        later, earlier, label = batch["arcs"][row, place].T
        ends = alignment.new_zeros(*target.shape, length)
        label_counts = alignment.new_zeros(*target.shape, self.label.linear.out_features + 1)
        ends.index_put_((row, later, earlier), ends.new_ones(()), accumulate=True)
        label_counts.index_put_((row, later, label), ends.new_ones(()), accumulate=True)
        label_counts[..., 0] = ends.sum(-1) == 0
        ends, count = ends + label_counts[..., 0].diag_embed(), label_counts.sum(-1, keepdim=True)

        words = self.pieces(target, s.model.word_dropout)
        x = words + self.feedback(alignment @ graph, label_counts / count, ends / count @ words)
        x = torch.cat([self.pieces(torch.full_like(target[:, :1], START)), x[:, :-1]], 1)
        x = self.dropout(x + sinusoids(length, s.model.width, x.device))
        for layer in self.decoder:
            x, attention, _ = layer(x, layer.cross.project_keys_values(graph), mask)
        x = self.norm(x)

        future = real.new_ones(length, length).triu(1)
        arcs = self.arc(x, self.arc.earlier(x)[:, None])[..., 0].masked_fill(future, -1e9)
        labels = self.label(x[row, later], self.label.earlier(x[row, earlier])[:, None])[:, 0]
        edge = functional.cross_entropy(labels, label - 1, reduction="sum")
        edge = edge - (ends * arcs.log_softmax(-1))[real].sum()
        node = -(alignment * (attention + 1e-9).log()).sum()
        word = word_loss(functional.linear(x, self.pieces.table), target, s.loss.label_smoothing)
        return (word + s.loss.node_weight * node + s.loss.edge_weight * edge) / real.sum()

    def steps(
        self, batch: Tensors, beam: int, length: int
    ) -> Generator[
        Float[Tensor, "hypotheses pieces"], tuple[Int[Tensor, " hypotheses"], ...], None
    ]:
        """Decodes step by step: yields logits, and is sent each hypothesis's parent and subword."""
        s, (graph, mask) = self.settings.model, self.encode(batch)
        keys_values, rows = (
            [layer.cross.project_keys_values(graph) for layer in self.decoder],
            len(graph) * beam,
        )
        empty = graph.new_zeros(rows, s.heads, 0, s.width // s.heads)
        past, positions = [(empty, empty)] * s.layers, sinusoids(length, s.width, graph.device)
        words, arc_keys, label_keys = (
            graph.new_zeros(rows, 0, n) for n in (s.width, s.biaffine_width, s.biaffine_width)
        )
        x = self.pieces(torch.full((rows, 1), START, device=graph.device))
        for position in positions:
            x = x + position
            for index, layer in enumerate(self.decoder):
                x, attention, past[index] = layer(x, keys_values[index], mask, past[index])
            x = self.norm(x)
            arc_keys = torch.cat([arc_keys, self.arc.earlier(x)], 1)
            arcs = self.arc(x[:, 0], arc_keys).softmax(1).mT
            labels = arcs[..., :-1] @ self.label(x[:, 0], label_keys).softmax(-1)
            labels = torch.cat([arcs[..., -1:], labels], -1)
            label_keys = torch.cat([label_keys, self.label.earlier(x)], 1)
            node = (attention @ graph).reshape(x.shape)

            parents, chosen = yield functional.linear(x[:, 0], self.pieces.table)
            past = [(keys[parents], values[parents]) for keys, values in past]
            arc_keys, label_keys, x = (
                arc_keys[parents],
                label_keys[parents],
                self.pieces(chosen[:, None]),
            )
            words = torch.cat([words[parents], x], 1)
            x = x + self.feedback(node[parents], labels[parents], arcs[parents] @ words)
