"""Reads the word alignments of a PENMAN graph, in any of the notations that aligners write.

The notations, called dialects here, are ISI, JAMR, variable pairs (`b~3`), inline markers (`~e.3`)
and `::node` lines.
"""

import dataclasses
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from amrjax.config.data import BY_SUFFIX, FileLayout
from amrjax.english.tokens import locate, split, tokenise
from amrjax.formats.amr import Amr, Mention, unquote
from amrjax.formats.entries import Entry
from amrjax.formats.penman_file import read_penman
from amrjax.formats.records import Field, Record
from amrjax.formats.sentences import PARSER_MARKS, read_tokens
from amrjax.graphs.example import Link
from amrjax.runtime.errors import InputError, RecordError

_INDEX = r"\d{1,9}"
_ADDRESS = rf"{_INDEX}(?:\.{_INDEX})*"
_ISI = re.compile(rf"({_INDEX})-({_ADDRESS})(\.r)?")
_JAMR = re.compile(rf"\*?({_INDEX})-({_INDEX})\|({_ADDRESS}(?:\+{_ADDRESS})*)")
_VARIABLE = re.compile(rf"([^~]+)~(?:e\.)?({_INDEX}(?:,{_INDEX})*)")
_SPAN = re.compile(rf"({_INDEX})-({_INDEX})")


@dataclass(frozen=True)
class Alignments:
    """One graph's alignments: (token, node) pairs and, in some notations, (token, role) pairs."""

    links: tuple[Link, ...]
    roles: tuple[tuple[int, str], ...]


def add_alignments(entry: Entry) -> Entry:
    """Adds token spans and any word alignments to an example read from a PENMAN file.

    Both come from the graph's text and metadata, which `entry` holds along with the example.
    """
    record, sentence = entry.record, entry.example.target
    assert record and entry.amr
    if sentence is None:
        return entry
    words = read_tokens(record)
    if words is None:
        spans = split(sentence)
    else:  # A parser's mark keeps its index, with an empty span.
        spans = locate(["" if word in PARSER_MARKS else word for word in words], sentence)
    alignments = read_alignments(record, entry.amr, len(spans))
    if alignments is None and words is None:
        spans = tokenise(sentence)
    links = alignments.links if alignments else None
    example = dataclasses.replace(entry.example, tokens=spans, links=links)
    return dataclasses.replace(
        entry, example=example, role_links=alignments.roles if alignments else ()
    )


def read_aligned_penman(
    path: str, layout: FileLayout = BY_SUFFIX, *, bulk: bool = False
) -> Iterator[Entry | InputError]:
    """Reads a PENMAN file with its tokens and alignments, as training and the analyses need."""
    return read_penman(path, layout, annotate=add_alignments, bulk=bulk)


def read_alignments(record: Record, amr: Amr, tokens: int) -> Alignments | None:
    """Returns the word alignments that a PENMAN graph and its metadata give.

    `tokens` is the number of tokens in the sentence, and each alignment is checked against it. The
    result is None if the graph has no alignments. An empty `::alignments` line counts as an
    alignment with no links.
    """
    collector = _LinkCollector(tokens)
    for mention in amr.mentions:
        collector.add(mention.tokens, mention.node, None)
        collector.add_role(mention.role_tokens, mention.role, None)
    lists = [item for item in record.fields if item.key in ("alignments", "alignment")]
    if len(lists) > 1:
        raise RecordError("the graph has two ::alignments lines; keep one", lists[1].line)
    listed = lists[0] if lists else None
    node_lines = [item for item in record.fields if item.key == "node"]
    for item in node_lines:
        if "\t" not in item.value:
            raise RecordError(
                "a ::node line has tabs between its id, its label and its span", item.line
            )
    has_spans = any(item.value.count("\t") > 1 for item in node_lines)
    if has_spans and not (listed and _has_known_dialect(listed)):
        _read_node_lines(node_lines, record, amr, collector)
    elif listed:
        _read_list(listed, amr, collector)
    elif not collector.links and not collector.roles:
        return None
    return Alignments(tuple(sorted(collector.links)), tuple(sorted(collector.roles)))


def format_isi(amr: Amr, links: Iterable[Link]) -> str:
    """Formats (token, node) pairs as the value of an `::alignments` line in ISI notation."""
    addresses = {m.node: m.address for m in reversed(amr.mentions) if not m.is_reference}
    return " ".join(
        f"{token}-{'.'.join(map(str, addresses[node]))}" for token, node in sorted(links)
    )


class _LinkCollector:
    """Collects alignment links, and rejects tokens that the sentence does not have."""

    def __init__(self, tokens: int) -> None:
        self.tokens = tokens
        self.links: set[Link] = set()
        self.roles: set[tuple[int, str]] = set()

    def add(self, tokens: Iterable[int], node: int | None, line: int | None) -> None:
        self.links |= {(token, node) for token in self._checked(tokens, line) if node is not None}

    def add_role(self, tokens: Iterable[int], role: str, line: int | None) -> None:
        self.roles |= {(token, role) for token in self._checked(tokens, line)}

    def _checked(self, tokens: Iterable[int], line: int | None) -> Iterator[int]:
        for token in tokens:
            if token >= self.tokens:
                cause = f"an alignment names token {token}, but the sentence has {self.tokens}"
                raise RecordError(f"{cause} tokens, counted from 0; check ::tok", line)
            yield token


