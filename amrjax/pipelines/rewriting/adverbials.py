"""Finds the adverbials that can move between the two ends of a sentence, and keep their meaning.

An adverbial may move only if the rest is one clause. Otherwise it could attach to another verb.
"""

from collections.abc import Iterator

from amrjax.english import wording
from amrjax.english.word_lists import (
    CUES,
    DAYS,
    MODALS,
    NEGATIONS,
    NUMBERS,
    OPENS_A_TIME,
    PREPOSITIONS,
    SUBJECT_PRONOUNS,
    SUBORDINATORS,
    TIMES,
    WEEKDAYS,
)
from amrjax.graphs.graph import ARGUMENT
from amrjax.pipelines.rewriting.phrases import AUXILIARIES, OPENS_AN_ADVERBIAL, PARTICLES, Phrases

_CIRCUMSTANCES = frozenset(":time :duration :frequency :purpose :condition :concession".split())
_OPENS_A_PHRASE = OPENS_AN_ADVERBIAL - {"so", "to", "of", "about", "through"} | OPENS_A_TIME | DAYS
_RELATIVES = CUES["amr-unknown"] | {"that", "whether"}
_OPENS_A_CLAUSE = (
    SUBORDINATORS | _RELATIVES | frozenset(", ; : but so than i he she we they".split())
)
_INTENSIFIERS = frozenset("even only just right shortly soon ever halfway".split())
_APPROXIMATIONS = _INTENSIFIERS | frozenset("almost nearly exactly than or".split())
_ENDS_A_SUBORDINATE_CLAUSE = frozenset(", but so because although".split())
_LONG_SUBORDINATORS = (["as", "soon", "as"], ["as", "long", "as"], ["in", "case"], ["so", "that"])
# What follows these verbs may belong to their complement, as in `asked if it rained`.
_REPORTING = frozenset(
    wording.lemma(x)
    for x in "say tell think believe know ask wonder sure announce warn promise guess doubt".split()
)
# A time after these words is what is enjoyed or awaited, and not when.
_TAKE_A_TIME = frozenset(map(wording.lemma, "enjoy love hate like remember wait forward".split()))
_AFTER_A_VERB = AUXILIARIES | NEGATIONS | SUBJECT_PRONOUNS
_FIXED_PAIRS = (["falls", "on"], ["fell", "on"], ["all", "right"])
# After a comma, a clause with one of these belongs to all that stands before it.
_OF_ANY_SCOPE = frozenset("although though since".split())
_COORDINATIONS = ("and", "or", "contrast-01", "multi-sentence")


def final_circumstances(phrases: Phrases) -> Iterator[int]:
    """Yields where each time, cause, condition or purpose starts that ends the sentence."""
    words = phrases.words
    if _TAKE_A_TIME.isdisjoint(map(wording.lemma, words)):
        starts = (
            n for n in _final_in_graph(phrases, _CIRCUMSTANCES) if words[n] in _OPENS_A_PHRASE
        )
        times = [*(n - (words[n - 1] in _INTENSIFIERS) for n in starts), *_times(phrases)]
    else:
        times = []
    clauses = (
        n for n in _subordinate_clauses(phrases) if words[n - 1 : n + 1] != ["wait", "until"]
    )
    return _movable(phrases, [*clauses, *times, *_purposes(phrases)])


def final_places(phrases: Phrases) -> Iterator[int]:
    """Yields where each place starts that ends the sentence."""
    # With an infinitive, the place could be either verb's.
    if phrases.is_question or any(map(phrases.is_infinitive, range(phrases.end))):
        return iter(())
    starts = _final_in_graph(phrases, frozenset([":location"]))
    return _movable(phrases, [n for n in starts if phrases.words[n] in ("in", "on", "at")])


