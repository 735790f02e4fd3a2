"""The public functions. Each hands its arguments to a pipeline or a workflow."""

import os
import signal
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import penman

from amrjax import workflows
from amrjax.config.data import SplitName
from amrjax.config.extensions import registering
from amrjax.config.overrides import Config, resolve
from amrjax.config.ranges import require_whole_number
from amrjax.config.scoring import ProtocolName
from amrjax.config.search_options import SearchOptions
from amrjax.english.values import DateOrder
from amrjax.formats.entries import raise_first_error
from amrjax.formats.figures import picture_of
from amrjax.formats.inputs import ListInputs
from amrjax.graphs.comparison import Comparison, compare
from amrjax.graphs.grammar import Tense
from amrjax.jobs.kinds import JOBS
from amrjax.jobs.running import Summary, run_job
from amrjax.model import Model
from amrjax.pipelines.results import Parse, Text
from amrjax.runtime.errors import AmrjaxError, Interrupted
from amrjax.runtime.remote import explaining_bucket_errors
from amrjax.storage.catalogue import GENERATOR, PARSER
from amrjax.workflows.score import ScoreOptions

PathLike = str | os.PathLike[str]
Registered = TypeVar("Registered", bound=Callable[..., Any])


def generate(
    graphs: Iterable[str | penman.Graph],
    *,
    beam: int | None = None,
    no_repeat: int | None = None,
    require_names: bool | None = None,
    rerank: bool | None = None,
    round_trip: bool | Model = False,
    tense: Tense | None = None,
) -> list[Text]:
    """Returns an English sentence for each AMR graph, from the built-in generator.

    The first call loads the model, and downloads its backbone if it is not in Hugging Face's cache.
    The arguments and the errors are those of `Model.generate`.
    """
    options = SearchOptions(beam, no_repeat, require_names, rerank)._asdict()
    return load(GENERATOR).generate(graphs, **options, round_trip=round_trip, tense=tense)


def parse(
    sentences: Iterable[str],
    *,
    beam: int | None = None,
    split: bool = False,
    date_order: DateOrder = "month_first",
) -> list[Parse]:
    """Returns the AMR of each sentence, from the built-in parser, as `Model.parse` does."""
    return load(PARSER).parse(sentences, beam=beam, split=split, date_order=date_order)


def rewrite(
    sentences: Iterable[str], edit: str | Callable[[penman.Graph], penman.Graph]
) -> list[Text]:
    """Returns each sentence with its meaning edited, using the built-in parser and generator.

    The arguments and the results are those of `Model.rewrite`.
    """
    return load(GENERATOR).rewrite(sentences, edit)


@explaining_bucket_errors()
def process_file(
    command: str,
    input: PathLike,
    output: PathLike,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    **options: Any,
) -> Summary:
    """Runs `parse`, `generate`, `translate` or `rewrite` on a file, as the command does.

    If it is stopped, the same call goes on where it left off. It returns the number of `inputs`,
    and of the `failures` among them, which have an error in their record.

    Args:
        command: The command's name.
        input: The file to read.
        output: The file to write.
        workers: The number of local processes, if there are to be any. They need the extra `dask`.
        scheduler: Or the address of a Dask cluster, whose workers have amrjax and the model.
        options: The command's other flags, such as `model`, `format` or `on_error`.

    Raises:
        InputError: If a graph is malformed, or the output is not this job's.
    """
    if command not in JOBS:
        raise AmrjaxError(f"the command is {command!r}, and not one of {', '.join(JOBS)}")
    paths = {name: os.fspath(x) for name, x in options.items() if isinstance(x, os.PathLike)}
    job = JOBS[command](input=os.fspath(input), **options | paths)
    return run_job(job, os.fspath(output), workers, scheduler)


def draw(graph: str | penman.Graph) -> str:
    """Returns a picture of an AMR as SVG text, which a notebook shows as the picture.

    Raises:
        InputError: If the graph is malformed or too large.
    """
    return picture_of(graph)


def smatch(first: str | penman.Graph, second: str | penman.Graph) -> Comparison:
    """Returns the Smatch of two AMRs, and how they differ. The second is the reference.

    Raises:
        InputError: If a graph is malformed or too large.
    """
    entries = raise_first_error(ListInputs([first, second], "graphs").graphs("amr").items)
    ours, theirs = (entry.example.graph for entry in entries)
    assert ours and theirs
    return compare(ours, theirs)


