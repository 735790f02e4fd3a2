"""Scores files of sentences against references, one at a time or as a comparison."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from amrjax.config.scoring import PROTOCOLS, ProtocolName, ScoreSettings, Tokeniser
from amrjax.config.settings import Settings
from amrjax.evaluation import significance
from amrjax.evaluation.metrics import Scorer
from amrjax.evaluation.scorers import scorer_of
from amrjax.formats.lines import STDIN
from amrjax.formats.listing import list_files
from amrjax.formats.parallel import (
    ParallelFile,
    raise_count_error_first,
    read_sentences,
    zip_parallel,
)
from amrjax.runtime.errors import AmrjaxError, InputError
from amrjax.storage.config_file import CONFIG


class ScoreOptions(NamedTuple):
    """The command-line options for scoring.

    An option that is not set takes its value from the model's config, if a model is being scored.
    """

    protocol: ProtocolName | None = None
    moses: bool = False
    meteor: Path | None = None
    language: str = "en"
    lowercase: bool = False
    tokeniser: Tokeniser | None = None

    def scorer(self, model: Settings | None = None) -> Scorer:
        """Returns the scorer for a model with these settings, or for plain files."""
        if self.protocol not in (None, *PROTOCOLS):
            raise AmrjaxError(f"no protocol {self.protocol!r}: they are {', '.join(PROTOCOLS)}")
        base = scorer_of(model, self.language) if model else Scorer(ScoreSettings(), self.language)
        settings = PROTOCOLS[self.protocol] if self.protocol else base.settings
        settings = dataclasses.replace(
            settings,
            lowercase=self.lowercase or settings.lowercase,
            tokeniser=self.tokeniser or settings.tokeniser,
        )
        return dataclasses.replace(base, settings=settings, moses=self.moses, jar=self.meteor)


def score_files(hypotheses: str, references: str, options: ScoreOptions) -> dict[str, Any]:
    """Returns the scores of one file of hypotheses."""
    sentences, targets = read_against(hypotheses, read_sentences(references))
    (scorer := options.scorer()).warn_if_untokenised(targets)
    scorer.warn_if_untokenised(sentences, hypotheses)
    return scorer.score(sentences, targets)


def compare_files(systems: Sequence[str], references: str, options: ScoreOptions) -> dict[str, Any]:
    """Scores several systems' outputs, and tests each system against the first.

    A system is one file of hypotheses, or a folder or glob with one file for each training seed.
    """
    lines, outputs = read_sentences(references), []
    lines = lines._replace(items=list(lines.items))
    for name in systems:
        if Path(name, CONFIG).is_file():
            raise InputError(name, None, "this is a run or a model: `amrjax analyse` takes those")
        files = [STDIN] if name in ("-", STDIN) else list_files(name)
        runs, (targets, *_) = zip(*(read_against(file, lines) for file in files), strict=True)
        outputs.append(significance.Outputs(name, runs))
    (scorer := options.scorer()).warn_if_untokenised(targets)
    for name, (first, *_) in outputs:
        scorer.warn_if_untokenised(first, name)
    return significance.compare(outputs, targets, scorer)


def read_against(
    path: str, references: ParallelFile, *, join_bpe: bool = False
) -> tuple[list[str], list[str]]:
    """Returns a file's hypotheses and the references, after checking that their counts match."""
    entries = raise_count_error_first(
        zip_parallel(read_sentences(path, join_bpe=join_bpe), references)
    )
    if not (pairs := [entry.example for entry in entries]):
        raise InputError(references.path, None, "there is no sentence in it")
    return [x.source or "" for x in pairs], [x.target or "" for x in pairs]
