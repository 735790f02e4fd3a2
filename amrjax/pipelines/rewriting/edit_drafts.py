"""Makes the draft for an edit that changes a sentence's meaning."""

from collections import Counter

from amrjax.english import wording
from amrjax.english.word_lists import SUBJECT_PRONOUNS
from amrjax.graphs.differences import changed_edges, swapped_in_parse
from amrjax.graphs.edits import NotApplicable
from amrjax.graphs.graph import Graph
from amrjax.pipelines.rewriting.agreement import agreeing
from amrjax.pipelines.rewriting.clauses import second_verb, transitive_clauses, two_nouns
from amrjax.pipelines.rewriting.draft import NOTHING, Draft, Word, as_subject, exchanged
from amrjax.pipelines.rewriting.negation import affirmed, negated
from amrjax.pipelines.rewriting.phrases import Phrases

_REPLACEMENTS = frozenset("someone somebody something before".split())
_AGREEING = frozenset("a an am is are was were do does has have 'm 's 're 've".split())


def draft_for_edit(source: Draft, phrases: Phrases, edited: Graph) -> Draft:
    """Returns the source, changed as far as rules can tell how the edit changes it."""
    parse, words = phrases.graph, [*source]
    for swapped in swapped_in_parse(parse, edited):
        return _swapped(words, phrases, swapped.nodes)
    lost, fewer = changed_edges(parse, edited), Counter(parse.nodes) - Counter(edited.nodes)
    for node, label in enumerate(parse.nodes):
        if label in fewer and (label not in edited.nodes or any(x.child == node for x in lost)):
            for n in phrases.node_words.get(node, ()):
                words[n] = NOTHING
    # A word of grammar that the edit has replaced, as `anything` by `something`, is its concept.
    gone = (n for n, x in enumerate(source) if words[n] == NOTHING and x.text in fewer)
    new = (x for x in Counter(edited.nodes) - Counter(parse.nodes) if x in _REPLACEMENTS)
    for n, concept in zip(gone, new, strict=False):
        words[n] = Word(concept)
    for edge in lost:
        if parse.nodes[edge.child] == "-":
            return affirmed(words, source, phrases, edge.parent)
    for edge in changed_edges(edited, parse):
        if edited.nodes[edge.child] == "-" and edited.nodes[edge.parent] in parse.nodes:
            return negated(words, phrases, parse.nodes.index(edited.nodes[edge.parent]))
    if edited.nodes[0] != parse.nodes[0] and not fewer:  # A new focus calls for a new order.
        return [x.loosened() for x in words]
    return [x.loosened() if x.text in _AGREEING else x for x in words]


def _swapped(words: Draft, phrases: Phrases, nodes: tuple[int, int, int]) -> Draft:
    """Exchanges the phrases of two arguments. `nodes` are their predicate and themselves."""
    clause = next((x for x in transitive_clauses(phrases) if {*x.nodes} == {*nodes}), None)
    if not (places := (clause.subject, clause.object) if clause else two_nouns(phrases, *nodes)):
        return [x.loosened() for x in words]
    first, second = sorted(places, key=lambda x: x.start)
    if has_subject := phrases.starts_before(places, nodes[0]):
        subject = as_subject(words[second.start : second.stop])
        words = _with_agreement(words, phrases, nodes[0], subject)
        words = _with_subject_repeated(words, phrases, nodes[0], first, second.stop)
    draft = exchanged(words, places, has_subject)
    if clause and len(clause.verb) > 1 and phrases.words[first.start] in SUBJECT_PRONOUNS:
        end = second.stop  # English has `pick you up`, and not `pick up you`.
        draft[end - 2 : end] = reversed(draft[end - 2 : end])
    return draft


def _with_subject_repeated(
    words: Draft, phrases: Phrases, predicate: int, subject: range, start: int
) -> Draft:
    """Gives a second verb its subject, as in `The bus missed us and we had to walk`."""
    if (verb := second_verb(phrases, start)) is None:
        return words
    if phrases.auxiliary(predicate) is not None:
        raise NotApplicable("a second verb shares the subject, and perhaps its auxiliary")
    return [*words[:verb], *words[subject.start : subject.stop], *words[verb:]]


def _with_agreement(words: Draft, phrases: Phrases, predicate: int, subject: Draft) -> Draft:
    """Makes a predicate agree with a new subject. Number is a guess, so the new word is loose."""
    auxiliary, base = phrases.auxiliary(predicate), phrases.graph.word(predicate).partition("-")[0]
    index = phrases.first_word(predicate) if auxiliary is None else auxiliary
    if index is None or (auxiliary is None and wording.may_be_past(words[index].text)):
        return words
    form = agreeing(phrases.words[index], subject, base if auxiliary is None else "")
    word = Word(form).loosened() if auxiliary is None or form in _AGREEING else Word(form)
    return [*words[:index], word, *words[index + 1 :]]
