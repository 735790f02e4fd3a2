"""A shuffled, blinded CSV sheet with a row for each output, and the key that unblinds it."""

import csv
import io
import random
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


class Candidate(pydantic.BaseModel):
    """A row of the sheet. `system` indexes the key's, and `example` counts from 1."""

    example: int
    system: int
    concepts: int
    relations: int
    discourse: str


class Key(pydantic.BaseModel):
    format: int = pydantic.Field(1, le=1)
    systems: list[str]
    rows: dict[str, Candidate]


def make_sheet(study: Study, size: int, per_discourse: int, seed: int) -> tuple[bytes, Key]:
    """Of each system's first run. The text is UTF-8 with the mark that Excel needs to see it."""
    if len(study.systems) > len(string.ascii_uppercase):
        raise AmrjaxError(f"a sheet holds at most {len(string.ascii_uppercase)} systems")
    chance, rows = random.Random(seed), []
    key = Key(format=1, systems=[system.name for system in study.systems], rows={})
    outputs = [system.runs[0].sentences for system in study.systems]
    identity = content_key(outputs, key.systems, size, per_discourse, seed)
    for item, (index, discourse) in enumerate(_sample(study, size, per_discourse, chance), 1):
        example, graph = study.examples[index], study.examples[index].graph or Graph((), ())
        concepts, relations = [x.text for x in contents(graph)], _relations(graph)
        order = chance.sample(range(len(outputs)), len(outputs))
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
                | ({} if example.source is None else {"source": _text(example.source)})
                | {"graph": _text(" ".join(linearise(graph)))}
                | {"reference": _text(example.target or "")}
                | {"sentence": _text(outputs[system][index]), VERDICT: "", FLUENCY: ""}
                | {"concepts": _listed(concepts), KEPT["concepts"]: ""}
                | {"relations": _listed(relations), KEPT["relations"]: ""}
                | {"discourse": discourse, DISCOURSE_KEPT: ""}
            )
    writer = csv.DictWriter(text := io.StringIO(), list(rows[0]))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode("utf-8-sig"), key


def _sample(
    study: Study, size: int, per_discourse: int, chance: random.Random
) -> list[tuple[int, str]]:
    """Examples in random order, each with the discourse relation to judge in it, if it has one."""
    order = chance.sample(range(len(study.examples)), len(study.examples))
    kinds = {index: list(_discourse(study.examples[index].graph)) for index in order}
    chosen = {index: next(iter(kinds[index]), "") for index in order[:size]}
    for kind in DISCOURSE:
        wanted = per_discourse - list(chosen.values()).count(kind)
        more = [index for index in order if index not in chosen and kind in kinds[index]]
        chosen |= dict.fromkeys(more[: max(wanted, 0)], kind)
    return chance.sample(list(chosen.items()), len(chosen))


def _discourse(graph: Graph | None) -> Iterator[str]:
    if graph:
        labels = {label for n, label in enumerate(graph.nodes) if n not in graph.literals}
        labels |= {edge.role for edge in graph.edges}
        yield from (kind for kind, signs in DISCOURSE.items() if signs & labels)


def _relations(graph: Graph) -> list[str]:
    """All edges but those that spell a name."""
    return [
        f"{graph.word(parent)} {role} {graph.word(child)}"
        for parent, role, child, _ in graph.edges
        if role != ":name" and graph.nodes[parent] != "name"
    ]


def _listed(items: list[str]) -> str:
    return f"of {len(items)}: {'; '.join(items)}" if items else ""


def _text(text: str) -> str:
    """In quotation marks, no spreadsheet takes it for a formula, a number or a date."""
    return f"“{text}”"
