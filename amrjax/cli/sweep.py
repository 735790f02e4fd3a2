"""The command `sweep`."""

import logging
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from amrjax import workflows
from amrjax.cli.options import WITH_OVERRIDES, Json, Meteor
from amrjax.cli.scores import print_comparison
from amrjax.workflows.slurm import submit_array

log = logging.getLogger(__name__)
app = typer.Typer()


@app.command(**WITH_OVERRIDES)
def sweep(
    context: typer.Context,
    sweep: Annotated[str, Option(metavar="NAME|FILE", help="A built-in sweep, or a .toml file.")],
    workdir: Annotated[Path, Option(metavar="DIR", help="It gets a work folder for each run.")],
    config: Annotated[
        str | None, Option(metavar="NAME|FILE", help="In place of the sweep's own config.")
    ] = None,
    slurm: Annotated[
        str | None,
        Option(metavar="'SBATCH FLAGS'", help="Submit the unfinished runs as a Slurm array."),
    ] = None,
    index: Annotated[int | None, Option(min=0, help="Do this run alone, counting from 0.")] = None,
    table: Annotated[bool, Option("--table", help="Only print what has finished.")] = False,
    meteor: Meteor = None,
    as_json: Json = False,
) -> None:
    """Run an experiment, and print its table. Finished runs are skipped."""
    if (slurm is not None) + (index is not None) + table > 1:
        context.fail("Give only one of --slurm, --index and --table.")
    runs = workflows.sweep.Sweep(sweep, workdir, config, context.args)
    if slurm is not None and (unfinished := runs.unfinished()):
        command = [f"--import={path}" for path in context.find_root().params["imports"] or ()]
        command += ["sweep", f"--sweep={sweep}", f"--workdir={runs.folder}", *context.args]
        submit_array(
            command + [f"--config={config}"] * bool(config), unfinished, runs.folder, slurm
        )
        log.info("Submitted %d runs. Once they end, give this command again", len(unfinished))
        return
    failed = 0 if table else runs.run(index)
    if index is None:
        compared = runs.compare(meteor)
        if not as_json:
            print(f"{runs.file.title}, on the {runs.file.split} split\n")
        print_comparison(compared, as_json)
    if failed:
        raise typer.Exit(1)
