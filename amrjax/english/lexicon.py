"""Learns a lexicon from the concepts and words of a corpus that the rules could not align."""

from collections import Counter, defaultdict
from collections.abc import Sequence

Lexicon = dict[str, dict[str, float]]
"""For each concept, the confidence from 0 to 1 that each word stem expresses it."""

_ITERATIONS = 5
_NULL = ""
_PRIOR = 1.5  # Added to each concept's count, so that one co-occurrence is not enough.
_MIN_SCORE = 0.1


def learn_lexicon(unaligned: Sequence[tuple[list[str], list[str]]]) -> Lexicon:
    """Learns which word stems express which concepts, with IBM Model 1.

    `unaligned` has a pair of lists for each sentence: its unaligned concepts, and the stems of its
    unaligned words.

    Each stem is emitted by a concept or by NULL. A pair's score is the share of the concept's
    occurrences in which it emitted that stem.
    """
    emission: defaultdict[tuple[str, str], float] = defaultdict(lambda: 1.0)
    counts: defaultdict[tuple[str, str], float] = defaultdict(float)
    for _ in range(_ITERATIONS):
        counts = defaultdict(float)
        totals: defaultdict[str, float] = defaultdict(float)
        for concepts, stems in unaligned:
            sources = [_NULL, *concepts]
            for stem in stems:
                normaliser = sum(emission[concept, stem] for concept in sources)
                for concept in sources:
                    posterior = emission[concept, stem] / normaliser
                    counts[concept, stem] += posterior
                    totals[concept] += posterior
        emission.update({pair: count / totals[pair[0]] for pair, count in counts.items()})
    occurrences = Counter(concept for concepts, _ in unaligned for concept in concepts)
    lexicon: Lexicon = {}
    for (concept, stem), count in sorted(counts.items()):
        score = min(1.0, count / (occurrences[concept] + _PRIOR))
        if concept != _NULL and score >= _MIN_SCORE:
            lexicon.setdefault(concept, {})[stem] = round(score, 3)
    return lexicon
