"""Reads the metadata `# ::grammar s=past f=singular,definite`."""

from amrjax.formats.amr import Amr
from amrjax.formats.records import Record
from amrjax.graphs.grammar import FEATURES, GROUPS, grammar_items, is_grammar_key
from amrjax.graphs.graph import Graph
from amrjax.runtime.errors import RecordError


def read_grammar(record: Record, amr: Amr) -> Graph:
    """Returns a record's graph with the features that its `::grammar` lines give the nodes.

    A variable that the graph lacks gets a warning, since an edit by hand may have removed it.
    """
    features: dict[int, set[str]] = {}
    for line, _, text in (x for x in record.fields if is_grammar_key(x.key)):
        for variable, own in grammar_items(text):
            _check_item(variable, own, line)
            if variable not in amr.variables:
                record.warnings.append(f"::grammar names {variable}, which the graph lacks")
                continue
            (known := features.setdefault(amr.variables[variable], set())).update(own)
            for group in GROUPS.values():
                if len(rivals := [x for x in group if x in known]) > 1:
                    raise RecordError(f"::grammar makes {variable} {' and '.join(rivals)}", line)
    ordered = {node: tuple(x for x in FEATURES if x in own) for node, own in features.items()}
    return amr.graph.with_grammar(ordered) if ordered else amr.graph


def _check_item(variable: str, features: list[str], line: int) -> None:
    if not variable or not features:
        cause = (
            f"::grammar has {variable[:40]!r}, and not VARIABLE=FEATURES as in f=plural,definite"
        )
        raise RecordError(cause, line)
    if unknown := [x for x in features if x not in FEATURES]:
        cause = f"::grammar has no feature {unknown[0][:40]!r}; it has {', '.join(FEATURES)}"
        raise RecordError(cause, line)
