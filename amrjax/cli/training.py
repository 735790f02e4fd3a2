"""The commands that make models: `train`, `prepare`, `average`, `export` and `demo`."""

import logging
from typing import Annotated, Literal

import penman
import typer
from typer import Option

from amrjax import workflows
from amrjax.cli.options import WITH_OVERRIDES, ModelPath
from amrjax.config.overrides import GivenConfig, parse_flags, resolve
from amrjax.storage.fine_tuning import starting_settings

log = logging.getLogger(__name__)
app = typer.Typer()

Config = Annotated[
    str, Option(metavar="NAME|FILE", help="A preset or a .py file, then optionally :VARIANT.")
]
Workdir = Annotated[str, Option(metavar="DIR", help="Where the run is kept.")]
LeaveOut = Annotated[
    Literal["stop", "skip"] | None, Option(help="skip leaves bad records out of training.")
]


def _resolve(config: str, context: typer.Context, on_error: str | None) -> GivenConfig:

    flags = [f"--config.data.on_error={on_error}"] if on_error else []
    return resolve(config, [*context.args, *flags])


@app.command(**WITH_OVERRIDES)
def train(
    context: typer.Context,
    config: Config,
    workdir: Workdir,
    on_error: LeaveOut = None,
    cluster: Annotated[
        Literal["slurm", "auto"] | None,
        Option(help="Join by Slurm's variables, or by JAX's detection, which may query a cloud."),
    ] = None,
    coordinator: Annotated[
        str | None, Option(metavar="HOST:PORT", help="Or join by the address of process 0.")
    ] = None,
    processes: Annotated[int | None, Option(min=1, help="How many join it.")] = None,
    process_id: Annotated[int | None, Option(min=0, help="Which of them this is.")] = None,
) -> None:
    """Train a model, or resume the run in the work folder."""
    requested = _resolve(config, context, on_error)

    workflows.train.train(
        requested, workdir, workflows.train.Cluster(cluster, coordinator, processes, process_id)
    )


@app.command(**WITH_OVERRIDES)
def prepare(context: typer.Context, config: Config, on_error: LeaveOut = None) -> None:
    """Read, align and featurise a config's data ahead of training."""
    requested = _resolve(config, context, on_error)

    workflows.prepare.prepare(starting_settings(requested))


@app.command()
def average(
    model: Annotated[str, Option(metavar="DIR", help="A work folder.")],
    output: Annotated[str, Option(metavar="DIR", help="The model folder to make.")],
    last: Annotated[int | None, Option(min=1, help="By default, all that are kept.")] = None,
) -> None:
    """Average the weights of a run's last checkpoints."""
    steps = workflows.average.average_run(model, last, output)
    log.info("The mean of steps %s is in %s", ", ".join(map(str, steps)), output)


@app.command(**WITH_OVERRIDES)
def export(
    context: typer.Context,
    model: ModelPath,
    output: Annotated[str, Option(metavar="DIR", help="The model folder to make.")],
    keep_adapter: Annotated[
        bool, Option("--keep-adapter", help="Write the adapter alone, in float16.")
    ] = False,
    int8: Annotated[bool, Option("--int8", help="Round that adapter to 8 bits.")] = False,
) -> None:
    """Write a model for sharing. Any adapter is merged in, and your paths are left out."""
    workflows.export.export(
        model, output, parse_flags(context.args), keep_adapter=keep_adapter, int8=int8
    )
    log.info("The model is in %s", output)


@app.command()
def demo(workdir: Workdir = "runs/demo") -> None:
    """Train on the synthetic corpus, and show some sentences."""

    for graph, sentence in workflows.demo.demo(workdir):
        reference = graph.metadata.pop("snt")
        print(f"{penman.encode(graph, indent=4)}\ngenerated: {sentence}\nreference: {reference}\n")
    print("These graphs were not in training. The corpus is synthetic: it says nothing of quality.")
