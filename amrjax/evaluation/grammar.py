"""Scores grammar tags against those that are derived from a treebank."""

from collections import Counter
from collections.abc import Sequence

from amrjax.formats.treebank import TaggedSentence
from amrjax.graphs.grammar import FEATURES, Tags


def feature_f1(
    predicted: Sequence[Sequence[Tags]], gold: Sequence[TaggedSentence], *, all_words: bool = False
) -> dict[str, float]:
    """Returns each feature's F1 in percent over nouns and verbs, and their mean under `mean`.

    With `all_words`, other predicates count too, and so does a tag on a word that should have none.
    A feature that is neither predicted nor in the gold tags is left out.
    """
    correct, total = Counter[str](), Counter[str]()
    for tags, sentence in zip(predicted, gold, strict=True):
        for ours, theirs, counts in zip(tags, sentence.tags, sentence.is_noun_or_verb, strict=True):
            if counts or all_words:
                correct.update(set(ours) & set(theirs))
                total.update(ours + theirs)
    scores = {x: 200 * correct[x] / total[x] for x in FEATURES if total[x]}
    return scores | {"mean": sum(scores.values()) / len(scores)}
