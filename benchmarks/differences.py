"""Measures how well `amrjax.smatch` tells a changed meaning from a paraphrase, after parsing both.

    python benchmarks/differences.py

A language model wrote and labelled the pairs in `pairs.tsv`.
"""

import csv
from collections import defaultdict
from pathlib import Path

import amrjax


def main() -> None:
    """Prints how many changes are found with their kind, and how many paraphrases get one."""
    with Path(__file__).with_name("pairs.tsv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    parses = amrjax.parse([row[column] for row in rows for column in ("first", "second")])
    found = defaultdict[str, list[bool]](list)
    for row, first, second in zip(rows, parses[::2], parses[1::2], strict=True):
        kinds = {x.kind for x in amrjax.smatch(first, second).differences} - {"concept"}
        found[row["kind"]].append(
            bool(kinds) if row["kind"] == "paraphrase" else row["kind"] in kinds
        )
    for kind, own in found.items():
        what = "have a difference other than a concept" if kind == "paraphrase" else "are found"
        print(f"{kind}: {sum(own)} of {len(own)} {what}")


if __name__ == "__main__":
    main()
