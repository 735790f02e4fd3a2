"""Prefers a generator's sentences that have the tenses asked for, and warns of the others."""

import dataclasses
from collections.abc import Sequence
from typing import TYPE_CHECKING

from amrjax.decoding.results import Hypothesis
from amrjax.english.aligner import Aligner
from amrjax.english.tokens import tokenise
from amrjax.english.written_tenses import asked_tenses, unwritten_tenses
from amrjax.graphs.graph import Graph

if TYPE_CHECKING:
    from amrjax.storage.tagger import Tagger

_TENSE_COST = 1.5  # It is less than a lost negation's.


def check_tenses(
    graphs: Sequence[Graph],
    beams: Sequence[Sequence[Hypothesis]],
    nbest: int,
    tagger: "Tagger",
    aligner: Aligner,
) -> list[list[Hypothesis]]:
    """Returns each ranked beam's best sentences, once each is charged for the tenses it lacks.

    Tagging is slow, so the rest of a beam is tagged only if one of its best sentences is charged.
    """
    checked = [[*beam] for beam in beams]

    def charge(places: Sequence[tuple[int, int]]) -> None:
        texts = [beams[row][rank].text for row, rank in places]
        tokens = [*map(tokenise, texts)]
        tags = tagger.tag(texts, tokens)
        for (row, rank), text, spans, own in zip(places, texts, tokens, tags, strict=True):
            words = [text[start:end] for start, end in spans]
            lacking = unwritten_tenses(graphs[row], words, own, aligner)
            checked[row][rank] = _charged(beams[row][rank], lacking)

    rows = [row for row, graph in enumerate(graphs) if asked_tenses(graph)]
    charge([(row, rank) for row in rows for rank in range(len(beams[row]))[:nbest]])
    rows = [row for row in rows if checked[row] != [*beams[row]]]
    charge([(row, rank) for row in rows for rank in range(nbest, len(beams[row]))])
    return [sorted(beam, key=lambda x: -x.score)[:nbest] for beam in checked]


def _charged(sentence: Hypothesis, lacking: Sequence[str]) -> Hypothesis:
    warnings = tuple(f"the sentence does not seem to be in the {x} tense" for x in lacking)
    score = sentence.score - _TENSE_COST * len(lacking)
    return dataclasses.replace(sentence, score=score, warnings=sentence.warnings + warnings)
