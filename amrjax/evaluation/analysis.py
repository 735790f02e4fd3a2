"""Runs every analysis of several systems' outputs. `amrjax analyse --json` prints the result."""

from typing import Any

from amrjax.evaluation import brackets
from amrjax.evaluation.parse_accuracy import parse_accuracy
from amrjax.evaluation.significance import Outputs, compare
from amrjax.evaluation.study import Study


def analyse(study: Study) -> dict[str, Any]:
    """Returns the systems' scores and significance tests, plus each analysis that applies.

    The result is the dict from `significance.compare`, with more keys. The analyses are BLEU and
    output length (overall and by input size), the share of concepts and relations that outputs
    preserve, and back-parsing accuracy. Lists under `overall` and `brackets` are in the order of
    `systems`.
    """
    outputs = [Outputs(x.name, [run.sentences for run in x.runs]) for x in study.systems]
    results = compare(outputs, study.references, study.scorer)
    results["overall"] = brackets.scores_on_subset(study, range(len(study.examples)))
    measured = {name: brackets.by_bracket(study, x) for name, x in brackets.MEASURES.items()}
    results["brackets"] = {name: rows for name, rows in measured.items() if rows}
    if (preservation := study.preservation) is None:
        return results
    results["automatic_preservation_of_references"] = preservation.rates([study.references])
    for row, system, (_, runs) in zip(results["systems"], study.systems, outputs, strict=True):
        row["automatic_preservation"] = preservation.rates(runs)
        run = system.runs[row["median_run"]]
        if run.model and run.model.settings.model.back_parses:
            row["forced_decoding"] = parse_accuracy(run, study.scorer)
    return results
