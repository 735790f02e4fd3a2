"""`amrjax score` and `amrjax compare`, and how scores are asked for and printed."""

import dataclasses
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from amrjax.cli.options import dash_is_stdin
from amrjax.errors import InputError
from amrjax.evaluation import significance, tables
from amrjax.evaluation.metrics import Scorer
from amrjax.graphs.lines import STDIN
from amrjax.graphs.parallel import Side, counts_first, match, read_sentences
from amrjax.graphs.reading import expand
from amrjax.settings import PROTOCOLS, ProtocolName, Settings, Tokeniser
from amrjax.storage.config_file import CONFIG


class Scoring(NamedTuple):
    """The flags. What they leave open is the model's, if there is one."""

    protocol: ProtocolName | None = None
    moses: bool = False
    meteor: Path | None = None
    language: str = "en"
    lowercase: bool = False
    tokeniser: Tokeniser | None = None

    def scorer(self, model: Settings | None = None) -> Scorer:
        own = model.score if model else PROTOCOLS["detokenised"]
        own = PROTOCOLS[self.protocol] if self.protocol else own
        own = dataclasses.replace(
            own,
            lowercase=self.lowercase or own.lowercase,
            tokeniser=self.tokeniser or own.tokeniser,
        )
        language = model.data.target_language if model and model.model.translates else self.language
        return Scorer(own, language, self.moses, self.meteor)


def score(hypotheses: str, references: str, scoring: Scoring, as_json: bool) -> None:
    written, right = read_against(hypotheses, read_sentences(references, join_subwords=False))
    (scorer := scoring.scorer()).check(right)
    scorer.check(written, hypotheses)
    print_scores(scorer.score(written, right), as_json)


def compare(systems: Sequence[str], references: str, scoring: Scoring, as_json: bool) -> None:
    side, outputs = read_sentences(references, join_subwords=False), []
    side = side._replace(items=list(side.items))
    for name in systems:
        if Path(name, CONFIG).is_file():
            raise InputError(name, None, "this is a run or a model: `amrjax analyse` takes those")
        files = [STDIN] if dash_is_stdin(name) == STDIN else expand(name)
        runs, (right, *_) = zip(*(read_against(file, side) for file in files), strict=True)
        outputs.append(significance.Outputs(name, runs))
    (scorer := scoring.scorer()).check(right)
    for name, (first, *_) in outputs:
        scorer.check(first, name)
    print_comparison(significance.compare(outputs, right, scorer), as_json)


def read_against(
    path: str, references: Side, *, join_subwords: bool = False
) -> tuple[list[str], list[str]]:
    """A file's sentences, and as many references."""
    found = counts_first(match(read_sentences(path, join_subwords=join_subwords), references))
    if not (pairs := [entry.example for entry in found]):
        raise InputError(references.path, None, "there is no sentence in it")
    return [x.source or "" for x in pairs], [x.target or "" for x in pairs]


def print_scores(scores: Mapping[str, Any], as_json: bool, heading: str = "") -> None:
    lines = [heading] * bool(heading) + [
        f"{tables.LABELS[name]:<7}{tables.number(scores[name], 2):>6}  {signature}"
        for name, signature in scores["signatures"].items()
    ]
    print(json.dumps(scores) if as_json else "\n".join(lines), flush=True)


def print_comparison(compared: Mapping[str, Any], as_json: bool) -> None:
    print(json.dumps(compared) if as_json else str(tables.scores(compared)).rstrip())
