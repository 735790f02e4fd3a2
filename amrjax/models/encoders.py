"""Builds an encoder from its name. Every encoder takes `EncoderInput` and returns `Memory`."""

from collections.abc import Callable
from typing import Any, NamedTuple

import flax.linen as nn
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float

from amrjax.config.extensions import EXTENSIONS, find_extension
from amrjax.config.model import GRAPH_ENCODERS
from amrjax.config.settings import Settings
from amrjax.models.architecture import Architecture
from amrjax.models.embedding import Embedding
from amrjax.models.grn import GraphRecurrentNetwork
from amrjax.models.interface import EncoderInput, Memory, Sizes
from amrjax.models.layers import rematerialised
from amrjax.models.lstm import BiLstmEncoder
from amrjax.models.pair_relations import PairRelations
from amrjax.models.transformer_encoder import TransformerEncoder
from amrjax.runtime.errors import AmrjaxError

ENCODERS: dict[str, type[nn.Module]] = {
    "transformer": TransformerEncoder,
    "lstm": BiLstmEncoder,
    "grn": GraphRecurrentNetwork,
}


class UserEncoder(NamedTuple):
    """A Flax module that a user has registered, and the values of its config keys."""

    module: Callable[..., nn.Module]
    keys: tuple[tuple[str, Any], ...]


class GraphInput(NamedTuple):
    """A batch of graphs as a registered encoder gets it. `docs/extending.md` has an example.

    Attributes:
        nodes: The embedding of each subword of each node. Position 0 is the NULL node.
        mask: True where `nodes` is not padding.
        adjacency: 1 at (parent, child) for each edge, and 0 elsewhere.
        roles: The embedding of the role at (parent, child), and zeros where there is no edge.
        relations: The embedding of the label path between each pair of positions, or None if
            `model.graph_relations` is off.
    """

    nodes: Float[Array, "batch nodes width"]
    mask: Bool[Array, "batch nodes"]
    adjacency: Float[Array, "batch nodes nodes"]
    roles: Float[Array, "batch nodes nodes relation"]
    relations: Float[Array, "batch nodes nodes relation"] | None


class _UserEncoderAdapter(nn.Module):
    """Wraps a user-registered graph encoder so that it has the built-in encoders' interface.

    It passes the user's module a `GraphInput`, and returns the module's node states as a `Memory`.
    """

    settings: Architecture
    sizes: Sizes
    encoder: UserEncoder

    @nn.compact
    def __call__(self, inputs: EncoderInput) -> Memory:
        assert inputs.edges is not None and not isinstance(inputs.relations, PairRelations)
        (rows, size), (parents, children, roles) = inputs.mask.shape, inputs.edges.T[:3].mT
        is_edge = (inputs.edges[..., 3:].max(-1) > 0).astype(jnp.float32)
        table = Embedding(self.sizes.roles, self.settings.relation_width, name="roles")
        pairs = (jnp.arange(rows)[:, None], parents, children)
        adjacency = jnp.zeros((rows, size, size)).at[pairs].max(is_edge)
        by_pair = jnp.zeros((rows, size, size, table.width))
        by_pair = by_pair.at[pairs].add(table(roles) * is_edge[..., None])
        graph = GraphInput(inputs.embedded, inputs.mask, adjacency, by_pair, inputs.relations)
        states = self.encoder.module(**dict(self.encoder.keys), name="module")(graph)
        if (shape := getattr(states, "shape", None)) != graph.nodes.shape:
            raise AmrjaxError(
                f"the encoder {self.settings.graph_encoder!r} must return an array with the shape "
                f"of graph.nodes, {graph.nodes.shape}, and not {shape or type(states).__name__}"
            )
        return Memory.with_mean(states, inputs.mask)


def user_encoder(settings: Settings) -> UserEncoder | None:
    """Returns the registered encoder that the settings name, or None for a built-in one."""
    if (name := settings.model.graph_encoder) in GRAPH_ENCODERS:
        return None
    module, keys = find_extension("encoder", name), settings.extensions.get(name, {})
    if unknown := sorted(keys.keys() - EXTENSIONS[name].defaults.keys()):
        raise AmrjaxError(f"the encoder {name!r} no longer has this model's key {unknown[0]}")
    return UserEncoder(module, tuple(keys.items()))


def build_encoder(
    name: str, settings: Architecture, sizes: Sizes, user: UserEncoder | None = None
) -> nn.Module:
    """Returns the user-registered encoder if one is given, or else the named built-in encoder."""
    if user:
        return rematerialised(_UserEncoderAdapter, settings)(settings, sizes, user)
    module = ENCODERS[name]
    # A Transformer rematerialises each of its layers by itself.
    module = module if module is TransformerEncoder else rematerialised(module, settings)
    return module(settings, sizes)
