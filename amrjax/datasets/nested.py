"""Builds sentences with deep structure, which real corpora have too little of.

They have nested control verbs, centre embedding, clauses within clauses, stacked adjectives and
long lists. Their words and graphs are model-labelled.
"""

import functools
import itertools
import random
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

WORDS = Path(__file__).with_name("written") / "nested.toml"


class _Phrase(NamedTuple):
    """Some words, their graph in PENMAN, and its root's variable."""

    words: str
    graph: str
    variable: str


class _Verb(NamedTuple):
    frame: str
    past: str
    roles: list[str]

    @property
    def infinitive(self) -> str:
        return self.frame.rpartition("-")[0]


def nested_pairs(count: int, seed: int = 0) -> Iterator[tuple[str, str]]:
    """Yields sentences, each with its graph in PENMAN."""
    generator = random.Random(seed)
    kinds = [_Sentence.control, _Sentence.embedded, _Sentence.reported, _Sentence.with_things]
    for kind in itertools.islice(itertools.cycle(kinds), count):
        words, graph, _ = kind(_Sentence(generator))
        yield f"{words[0].upper()}{words[1:]}.", graph


@functools.cache
def _words() -> dict[str, Any]:
    return tomllib.loads(WORDS.read_text("utf-8"))


class _Sentence:
    """Builds one sentence, in which no noun occurs twice."""

    def __init__(self, generator: random.Random) -> None:
        self._random, self._variables = generator, (f"v{n}" for n in itertools.count())
        kinds = {key: _words()[key].split() for key in ("people", "things")}
        self._nouns = {key: generator.sample(own, len(own)) for key, own in kinds.items()}

    def control(self) -> _Phrase:
        """As in "The cook asked the boy to try to sleep and to wait"."""
        subject = self._person()
        rest = self._controlled(subject, subject.graph, self._random.randint(1, 6), is_finite=True)
        return rest._replace(words=f"{subject.words} {rest.words}")

    def embedded(self) -> _Phrase:
        """As in "The cook who the boy who the nurse saw helped slept"."""
        return self._clause(self._with_relative(self._random.randint(1, 4)))

    def reported(self) -> _Phrase:
        """As in "Mira said that the boy knew that you believed that she slept"."""
        first, again = self._speaker()
        others = [
            self._with_relative(self._random.random() < 0.15)
            for _ in range(self._random.randint(0, 7))
        ]
        clause = self._clause(again if self._random.random() < 0.5 else self._person())
        for subject in [*others, first]:
            verb = self._verb("with_a_clause")
            words = f"{subject.words} {verb.past} that {clause.words}"
            clause = self._node(
                words, verb.frame, *zip(verb.roles, [subject.graph, clause.graph], strict=True)
            )
        return clause

    def with_things(self) -> _Phrase:
        """As in "I bought a big old red box", or the same with a long list."""
        if self._random.random() < 0.6:
            thing = self._thing(self._random.randint(2, 6))
            if self._random.random() < 0.3:
                return thing
        else:
            thing = self._list([self._thing(0) for _ in range(self._random.randint(3, 19))])
        subject, verb = self._speaker()[0], self._verb("with_a_thing")
        words = f"{subject.words} {verb.past} {thing.words}"
        return self._node(
            words, verb.frame, *zip(verb.roles, [subject.graph, thing.graph], strict=True)
        )

    def _controlled(
        self, subject: _Phrase, mention: str, depth: int, is_finite: bool = False
    ) -> _Phrase:
        if not is_finite and depth < 2 and self._random.random() < 0.2:
            return self._list([self._last(mention), self._controlled(subject, mention, depth)])
        if depth <= 0:
            return self._last(mention)
        verb = self._verb(self._random.choice(["subject_control", "object_control"]))
        objects = [self._person() for _ in verb.roles[2:]]
        controller = [subject, *objects][-1]
        rest = self._controlled(controller, controller.variable, depth - 1)
        words = [
            verb.past if is_finite else f"to {verb.infinitive}",
            *(x.words for x in [*objects, rest]),
        ]
        graphs = [mention, *(x.graph for x in [*objects, rest])]
        return self._node(" ".join(words), verb.frame, *zip(verb.roles, graphs, strict=True))

    def _last(self, mention: str) -> _Phrase:
        verb = self._verb("intransitive")
        return self._node(f"to {verb.infinitive}", verb.frame, (verb.roles[0], mention))

    def _clause(self, subject: _Phrase) -> _Phrase:
        verb = self._verb(self._random.choice(["intransitive", "transitive"]))
        phrases = [subject, *(self._person() for _ in verb.roles[1:])]
        words = " ".join([subject.words, verb.past, *(x.words for x in phrases[1:])])
        return self._node(
            words, verb.frame, *zip(verb.roles, (x.graph for x in phrases), strict=True)
        )

    def _with_relative(self, depth: int) -> _Phrase:
        head = self._person()
        if not depth:
            return head
        inner, verb = self._with_relative(depth - 1), self._verb("transitive")
        pronoun = self._random.choice(["who", "who", "that"])
        if self._random.random() < 0.75:
            words, (its_role, own_role) = f"{inner.words} {verb.past}", verb.roles
        else:
            words, (own_role, its_role) = f"{verb.past} {inner.words}", verb.roles
        relative = self._node(words, verb.frame, (its_role, inner.graph))
        graph = f"{head.graph[:-1]} {own_role}-of {relative.graph})"
        return _Phrase(f"{head.words} {pronoun} {words}", graph, head.variable)

    def _speaker(self) -> tuple[_Phrase, _Phrase]:
        """Returns a name or a pronoun, and the pronoun that refers to it later."""
        pronoun = self._random.choice(["I", "you", "we", "she", "he"])
        if pronoun in ("she", "he"):
            name = self._random.choice(_words()["women" if pronoun == "she" else "men"].split())
            parts = self._node(name, "name", (":op1", f'"{name}"'))
            first = self._node(name, "person", (":name", parts.graph))
        else:
            first = self._node(pronoun, pronoun.lower())
        return first, _Phrase(pronoun, first.variable, first.variable)

    def _person(self) -> _Phrase:
        noun, _, frame = self._nouns["people"].pop().partition(":")
        if frame:
            return self._node(f"the {noun}", "person", (":ARG0-of", self._node("", frame).graph))
        return self._node(f"the {noun}", noun)

    def _thing(self, adjectives: int) -> _Phrase:
        noun, rows = self._nouns["things"].pop(), _words()["adjectives"]
        places = sorted(self._random.sample(range(len(rows)), adjectives))
        chosen = [self._random.choice(rows[n].split()) for n in places]
        words = " ".join([*chosen, noun])
        article = "an" if words[0] in "aeiou" else "a"
        return self._node(
            f"{article} {words}", noun, *((":mod", self._node("", x).graph) for x in chosen)
        )

    def _list(self, items: list[_Phrase]) -> _Phrase:
        words = f"{', '.join(x.words for x in items[:-1])} and {items[-1].words}"
        return self._node(words, "and", *((f":op{n}", x.graph) for n, x in enumerate(items, 1)))

    def _verb(self, kind: str) -> _Verb:
        frame, past, *roles = self._random.choice(re.split(r"[;\n]", _words()[kind])).split()
        return _Verb(frame, past, [f":ARG{number}" for number in roles])

    def _node(self, words: str, concept: str, *branches: tuple[str, str]) -> _Phrase:
        variable, below = next(self._variables), "".join(f" {role} {x}" for role, x in branches)
        return _Phrase(words, f"({variable} / {concept}{below})", variable)