def introduction(phrases: Phrases) -> int | None:
    """Returns where the main clause starts, if an adverbial stands before it."""
    words = phrases.words
    commas = [n for n in range(phrases.end - 1) if words[n] == ","]
    if words[0] not in _OPENS_A_PHRASE | {"once", "even", "to"} or words[:2] == ["as", "much"]:
        return None
    if commas:
        return commas[0] + 1 if len(commas) == 1 else None
    stops = (x.stop for x in _in_graph(phrases, _CIRCUMSTANCES) if _start(phrases, x.start) == 0)
    return next((n for n in stops if n < _main_verb(phrases, range(phrases.end))), None)


def is_one_clause(phrases: Phrases, span: range) -> bool:
    """Returns whether no other clause follows the main verb among some words."""
    words, verb = phrases.words, _main_verb(phrases, span)
    while verb + 1 < span.stop and words[verb + 1] in _AFTER_A_VERB:
        verb += 1
    rest = range(verb + 1, span.stop)
    # A `that` with a node of its own is a demonstrative.
    nodes = (x for x, label in enumerate(phrases.graph.nodes) if label == "that")
    plain = {*rest} - {n for x in nodes for n in phrases.node_words.get(x, ())}
    opens_a_clause = any(words[n] in _OPENS_A_CLAUSE or phrases.is_auxiliary(n) for n in plain)
    has_gerund = any(words[n].endswith("ing") and words[n - 1] in ("for", "of") for n in rest)
    reports = any(wording.lemma(words[n]) in _REPORTING for n in span)
    has_infinitive = any(map(phrases.is_infinitive, rest[1:]))  # `wants to go` is one verb.
    is_coordinated = phrases.graph.nodes[0] in _COORDINATIONS and {"and", "or", "but"} & {*words}
    return not (opens_a_clause or has_gerund or has_infinitive or reports or is_coordinated)


def _movable(phrases: Phrases, starts: list[int]) -> Iterator[int]:
    """Yields the starts of those last phrases that leave one whole clause behind them."""
    words = phrases.words
    if words[0] in SUBORDINATORS | PREPOSITIONS - CUES["amr-unknown"]:
        return
    for start in dict.fromkeys(n for n in starts if n > 1):
        stop = start - (words[start - 1] == ",")
        is_set_off = stop < start and words[start] in _OF_ANY_SCOPE and "," not in words[:stop]
        if is_set_off or (
            not _must_stay(phrases, stop, start) and is_one_clause(phrases, range(stop))
        ):
            yield start


def _must_stay(phrases: Phrases, stop: int, start: int) -> bool:
    """Returns whether the last phrase, from `start`, depends on the words before `stop`."""
    words = phrases.words
    before, first, second = words[stop - 1], words[start], [*words, ""][start + 1]
    is_complement = before in AUXILIARIES | PREPOSITIONS | {"the", "and", "or"}
    is_fixed = before in ("earlier", "later") or words[stop - 1 : start + 1] in _FIXED_PAIRS
    # In `moved to Friday at noon`, the time is part of the goal.
    follows_time = before in TIMES | DAYS or before[0].isdigit()
    is_goal = words[stop - 2] == "to" and follows_time and first != "because"
    # The first word is the verb's particle in `chip in to help` and `come over tonight`.
    is_particle = second == "to" or (first in PARTICLES | {"over"} and second in DAYS)
    # A `for` that opens no period seldom reads well at the start.
    has_unit = any(x.removesuffix("s") in TIMES for x in words[start:])
    is_awkward = first == "for" and not has_unit
    is_period = first == "in" and words[phrases.end - 1][:-1] in TIMES
    needs_negation = is_period and not NEGATIONS.isdisjoint(words)  # `not in years`
    return is_complement or is_fixed or is_goal or is_particle or is_awkward or needs_negation


def _final_in_graph(phrases: Phrases, roles: frozenset[str]) -> list[int]:
    return [_start(phrases, x.start) for x in _in_graph(phrases, roles) if x.stop >= phrases.end]


