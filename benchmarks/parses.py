"""Checks a parser's outputs with other libraries: `penman` loads them, and `smatch` scores them.

python benchmarks/domains.py builtin://parser --split test --output parses.jsonl
python benchmarks/parses.py parses.jsonl
"""

import argparse
import json
from pathlib import Path

import penman
import smatch as hill_climbing

from amrjax.formats.amr import read_graph
from amrjax.graphs.smatch.matching import best_match
from amrjax.graphs.smatch.triples import Triples, all_triples


def for_the_package(triples: Triples, prefix: str) -> list[list[tuple[str, str, str]]]:
    """Returns the instances, attributes and relations, with variables as `smatch` names them."""
    attributes = [(x.role, f"{prefix}{x.variable}", x.value) for x in triples.attributes]
    instances = [x for x in attributes if x[0] == "instance"]
    names = {variable: f"{prefix}{n}" for n, (_, variable, _) in enumerate(instances)}
    relations = [
        (x.role, names[f"{prefix}{x.parent}"], names[f"{prefix}{x.child}"])
        for x in triples.relations
    ]
    renamed = [(role, names[variable], value) for role, variable, value in attributes]
    return [
        [x for x in renamed if x[0] == "instance"],
        [x for x in renamed if x[0] != "instance"],
        relations,
    ]


def main() -> None:
    """Prints the exact Smatch, and the package's on the same triples and on those that it reads."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parses", type=Path, help="the --output of domains.py")
    rows = [json.loads(x) for x in parser.parse_args().parses.read_text("utf-8").splitlines()]
    print(f"penman loads {len([penman.decode(x['text']) for x in rows])} of {len(rows)} parses")
    size, exact, climbed, as_read = 0, [], [], []
    for row in rows:
        parsed, gold = (all_triples(read_graph(row[key])) for key in ("text", "graph"))
        size += parsed.size + gold.size
        exact.append(best_match(parsed, gold).shared)
        hill_climbing.match_triple_dict.clear()
        triples = (*for_the_package(parsed, "a"), *for_the_package(gold, "b"))
        climbed.append(hill_climbing.get_best_match(*triples, "a", "b")[1])
        hill_climbing.match_triple_dict.clear()
        as_read.append(hill_climbing.get_amr_match(row["text"], row["graph"]))
    gains = [ours - theirs for ours, theirs in zip(exact, climbed, strict=True)]
    print(f"amrjax: {200 * sum(exact) / size:.2f}")
    print(f"smatch, on the same triples: {200 * sum(climbed) / size:.2f}")
    print(
        f"Pairs with amrjax higher: {sum(x > 0 for x in gains)}, lower: {sum(x < 0 for x in gains)}"
    )
    totals = map(sum, zip(*as_read, strict=True))
    print(f"smatch, with its own reader: {100 * hill_climbing.compute_f(*totals)[2]:.2f}")


if __name__ == "__main__":
    main()
