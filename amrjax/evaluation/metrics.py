"""BLEU, chrF++ and TER, as sacrebleu computes them."""

from collections.abc import Sequence
from typing import Any

from sacrebleu.metrics import BLEU, CHRF, TER

from amrjax.settings import ScoreSettings

NAMES = {"bleu": "BLEU", "chrf": "chrF++", "ter": "TER"}


def score(
    hypotheses: Sequence[str],
    references: Sequence[str],
    settings: ScoreSettings,
    names: Sequence[str] = tuple(NAMES),
) -> dict[str, Any]:
    """Each metric's score under its name, and their `signatures`."""
    metrics = {
        # `force` only silences a warning about text that is tokenised.
        "bleu": BLEU(lowercase=settings.lowercase, tokenize=settings.tokeniser, force=True),
        "chrf": CHRF(lowercase=settings.lowercase, word_order=2),
        "ter": TER(case_sensitive=settings.cased_ter and not settings.lowercase),
    }
    scores = {name: metrics[name].corpus_score(hypotheses, [references]).score for name in names}
    return {**scores, "signatures": {name: str(metrics[name].get_signature()) for name in names}}
