"""The spaCy component `amrjax`, which gives each sentence of a `Doc` its graph.

spaCy imports this module by its entry point whenever it makes a pipeline, so it must load quickly.
"""

import itertools
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import amrjax
from amrjax.english.sentences import split_sentences
from amrjax.runtime.extras import require_extra

if TYPE_CHECKING:
    from amrjax.english.values import DateOrder

require_extra("spacy", "spacy")

from spacy.language import Language  # noqa: E402
from spacy.tokens import Doc, Span, SpanGroup  # noqa: E402

# A span group's attributes are stored with a `Doc`, even by a `DocBin` that keeps no user data.
_GROUP = "amrjax"


class AmrComponent:
    """Parses the sentences of documents. It finds them itself if no earlier component has."""

    def __init__(self, model: str, beam: int | None, date_order: "DateOrder") -> None:
        self._model, self._beam, self._date_order = amrjax.load(model), beam, date_order

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 128) -> Iterator[Doc]:
        """Parses the sentences of `batch_size` documents at a time."""
        rest = iter(docs)
        while batch := list(itertools.islice(rest, batch_size)):
            groups = [SpanGroup(doc, name=_GROUP, spans=_sentences(doc)) for doc in batch]
            texts = [sentence.text for group in groups for sentence in group]
            parses = iter(self._model.parse(texts, beam=self._beam, date_order=self._date_order))
            for doc, group in zip(batch, groups, strict=True):
                group.attrs = {
                    f"{x.start_char}:{x.end_char}": next(parses).to_dict() for x in group
                }
                doc.spans[_GROUP] = group
                yield doc


@Language.factory(
    "amrjax",
    default_config={"model": "builtin://parser", "beam": None, "date_order": "month_first"},
    assigns=["span._.amr", "span._.amr_tokens"],
)
def make_component(
    nlp: Language, name: str, model: str, beam: int | None, date_order: Any
) -> AmrComponent:
    """Is the factory behind `nlp.add_pipe("amrjax")`."""
    return AmrComponent(model, beam, date_order)


def _sentences(doc: Doc) -> list[Span]:
    if not doc.has_annotation("SENT_START"):
        starts = {start for start, _ in split_sentences(doc.text, "en")}
        for token in doc[1:]:
            token.is_sent_start = token.idx in starts
    return list(doc.sents)


def _parse_of(sentence: Span) -> "amrjax.Parse | None":
    stored = sentence.doc.spans[_GROUP].attrs if _GROUP in sentence.doc.spans else {}
    fields = stored.get(f"{sentence.start_char}:{sentence.end_char}")
    return fields and amrjax.Parse.from_dict(fields)


def _tokens_of(sentence: Span) -> dict[str, Span | None]:
    """Returns the tokens that each variable of a sentence's graph comes from."""
    spans, offset = getattr(_parse_of(sentence), "spans", {}), sentence.start_char
    return {
        variable: sentence.doc.char_span(offset + start, offset + end, alignment_mode="expand")
        for variable, (start, end) in spans.items()
    }


Span.set_extension("amr", getter=_parse_of, force=True)
Span.set_extension("amr_tokens", getter=_tokens_of, force=True)
