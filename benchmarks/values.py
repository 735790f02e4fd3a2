"""Measures how many numbers with separators, decimals or scale words a parser writes exactly."""

import argparse
import re
from decimal import Decimal
from pathlib import Path

import penman

import amrjax

# The numbers are found without `amrjax.english.values`, so that its errors count as misses.
_SCALES = {"thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_NUMBER = re.compile(
    rf"""(?<![\w.,:/])(?P<digits>(?:\d{{1,3}}(?:,\d{{3}})+|\d+)(?:\.\d+)?)
    (?:[ -](?P<scale>{"|".join(_SCALES)})\b)?
    (?![\w/]|[.,:]\d|\s?[ap]\.?m\b)  # Not part of a code, a date or a time.
    (?!\s?(?:-|–|to|and|or)\s?[$£€]?[\d.]+\s(?:{"|".join(_SCALES)}))  # Its scale may come later.
    """,
    re.VERBOSE,
)
_CONSTANT = re.compile(r'"?-?(\d+(?:\.\d+)?)"?')


def numbers_in(sentence: str) -> list[tuple[str, Decimal]]:
    """Returns the text and value of each number that has a separator, decimals or a scale word."""
    return [
        (match[0], Decimal(match["digits"].replace(",", "")) * _SCALES.get(match["scale"], 1))
        for match in _NUMBER.finditer(sentence)
        if not match[0].isdecimal()
    ]


def constants_in(graph: penman.Graph) -> list[Decimal]:
    """Returns a graph's numeric constants, without their signs."""
    matches = (_CONSTANT.fullmatch(str(value)) for _, _, value in graph.attributes())
    return [Decimal(match[1]) for match in matches if match]


def main() -> None:
    """Prints each number that its sentence's graph lacks, and then the share that is exact."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path, help="English, one sentence a line")
    parser.add_argument("model", nargs="?", default="builtin://parser")
    options = parser.parse_args()
    lines = options.text.read_text(encoding="utf-8").splitlines()
    sentences = [line for line in lines if numbers_in(line)]
    if not sentences:
        parser.error(f"{options.text} has no number with a separator, decimals or a scale word")
    exact = total = 0
    for sentence, graph in zip(sentences, amrjax.load(options.model).parse(sentences), strict=True):
        constants = constants_in(graph)
        for written, value in numbers_in(sentence):
            total += 1
            exact += value in constants
            if value not in constants:
                found = ", ".join(f"{constant:f}" for constant in constants) or "no number"
                print(f"{written}: the graph has {found}\n  {sentence}")
    print(f"{exact} of {total} numbers are exact ({exact / total:.1%}), in {len(sentences)} lines")


if __name__ == "__main__":
    main()
