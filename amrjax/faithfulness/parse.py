"""A model's own parse of a sentence, from its pieces and positions to words and nodes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from jaxtyping import Float

from amrjax.decoding.forced import Forced, force_each
from amrjax.features.relations import FIRST_LABEL, OTHER_LABEL, Relations
from amrjax.graphs.example import Example, Link
from amrjax.graphs.paths import down, up
from amrjax.storage.model_folder import Trained

_AT_ONCE = 256  # Sentences. Each one's labels take memory by the square of its length.

Arc = tuple[int, str, int]
"""(parent's word, role, child's word)."""


@dataclass(frozen=True)
class WordParse:
    """`attention` has a last column for all that is no node. `cover` has each word's pieces."""

    forced: Forced
    cover: list[range]
    attention: Float[np.ndarray, "target nodes+1"]
    relations: Relations

    def by_word(self) -> Float[np.ndarray, "words nodes+1"]:
        """The attention with which each word was begun."""
        return self.attention[[pieces.start for pieces in self.cover]]

    def alignment(self) -> list[Link]:
        best, nothing = self.by_word().argmax(1).tolist(), self.attention.shape[1] - 1
        return [(word, node) for word, node in enumerate(best) if node != nothing]

    def support(self) -> Float[np.ndarray, "words nodes"]:
        """How strongly each word says each node.

        Attention comes before its word, so it shows what the model meant to write. It counts for
        the word that is there by the root of that word's probability.
        """
        weighted = self.attention[:, :-1] * np.exp(self.forced.log_probs / 2)[:, None]
        rows = [weighted[pieces].max(0, initial=0) for pieces in self.cover]
        return np.array(rows).reshape(len(rows), weighted.shape[1])

    def arcs(self) -> list[Arc]:
        """Every arc that is nearly as likely as the word's likeliest, which may be to itself."""
        arcs, labels, found = self.forced.arcs, self.forced.labels, []
        assert arcs is not None and labels is not None
        starts = [pieces.start for pieces in self.cover]
        for later, start in enumerate(starts):
            for earlier in np.flatnonzero(arcs[start, starts[:later]] > arcs[start].max() / 2):
                label = int(labels[start, starts[earlier]].argmax()) + 1
                found.append(self._arc(later, int(earlier), label))
        return found

    def role_log_prob(self, parent: int, role: str, child: int) -> float | None:
        """Of this role on an arc between two words, if the model has a label for it."""
        assert self.forced.labels is not None
        label = self.relations.label(down(role) if parent > child else up(role))
        earlier, later = sorted(self.cover[word].start for word in (parent, child))
        chance = self.forced.labels[later, earlier, label - 1]
        return None if label == OTHER_LABEL else float(np.log(chance + 1e-9))

    def _arc(self, later: int, earlier: int, label: int) -> Arc:
        if not FIRST_LABEL <= label < FIRST_LABEL + self.relations.labels:
            return earlier, ":other", later
        (step,) = self.relations.paths[label - FIRST_LABEL]
        role = step[1:]
        return (later, role, earlier) if step == down(role) else (earlier, role, later)


def back_parse(model: Trained, examples: Sequence[Example]) -> Iterator[WordParse]:
    """Of each example's target, by forced decoding with predicted feedback."""
    featuriser, relations = model.featuriser, model.vocabulary.relations
    for start in range(0, len(examples), _AT_ONCE):
        some = examples[start : start + _AT_ONCE]
        features = [{**featuriser.inputs(x), "target": featuriser.target(x)} for x in some]
        found = force_each(model.network, model.params, features)
        for example, forced in zip(some, found, strict=True):
            assert example.graph is not None
            places = featuriser.places(example.graph)
            columns = np.eye(len(example.graph.nodes) + 1)[places]  # `NO_NODE` is -1: the last.
            attention = np.asarray(forced.attention)[:, : len(places)] @ columns
            yield WordParse(forced, featuriser.cover(example), attention, relations)
