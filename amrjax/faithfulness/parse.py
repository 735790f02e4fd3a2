"""A model's own parse of a sentence, from its pieces and positions to words and nodes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from jaxtyping import Float

from amrjax.decoding.forced import ForcedOutput, force_decode_all
from amrjax.features.relations import FIRST_LABEL, OTHER_LABEL, Relations
from amrjax.graphs.example import Example, Link
from amrjax.graphs.paths import down, up
from amrjax.storage.model_folder import TrainedModel

Arc = tuple[int, str, int]
"""(parent's word, role, child's word)."""


@dataclass(frozen=True)
class WordParse:
    """`attention` has a last column for all that is no node. `positions` has each word's pieces."""

    forced: ForcedOutput
    positions: list[range]
    attention: Float[np.ndarray, "target nodes+1"]
    relations: Relations

    def by_word(self) -> Float[np.ndarray, "words nodes+1"]:
        """The attention with which each word was begun."""
        return self.attention[[pieces.start for pieces in self.positions]]

    def alignment(self) -> list[Link]:
        best, nothing = self.by_word().argmax(1).tolist(), self.attention.shape[1] - 1
        return [(word, node) for word, node in enumerate(best) if node != nothing]

    def support(self) -> Float[np.ndarray, "words nodes"]:
        """How strongly each word says each node.

        Attention comes before its word, so it shows what the model meant to write. It counts for
        the word that is there by the root of that word's probability.
        """
        weighted = self.attention[:, :-1] * np.exp(self.forced.log_probs / 2)[:, None]
        rows = [weighted[pieces].max(0, initial=0) for pieces in self.positions]
        return np.array(rows).reshape(len(rows), weighted.shape[1])

    def arcs(self) -> list[Arc]:
        """Every arc that is nearly as likely as the word's likeliest, which may be to itself."""
        arcs, labels, found = self.forced.arcs, self.forced.labels, []
        assert arcs is not None and labels is not None
        starts = [pieces.start for pieces in self.positions]
        for later, start in enumerate(starts):
            for earlier in np.flatnonzero(arcs[start, starts[:later]] > arcs[start].max() / 2):
                label = int(labels[start, starts[earlier]].argmax()) + 1
                found.append(self._arc(later, int(earlier), label))
        return found

    def role_log_prob(self, parent: int, role: str, child: int) -> float | None:
        """Of this role on an arc between two words, if the model has a label for it."""
        assert self.forced.labels is not None
        label = self.relations.label(down(role) if parent > child else up(role))
        earlier, later = sorted(self.positions[word].start for word in (parent, child))
        chance = self.forced.labels[later, earlier, label - 1]
        return None if label == OTHER_LABEL else float(np.log(chance + 1e-9))

    def _arc(self, later: int, earlier: int, label: int) -> Arc:
        if not FIRST_LABEL <= label < FIRST_LABEL + self.relations.labels:
            return earlier, ":other", later
        (step,) = self.relations.paths[label - FIRST_LABEL]
        role = step[1:]
        return (later, role, earlier) if step == down(role) else (earlier, role, later)


def back_parse(model: TrainedModel, examples: Sequence[Example]) -> Iterator[WordParse]:
    """Yields the model's parse of each example's target, by forced decoding."""
    featuriser, relations = model.featuriser, model.vocabulary.relations
    features = [featuriser.with_target(example) for example in examples]
    outputs = force_decode_all(model.network, model.params, features)
    for example, forced in zip(examples, outputs, strict=True):
        assert example.graph is not None
        nodes = featuriser.node_at_each_position(example.graph)
        columns = np.eye(len(example.graph.nodes) + 1)[nodes]  # `NO_NODE` is -1: the last column.
        attention = np.asarray(forced.attention)[:, : len(nodes)] @ columns
        yield WordParse(forced, featuriser.token_positions(example), attention, relations)
