"""Asks for a sentence with its phrases in another order: for a swap, and for a paraphrase."""

from collections.abc import Iterable, Iterator, Sequence

from amrjax.decoding.results import Hypothesis
from amrjax.english.gap_places import GapPlaces
from amrjax.english.gaps import Gapped
from amrjax.english.moving import exchanged, is_pronoun, rotations, whole_phrase
from amrjax.english.word_lists import SUBORDINATORS
from amrjax.graphs.grammar import has_tense, with_feature
from amrjax.graphs.graph import Graph
from amrjax.graphs.tenses import main_clauses

Request = tuple[Graph, Gapped | None]
"""A graph, and the sentence whose gaps are filled from it, unless a whole one is written."""
_ENDS_A_CLAUSE = SUBORDINATORS | {"and", "but", "or", "which", "who", *';:"“”()'}
_MOST_ORDERS = 4
_MARGIN_UNDER_THE_SOURCE = 8.0  # In nats. On dev, a less likely paraphrase is seldom good English.


def with_arguments_exchanged(
    places: GapPlaces, predicate: int, pair: list[int], also: Iterable[int] = ()
) -> Gapped | None:
    """Exchanges two whole phrases of one clause. Verbs, pronouns and `also` become gaps."""
    both = sorted(filter(None, (whole_phrase(places, places.phrase(x)) for x in pair)), key=min)
    if len(both) != 2 or both[0].stop > both[1].start:
        return None
    words, between = places.words, range(both[0].stop, both[1].start)
    if any(words[x] in _ENDS_A_CLAUSE for x in between) or "," in words[both[0][0] : both[1].stop]:
        return None
    parents = (x.parent for x in places.graph.edges if x.child in pair)
    agreeing = [x for x in parents if has_tense(places.graph.tags(x))]
    verbs = set[int]().union(*map(places.verb_group, [predicate, *agreeing])).difference(*both)
    pronouns = {x[0] for x in both if is_pronoun(places, x)}
    return exchanged(places, *both).gapped({*verbs, *pronouns, *also}) if verbs else None


def other_voices(places: GapPlaces) -> Iterator[Request]:
    """Yields each clause of a subject, a verb and an object or an agent, in its other voice."""
    graph = places.graph
    for clause, branches in enumerate(graph.branches()):
        tags, verb = graph.tags(clause), places.own(clause)
        nouns = [*filter(places.is_noun, places.arguments(clause))]
        own = {role: x for role, x in branches if x in nouns}
        is_passive = "passive" in tags
        pair = [own[x] for x in (":ARG0", ":ARG1") if x in own][:: -1 if is_passive else 1]
        if not (has_tense(tags) and verb and len(pair) == 2):
            continue
        first, second = (min(places.phrase(x), default=0) for x in pair)
        between = range(max(verb) + 1, second)
        is_next = [places.words[x] for x in between] == ["by"] * is_passive
        is_plain = is_next and first < min(verb) < second
        if is_plain and (gapped := with_arguments_exchanged(places, clause, pair, between)):
            other = [x for x in with_feature(tags, "passive") if x != "passive" or not is_passive]
            yield graph.with_grammar(dict(enumerate(graph.grammar)) | {clause: (*other,)}), gapped


def other_orders(places: GapPlaces) -> list[str]:
    """Returns some rotations of a sentence, unless a modifier could move to another main clause."""
    return [*rotations(places)][:_MOST_ORDERS] if len(main_clauses(places.graph)) < 2 else []


def likely(rivals: Sequence[tuple[Graph, str]], log_probs: Sequence[float]) -> list[Hypothesis]:
    """Returns the sentences that are nearly as likely as the first, their source, best first."""
    scores = {text: x for (_, text), x in zip(rivals[1:], log_probs[1:], strict=True)}
    kept = (x for x in scores if scores[x] > log_probs[0] - _MARGIN_UNDER_THE_SOURCE)
    return [Hypothesis(x, scores[x]) for x in sorted(kept, key=lambda x: -scores[x])]