def _has_known_dialect(listed: Field) -> bool:
    """Returns whether an `::alignments` line is non-empty and all in one known notation."""
    items = listed.value.split()
    return bool(items) and any(all(map(d.fullmatch, items)) for d in (_ISI, _JAMR, _VARIABLE))


def _read_list(listed: Field, amr: Amr, collector: _LinkCollector) -> None:
    """Adds the alignments of an `::alignments` line to the collector."""
    isi = _address_lookup({mention.address: mention for mention in amr.mentions}, listed.line)
    jamr = _address_lookup(_jamr_addresses(amr), listed.line)
    for item in listed.value.split():
        if match := _ISI.fullmatch(item):
            mention = isi(match[2])
            if match[3]:
                collector.add_role([int(match[1])], mention.role, listed.line)
            else:
                collector.add([int(match[1])], mention.node, listed.line)
        elif match := _JAMR.fullmatch(item):
            for address in match[3].split("+"):
                collector.add(_span(match, listed.line), jamr(address).node, listed.line)
        elif match := _VARIABLE.fullmatch(item):
            if match[1] not in amr.variables:
                raise RecordError(
                    f"the alignment {item} names no variable of the graph", listed.line
                )
            collector.add(map(int, match[2].split(",")), amr.variables[match[1]], listed.line)
        else:
            raise RecordError(
                f"{item[:40]!r} is in no known alignment dialect: ISI (3-1.2), JAMR (3-4|0.1) or "
                "variable pairs (b~3). Remove ::alignments to have the graph aligned anew",
                listed.line,
            )


def _span(match: re.Match[str], line: int) -> range:
    """Returns the tokens of a `START-END` span, which must not be empty."""
    if not (span := range(int(match[1]), int(match[2]))):
        raise RecordError(f"the span {match[1]}-{match[2]} is empty: a span excludes its end", line)
    return span


def _address_lookup(
    mentions: dict[tuple[int, ...], Mention], line: int
) -> Callable[[str], Mention]:
    """Returns a function that finds the node occurrence at a tree address such as `1.2`."""

    def find(address: str) -> Mention:
        if (mention := mentions.get(tuple(map(int, address.split("."))))) is None:
            raise RecordError(f"the alignment address {address} names no node of the graph", line)
        return mention

    return find


def _jamr_addresses(amr: Amr) -> dict[tuple[int, ...], Mention]:
    """Returns the node occurrence at each tree address, as the JAMR aligner numbers them.

    JAMR counts branches from 0, and skips re-entrant references to a variable.
    """
    renamed: dict[tuple[int, ...], tuple[int, ...]] = {(): ()}
    taken: Counter[tuple[int, ...]] = Counter()
    mentions = {}
    for mention in amr.mentions:
        above = mention.address[:-1]
        if not mention.is_reference and above in renamed:
            renamed[mention.address] = (*renamed[above], taken[above])
            taken[above] += 1
            mentions[renamed[mention.address]] = mention
    return mentions


def _read_node_lines(
    lines: list[Field], record: Record, amr: Amr, collector: _LinkCollector
) -> None:
    """Adds the alignments of `::node ID LABEL SPAN` lines to the collector.

    An id may be arbitrary, so each node is identified by its label and by the `::edge` lines.
    """
    graph = amr.graph
    rows = [(item.line, [*item.value.split("\t"), "", ""][:3]) for item in lines]
    labels = {name: unquote(label) for _, (name, label, _) in rows}
    listed_neighbours: defaultdict[str, set[tuple[str, str]]] = defaultdict(set)
    for item in record.fields:
        if item.key == "edge" and len(parts := item.value.split("\t")) >= 5:
            role = parts[1].lstrip(":").removesuffix("-of")
            listed_neighbours[parts[3]].add((role, labels.get(parts[4], "")))
            listed_neighbours[parts[4]].add((role, labels.get(parts[3], "")))
    neighbours: defaultdict[int, set[tuple[str, str]]] = defaultdict(set)
    for parent, role, child, _ in graph.edges:
        neighbours[parent].add((role[1:].removesuffix("-of"), graph.nodes[child]))
        neighbours[child].add((role[1:].removesuffix("-of"), graph.nodes[parent]))
    unmatched: defaultdict[str, list[int]] = defaultdict(list)
    for node, label in enumerate(graph.nodes):
        unmatched[label].append(node)
    for line, (name, _, span) in rows:
        if (
            any(role == "wiki" for role, _ in listed_neighbours[name])
            and len(listed_neighbours[name]) == 1
        ):
            continue
        if not (candidates := unmatched[labels[name]]):
            if span.strip():
                raise RecordError(
                    f"::node {name} {labels[name]!r} is not a node of the graph", line
                )
            continue
        variable_node = amr.variables.get(name)
        node = max(
            candidates,
            key=lambda n: (len(neighbours[n] & listed_neighbours[name]), n == variable_node),
        )
        candidates.remove(node)
        if match := _SPAN.fullmatch(span.strip()):
            collector.add(_span(match, line), node, line)
        elif span.strip():
            raise RecordError(f"{span!r} is not a span such as 2-4", line)
