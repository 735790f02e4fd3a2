"""Renders the report from the template `page.html`, escaping every value."""

from collections.abc import Mapping, Sequence
from typing import Any

import jinja2

from amrjax.evaluation import tables
from amrjax.evaluation.analysis import analyse
from amrjax.evaluation.report import plots
from amrjax.evaluation.report.cases import cases
from amrjax.evaluation.study import Study
from amrjax.runtime.version import VERSION


def render(study: Study, examples: int) -> str:
    """Returns the HTML report that compares the systems, showing `examples` sample outputs."""
    analysis = analyse(study)
    analysis["signatures"].setdefault("meteor", "unavailable: no jar was named with --meteor")
    rows = zip(study.systems, analysis["systems"], strict=True)
    medians = [system.runs[row["median_run"]] for system, row in rows]
    sections = {
        "Scores": ([tables.scores(analysis)], []),
        "Learning": ([], [*plots.learning_curves(study.systems)]),
        "Size": ([*tables.by_bracket(analysis)], [*plots.by_bracket(analysis)]),
        "Content": (
            [tables.lengths(analysis), *tables.preservation(analysis)],
            [plots.lengths(analysis)],
        ),
        "Back-parsing": ([*tables.forced_decoding(analysis)], [*plots.forced_decoding(analysis)]),
    }
    return fill_template(study, sections, cases=list(cases(study, medians, examples)))


def fill_template(study: Study, sections: Mapping[str, tuple], **examples: Sequence[Any]) -> str:
    """Returns the page. Each section has tables and plots, and is left out if it has neither."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("page.html").render(
        study=study,
        version=VERSION,
        colour=plots.colour,
        sections={title: parts for title, parts in sections.items() if any(parts)},
        **{"cases": (), "parsed_cases": (), **examples},
    )
