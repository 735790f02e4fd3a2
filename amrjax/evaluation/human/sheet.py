"""Makes a CSV rating sheet for human evaluation, with a row for each system output.

The rows are shuffled and do not name their systems. A separate answer key says which system wrote
each row.
"""

import csv
import io
import random
import re
import string
from collections.abc import Iterator

import pydantic

from amrjax.evaluation.study import Study
from amrjax.graphs.content import contents
from amrjax.graphs.graph import Graph
from amrjax.graphs.linearise import linearise
from amrjax.runtime.cache import content_key
from amrjax.runtime.errors import AmrjaxError

DISCOURSE = {
    "cause": {"cause-01", ":cause"},
    "contrast": {"contrast-01"},
    "condition": {"have-condition-91", ":condition"},
    "coordinating": {"and", "or"},
}
CODE, VERDICT, FLUENCY = "code", "verdict (win or tie)", "fluency (0 to 5)"
KEPT = {"concepts": "concepts kept", "relations": "relations kept"}
DISCOURSE_KEPT = "discourse kept (yes or no)"
_BEFORE_A_FORMULA = re.compile(r"""[;,|\t\r\n][ "']{0,20}(?=[+=@]|-[^;])|[ "'](?==)""")


class Candidate(pydantic.BaseModel):
    """What is recorded, hidden from raters, about one system output on the rating sheet.

    Attributes:
        example: The example's number, from 1.
        system: The system's index in `Key.systems`.
        concepts: How many concepts the row lists.
        relations: How many relations the row lists.
        discourse: The discourse relation to judge, or an empty string.
    """

    example: int
    system: int
    concepts: int
    relations: int
    discourse: str


class Key(pydantic.BaseModel):
    """The answer key of a blinded rating sheet, which says which system wrote each output.

    `rows` maps the code that is printed on each row of the sheet to that row's details.
    """

    format: int = pydantic.Field(1, le=1)
    systems: list[str]
    rows: dict[str, Candidate]


def make_sheet(study: Study, size: int, per_discourse: int, seed: int) -> tuple[bytes, Key]:
    """Returns a blinded CSV rating sheet, and the key that says which system wrote each row.

    If a system has several seeds, the outputs of the first are used. The sheet is UTF-8 with a byte
    order mark, which Excel needs to recognise the encoding.
    """
    if len(study.systems) > len(string.ascii_uppercase):
        raise AmrjaxError(f"a sheet holds at most {len(string.ascii_uppercase)} systems")
    rng, rows = random.Random(seed), []
    key = Key(format=1, systems=[system.name for system in study.systems], rows={})
    outputs = [system.runs[0].sentences for system in study.systems]
    identity = content_key(outputs, key.systems, size, per_discourse, seed)
    for item, (index, discourse) in enumerate(_sample(study, size, per_discourse, rng), 1):
        example, graph = study.examples[index], study.examples[index].graph or Graph((), ())
        concepts, relations = [x.text for x in contents(graph)], _relations(graph)
        order = rng.sample(range(len(outputs)), len(outputs))
        for letter, system in zip(string.ascii_uppercase, order, strict=False):
            code = f"x{content_key(identity, item, letter)[:10]}"
            key.rows[code] = Candidate(
                example=index + 1,
                system=system,
                concepts=len(concepts),
                relations=len(relations),
                discourse=discourse,
            )
            rows.append(
                {CODE: code, "item": item, "output": letter}
                | ({} if example.source is None else {"source": _quoted(example.source)})
                | {"graph": _quoted(" ".join(linearise(graph)))}
                | {"reference": _quoted(example.target or "")}
                | {"sentence": _quoted(outputs[system][index]), VERDICT: "", FLUENCY: ""}
                | {"concepts": _listed(concepts), KEPT["concepts"]: ""}
                | {"relations": _listed(relations), KEPT["relations"]: ""}
                | {"discourse": discourse, DISCOURSE_KEPT: ""}
            )
    writer = csv.DictWriter(text := io.StringIO(), list(rows[0]))
    writer.writeheader()
    writer.writerows({name: _no_formula(str(x)) for name, x in row.items()} for row in rows)
    return text.getvalue().encode("utf-8-sig"), key


def _sample(
    study: Study, size: int, per_discourse: int, rng: random.Random
) -> list[tuple[int, str]]:
    """Samples the examples to rate, as (example index, discourse relation to judge) pairs.

    It draws `size` examples, then more until each discourse relation has `per_discourse` examples
    or none is left. The relation is an empty string for an example that has none. The pairs are in
    random order.
    """
    order = rng.sample(range(len(study.examples)), len(study.examples))
    kinds = {index: list(_discourse(study.examples[index].graph)) for index in order}
    chosen = {index: next(iter(kinds[index]), "") for index in order[:size]}
    for kind in DISCOURSE:
        shortfall = per_discourse - list(chosen.values()).count(kind)
        candidates = [index for index in order if index not in chosen and kind in kinds[index]]
        chosen |= dict.fromkeys(candidates[: max(shortfall, 0)], kind)
    return rng.sample(list(chosen.items()), len(chosen))


def _discourse(graph: Graph | None) -> Iterator[str]:
    """Yields the kinds of discourse relation that a graph has."""
    if graph:
        labels = {label for n, label in enumerate(graph.nodes) if n not in graph.literals}
        labels |= {edge.role for edge in graph.edges}
        yield from (kind for kind, markers in DISCOURSE.items() if markers & labels)


def _relations(graph: Graph) -> list[str]:
    """Returns each edge as `parent role child`, except for the edges that spell a name."""
    return [
        f"{graph.word(parent)} {role} {graph.word(child)}"
        for parent, role, child, _ in graph.edges
        if role != ":name" and graph.nodes[parent] != "name"
    ]


def _listed(items: list[str]) -> str:
    """Formats a list of concepts or relations for a spreadsheet cell, as `of 2: want; boy`."""
    return f"of {len(items)}: {'; '.join(items)}" if items else ""


def _no_formula(text: str) -> str:
    """Puts a middle dot before anything in a cell that could begin a formula.

    A spreadsheet that expects another separator, such as `;`, cuts the cell into several there.
    """
    return _BEFORE_A_FORMULA.sub("\\g<0>·", text)


def _quoted(text: str) -> str:
    """Quotes a text, so that no spreadsheet takes it for a formula, a number or a date."""
    return f"“{text}”"
