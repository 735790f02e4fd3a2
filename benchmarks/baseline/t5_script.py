"""The script with which a user of `transformers` would run Flan-T5-base on a file of graphs.

Standard input is a JSON list of each graph's text and the number of subwords to write for it.
"""

import json
import sys
from typing import Any

import transformers

_MODEL, _ROWS, _BEAM = "google/flan-t5-base", 16, 5


def main() -> None:
    """Searches in batches of similar length, each for as long as its longest output."""
    jobs = sorted(json.load(sys.stdin), key=lambda job: len(job[0]))
    tokeniser: Any = transformers.AutoTokenizer.from_pretrained(_MODEL)
    model: Any = transformers.T5ForConditionalGeneration.from_pretrained(_MODEL)
    for start in range(0, len(jobs), _ROWS):
        texts, lengths = zip(*jobs[start : start + _ROWS], strict=True)
        batch, length = tokeniser([*texts], padding=True, return_tensors="pt"), max(lengths)
        ids = model.generate(**batch, num_beams=_BEAM, min_new_tokens=length, max_new_tokens=length)
        print(*tokeniser.batch_decode(ids, skip_special_tokens=True), sep="\n")


if __name__ == "__main__":
    main()
