"""Finds the graphs, sentences and ids among a table's columns, or among a JSON object's keys."""

import abc
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

from amrjax.config.data import FileLayout
from amrjax.runtime.errors import RecordError

GRAPH_COLUMNS = ("amr", "graph", "penman", "amr_graph", "amr_string", "raw_amr")
SENTENCE_COLUMNS = ("sentence", "sent", "snt", "text", "utterance", "utt")
ID_COLUMNS = ("id", "sent_id", "sentence_id")
_TOKEN_COLUMNS = ("tok", "tokens")
_ONE_WORD = re.compile(r"\s*[\w-]+\s*")


@dataclass(frozen=True)
class Columns(abc.ABC):
    """What a reader of tables or JSON looks for: the column of graphs, or that of sentences.

    Attributes:
        layout: The file's kind, and any columns that the user has named.
        content: What messages call the column's cells.
        usual_names: The names that the column is known by.
        remedy: How a user names another column.
        may_be_nested: Whether each of a JSON file's many values may hold a table of its own.
    """

    layout: FileLayout
    content: ClassVar[str]
    usual_names: ClassVar[tuple[str, ...]]
    remedy: ClassVar[str]
    may_be_nested: ClassVar[bool]

    @property
    @abc.abstractmethod
    def given_name(self) -> str:
        """The column's name, if the user gave one."""

    @abc.abstractmethod
    def find(self, names: Collection[str]) -> list[str]:
        """Returns those of a table's column names that can be the column's."""

    @abc.abstractmethod
    def is_by_column(self, table: Mapping[str, Any], name: str) -> bool:
        """Returns whether a JSON object has a whole column under `name`, and not one cell."""

    def choose(self, names: Collection[str]) -> str:
        """Returns the column's name, or raises `RecordError` if there is none or more than one."""
        if not (found := self.find(names)):
            wanted = self.given_name or " or ".join(self.usual_names)
            raise RecordError(f"{_missing(wanted, names)}; {self.remedy}")
        if len(found) > len(set(found)):
            raise RecordError(f"two columns are named {found[0]!r}; rename one")
        if len(found) > 1:
            either = f"either {found[0]!r} or {found[1]!r}"
            raise RecordError(f"{either} may hold the {self.content}; {self.remedy}")
        return found[0]


class GraphColumns(Columns):
    """Looks for the column of graphs."""

    content = "graphs"
    usual_names = GRAPH_COLUMNS[:3]
    remedy = "name it with --graph-column or data.graph_column"
    may_be_nested = True

    @property
    def given_name(self) -> str:
        return self.layout.graph_column

    def find(self, names: Collection[str]) -> list[str]:
        return matching(names, [self.given_name] if self.given_name else GRAPH_COLUMNS)

    def choose(self, names: Collection[str]) -> str:
        name, sentences = super().choose(names), SentenceColumns(self.layout)
        if sentences.given_name and not sentences.find(names):
            raise RecordError(_missing(sentences.given_name, names))
        return name

    def is_by_column(self, table: Mapping[str, Any], name: str) -> bool:
        graphs = cells_of(table[name])
        if not any(isinstance(x, str) and len(x) > 1 and "(" in x for x in graphs.values()):
            return False  # A list of single brackets and words is one graph's tokens.
        # Beside a single sentence, it is one graph in a list.
        sentences = SentenceColumns(self.layout).find(table)
        return all(cells_of(table[x]).keys() == graphs.keys() for x in sentences)


class SentenceColumns(Columns):
    """Looks for the column of sentences, or else for that of their tokens."""

    content = "sentences"
    usual_names = ("sentence", "text")
    remedy = "name it with --sentence-column, or give --kind text if each line is a sentence"
    may_be_nested = False  # A list inside a row often has `text` keys too, as entities do.

    @property
    def given_name(self) -> str:
        return self.layout.sentence_column

    def find(self, names: Collection[str]) -> list[str]:
        if self.given_name:
            return matching(names, [self.given_name])
        return matching(names, SENTENCE_COLUMNS) or matching(names, _TOKEN_COLUMNS)

    def choose(self, names: Collection[str]) -> str:
        """Also accepts a table's only column, unless its name could be a first sentence."""
        if len(names) == 1 and not self.given_name:
            (name,) = names
            if _ONE_WORD.fullmatch(name) and not matching(names, GRAPH_COLUMNS + ID_COLUMNS):
                return name
        return super().choose(names)

    def is_by_column(self, table: Mapping[str, Any], name: str) -> bool:
        if ids := matching(table, ID_COLUMNS):
            return bool(cells_of(table[ids[0]]))
        are_tokens = all(isinstance(x, str) for x in cells_of(table[name]).values())
        return not (are_tokens and matching([name], _TOKEN_COLUMNS))


def matching(names: Collection[str], wanted: Collection[str]) -> list[str]:
    """Returns the names that equal a wanted one, in the wanted order.

    If none is spelled exactly so, then case, and the space or hyphen between words, do not matter.
    """

    def plain(name: str) -> str:
        return re.sub(r"[-\s]", "_", name.strip().casefold())

    if len(wanted) == 1 and (exact := [name for name in names if name in wanted]):
        return exact
    spellings = [(name, plain(name)) for name in names]
    return [name for want in map(plain, wanted) for name, x in spellings if x == want]


def cells_of(column: Any) -> dict[Any, Any]:
    """Returns the cells of a JSON column by their row. A value that is no column has none."""
    if isinstance(column, list):
        return dict(enumerate(column))
    return column if isinstance(column, dict) else {}


def _missing(wanted: str, names: Collection[str]) -> str:
    listed = ", ".join(map(repr, names))[:300] or "none"
    return f"no column or key is named {wanted}, among {listed}"
