"""The built-in synthetic corpus: a grammar with re-entrancy, negation, names and modifiers."""

import itertools
import random
from typing import NamedTuple

_SIZES = {"test": 100, "dev": 100, "train": 6_000}
_NAMES = ("Ada", "Bruno", "Chen", "Dara", "Emil", "Farah", "Goran", "Hana")
_NOUNS = ("baker", "cat", "child", "doctor", "fox", "goat", "pilot", "sailor", "teacher", "wolf")
_ADJECTIVES = ("brave", "clever", "hungry", "quiet", "small", "young")
_PLACES = ("city", "forest", "garden", "kitchen")
_INTRANSITIVE = ("dance-01", "laugh-01", "sing-01", "sleep-01", "swim-01")
_TRANSITIVE = ("call-02", "find-01", "follow-01", "greet-01", "help-01", "see-01")
_CONTROL = ("decide-01", "hope-01", "refuse-01", "want-01")


class _Phrase(NamedTuple):
    variable: str
    penman: str
    text: str


def synthetic_corpus() -> dict[str, list[str]]:
    """Returns each split's graphs as PENMAN text with a `::snt` line. No sentence occurs twice."""
    generator = random.Random(0)
    graphs: dict[str, str] = {}
    while len(graphs) < sum(_SIZES.values()):
        clause = _Grammar(generator).clause()
        graphs.setdefault(f"{clause.text[0].upper()}{clause.text[1:]}.", clause.penman)
    records = (f"# ::snt {sentence}\n{graph}\n" for sentence, graph in graphs.items())
    return {split: list(itertools.islice(records, size)) for split, size in _SIZES.items()}


class _Grammar:
    """Generates one sentence and its graph, giving each node a variable of its own."""

    def __init__(self, generator: random.Random) -> None:
        self._generator, self._numbers = generator, itertools.count(1)

    def clause(self) -> _Phrase:
        subject, negated = self._participant(), self._happens(0.3)
        polarity = " :polarity -" * negated
        if self._happens(0.4):
            event = self._event(subject.variable, "")  # The subject is shared: a re-entrancy.
            concept = self._pick(_CONTROL)
            roles = f"{polarity} :ARG0 {subject.penman} :ARG1 {event.penman}"
            event = self._node(concept, roles, f"{concept[:-3]} to {event.text}")
        else:
            event = self._event(subject.penman, polarity)
        verb, space, rest = event.text.partition(" ")
        verb = f"does not {verb}" if negated else f"{verb}s"
        return event._replace(text=f"{subject.text} {verb}{space}{rest}")

    def _event(self, agent: str, roles: str) -> _Phrase:
        transitive = self._happens(0.65)
        concept = self._pick(_TRANSITIVE if transitive else _INTRANSITIVE)
        roles, text = f"{roles} :ARG0 {agent}", concept[:-3]
        if transitive:
            patient = self._participant()
            roles, text = f"{roles} :ARG1 {patient.penman}", f"{text} {patient.text}"
        if self._happens(0.3):
            place = self._word(_PLACES)
            roles, text = f"{roles} :location {place.penman}", f"{text} in the {place.text}"
        return self._node(concept, roles, text)

    def _participant(self) -> _Phrase:
        if self._happens(0.3):
            name = self._pick(_NAMES)
            return self._node(
                "person", " :name " + self._node("name", f' :op1 "{name}"').penman, name
            )
        noun = self._pick(_NOUNS)
        if self._happens(0.5):
            adjective = self._word(_ADJECTIVES)
            return self._node(noun, f" :mod {adjective.penman}", f"the {adjective.text} {noun}")
        return self._node(noun, "", f"the {noun}")

    def _word(self, words: tuple[str, ...]) -> _Phrase:
        word = self._pick(words)
        return self._node(word, "", word)

    def _node(self, concept: str, roles: str, text: str = "") -> _Phrase:
        variable = f"{concept[0]}{next(self._numbers)}"
        return _Phrase(variable, f"({variable} / {concept}{roles})", text)

    # Of `random`'s methods, only `random()` is promised to stay the same between Pythons.
    def _pick(self, words: tuple[str, ...]) -> str:
        return words[int(self._generator.random() * len(words))]

    def _happens(self, probability: float) -> bool:
        return self._generator.random() < probability
