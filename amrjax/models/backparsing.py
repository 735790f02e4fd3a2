"""Online back-parsing: edge prediction (Eqs. 10 to 12 of Bai et al.) and feedback (14 to 16).

Node prediction needs no layer of its own: it is the decoder's attention over the graph.
"""

from typing import NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from amrjax.features.relations import LOOP_LABEL
from amrjax.models.layers import MASKED, added
from amrjax.models.products import Linear, matmul, project, project_first
from amrjax.settings import ModelSettings


class Biaffine(nn.Module):
    """Eq. 11 for each of `outputs` classes: x U y + W [x ; y] + b, over maps x and y of states."""

    settings: ModelSettings
    outputs: int

    def setup(self) -> None:
        size, dtype = self.settings.biaffine_width, self.settings.dtype
        self.later, self.earlier = Linear(size, dtype), Linear(size, dtype)
        self.bilinear = self.param("bilinear", nn.initializers.zeros, (size, self.outputs * size))
        self.of_later = Linear(self.outputs, dtype, kernel_init=nn.initializers.zeros)
        self.of_earlier = Linear(self.outputs, dtype, False, nn.initializers.zeros)

    def offer(self, states: Float[Array, "*shape width"]) -> Float[Array, "*shape size"]:
        """y: what a position shows to later ones."""
        return self.earlier(states)

    def __call__(
        self, states: Float[Array, "*shape queries width"], y: Float[Array, "*shape earlier size"]
    ) -> Float[Array, "*shape queries earlier outputs"]:
        """The scores of each state with each offer."""
        x, dtype, size = self.later(states), self.settings.dtype, y.shape[-1]
        probes = project(x, self.bilinear, dtype).reshape(*x.shape[:-1], -1, size)
        scores = jnp.einsum("...es,...qos->...qeo", y, probes)
        return scores + self.of_later(x)[..., None, :] + self.of_earlier(y)[..., None, :, :]

    def pairs(
        self,
        later: Float[Array, "pairs width"],
        earlier: Float[Array, "pairs width"],
        real: Bool[Array, " pairs"],
    ) -> Float[Array, "pairs outputs"]:
        """The scores of each real pair of states alone."""
        x, y, order = self.later(later), self.earlier(earlier), jnp.argsort(~real)
        probes = project_first(x[order], self.bilinear, self.settings.dtype, real.sum())
        scores = jnp.einsum("pos,ps->po", probes.reshape(len(x), self.outputs, -1), y[order])
        return scores[jnp.argsort(order)] + self.of_later(x) + self.of_earlier(y)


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
        causal, rows = jnp.tri(states.shape[1], dtype=bool), jnp.arange(len(arcs))[:, None]
        later, earlier = (jax.lax.collapse(states[rows, arcs[..., end]], 0, 2) for end in (0, 1))
        labels = self.label.pairs(later, earlier, arcs[..., 2].ravel() != LOOP_LABEL)
        labels = nn.log_softmax(labels).reshape(*arcs.shape[:2], -1)
        return self._arcs(states, self.arc.offer(states), causal), labels

    def step(
        self, states: Float[Array, "batch beam width"], offers: Offers, position: Int[Array, ""]
    ) -> tuple[Float[Array, "batch beam target"], Float[Array, "batch beam target labels"], Offers]:
        """Probabilities of the arc to each position and of its labels, and the offers so far."""
        offers = Offers(
            offers.arc.at[:, :, position].set(self.arc.offer(states)),
            offers.label.at[:, :, position].set(self.label.offer(states)),
        )
        states, visible = states[:, :, None], jnp.arange(offers.arc.shape[2]) <= position
        arcs, labels = self._arcs(states, offers.arc, visible), self.label(states, offers.label)
        return jnp.exp(arcs[:, :, 0]), nn.softmax(labels[:, :, 0]), offers

    def _arcs(
        self,
        states: Float[Array, "*shape queries width"],
        offered: Float[Array, "*shape target size"],
        visible: Bool[Array, "... target"],
    ) -> Float[Array, "*shape queries target"]:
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
        self.node, self.edge = added(s, s.width), added(s, s.width)

    def of_nodes(
        self, nodes: Float[Array, "batch queries nodes"], states: Float[Array, "batch nodes width"]
    ) -> Float[Array, "batch queries width"]:
        """Eq. 14."""
        return self.node(matmul(nodes, states, self.settings.dtype))

    def of_edges(
        self,
        parse: Parse,
        label_table: Float[Array, "labels relation"],
        words: Float[Array, "batch #queries target width"],
    ) -> Float[Array, "batch queries width"]:
        """Eq. 15, over the embeddings of words, so that training runs in parallel."""
        assert parse.arcs is not None and parse.labels is not None
        ends = jnp.einsum("...t,...tw->...w", parse.arcs, words)
        if self.settings.pretrained:  # T5's embeddings are about this much longer than ours.
            ends *= self.settings.width**-0.5
        return self.edge(jnp.concatenate([parse.labels @ label_table, ends], -1))
