"""The Python API: load a model once, then generate or translate."""

import dataclasses
import os
from collections.abc import Iterable, Iterator

import penman

from amrjax import inference
from amrjax.devices.compilation import keep_compiled_programs
from amrjax.errors import InputError
from amrjax.faithfulness.explanation import Explanation, explain, with_text
from amrjax.features.protocol import apply_protocol
from amrjax.graphs.amr import Fault
from amrjax.graphs.example import Example
from amrjax.graphs.formats import parse_graphs
from amrjax.graphs.lines import string_lines
from amrjax.graphs.parallel import Side, counts_first, match, parse_sentences
from amrjax.graphs.reading import Entry, strictly
from amrjax.inference import Choices
from amrjax.settings import GraphKind
from amrjax.storage.model_folder import Trained, load_model


class Model:
    """A trained model, from `amrjax.load`. Bad input raises `InputError` before any search."""

    def __init__(self, trained: Trained) -> None:
        self._trained = trained

    def generate(
        self,
        graphs: Iterable[str | penman.Graph],
        *,
        beam: int | None = None,
        no_repeat: int | None = None,
        require_names: bool | None = None,
        rerank: bool | None = None,
    ) -> list[str]:
        """A sentence for each AMR graph, in order. The options replace keys of `search`."""
        inference.require_generator(self._trained.settings)
        choices = Choices(beam, no_repeat, require_names, rerank)
        return self._texts(_graphs(_listed(graphs, "graphs"), "amr"), choices)

    def explain(
        self, graphs: Iterable[str | penman.Graph], sentences: Iterable[str] | None = None
    ) -> list[Explanation]:
        """What each sentence made of its graph. By default they are the model's own sentences."""
        inference.require_generator(self._trained.settings)
        graphs = [text for _, text in _listed(graphs, "graphs")]
        entries = list(_graphs(_listed(graphs, "graphs"), "amr"))
        given = self.generate(graphs) if sentences is None else sentences
        if len(texts := list(_listed(given, "sentences"))) != len(entries):
            cause = f"there are {len(texts)} sentences for {len(entries)} graphs"
            raise InputError("sentences", None, cause)
        pairs = [self._pair(entry, *text) for entry, text in zip(entries, texts, strict=True)]
        found = zip(explain(self._trained, pairs), texts, strict=True)
        return [dataclasses.replace(x, text=text) for x, (_, text) in found]

    def translate(
        self,
        sentences: Iterable[str],
        graphs: Iterable[str | penman.Graph] | None = None,
        *,
        beam: int | None = None,
        no_repeat: int | None = None,
    ) -> list[str]:
        """A translation of each sentence. A graph is one record of the kind the model reads."""
        settings, side = self._trained.settings, None
        inference.require_translator(settings, graphs is not None, "the argument `graphs`")
        if graphs is not None and (kind := settings.graph_files):
            side = Side("graphs", "items", _graphs(_listed(graphs, "graphs"), kind))
        source = Side("sentences", "items", _sentences(_listed(sentences, "sentences")))
        return self._texts(counts_first(match(source, graphs=side)), Choices(beam, no_repeat))

    def _texts(self, items: Iterable[Entry | InputError], choices: Choices) -> list[str]:
        model = self._trained
        search = inference.search_settings(model.settings, choices)
        requests = list(strictly(inference.make_request(item, model.featuriser) for item in items))
        return [x.sentences[0].text for x in strictly(inference.answer(model, requests, search))]

    def _pair(self, entry: Entry, place: str, text: str) -> Example:
        assert entry.example.graph is not None
        text = " ".join(text.split())
        if cause := next(string_lines(f"{text}\n", place)).fault:
            raise InputError(place, None, cause)
        example = with_text(entry.example.graph, text)
        example = apply_protocol(example, self._trained.settings)
        try:
            self._trained.featuriser.inputs(example)
            self._trained.featuriser.target(example)
        except Fault as fault:
            raise InputError(f"{entry.path} with {place}", None, fault.cause) from None
        return example


def load(path: str | os.PathLike[str]) -> Model:
    """The model in a work folder or a model folder."""
    keep_compiled_programs()
    return Model(load_model(path))


def _listed(items: Iterable[str | penman.Graph], name: str) -> Iterator[tuple[str, str]]:
    """Each item's name in messages, and its text."""
    if isinstance(items, str | bytes | penman.Graph):
        raise TypeError(f"{name} must be a list; put a single one in brackets")
    for index, item in enumerate(items):
        place = f"{name}[{index}]"
        if isinstance(item, penman.Graph):
            try:
                yield place, penman.encode(item)
            except (penman.PenmanError, RecursionError) as error:
                raise InputError(place, None, f"it cannot be written as PENMAN: {error}") from None
        elif isinstance(item, str):
            yield place, item
        else:
            raise TypeError(f"{place} is a {type(item).__name__}, not a string")


def _graphs(texts: Iterable[tuple[str, str]], kind: GraphKind) -> Iterator[Entry]:
    for place, text in texts:
        entries = list(strictly(parse_graphs(string_lines(text or "\n", place), place, kind)))
        if len(entries) != 1:
            raise InputError(place, None, f"an item is one graph, and this holds {len(entries)}")
        yield entries[0]


def _sentences(texts: Iterable[tuple[str, str]]) -> Iterator[Entry | InputError]:
    for place, text in texts:
        line = text.replace("\n", " ") + "\n"
        yield from parse_sentences(string_lines(line, place), place)
