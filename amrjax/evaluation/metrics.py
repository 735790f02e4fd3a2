"""BLEU, chrF++ and TER, as sacrebleu computes them, and Meteor where it is asked for."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from sacrebleu.metrics import BLEU, CHRF, TER

from amrjax.config.scoring import ScoreSettings
from amrjax.evaluation.meteor import MeteorUnavailable, meteor
from amrjax.features.preprocessing import moses_tokeniser

log = logging.getLogger(__name__)
NAMES = {"bleu": "BLEU", "chrf": "chrF++", "ter": "TER"}
_ATTACHED_STOP = re.compile(r"\w[.?!]$")


@dataclass(frozen=True)
class Scorer:
    """Scores hypotheses against references under one evaluation protocol.

    Attributes:
        settings: The protocol's tokeniser and casing.
        language: The target language, for the Moses tokeniser and for Meteor.
        moses: Whether text is tokenised with Moses before it is scored.
        jar: The path of Meteor's jar. Without it, Meteor is not computed.
        dev_metrics: The metrics that training computes on the dev split.
    """

    dev_metrics: ClassVar[tuple[str, ...]] = ("bleu", "chrf")

    settings: ScoreSettings
    language: str = "en"
    moses: bool = False
    jar: Path | None = None

    def bleu(self, sentence_level: bool = False) -> BLEU:
        """Returns sacrebleu's BLEU metric, for a corpus or for single sentences."""
        s = self.settings
        # `force` only silences a warning about text that is tokenised.
        return BLEU(s.lowercase, force=True, tokenize=s.tokeniser, effective_order=sentence_level)

    def metrics(self) -> dict[str, Any]:
        """Returns sacrebleu's BLEU, chrF++ and TER metrics by name."""
        s = self.settings
        return {
            "bleu": self.bleu(),
            "chrf": CHRF(lowercase=s.lowercase, word_order=2),
            "ter": TER(case_sensitive=s.cased_ter and not s.lowercase),
        }

    def preprocess(self, texts: Sequence[str]) -> list[str]:
        """Returns the texts as they are scored: tokenised with Moses if `moses` is set."""
        return list(map(moses_tokeniser(self.language), texts) if self.moses else texts)

    def full_signature(self, signature: object) -> str:
        """Returns a metric's signature as text, noting any Moses tokenisation."""
        return f"{signature}|moses:{self.language}" if self.moses else str(signature)

    def score(
        self, hypotheses: Sequence[str], references: Sequence[str], names: Sequence[str] = (*NAMES,)
    ) -> dict[str, Any]:
        """Returns each metric's score under its name, and their signatures under `signatures`."""
        metrics, hyps, refs = self.metrics(), *map(self.preprocess, (hypotheses, references))
        scores = {name: metrics[name].corpus_score(hyps, [refs]).score for name in names}
        signatures = {name: self.full_signature(metrics[name].get_signature()) for name in names}
        if self.jar:
            try:
                value, signature = meteor(self.jar, hyps, refs, self.language, self.settings)
                scores["meteor"], signatures["meteor"] = value, self.full_signature(signature)
            except MeteorUnavailable as cause:
                scores["meteor"], signatures["meteor"] = None, f"unavailable: {cause}"
        return {**scores, "signatures": signatures}

    def warn_if_untokenised(self, texts: Sequence[str], name: str = "the references") -> None:
        """Warns if the texts look untokenised but the protocol expects tokenised text.

        Such a mismatch would silently cost several points.
        """
        raw = sum(bool(_ATTACHED_STOP.search(text)) for text in texts) > len(texts) / 2
        if raw and self.settings.tokeniser == "none" and not self.moses:
            log.warning("warning: this protocol is for tokenised text, unlike %s", name)
