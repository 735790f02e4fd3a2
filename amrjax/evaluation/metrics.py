"""BLEU, chrF++ and TER, as sacrebleu computes them, and Meteor where it is asked for."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sacrebleu.metrics import BLEU, CHRF, TER

from amrjax.config.scoring import ScoreSettings
from amrjax.evaluation.meteor import MeteorUnavailable, meteor
from amrjax.features.protocol import moses_tokeniser

log = logging.getLogger(__name__)
NAMES = {"bleu": "BLEU", "chrf": "chrF++", "ter": "TER"}
_ATTACHED_STOP = re.compile(r"\w[.?!]$")


@dataclass(frozen=True)
class Scorer:
    """With `moses`, text is tokenised first. `language` is for that and for Meteor's `jar`."""

    settings: ScoreSettings
    language: str = "en"
    moses: bool = False
    jar: Path | None = None

    def bleu(self, of_sentences: bool = False) -> BLEU:
        s = self.settings
        # `force` only silences a warning about text that is tokenised.
        return BLEU(s.lowercase, force=True, tokenize=s.tokeniser, effective_order=of_sentences)

    def metrics(self) -> dict[str, Any]:
        s = self.settings
        return {
            "bleu": self.bleu(),
            "chrf": CHRF(lowercase=s.lowercase, word_order=2),
            "ter": TER(case_sensitive=s.cased_ter and not s.lowercase),
        }

    def prepared(self, texts: Sequence[str]) -> list[str]:
        return list(map(moses_tokeniser(self.language), texts) if self.moses else texts)

    def signed(self, signature: object) -> str:
        return f"{signature}|moses:{self.language}" if self.moses else str(signature)

    def score(
        self, hypotheses: Sequence[str], references: Sequence[str], names: Sequence[str] = (*NAMES,)
    ) -> dict[str, Any]:
        """Each metric's score under its name, and their `signatures`."""
        metrics, written, right = self.metrics(), *map(self.prepared, (hypotheses, references))
        scores = {name: metrics[name].corpus_score(written, [right]).score for name in names}
        signatures = {name: self.signed(metrics[name].get_signature()) for name in names}
        if self.jar:
            try:
                found, signature = meteor(self.jar, written, right, self.language, self.settings)
                scores["meteor"], signatures["meteor"] = found, self.signed(signature)
            except MeteorUnavailable as cause:
                scores["meteor"], signatures["meteor"] = None, f"unavailable: {cause}"
        return {**scores, "signatures": signatures}

    def check(self, texts: Sequence[str], name: str = "the references") -> None:
        """Raw text scored as if it were tokenised loses several points in silence."""
        raw = sum(bool(_ATTACHED_STOP.search(text)) for text in texts) > len(texts) / 2
        if raw and self.settings.tokeniser == "none" and not self.moses:
            log.warning("warning: this protocol is for tokenised text, unlike %s", name)
