"""The statistics that `amrjax check` prints about a corpus."""

import dataclasses
from collections import Counter
from collections.abc import Iterator

from amrjax.formats.entries import Entry
from amrjax.graphs.example import Example
from amrjax.graphs.frames import Frames
from amrjax.runtime.errors import AmrjaxError, InputError, RecordError
from amrjax.storage.catalogue import PARSER
from amrjax.storage.manifest import ModelInfo, read_model_info
from amrjax.tasks.registry import task_of

_MAX_LISTED = 10


class CorpusSummary:
    """Collects the statistics of a corpus: its graphs, their sizes, and its errors and warnings.

    Given a model, it also counts the concepts and roles that the model never saw in training.
    With `check_frames`, each unknown frame or role becomes a warning of its example.
    """

    def __init__(self, model: str | None, check_frames: bool = False) -> None:
        self.graphs = self.errors = 0
        self._counts, self._model, self.model_kind = Counter[str](), None, None
        self._sizes = {name: Counter[int]() for name in ("Nodes", "Edges", "Words")}
        self._unseen = {name: Counter[str]() for name in ("concepts", "roles")}
        if model:
            self._model = read_model_info(model)
            self.model_kind = self._model.settings.graph_files
        self.frames = _known_frames(self._model) if check_frames else None

    def add(self, item: Entry | InputError) -> Entry | InputError:
        """Adds one example or error to the statistics, and returns it.

        If the example's graph is too large for the model, an error is counted and returned instead.
        """
        if isinstance(item, Entry) and self.model_kind:
            item = self._compare_with_model(item)
        if isinstance(item, InputError):
            self.errors += 1
            return item
        if self.frames:
            item = self._compare_with_frames(item, self.frames)
        example, graph = item.example, item.example.graph
        assert graph is not None
        sentence = example.target if example.source is None else example.source
        self.graphs += 1
        self._sizes["Nodes"][len(graph.nodes)] += 1
        self._sizes["Edges"][len(graph.edges)] += 1
        if sentence is not None:
            self._sizes["Words"][len(sentence.split())] += 1
        self._counts.update(
            warnings=len(example.warnings),
            paired=example.source is not None,
            placeholders=item.placeholder,
            reentrancies=graph.reentrancies(),
            reentrant=graph.reentrancies() > 0,
        )
        if example.links is not None:
            linked = len({node for _, node in example.links})
            self._counts.update(aligned=1, linked=linked, linkable=len(graph.nodes))
        return item

    def lines(self) -> Iterator[str]:
        """Yields the summary's lines."""
        counts = self._counts
        yield f"Graphs: {self.graphs:,}; errors: {self.errors:,}; warnings: {counts['warnings']:,}"
        if not self.graphs:
            return
        for name, sizes in self._sizes.items():
            if sizes:
                mean = sum(size * count for size, count in sizes.items()) / sizes.total()
                yield f"{name}: {min(sizes):,} to {max(sizes):,}, mean {mean:.1f}"
        yield f"With a sentence: {self._fraction(self._sizes['Words'].total())}"
        yield f"Re-entrancies: {counts['reentrancies']:,} in {self._fraction(counts['reentrant'])}"
        linked = counts["linked"] / max(counts["linkable"], 1)
        nodes = f", with {linked:.0%} of their nodes" if counts["aligned"] else ""
        if not counts["paired"]:  # Translation does not read alignments.
            yield f"Aligned: {self._fraction(counts['aligned'])}{nodes}"
        yield f"Parser placeholders: {counts['placeholders']:,}"
        if self.frames:
            graphs = self._fraction(counts["with_unknown"])
            yield f"Unknown frames and roles: {counts['unknown']:,} in {graphs}"
        for name, unseen in self._unseen.items() if self.model_kind else ():
            named = ", ".join(f"{word} ({n:,})" for word, n in unseen.most_common(_MAX_LISTED))
            commonest = f"; commonest: {named}" if unseen else ""
            yield f"Distinct {name} that the model has never seen: {len(unseen):,}{commonest}"

    def _fraction(self, count: int) -> str:
        return f"{count:,} of the graphs ({count / self.graphs:.0%})"

    def _compare_with_frames(self, entry: Entry, frames: Frames) -> Entry:
        example = entry.example
        assert example.graph is not None
        unknown = frames.unknown_in(example.graph)
        self._counts.update(unknown=len(unknown), with_unknown=bool(unknown))
        example = dataclasses.replace(example, warnings=(*example.warnings, *unknown))
        return dataclasses.replace(entry, example=example)

    def _compare_with_model(self, entry: Entry) -> Entry | InputError:
        assert self._model is not None
        example = Example("", entry.example.graph, entry.example.source or "")
        try:
            self._model.featuriser.inputs(
                example := task_of(self._model.settings).preprocessor(example)
            )
        except RecordError as error:
            return InputError(entry.path, entry.line, error.cause)
        graph, vocabulary = example.graph, self._model.vocabulary
        assert graph is not None
        self._unseen["concepts"].update(w for w in graph.words() if w not in vocabulary.nodes)
        self._unseen["roles"].update(e.role for e in graph.edges if e.role not in vocabulary.roles)
        return entry


def _known_frames(model: ModelInfo | None) -> Frames:
    """Returns the model's frames or, if it has none, those of the built-in parser."""
    if frames := (model and model.vocabulary.frames) or read_model_info(PARSER).vocabulary.frames:
        return frames
    raise AmrjaxError(f"{PARSER} has no table of frames; give --model a parser that has one")
