"""The jobs `generate`, `translate`, `parse` and `rewrite`. A field is named as its flag is."""

import abc
import dataclasses
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Generic, Literal, Self, TypeVar

from amrjax.config.data import Container, FileLayout
from amrjax.config.search_options import SearchOptions
from amrjax.english.values import DateOrder
from amrjax.formats.entries import Entry
from amrjax.formats.inputs import FileInputs
from amrjax.graphs.grammar import Tense
from amrjax.jobs import records
from amrjax.pipelines.base import Pipeline
from amrjax.pipelines.generator import Generator
from amrjax.pipelines.json_objects import parse_object, rewriting_object, sentence_object
from amrjax.pipelines.parser import Parser
from amrjax.pipelines.rewriting.rewriter import Rewriter
from amrjax.pipelines.translator import Translator
from amrjax.runtime.errors import AmrjaxError, InputError
from amrjax.storage.catalogue import GENERATOR, PARSER
from amrjax.storage.manifest import model_key

P = TypeVar("P", bound=Pipeline)
AnyKind = Container | Literal["text"] | None
Items = Iterable[Entry | InputError]


@dataclass(frozen=True, kw_only=True)
class Job(abc.ABC, Generic[P]):
    """A command with its options. It is small, so it can be sent to a worker.

    Attributes:
        formats: What prints a result, for each value of `format`.
    """

    formats: ClassVar[dict[str, records.Formatter]]
    input: str
    model: str
    format: str = "text"
    nbest: int = 1
    on_error: Literal["stop", "skip"] = "stop"
    kind: AnyKind = None

    def __post_init__(self) -> None:
        for name, choices in [("format", [*self.formats]), ("on_error", ["stop", "skip"])]:
            if (value := getattr(self, name)) not in choices:
                raise AmrjaxError(f"{name} is {value!r}, and not one of {', '.join(choices)}")

    @abc.abstractmethod
    def pipeline(self) -> P:
        """Returns a new pipeline, whose weights are loaded at its first search."""

    @abc.abstractmethod
    def read(self, pipeline: P) -> Items:
        """Reads the job's input."""

    @property
    def formatter(self) -> records.Formatter:
        """The function that returns what is written for a result."""
        return self.formats[self.format]

    @property
    def header(self) -> str:
        """The lines that stand before the first record."""
        return ""

    def description(self) -> dict[str, object]:
        """Returns all that shapes the output besides the input. A model counts by its content."""
        options = dataclasses.asdict(self)
        models = {x: model_key(options[x]) for x in ("model", "parser") if options.get(x)}
        command = {"command": type(self).__name__, "int8": os.environ.get("AMRJAX_INT8")}
        return options | models | command | {"input": None, "graphs": None}

    def for_workers(self) -> Self:
        """Returns the job with models that can be found from any working folder."""
        given = {x: getattr(self, x, None) for x in ("model", "parser")}
        local = {
            x: Path(path).expanduser() for x, path in given.items() if path and "://" not in path
        }
        return dataclasses.replace(self, **{x: str(path.resolve()) for x, path in local.items()})  # type: ignore[arg-type]


@dataclass(frozen=True, kw_only=True)
class GenerateJob(Job[Generator]):
    """Writes a sentence for each graph."""

    formats: ClassVar = {"text": records.sentence_lines, "jsonl": records.as_json(sentence_object)}
    model: str = GENERATOR
    beam: int | None = None
    no_repeat: int | None = None
    require_names: bool | None = None
    rerank: bool | None = None
    round_trip: bool = False
    parser: str | None = None
    explain: bool = False
    tense: Tense | None = None
    graph_column: str = ""

    def pipeline(self) -> Generator:
        options = SearchOptions(self.beam, self.no_repeat, self.require_names, self.rerank)
        parser = self.parser or (PARSER if self.round_trip else None)
        return Generator(self.model, options, self.nbest, parser, self.explain, self.tense)

    def read(self, pipeline: Generator) -> Items:
        return pipeline.read(FileInputs(self.input, FileLayout(self.kind, self.graph_column)))

    @property
    def formatter(self) -> records.Formatter:
        return self.formats["jsonl" if self.explain else self.format]


@dataclass(frozen=True, kw_only=True)
class TranslateJob(Job[Translator]):
    """Translates each sentence."""

    formats: ClassVar = GenerateJob.formats
    graphs: str | None = None
    parser: str | None = None
    beam: int | None = None
    no_repeat: int | None = None
    input_kind: AnyKind = None
    graph_column: str = ""
    sentence_column: str = ""

    def pipeline(self) -> Translator:
        options = SearchOptions(self.beam, self.no_repeat)
        return Translator(self.model, options, self.nbest, self.parser)

    def read(self, pipeline: Translator) -> Items:
        """`kind` describes the graphs or, with none or in the same table, the sentences."""
        graphs, kind, input_kind = self.graphs, self.kind, self.input_kind
        is_one_table = graphs is not None and Path(graphs).resolve() == Path(self.input).resolve()
        if graphs is None or is_one_table or kind == "text":
            input_kind = input_kind or kind
        sentences = FileInputs(self.input, FileLayout(input_kind, "", self.sentence_column))
        if graphs is None:
            return pipeline.read(sentences)
        layout = sentences.layout if is_one_table else FileLayout(None if kind == "text" else kind)
        return pipeline.read(
            sentences, FileInputs(graphs, layout._replace(graph_column=self.graph_column))
        )


@dataclass(frozen=True, kw_only=True)
class ParseJob(Job[Parser]):
    """Writes a graph for each line."""

    formats: ClassVar = {
        "penman": records.parse_records,
        "jsonl": records.as_json(parse_object),
        "relations": records.relation_rows,
    }
    model: str = PARSER
    format: str = "penman"
    beam: int | None = None
    split: bool = False
    date_order: DateOrder = "month_first"
    sentence_column: str = ""

    def pipeline(self) -> Parser:
        if self.format == "relations" and self.nbest > 1:
            raise AmrjaxError("--format relations has only the best graph, so it takes no --nbest")
        return Parser(self.model, SearchOptions(self.beam), self.nbest, self.date_order)

    def read(self, pipeline: Parser) -> Items:
        layout = FileLayout(self.kind, "", self.sentence_column)
        return pipeline.read(FileInputs(self.input, layout), self.split)

    @property
    def header(self) -> str:
        return f"{records.RELATIONS_HEADER}\n" * (self.format == "relations")


@dataclass(frozen=True, kw_only=True)
class RewriteJob(Job[Rewriter]):
    """Rewrites each line."""

    formats: ClassVar = {"text": records.sentence_lines, "jsonl": records.as_json(rewriting_object)}
    edit: str
    model: str = GENERATOR
    parser: str = PARSER
    sentence_column: str = ""

    def pipeline(self) -> Rewriter:
        return Rewriter(self.model, self.parser, self.edit, self.nbest)

    def read(self, pipeline: Rewriter) -> Items:
        return pipeline.read(
            FileInputs(self.input, FileLayout(self.kind, "", self.sentence_column))
        )


JOBS: dict[str, type[Job]] = {
    "generate": GenerateJob,
    "translate": TranslateJob,
    "parse": ParseJob,
    "rewrite": RewriteJob,
}
