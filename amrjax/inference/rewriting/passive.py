"""Makes the draft of a sentence in the passive."""

import itertools
from collections.abc import Iterator

from amrjax.alignment import english
from amrjax.faithfulness import wording
from amrjax.inference.rewriting.agreement import agreeing
from amrjax.inference.rewriting.clauses import Clause, transitive_clauses
from amrjax.inference.rewriting.draft import GAP, Draft, Word, as_object, as_subject
from amrjax.inference.rewriting.phrases import AUXILIARIES, DETERMINERS, OPENS_AN_ADVERBIAL, Phrases

_HAVE_NO_PASSIVE = frozenset(
    """have want wish hope lack resemble mean cost get fit suit weigh last become take-up mind
    spend marry meet""".split()
)
_MAY_FOLLOW_AN_OBJECT = (
    OPENS_AN_ADVERBIAL
    | english.OPENS_A_TIME
    | english.DAYS
    | frozenset(", . ! again yet twice".split())
)
# As a passive's subject, these would leave the negation or the subject that they depend on.
_DEPENDENT = frozenset(
    "any anyone anybody anything much myself yourself himself herself his her its their".split()
)
# As an agent after the patient, these would change their scope.
_QUANTIFIERS = english.NEGATIONS | frozenset("all each every everyone everybody few most".split())
_ENDS_COMPLEMENTS = english.SUBORDINATORS | english.CUES["amr-unknown"] | {",", "and", "that", "as"}


def in_the_passive(words: Draft, phrases: Phrases) -> Iterator[Draft]:
    """Yields `The cat was chased by the dog` for `The dog chased the cat`."""
    for clause in (x for x in transitive_clauses(phrases) if _has_passive(x, phrases)):
        _, _, agent, verb, patient = clause
        subject, form = as_subject(words[patient.start : patient.stop]), words[verb.start].text
        auxiliaries = _auxiliaries(words[agent.stop : verb.start], form, subject)
        participle = words[verb.start] if form.endswith("ed") else GAP
        stop = _end_of_complements(phrases, patient.stop)
        yield [
            *words[: agent.start],
            *(*subject, *auxiliaries, participle, *words[verb.start + 1 : verb.stop]),
            *words[patient.stop : stop],
            *(Word("by"), *as_object(words[agent.start : agent.stop])),
            *words[stop:],
        ]


def _has_passive(clause: Clause, phrases: Phrases) -> bool:
    """Returns whether a clause is a statement's main one, and has an agent and a patient."""
    words, (predicate, _, patient) = phrases.words, clause.nodes
    group = words[clause.subject.stop : clause.verb.start]
    is_passive = not words[clause.verb.start].endswith("ing") and any(
        x in english.IRREGULAR["be"] | {"be"} for x in group
    )
    # An adverb may follow the auxiliaries, but not stand before them as in `still has not`.
    has_early_adverb = group and group[0] not in AUXILIARIES and AUXILIARIES & {*group}
    following = words[clause.object.stop :][:2]
    may_modify_object = following[:1] == ["to"] and following[-1] in DETERMINERS
    shares_subject = any(
        x in ("and", "but", "or") and after not in DETERMINERS | english.SUBJECT_PRONOUNS
        for x, after in itertools.pairwise(words[clause.object.stop :])
    )
    return (
        clause.roles == (":ARG0", ":ARG1")
        and not (phrases.is_question or is_passive or {"been", "'d", "'s"} & {*group})
        and not (has_early_adverb or may_modify_object or shares_subject)
        and {*words[: clause.subject.start][-1:]} <= {",", "but", "so"}
        and {*following[:1]} <= _MAY_FOLLOW_AN_OBJECT
        and phrases.graph.word(predicate) not in _HAVE_NO_PASSIVE
        and not phrases.graph.nodes[patient].endswith(("-quantity", "-entity"))
        and _DEPENDENT.isdisjoint(words[clause.object.start : clause.object.stop])
        and _QUANTIFIERS.isdisjoint(words[clause.subject.start : clause.subject.stop])
    )


def _end_of_complements(phrases: Phrases, start: int) -> int:
    """Returns where the agent goes: after a phrase that could otherwise seem to modify it."""
    rest = phrases.words[start : phrases.end]
    is_simple = _ENDS_COMPLEMENTS.isdisjoint(rest) and not any(x.endswith("ing") for x in rest[1:2])
    return phrases.end if is_simple and {*rest[:1]} & {"from", "in", "on", "at", "with"} else start


def _auxiliaries(active: Draft, verb: str, subject: Draft) -> Draft:
    """Returns what stands between a passive's subject and its participle, such as `has been`."""
    first, *rest = active or [Word("")]
    lemma = wording.lemma(first.text)
    is_past = wording.tense([first.text]) == "past"
    if lemma not in map(wording.lemma, ("be", "have", "do")) and first.text not in english.MODALS:
        rest, lemma, is_past = active, "do", wording.may_be_past(verb)
    be = agreeing("was" if is_past else "is", subject)
    if lemma == "do":
        return [Word(be), *rest]
    if lemma == "be":
        return [Word(be), *rest, Word("being")]
    if lemma == wording.lemma("have"):
        return [Word("had" if is_past else agreeing("have", subject)), *rest, Word("been")]
    active = [Word(agreeing(first.text, subject)), *rest]
    return [*active, Word("been" if active[-1].text in ("have", "'ve") else "be")]
