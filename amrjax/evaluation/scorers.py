"""The scorer and the significance test of each score that a task can name."""

from collections.abc import Sequence
from typing import Any

from amrjax.config.settings import Settings
from amrjax.evaluation import significance, smatch
from amrjax.evaluation.metrics import Scorer
from amrjax.tasks.registry import task_of

_SCORERS = {"bleu": Scorer, "smatch": smatch.SmatchScorer}
_COMPARISONS = {"bleu": significance.compare, "smatch": smatch.compare_outputs}


def scorer_of(settings: Settings, language: str = "en") -> Scorer:
    """Returns a run's scorer. `language` is that of its outputs, unless its settings name one."""
    task = task_of(settings)
    return _SCORERS[task.score](settings.score, task.target_language or language)


def compare_systems(
    settings: Settings,
    systems: Sequence[significance.Outputs],
    references: Sequence[str],
    scorer: Scorer,
) -> dict[str, Any]:
    """Returns each system's scores on a run's task, and its significance against the first."""
    return _COMPARISONS[task_of(settings).score](systems, references, scorer)
