"""What a corpus says about the nodes and words that the rules could not pair."""

from collections import Counter, defaultdict
from collections.abc import Sequence

Lexicon = dict[str, dict[str, float]]
"""For each concept, how sure it is that a stem expresses it, from 0 to 1."""

_ITERATIONS = 5
_NOTHING = ""
_PRIOR = 1.5  # Sightings without the word that each concept starts with, so one is not enough.
_LEAST = 0.1


def learn_lexicon(leftovers: Sequence[tuple[list[str], list[str]]]) -> Lexicon:
    """IBM Model 1 over each sentence's unpaired (concepts, stems): a concept or nothing emits a
    stem. A pair's score is the share of the concept's sightings in which it emitted that stem.
    """
    emits: defaultdict[tuple[str, str], float] = defaultdict(lambda: 1.0)
    counts: defaultdict[tuple[str, str], float] = defaultdict(float)
    for _ in range(_ITERATIONS):
        counts = defaultdict(float)
        totals: defaultdict[str, float] = defaultdict(float)
        for concepts, stems in leftovers:
            sources = [_NOTHING, *concepts]
            for stem in stems:
                whole = sum(emits[concept, stem] for concept in sources)
                for concept in sources:
                    share = emits[concept, stem] / whole
                    counts[concept, stem] += share
                    totals[concept] += share
        emits.update({pair: count / totals[pair[0]] for pair, count in counts.items()})
    sightings = Counter(concept for concepts, _ in leftovers for concept in concepts)
    lexicon: Lexicon = {}
    for (concept, stem), count in sorted(counts.items()):
        score = min(1.0, count / (sightings[concept] + _PRIOR))
        if concept != _NOTHING and score >= _LEAST:
            lexicon.setdefault(concept, {})[stem] = round(score, 3)
    return lexicon
