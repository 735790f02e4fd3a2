"""Every analysis of a study, as plain values. `amrjax analyse --json` prints them."""

from typing import Any

from amrjax.evaluation import brackets
from amrjax.evaluation.significance import Outputs, compare
from amrjax.evaluation.study import Study


def analyse(study: Study) -> dict[str, Any]:
    """What `compare` gives, and more. Lists in `overall` and `brackets` follow `systems`."""
    outputs = [Outputs(x.name, [run.sentences for run in x.runs]) for x in study.systems]
    found = compare(outputs, study.references, study.scorer)
    found["overall"] = brackets.within(study, range(len(study.examples)))
    measured = {name: brackets.by_bracket(study, x) for name, x in brackets.MEASURES.items()}
    found["brackets"] = {name: rows for name, rows in measured.items() if rows}
    if (preservation := study.preservation) is None:
        return found
    found["automatic_preservation_of_references"] = preservation.rates([study.references])
    for row, system, (_, runs) in zip(found["systems"], study.systems, outputs, strict=True):
        row["automatic_preservation"] = preservation.rates(runs)
        run = system.runs[row["median_run"]]
        if run.model and run.model.settings.model.back_parses:
            from amrjax.evaluation.parse_accuracy import parse_accuracy  # Files need no JAX.

            row["forced_decoding"] = parse_accuracy(run, study.scorer)
    return found
