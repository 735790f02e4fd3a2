"""Makes the draft for an edit that changes a sentence's meaning."""

from collections import Counter

from amrjax.alignment import english
from amrjax.alignment.matching import fold
from amrjax.faithfulness import wording
from amrjax.faithfulness.differences import changed_edges, swapped_in_parse
from amrjax.graphs.graph import Graph
from amrjax.inference.rewriting.draft import GAP, NOTHING, Draft, Word, exchanged
from amrjax.inference.rewriting.phrases import Phrases

_AGREEING = frozenset("a an am is are was were do does has have 'm 's 're 've".split())
_PRECEDES_A_NOUN = (english.PREPOSITIONS - {"to"}) | {"a", "an", "the"}
_BEFORE_CONTRACTION = {"can": "ca", "will": "wo"} | {
    x: x for x in "is are was were do does did have has had could would should must".split()
}
_WITHOUT_NOT = {"cannot": Word("can"), "neither": GAP}
_WITHOUT_NEGATION = {"ca": "can", "wo": "will", "do": "", "does": "", "did": ""}


def draft_for_edit(source: Draft, phrases: Phrases, edited: Graph) -> Draft:
    """Returns the source, changed as far as rules can tell how the edit changes it."""
    parse, words = phrases.graph, [*source]
    for swapped in swapped_in_parse(parse, edited):
        if not (places := phrases.of_arguments(*swapped.nodes)):
            return [x.loosened() for x in words]
        predicate = swapped.nodes[0]
        has_subject = min(x.start for x in places) < (phrases.first_word(predicate) or 1)
        return exchanged(_with_loose_agreement(words, phrases, predicate), places, has_subject)
    lost, fewer = changed_edges(parse, edited), Counter(parse.nodes) - Counter(edited.nodes)
    for node, label in enumerate(parse.nodes):
        if label in fewer and (label not in edited.nodes or any(x.child == node for x in lost)):
            for n in phrases.node_words.get(node, ()):
                words[n] = NOTHING
    # A pronoun that the edit has replaced, as `anything` by `something`, is written as its concept.
    gone = (n for n, x in enumerate(source) if words[n] == NOTHING and x.text in fewer)
    new = (x for x in Counter(edited.nodes) - Counter(parse.nodes) if x.startswith("some"))
    for n, pronoun in zip(gone, (x for x in new if x in english.CLOSED_CLASS), strict=False):
        words[n] = Word(pronoun)
    for edge in lost:
        if parse.nodes[edge.child] == "-":
            return _affirmed(words, source, phrases, edge.parent)
    for edge in changed_edges(edited, parse):
        if edited.nodes[edge.child] == "-" and edited.nodes[edge.parent] in parse.nodes:
            return _negated(words, phrases, parse.nodes.index(edited.nodes[edge.parent]))
    if edited.nodes[0] != parse.nodes[0] and not fewer:  # A new focus calls for a new order.
        return [x.loosened() for x in words]
    return [x.loosened() if x.text in _AGREEING else x for x in words]


def _negated(words: Draft, phrases: Phrases, predicate: int) -> Draft:
    """Puts `not` after the predicate's auxiliary, or else a form of `do not` before its verb."""
    verb, auxiliary = phrases.first_word(predicate), phrases.auxiliary(predicate)
    if [x.text for x in words[:2]] == ["let", "'s"]:
        auxiliary = 1
    if auxiliary is not None and phrases.is_question:
        return _negated_question(words, auxiliary)
    if auxiliary is not None:
        return [*words[: auxiliary + 1], Word("not"), *words[auxiliary + 1 :]]
    if verb is None or (verb and words[verb - 1].text in _PRECEDES_A_NOUN):
        return [x.loosened() for x in words]
    if verb and words[verb - 1].text == "to":
        return [*words[: verb - 1], Word("not"), *words[verb - 1 :]]
    form = fold(words[verb].text)
    is_third_person = form.endswith("s") and not form.endswith("ss")
    do = "did" if wording.may_be_past(form) else "does" if is_third_person else "do"
    return [*words[:verb], Word(do), Word("not"), GAP, *words[verb + 1 :]]


def _negated_question(words: Draft, auxiliary: int) -> Draft:
    """Puts `not` after a personal pronoun, as in `Did you not go`, or else contracts it."""
    before, (verb, subject, *rest) = words[:auxiliary], words[auxiliary:]
    if subject.text.lower() in english.SUBJECT_PRONOUNS:
        return [*before, verb, subject, Word("not"), *rest]
    if verb.text not in _BEFORE_CONTRACTION:  # There is no `amn't` or `shalln't`.
        return [x.loosened() for x in words]
    host = verb._replace(text=_BEFORE_CONTRACTION[verb.text])
    return [*before, host, Word("n't", joined=True), subject, *rest]


def _affirmed(words: Draft, source: Draft, phrases: Phrases, predicate: int) -> Draft:
    """Mends the auxiliary and the verb, once the negation's own word has gone."""
    auxiliary, verb = phrases.auxiliary(predicate), phrases.first_word(predicate)
    pairs = zip(source, words, strict=True)
    words = [_WITHOUT_NOT.get(old.text, new) if new == NOTHING else new for old, new in pairs]
    if verb is not None and words[verb] == NOTHING:  # It held the negation, as `unhappy` does.
        words[verb] = GAP
    if auxiliary is not None and verb is not None and not phrases.is_question:
        old = source[auxiliary]
        words[auxiliary] = old._replace(text=_WITHOUT_NEGATION.get(old.text, old.text))
        if old.text in ("does", "did"):
            words[verb] = GAP
    return [x.loosened() if x.text in ("any", "still", "whether") else x for x in words]


def _with_loose_agreement(words: Draft, phrases: Phrases, predicate: int) -> Draft:
    """Loosens the word of a predicate that agrees with its subject."""
    auxiliary, verb = phrases.auxiliary(predicate), phrases.first_word(predicate)
    if auxiliary is None and verb is not None and not wording.may_be_past(words[verb].text):
        words[verb] = words[verb].loosened()
    elif auxiliary is not None and words[auxiliary].text in _AGREEING:
        words[auxiliary] = words[auxiliary].loosened()
    return words
