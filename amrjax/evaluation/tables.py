"""Formats results as tables of text, which the terminal and the report share."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from tabulate import tabulate

from amrjax.evaluation.brackets import MEASURES
from amrjax.evaluation.metrics import NAMES
from amrjax.evaluation.significance import FEW_SENTENCES, LEVEL

Results = Mapping[str, Any]
LABELS = NAMES | {"meteor": "Meteor", "smatch": "Smatch"}


class Table(NamedTuple):
    """A table of text cells, with a title and footnotes."""

    title: str
    header: list[str]
    rows: list[list[str]]
    notes: tuple[str, ...] = ()

    def __str__(self) -> str:
        """Returns the table as Markdown."""
        body = tabulate(self.rows, self.header, "github", disable_numparse=True)
        return "\n".join([self.title, "", body, "", *self.notes, *[""] * bool(self.notes)])


def scores(compared: Results) -> Table:
    """Returns the table of scores and p-values for a result of `compare`."""
    systems, rows = compared["systems"], []
    first, *others = metrics = [name for name in compared["signatures"] if name != "meteor"]
    for system in systems:
        row = [system["name"], str(len(system[first]["runs"]))]
        for metric in metrics:
            row += [_mean(system[metric]), _p_value(system[metric])]
        low, high = system[first]["interval"]
        row.insert(3, f"{low:.1f} to {high:.1f}")
        rows.append(row + ([_mean(system["meteor"])] if "meteor" in system else []))
    header = ["System", "Runs", LABELS[first], "95% interval", "p"]
    header += [title for metric in others for title in (LABELS[metric], "p")]
    notes = [f"p is of a paired bootstrap against the first system, and * marks p < {LEVEL}."]
    if compared["sentences"] < FEW_SENTENCES:
        notes.append(f"With under {FEW_SENTENCES} sentences, trust neither p nor the intervals.")
    if any(len(system[first]["runs"]) > 1 for system in systems):
        notes.append(
            "± is the standard deviation over runs. The bootstrap takes the run of median "
            f"{LABELS[first]}; a p in brackets is of Welch's t-test over runs."
        )
    notes += [f"{LABELS[name]}: {text}" for name, text in compared["signatures"].items()]
    header += ["Meteor"] * ("meteor" in systems[0])
    return Table(f"Scores on {compared['sentences']:,} sentences", header, rows, (*notes,))


def smatch_breakdown(parts_by_system: Mapping[str, Mapping[str, float | None]]) -> Table:
    """Returns the table of each parser's F1 on each part of the graphs."""
    header = [part.replace("_", " ").capitalize() for part in next(iter(parts_by_system.values()))]
    rows = [[name, *map(number, parts.values())] for name, parts in parts_by_system.items()]
    return Table("F1 on parts of the graphs", ["System", *header], rows)


def by_bracket(analysis: Results) -> Iterator[Table]:
    """Yields a table of BLEU against each measure of example size, such as the number of nodes."""
    for name, brackets in analysis["brackets"].items():
        rows = [
            [system["name"], *(number(x["bleu"][n]) for x in brackets)]
            for n, system in enumerate(analysis["systems"])
        ]
        rows.append(["(examples)", *(f"{x['examples']:,}" for x in brackets)])
        header = ["System", *(x["bracket"] for x in brackets)]
        yield Table(f"BLEU by {MEASURES[name].label}", header, rows)


def lengths(analysis: Results) -> Table:
    """Returns the table of each system's mean output length against the references'."""
    reference, outputs = (analysis["overall"][key] for key in ("reference_length", "length"))
    rows = [
        [
            system["name"],
            number(x),
            f"{x - reference:+.1f}",
            number(x / reference if reference else None, 2),
        ]
        for system, x in zip(analysis["systems"], outputs, strict=True)
    ]
    header = ["System", "Tokens a sentence", "Difference", "Ratio"]
    return Table("Output length", header, [*rows, ["(references)", number(reference), "", ""]])


def preservation(analysis: Results) -> Iterator[Table]:
    """Yields the table of how many concepts and relations each system preserves, if measured."""
    if reference_rates := analysis.get("automatic_preservation_of_references"):
        rates = [(x["name"], x["automatic_preservation"]) for x in analysis["systems"]]
        rates.append(("(references)", reference_rates))
        rows = [[name, *map(number, rate.values())] for name, rate in rates]
        note = (
            "By matching strings, where the paper's rates are human judgements. A relation is "
            "kept if both its ends have words, in the order that the reference gives them."
        )
        header = ["System", "Concepts %", "Relations %"]
        yield Table("Automatic preservation rates", header, rows, (note,))


def forced_decoding(analysis: Results) -> Iterator[Table]:
    """Yields the table of back-parsing accuracy, if any system predicts nodes or edges."""
    rows = [
        [system["name"], kind, number(x["accuracy"]), number(x["pearson"], 2)]
        for system in analysis["systems"]
        for kind, x in system.get("forced_decoding", {}).items()
    ]
    if rows:
        header = ["System", "Prediction", "Accuracy %", "Pearson with sentence BLEU"]
        note = "Over all words of the references. No node, or a self-loop, can be the right answer."
        yield Table("Back-parsing under forced decoding", header, rows, (note,))


def number(value: float | None, digits: int = 1) -> str:
    """Formats a number, or gives `n/a` for None."""
    return "n/a" if value is None else f"{value:.{digits}f}"


def _mean(metric: Results | None) -> str:
    """Formats a metric's mean, with its standard deviation if there are several runs."""
    if metric is None:
        return "unavailable"
    spread = "" if metric["spread"] is None else f" ± {metric['spread']:.2f}"
    return f"{metric['score']:.2f}{spread}"


def _p_value(metric: Results) -> str:
    """Formats the bootstrap's p-value, with that of the t-test over seeds in brackets."""
    if metric["p_value"] is None:
        return ""
    seeds = metric["p_value_over_seeds"]
    over_seeds = "" if seeds is None else f" ({seeds:.3f})"
    return f"{metric['p_value']:.3f}{'*' * metric['significant']}{over_seeds}"
