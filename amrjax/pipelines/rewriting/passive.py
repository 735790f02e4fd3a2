"""Makes the draft of a sentence in the passive."""

import itertools
from collections.abc import Iterator

from amrjax.english import wording
from amrjax.english.word_lists import (
    CUES,
    DAYS,
    IRREGULAR,
    MODALS,
    NEGATIONS,
    OPENS_A_TIME,
    SUBJECT_PRONOUNS,
    SUBORDINATORS,
)
from amrjax.pipelines.rewriting.agreement import agreeing
from amrjax.pipelines.rewriting.clauses import Clause, transitive_clauses
from amrjax.pipelines.rewriting.draft import GAP, Draft, Word, as_object, as_subject
from amrjax.pipelines.rewriting.phrases import AUXILIARIES, DETERMINERS, OPENS_AN_ADVERBIAL, Phrases

_HAVE_NO_PASSIVE = frozenset(
    """have want wish hope lack resemble mean cost get fit suit weigh last become take-up mind
    spend marry meet need vote go come stay wait sleep live""".split()
)
_MAY_FOLLOW_AN_OBJECT = (
    OPENS_AN_ADVERBIAL | OPENS_A_TIME | DAYS | frozenset(", . ! again yet twice".split())
)
# As a passive's subject, these would leave the negation or the subject that they depend on.
_DEPENDENT = frozenset(
    "any anyone anybody anything much myself yourself himself herself his her its their".split()
)
# As an agent after the patient, these would change their scope.
_QUANTIFIERS = NEGATIONS | frozenset("all each every everyone everybody few most".split())
_ENDS_COMPLEMENTS = SUBORDINATORS | CUES["amr-unknown"] | {",", "and", "that", "as"}


def in_the_passive(words: Draft, phrases: Phrases) -> Iterator[Draft]:
    """Yields `The cat was chased by the dog` for `The dog chased the cat`."""
    for clause in (x for x in transitive_clauses(phrases) if _has_passive(x, phrases)):
        _, _, agent, verb, patient = clause
        subject, form = as_subject(words[patient.start : patient.stop]), words[verb.start].text
        auxiliaries = _auxiliaries(words[agent.stop : verb.start], form, subject)
        participle = words[verb.start] if form.endswith("ed") and wording.may_be_past(form) else GAP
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
    return (
        clause.roles == (":ARG0", ":ARG1")
        and not phrases.is_question
        and _has_plain_verb(clause, phrases)
        and _has_movable_arguments(clause, phrases)
        and _stands_alone(clause, phrases)
    )


def _has_plain_verb(clause: Clause, phrases: Phrases) -> bool:
    """Returns whether a verb is active, and has auxiliaries that a passive can take over."""
    group = phrases.words[clause.subject.stop : clause.verb.start]
    has_be = any(x in IRREGULAR["be"] | {"be"} for x in group)
    is_passive = has_be and not phrases.words[clause.verb.start].endswith("ing")
    # `still has not` has no passive in that order, and `could have` is often a reproach.
    is_unusual = {"have", "'ve"} & {*group[1:]} or (
        AUXILIARIES & {*group} and group[0] not in AUXILIARIES
    )
    return (
        not (is_passive or is_unusual or {"been", "'d", "'s"} & {*group})
        and phrases.graph.word(clause.nodes[0]) not in _HAVE_NO_PASSIVE
    )


def _has_movable_arguments(clause: Clause, phrases: Phrases) -> bool:
    """Returns whether the subject and the object are plain things, which can change places."""
    agent, patient = (phrases.words[x.start : x.stop] for x in (clause.subject, clause.object))
    is_amount = phrases.graph.nodes[clause.nodes[2]].endswith(("-quantity", "-entity"))
    is_gerund = len(patient) == 1 and patient[0].endswith("ing")
    return (
        not (is_amount or is_gerund or agent in (["it"], ["that"], ["this"]))
        and SUBJECT_PRONOUNS.isdisjoint(patient[1:])
        and _DEPENDENT.isdisjoint(patient)
        and _QUANTIFIERS.isdisjoint(agent)
    )


def _stands_alone(clause: Clause, phrases: Phrases) -> bool:
    """Returns whether nothing around a clause depends on its subject or its object."""
    before, after = phrases.words[: clause.subject.start], phrases.words[clause.object.stop :]
    may_modify_object = after[:1] == ["to"] and not phrases.is_infinitive(clause.object.stop)
    shares_subject = any(
        first in ("and", "but", "or") and second not in DETERMINERS | SUBJECT_PRONOUNS
        for first, second in itertools.pairwise(after)
    )
    return (
        {*before[-1:]} <= {",", "but", "so"}
        and {*after[:1]} <= _MAY_FOLLOW_AN_OBJECT
        and not (may_modify_object or shares_subject)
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
    if lemma not in map(wording.lemma, ("be", "have", "do")) and first.text not in MODALS:
        rest, lemma, is_past = active, "do", wording.may_be_past(verb)
    be = agreeing("was" if is_past else "is", subject)
    if lemma == "do":
        return [Word(be), *rest]
    if lemma == "be":
        return [Word(be), *rest, Word("being")]
    if lemma == wording.lemma("have"):
        return [Word("had" if is_past else agreeing("have", subject)), *rest, Word("been")]
    active = [Word(agreeing(first.text, subject)), *rest]
    return [*active, Word("be")]