@explaining_bucket_errors()
def load(path: PathLike) -> Model:
    """Loads a trained model. It also turns on JAX's compilation cache, unless you have set one.

    Args:
        path: A model folder, the work folder of a run, `hf://OWNER/NAME[@REVISION]` for a
            model folder on the Hugging Face Hub, or a built-in model: `builtin://generator` or
            `builtin://parser`, with `-small` after it for the faster one.

    Raises:
        InputError: If the folder holds no model, is damaged, or needs an encoder that is not
            registered.
    """
    from amrjax.storage.model_folder import load_model  # It loads JAX.

    return Model(load_model(path))


@explaining_bucket_errors()
def train(config: Config, workdir: PathLike) -> Model:
    """Trains a model in this process, and returns the model with the best dev score.

    If the work folder holds an unfinished run, training resumes. If the run has finished, its
    model is returned at once. Ctrl-C saves a checkpoint before it raises `KeyboardInterrupt`.

    Args:
        config: A config from `amrjax.preset`, a preset's name, or the path of a config file.
        workdir: The folder that keeps the run's config, metrics, checkpoints and model.

    Raises:
        InputError: If the data is malformed, or the folder holds a run on other data.
        AmrjaxError: If the config is invalid, or the loss stops being finite.
    """
    try:
        workflows.train.train(resolve(config), os.fspath(workdir))
    except Interrupted as stop:
        # Now that the run is saved, the program's own handler gets the signal.
        signal.raise_signal(stop.signal)
        raise KeyboardInterrupt from None
    return load(workdir)


@explaining_bucket_errors()
def evaluate(
    model: PathLike,
    split: SplitName = "test",
    *,
    checkpoint: int | None = None,
    overrides: Mapping[str, Any] | None = None,
    protocol: ProtocolName | None = None,
    moses: bool = False,
    meteor: PathLike | None = None,
    graphs: PathLike | None = None,
    output: PathLike | None = None,
) -> dict[str, Any]:
    """Decodes a data split with beam search, and scores the output against the references.

    It returns the dict that `amrjax evaluate --json` prints. The dict's keys are `bleu`, `chrf`,
    `ter`, `signatures`, `split`, `step` and `examples`.

    Args:
        model: A work folder, or a model folder.
        split: `train`, `dev` or `test`.
        checkpoint: The step of a checkpoint to score in place of the best model.
        overrides: New values for keys under `search` and `score`, and for the data's paths, as
            in `{"search.beam": 10, "data.test": other.amr}`.
        protocol: The casing and tokenisation to score with: `detokenised`, `bai` or `song`. It
            replaces the model's settings under `score`.
        moses: Whether to tokenise outputs and references with Moses before scoring.
        meteor: The path of `meteor-1.5.jar`, which adds the key `meteor`.
        graphs: For a translation model, a file of other graphs for the split's sentences.
        output: A file to write the model's sentences to.

    Raises:
        InputError: If the model, the checkpoint or the data cannot be read.
        AmrjaxError: If the run has no such split, or an override is not allowed.
    """
    if not isinstance(model, str | os.PathLike):
        raise TypeError("amrjax.evaluate takes the path of a work folder or of a model folder")
    (scores,) = workflows.evaluate.evaluate(
        os.fspath(model),
        split,
        "best" if checkpoint is None else str(require_whole_number("checkpoint", checkpoint)),
        overrides or {},
        ScoreOptions(protocol, moses, None if meteor is None else Path(meteor)),
        None if graphs is None else os.fspath(graphs),
        None if output is None else Path(output),
    )
    return scores


def register_encoder(name: str) -> Callable[[Registered], Registered]:
    """Returns a decorator that makes a Flax module a choice for `model.graph_encoder`.

    The module is called with a batch of graphs, and returns a state for each node. Each of its
    fields that has a default becomes the config key `extensions.NAME.FIELD`.

    Args:
        name: The encoder's name, in lower-case letters, digits and underscores.

    Raises:
        AmrjaxError: If the name is malformed, or is that of something built in.
    """
    return registering("encoder", name)


def register_loss(name: str) -> Callable[[Registered], Registered]:
    """Returns a decorator that makes a function a term of the training loss.

    The function is called with the decoder's predictions and the batch, and returns the loss at
    each target position. It is used once `extensions.NAME.weight` is set, and is logged as
    `NAME_loss`. Each of its arguments that has a default becomes a config key too.
    The name is as in `register_encoder`.
    """
    return registering("loss", name)


def register_dataset(name: str) -> Callable[[Registered], Registered]:
    """Returns a decorator that makes a function a choice for `data.dataset`.

    The function is called with a folder that it may write to. It returns a dict with the path of
    the `train` split, and optionally of `dev` and `test`, each as `data.train` would take it.
    Each of its arguments that has a default becomes the config key `extensions.NAME.ARGUMENT`.
    The name is as in `register_encoder`.
    """
    return registering("dataset", name)
