"""`amrjax analyse` and `amrjax report`: the same analyses, as text or as a page."""

import json
import logging
from pathlib import Path

from amrjax.evaluation import analysis, tables
from amrjax.evaluation.study import Study
from amrjax.files import write_atomically

log = logging.getLogger(__name__)


def analyse(study: Study, as_json: bool) -> None:
    found = analysis.analyse(study)
    shown = [tables.scores(found), *tables.by_bracket(found), tables.lengths(found)]
    shown += [*tables.preservation(found), *tables.forced_decoding(found)]
    print(json.dumps(found) if as_json else "\n".join(map(str, shown)).rstrip())


def report(study: Study, examples: int, output: Path) -> None:
    from amrjax.evaluation.report.page import render  # Matplotlib is slow to import.

    write_atomically(output, render(study, examples).encode(errors="replace"))
    log.info("The report is in %s", output)