def _main_verb(phrases: Phrases, span: range) -> int:
    """Returns the first auxiliary or predicate among some words that is the main clause's own."""
    predicate = 0
    if phrases.graph.nodes[0] == "cause-01":
        predicate = dict(phrases.branches[0]).get(":ARG1", 0)
    relative = next((n for n in span[1:] if phrases.words[n] in _RELATIVES), span.stop)
    verbs = [n for n in range(span.start, relative) if phrases.is_auxiliary(n)]
    verbs += [n for n in phrases.node_words.get(predicate, ()) if n in span]
    return min(verbs, default=span.start)


def _in_graph(phrases: Phrases, roles: frozenset[str]) -> Iterator[range]:
    """Yields the phrases that have one of the roles, under the main verb or its infinitives."""
    verbs = [0]
    for verb in verbs:
        for role, node in phrases.branches[verb]:
            if role in roles and (phrase := phrases.of_node(node)):
                yield phrase
            word, above = phrases.first_word(node), phrases.first_word(verb)
            is_modal = above is None or phrases.words[above] in MODALS
            is_infinitive = (
                word is not None and phrases.words[word - 1] == "to" and word - 2 == above
            )
            is_new = node not in verbs and not phrases.graph.is_thing(node)
            if ARGUMENT.fullmatch(role) and is_new and (is_modal or is_infinitive):
                verbs.append(node)


def _start(phrases: Phrases, start: int) -> int:
    """Moves back over the prepositions and conjunctions that open a phrase."""
    while start and phrases.words[start - 1] in OPENS_AN_ADVERBIAL - {"order"}:
        start -= 1
    return start


def _subordinate_clauses(phrases: Phrases) -> Iterator[int]:
    """Yields where the first subordinate clause starts, if it runs to the end of the sentence."""
    words = phrases.words
    for start in range(2, phrases.end - 1):
        is_long = any(words[start : start + len(x)] == x for x in _LONG_SUBORDINATORS)
        if words[start] in SUBORDINATORS or is_long:
            start -= words[start - 1] in _INTENSIFIERS
            is_measured = words[start - 1].removesuffix("s") in TIMES | {"as", "a"}
            is_measured &= words[start] != "because"
            if not is_measured and _ENDS_A_SUBORDINATE_CLAUSE.isdisjoint(words[start + 2 :]):
                yield start
            return


def _purposes(phrases: Phrases) -> Iterator[int]:
    """Yields where a last infinitive of purpose starts, as in `went out to buy milk`."""
    for role, node in phrases.branches[0]:
        verb = phrases.first_word(node)
        is_last = role == ":purpose" and phrases.of_node(node).stop >= phrases.end
        is_short = verb and _OPENS_A_CLAUSE.isdisjoint(phrases.words[verb:])
        if is_last and is_short and verb and phrases.words[verb - 1] == "to":
            yield verb - 1 - 2 * (phrases.words[verb - 2] == "order")


def _times(phrases: Phrases) -> Iterator[int]:
    """Yields where a last phrase such as `this year` or `on Fridays` starts."""
    words, end = phrases.words, phrases.end
    if end < 4:
        return
    before, last = words[end - 2 : end]
    is_weekday = before == "on" and last.removesuffix("s") in WEEKDAYS
    if is_weekday or (last in TIMES and before in OPENS_A_TIME | DAYS):
        yield end - 2 - (words[end - 3] in ("earlier", "later"))
    elif last in TIMES and words[end - 3 : end - 1] == ["every", "other"]:
        yield end - 3
    elif last in DAYS or (last == "now" and before not in _INTENSIFIERS):
        yield end - 1
    elif last == "ago" and end > 4 and before.removesuffix("s") in TIMES:
        counts = words[end - 3] in NUMBERS or words[end - 3].isdecimal()
        if counts and words[end - 4] not in _APPROXIMATIONS | NUMBERS.keys():
            yield end - 3
