"""Damonte et al.'s definitions, written plainly and without any of amrjax's code.

`python -m tests.evaluation.plain_breakdown PARSED GOLD` compares their counts with amrjax's.
"""

import re
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import penman
import scipy
from penman.models.amr import model

from amrjax.evaluation.smatch import count_triples
from amrjax.formats.amr import read_graph


def triples(text):
    """Returns the concepts by variable, and the other triples without `-of`, `:mod` or `:wiki`."""
    graph = penman.decode(text, model=model)
    concepts = {x: concept.strip('"').lower() for x, _, concept in graph.instances()}
    edges = [(b, ":domain", a) if r == ":mod" else (a, r.lower(), b) for a, r, b in graph.edges()]
    constants = [(a, r.lower(), (x.strip('"').lower(),)) for a, r, x in graph.attributes()]
    others = [x for x in dict.fromkeys(edges + constants) if x[1] != ":wiki"]
    return concepts, others, graph.top


def whole(concepts, others, top):
    return [(top, "top", ("",)), *((x, "instance", (y,)) for x, y in concepts.items()), *others]


def subgraph(concepts, chosen):
    ends = {x for a, _, b in chosen for x in (a, b)}
    return [(x, "instance", (y,)) for x, y in concepts.items() if x in ends] + chosen


def without_labels(text):
    """Gives each role a name that is no inverse, so that its edge points as it is written."""
    tree = penman.parse(text)
    for n, (_, branches) in enumerate(tree.nodes()):
        kept = dict.fromkeys((role, str(x)) for role, x in branches)
        branches[:] = [
            (role if role in ("/", ":wiki") else f":r{n}x{list(kept).index((role, str(x)))}", x)
            for role, x in branches
        ]
    listed = whole(*triples(penman.format(tree)))
    return [(a, ":label" if role[0] == ":" else role, b) for a, role, b in listed]


def parts(text):
    concepts, others, top = triples(text)
    parents = Counter(b for _, _, b in others if b in concepts)
    senseless = {x: re.sub(r"-\d\d+$", "-01", y) for x, y in concepts.items()}
    return {
        "smatch": whole(concepts, others, top),
        "unlabelled": without_labels(text),
        "no_senses": whole(senseless, others, top),
        "reentrancies": subgraph(concepts, [x for x in others if parents[x[2]] > 1]),
        "roles": subgraph(concepts, [x for x in others if x[1].startswith(":arg")]),
        "concepts": Counter(concepts.values()),
        "names": Counter(concepts[a] for a, role, _ in others if role == ":name"),
        "negation": Counter(concepts[a] for a, role, _ in others if role == ":polarity"),
    }


def most_shared(first, second):
    """Cai and Knight's integer program, in which each triple has one counterpart at most."""
    pairs = [
        (i, j, [(a, c), *[(b, d)] * isinstance(b, str)])
        for i, (a, role, b) in enumerate(first)
        for j, (c, other, d) in enumerate(second)
        if role == other and (b == d or (isinstance(b, str) and isinstance(d, str)))
    ]
    if not pairs:
        return 0
    maps = list(dict.fromkeys(end for *_, ends in pairs for end in ends))
    column = {end: len(pairs) + n for n, end in enumerate(maps)}
    once = {}
    for n, (i, j, _) in enumerate(pairs):
        for key in [("triple", i), ("its counterpart", j)]:
            once.setdefault(key, {})[n] = 1
    for a, b in maps:
        for key in [("variable", a), ("its counterpart", b)]:
            once.setdefault(key, {})[column[a, b]] = 1
    needs = [{n: 1, column[end]: -1} for n, (*_, ends) in enumerate(pairs) for end in ends]
    matrix = scipy.sparse.dok_array((len(once) + len(needs), len(pairs) + len(maps)))
    for n, row in enumerate([*once.values(), *needs]):
        for unknown, value in row.items():
            matrix[n, unknown] = value
    limits = scipy.optimize.LinearConstraint(matrix, ub=[1] * len(once) + [0] * len(needs))
    gains = np.array([1] * len(pairs) + [0] * len(maps))
    return round(-scipy.optimize.milp(-gains, integrality=1, bounds=(0, 1), constraints=limits).fun)


def disagreements(parsed, gold):
    """Yields each part of each pair of PENMAN lines whose counts differ from amrjax's."""
    tables = count_triples([*map(read_graph, parsed)], [*map(read_graph, gold)], None, True)
    for n, (ours, theirs) in enumerate(zip(map(parts, parsed), map(parts, gold), strict=True)):
        for name, (a, b) in ((name, (ours[name], theirs[name])) for name in ours):
            if isinstance(a, Counter):
                plain = [(a & b).total(), a.total(), b.total()]
            else:
                plain = [most_shared(a, b), len(a), len(b)]
            if plain != tables[name][n, :3].tolist():
                yield n, name, plain, tables[name][n].tolist()


if __name__ == "__main__":
    trees = (penman.iterparse(Path(path).read_text("utf-8")) for path in sys.argv[1:])
    lines = [[penman.format(penman.Tree(x.node), indent=None) for x in own] for own in trees]
    found = list(disagreements(*lines))
    print(*found, f"{len(found)} counts differ, in {len(lines[0])} pairs", sep="\n")
