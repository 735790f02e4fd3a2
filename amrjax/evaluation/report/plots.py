"""The report's plots, as SVG images. Systems are named by the page's legend, never in a plot."""

import base64
import io
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import matplotlib
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure

from amrjax.evaluation.brackets import MEASURES
from amrjax.evaluation.study import System

Results = Mapping[str, Any]
_CURVES = {
    "word_loss": "Training loss",
    "dev_loss": "Dev loss",
    "dev_bleu": "Dev BLEU",
    "dev_smatch": "Dev Smatch",
}
_PALETTE = "#0072b2 #d55e00 #009e73 #cc79a7 #e69f00 #56b4e9 #6a3d9a #8c564b #808000 #444444".split()


class Plot(NamedTuple):
    """A plot's title, and its SVG image as a data URL."""

    title: str
    source: str


def colour(system: int) -> str:
    """Returns the colour of the system with this index."""
    return _PALETTE[system % len(_PALETTE)]


def learning_curves(systems: Sequence[System]) -> Iterator[Plot]:
    """Yields plots of training loss, dev loss and dev score, skipping any that no run logged."""
    for key, title in _CURVES.items():
        axes = _axes("step", "nats a piece" if key.endswith("loss") else title.removeprefix("Dev "))
        for n, system in enumerate(systems):
            for run in system.runs:
                if points := [(line["step"], line[key]) for line in run.metrics if key in line]:
                    marker = "o" if len(points) < 20 else ""
                    axes.plot(*zip(*points, strict=True), color=colour(n), marker=marker, lw=1.2)
        if axes.lines:
            axes.set_xlim(left=0)
            yield _plot(title, axes, [] if key.endswith("loss") else [axes.yaxis])


def by_bracket(analysis: Results) -> Iterator[Plot]:
    """Yields a plot of BLEU against each measure of example size, such as the number of nodes."""
    for name, brackets in analysis["brackets"].items():
        axes = _bracketed(brackets, MEASURES[name].label, "BLEU", [x["bleu"] for x in brackets])
        yield _plot(f"BLEU by {MEASURES[name].label}", axes, [axes.yaxis])


def lengths(analysis: Results) -> Plot:
    """Plots the ratio of output length to reference length, against sentence length."""
    brackets = analysis["brackets"]["sentence_length"]
    ratios = [[length / (x["reference_length"] or 1) for length in x["length"]] for x in brackets]
    axes = _bracketed(brackets, MEASURES["sentence_length"].label, "ratio", ratios)
    axes.axhline(1, color="grey", linestyle=":")
    return _plot("Output length over the reference's", axes)


def forced_decoding(analysis: Results) -> Iterator[Plot]:
    """Yields scatter plots of sentence BLEU against node, edge and joint accuracy."""
    for kind in ("node", "edge", "joint"):
        axes = _axes(f"{kind} accuracy of the sentence, %", "sentence BLEU")
        for n, system in enumerate(analysis["systems"]):
            if points := system.get("forced_decoding", {}).get(kind, {}).get("points"):
                x, y = zip(*points, strict=True)
                axes.scatter(x, y, 10, colour(n), alpha=0.35, linewidths=0, rasterized=True)
        if axes.collections:
            yield _plot(f"BLEU by {kind} accuracy", axes, [axes.xaxis, axes.yaxis])


def _bracketed(brackets: Sequence[Results], x: str, y: str, values: list[list[float]]) -> Axes:
    """Returns axes that plot a line for each system across ranges of example size.

    `values` has a row for each range, and a column for each system.
    """
    axes = _axes(f"{x} (examples)", y)
    names = [f"{bracket['bracket']}\n({bracket['examples']})" for bracket in brackets]
    for n, series in enumerate(zip(*values, strict=True)):
        axes.plot(names, series, color=colour(n), marker="o", lw=1.2)
    return axes


def _axes(x: str, y: str) -> Axes:
    """Returns the axes of a new figure, with these labels."""
    axes = Figure((4.2, 3), layout="constrained").add_subplot(xlabel=x, ylabel=y)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", alpha=0.25)
    return axes


def _plot(title: str, axes: Axes, out_of_100: Sequence[Axis] = ()) -> Plot:
    """Renders axes as SVG. Each axis in `out_of_100` is clipped to about 0 to 100."""
    figure, image = axes.get_figure(root=True), io.BytesIO()
    assert figure is not None
    for axis in out_of_100:
        low, high = axis.get_view_interval()
        axis.set_view_interval(max(low, -1), min(high, 101), ignore=True)
    with matplotlib.rc_context({"svg.hashsalt": "amrjax"}):  # So that a report is repeatable.
        figure.savefig(image, format="svg", dpi=150, metadata={"Date": None})
    return Plot(title, f"data:image/svg+xml;base64,{base64.b64encode(image.getvalue()).decode()}")
