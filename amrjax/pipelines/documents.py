"""Lines of several sentences: each sentence is answered alone, and the answers are joined."""

import dataclasses
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence

from amrjax.decoding.results import Hypothesis
from amrjax.english.sentences import split_sentences
from amrjax.formats.entries import Entry
from amrjax.graphs.example import Example
from amrjax.pipelines.results import Result
from amrjax.runtime.errors import InputError, UnusableInput

Join = Callable[[Sequence[Hypothesis], Sequence[int]], Hypothesis]
"""A function from one hypothesis for each sentence, and the sentences' offsets, to the line's."""


def sentences_of(example: Example, language: str = "en") -> list[Example]:
    """Returns an example for each sentence of a line, with its `start`. A blank line has one."""
    text = example.source or ""
    spans = split_sentences(text, language) or [(0, 0)]
    return [dataclasses.replace(example, source=text[a:b], start=a) for a, b in spans]


def split_entries(items: Iterable[Entry | InputError]) -> Iterator[Entry | InputError]:
    """Yields an entry for each sentence of each line, with the id `LINE.N`."""
    for position, item in enumerate(items, 1):
        if isinstance(item, UnusableInput):
            item.id = f"{item.id or position}.1"
        if not isinstance(item, Entry):
            yield item
            continue
        for n, sentence in enumerate(sentences_of(item.example), 1):
            named = dataclasses.replace(sentence, id=f"{sentence.id or position}.{n}")
            yield dataclasses.replace(item, example=named)


def answer_by_sentence(
    lines: Sequence[Example],
    sentences: Sequence[Sequence[Example]],
    answer: Callable[[Sequence[Example]], list[Result]],
    join: Join,
    nbest: int,
) -> Iterator[Result]:
    """Yields each line's result, from those of its sentences. It fails if any of them does."""
    answers = iter(answer([sentence for own in sentences for sentence in own]))
    for line, own in zip(lines, sentences, strict=True):
        results, starts = [next(answers) for _ in own], [x.start or 0 for x in own]
        hypotheses = [
            dataclasses.replace(
                join(choice, starts),
                score=sum(x.score for x in choice),
                truncated=any(x.truncated for x in choice),
                warnings=tuple(dict.fromkeys(w for x in choice for w in x.warnings)),
            )
            for choice in itertools.islice(_best_choices(results), nbest)
        ]
        error = next(filter(None, (x.error for x in results)), None)
        yield Result(line.id, line.source, hypotheses, error, start=line.start)


def _best_choices(results: Sequence[Result]) -> Iterator[list[Hypothesis]]:
    """Yields every sentence's best hypothesis, and then the same with one changed, best first."""
    yield (best := [result.best for result in results])
    others = [(n, x) for n, result in enumerate(results) for x in result.hypotheses[1:]]
    for n, other in sorted(others, key=lambda pair: best[pair[0]].score - pair[1].score):
        yield [*best[:n], other, *best[n + 1 :]]
