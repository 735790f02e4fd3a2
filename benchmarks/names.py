"""Measures how many unseen names and numbers reach a model's sentences unchanged."""

import argparse
import random
import re
from collections.abc import Iterator, Sequence

import penman

import amrjax

_GRAPHS = 200
_ONSETS = "b br ch d dr f g gr h j k kl l m n p qu r s sk t th v w x y z".split()
_RHYMES = "a e i o u an en or ul ix ath im oo ey é ø".split()
_NUMBER_ROLES = (":quant", ":value", ":year", ":day")


def renamed(paths: Sequence[str]) -> Iterator[tuple[penman.Graph, list[str]]]:
    """Yields each graph that has names or numbers, with invented ones, and a list of those."""
    rng = random.Random(0)

    def word() -> str:
        syllables = range(rng.randint(2, 3))
        return "".join(rng.choice(_ONSETS) + rng.choice(_RHYMES) for _ in syllables).title()

    for graph in (graph for path in paths for graph in penman.load(path)):
        name_nodes = {source for source, _, concept in graph.instances() if concept == "name"}
        triples, names, numbers = [], dict[str, list[str]](), []
        for source, role, value in graph.triples:
            if source in name_nodes and role.startswith(":op"):
                names.setdefault(source, []).append(word())
                value = f'"{names[source][-1]}"'
            elif role in _NUMBER_ROLES and str(value).isdecimal():
                low, high = {":year": (1100, 2400), ":day": (13, 28)}.get(role, (13, 9999))
                numbers.append(value := str(rng.randint(low, high)))
            triples.append((source, role, value))
        if labels := [*map(" ".join, names.values()), *numbers]:
            yield penman.Graph(triples, graph.top), labels


def main() -> None:
    """Prints the share of labels that are kept, without and with `require_names`."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("corpus", nargs="+", help=f"PENMAN; the first {_GRAPHS} that serve count")
    parser.add_argument("--show", type=int, default=0, help="sentences to print")
    options = parser.parse_args()
    graphs, labels = zip(*list(renamed(options.corpus))[:_GRAPHS], strict=True)
    model = amrjax.load(options.model)
    for require in (False, True):
        texts = model.generate(graphs, require_names=require)
        kept = [
            bool(re.search(rf"(?<!\w){re.escape(label)}(?!\w)", text))
            for text, graph_labels in zip(texts, labels, strict=True)
            for label in graph_labels
        ]
        share = f"{sum(kept) / len(kept):.1%} of {len(kept)} labels in {len(graphs)} graphs"
        print(f"require_names={require}: {share}", *texts[: options.show], sep="\n  ")


if __name__ == "__main__":
    main()
