"""Counts the matmul FLOPs that training needs. `docs/speed.md` explains the count."""

import numpy as np
from jaxtyping import Float, Int

from amrjax.models.network import Network

Column = Float[np.ndarray, " examples"]


def training_flops(network: Network, lengths: Int[np.ndarray, "examples lengths"]) -> float:
    """Returns the FLOPs of a training step on examples of these lengths.

    A multiply-add counts as two operations, and the backward pass as twice the forward pass. With
    an adapter, frozen weights get no gradient, so the backward pass counts as one forward pass.
    """
    source, nodes, target, _, arcs, _ = lengths.astype(np.float64).T
    if "source" in network.settings.encoders:
        return 6 * _dual2seq(network, source, nodes, target).sum()
    operations = 4 if network.settings.adapter_rank else 6
    return operations * _graph_transformer(network, nodes, target, arcs).sum()


def _graph_transformer(network: Network, n: Column, t: Column, arcs: Column) -> Column:
    """Returns each example's forward multiply-adds, for `n` nodes and `t` target subwords."""
    s, sizes = network.settings, network.sizes
    d, r, b, causal = s.width, s.relation_width, s.biaffine_width, t * (t + 1) / 2
    block = 4 * d * d + 2 * d * s.feed_forward
    encoder = n * block + 2 * n * n * d + s.graph_relations * 2 * n * r * (d + n * s.heads)
    decoder = t * block + 2 * (t + n) * d * d + 2 * (causal + t * n) * d
    feedback = s.node_feedback * t * d * d + s.edge_feedback * t * (d + r) * d
    edges = t * (2 * d + b) * b + causal * b + arcs * (2 * d + sizes.labels * b) * b
    return (
        s.layers * (encoder + decoder) + t * d * sizes.pieces + feedback + s.edge_prediction * edges
    )


def _dual2seq(network: Network, m: Column, n: Column, t: Column) -> Column:
    """Returns each example's forward multiply-adds, given its source, graph and target lengths."""
    s, pieces = network.settings, network.sizes.pieces
    w = s.width
    bilstm = m * 16 * w * w
    grn = n * (2 * (w + s.relation_width) * w + s.transitions * 8 * w * w)
    keys_and_start = (2 * m + n + 4) * w * w
    output = 4 * w * w + w * pieces if s.tied_output else 4 * w * pieces
    return bilstm + grn + keys_and_start + t * (14 * w * w + (3 * m + 2 * n) * w + output)
