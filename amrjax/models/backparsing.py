"""Online back-parsing: edge prediction (Eqs. 10 to 12 of Bai et al.) and feedback (14 to 16).

Node prediction needs no layer of its own: it is the decoder's attention over the graph.
"""

from typing import NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from amrjax.features.relations import LOOP_LABEL
from amrjax.models.layers import MASKED, dense
from amrjax.settings import ModelSettings


class Biaffine(nn.Module):
    """Eq. 11 for each of `outputs` classes: x U y + W [x ; y] + b, over maps x and y of states."""

    settings: ModelSettings
    outputs: int

    def setup(self) -> None:
        size, dtype, zeros = (
            self.settings.biaffine_width,
            self.settings.dtype,
            nn.initializers.zeros,
        )
        self.later, self.earlier = dense(size, dtype), dense(size, dtype)
        # (x U + W_y) y + (x W_x + b): two affine maps of x hold all four terms.
        self.bilinear = nn.Dense(self.outputs * size, dtype=dtype, kernel_init=zeros)
        self.linear = nn.Dense(self.outputs, dtype=dtype, kernel_init=zeros)

    def offer(self, states: Float[Array, "*shape width"]) -> Float[Array, "*shape size"]:
        """y: what a position shows to later ones."""
        return self.earlier(states)

    def __call__(
        self, states: Float[Array, "*shape width"], offered: Float[Array, "*#shape earlier size"]
    ) -> Float[Array, "*shape earlier outputs"]:
        x = self.later(states)
        probes = self.bilinear(x).reshape(*x.shape[:-1], self.outputs, -1)
        scores = jnp.einsum("...os,...es->...eo", probes, offered) + self.linear(x)[..., None, :]
        return scores.astype(jnp.float32)


class Offers(NamedTuple):
    """Earlier positions, as the two scorers see them."""

    arc: Float[Array, "*shape size"]
    label: Float[Array, "*shape size"]


class EdgeHead(nn.Module):
    """Which earlier word this one is joined to, and by what label."""

    settings: ModelSettings
    labels: int

    def setup(self) -> None:
        self.arc, self.label = Biaffine(self.settings, 1), Biaffine(self.settings, self.labels)

    def __call__(
        self, states: Float[Array, "batch target width"], arcs: Int[Array, "batch arcs 3"]
    ) -> tuple[Float[Array, "batch target target"], Float[Array, "batch arcs labels"]]:
        """Log-probabilities of every arc, and of the labels on the given arcs alone."""
        causal = jnp.tri(states.shape[1], dtype=bool)
        later, earlier = (jnp.take_along_axis(states, arcs[..., end, None], 1) for end in (0, 1))
        labels = self.label(later, self.label.offer(earlier)[:, :, None])[:, :, 0]
        return self._arcs(states, self.arc.offer(states)[:, None], causal), nn.log_softmax(labels)

    def step(
        self, states: Float[Array, "batch beam width"], offers: Offers, position: Int[Array, ""]
    ) -> tuple[Float[Array, "batch beam target"], Float[Array, "batch beam target labels"], Offers]:
        """Probabilities of the arc to each position and of its labels, and the offers so far."""
        offers = Offers(
            offers.arc.at[:, :, position].set(self.arc.offer(states)),
            offers.label.at[:, :, position].set(self.label.offer(states)),
        )
        arcs = self._arcs(states, offers.arc, jnp.arange(offers.arc.shape[2]) <= position)
        return jnp.exp(arcs), nn.softmax(self.label(states, offers.label)), offers

    def _arcs(
        self,
        states: Float[Array, "batch queries width"],
        offered: Float[Array, "batch #queries target size"],
        visible: Bool[Array, "... target"],
    ) -> Float[Array, "batch queries target"]:
        return nn.log_softmax(jnp.where(visible, self.arc(states, offered)[..., 0], MASKED))


class Parse(NamedTuple):
    """What is fed back of a word: distributions over nodes, over arcs, and over arc labels."""

    nodes: Float[Array, "batch queries nodes"] | None = None
    arcs: Float[Array, "batch queries target"] | None = None
    labels: Float[Array, "batch queries labels"] | None = None


def gold_arcs(
    arcs: Int[Array, "batch arcs 3"], length: int, labels: int
) -> tuple[Float[Array, "batch target target"], Float[Array, "batch target all_labels"]]:
    """How many gold arcs each position has to each other, and with each label.

    A position with none gets a self-loop.
    """
    later = jax.nn.one_hot(arcs[..., 0], length) * (arcs[..., 2:] != LOOP_LABEL)
    loops = (later.sum(1) == 0)[..., None]
    ends = jnp.einsum("bat,bae->bte", later, jax.nn.one_hot(arcs[..., 1], length))
    names = jnp.einsum("bat,bal->btl", later, jax.nn.one_hot(arcs[..., 2], labels + 1))
    return ends + loops * jnp.eye(length), names + loops * jax.nn.one_hot(LOOP_LABEL, labels + 1)


def gold_parse(
    alignment: Float[Array, "batch target nodes"] | None,
    arcs: Int[Array, "batch arcs 3"] | None,
    length: int,
    labels: int,
) -> Parse:
    """The feedback of training: each word's gold nodes, and the mean over its gold arcs."""
    if arcs is None:
        return Parse(alignment)
    ends, names = gold_arcs(arcs, length, labels)
    count = ends.sum(-1, keepdims=True)
    return Parse(alignment, ends / count, names / count)


def expected_labels(
    arcs: Float[Array, "batch beam target"],
    labels: Float[Array, "batch beam target labels"],
    position: Int[Array, ""],
) -> Float[Array, "batch beam all_labels"]:
    """Eq. 12 summed over positions. The arc to this position is the self-loop."""
    to_earlier = arcs.at[:, :, position].set(0)
    named = jnp.einsum("bkt,bktl->bkl", to_earlier, labels)
    return jnp.concatenate([arcs[:, :, position, None], named], -1)


class Feedback(nn.Module):
    """Eq. 16: what a word's parse adds to its embedding."""

    settings: ModelSettings

    def setup(self) -> None:
        s = self.settings
        self.node, self.edge = (dense(s.width, s.dtype, use_bias=False) for _ in range(2))

    def of_nodes(
        self, nodes: Float[Array, "batch queries nodes"], states: Float[Array, "batch nodes width"]
    ) -> Float[Array, "batch queries width"]:
        """Eq. 14."""
        return self.node(nodes @ states)

    def of_edges(
        self,
        parse: Parse,
        label_table: Float[Array, "labels relation"],
        words: Float[Array, "batch #queries target width"],
    ) -> Float[Array, "batch queries width"]:
        """Eq. 15, over the embeddings of words, so that training runs in parallel."""
        assert parse.arcs is not None and parse.labels is not None
        ends = jnp.einsum("...t,...tw->...w", parse.arcs, words)
        return self.edge(jnp.concatenate([parse.labels @ label_table, ends], -1))
