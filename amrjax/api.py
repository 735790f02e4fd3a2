"""The public functions. Each imports the code that does its work only when it is called."""

import os
import signal
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from amrjax.config.data import SplitName
from amrjax.config.extensions import registering
from amrjax.config.ranges import require_whole_number
from amrjax.config.scoring import ProtocolName
from amrjax.runtime.errors import Interrupted
from amrjax.runtime.remote import explaining_bucket_errors
from amrjax.storage.built_in import GENERATOR, PARSER

if TYPE_CHECKING:
    import penman

    from amrjax.config.overrides import Config
    from amrjax.inference.model import Model

PathLike = str | os.PathLike[str]
Registered = TypeVar("Registered", bound=Callable[..., Any])


def generate(
    graphs: "Iterable[str | penman.Graph]",
    *,
    beam: int | None = None,
    no_repeat: int | None = None,
    require_names: bool | None = None,
    rerank: bool | None = None,
    round_trip: "bool | Model" = False,
) -> list[str]:
    """Returns an English sentence for each AMR graph, from the built-in generator.

    The first call loads the model, and downloads T5-small if it is not in Hugging Face's cache.

    Args:
        graphs: The graphs, each a PENMAN string or a `penman.Graph`.
        beam: As in `Model.generate`.
        no_repeat: As in `Model.generate`.
        require_names: As in `Model.generate`.
        rerank: As in `Model.generate`.
        round_trip: As in `Model.generate`.

    Raises:
        InputError: If a graph is malformed or too large, or T5-small cannot be downloaded.
        AmrjaxError: If an option is out of range.
    """
    return load(GENERATOR).generate(
        graphs,
        beam=beam,
        no_repeat=no_repeat,
        require_names=require_names,
        rerank=rerank,
        round_trip=round_trip,
    )


def parse(sentences: Iterable[str], *, beam: int | None = None) -> "list[penman.Graph]":
    """Returns the AMR of each English sentence, from the built-in parser.

    Args:
        sentences: As in `Model.parse`.
        beam: As in `Model.parse`.

    Raises:
        InputError: If T5-small cannot be downloaded.
    """
    return load(PARSER).parse(sentences, beam=beam)


def rewrite(
    sentences: Iterable[str], edit: "str | Callable[[penman.Graph], penman.Graph]"
) -> list[str]:
    """Returns each sentence with its meaning edited, using the built-in parser and generator.

    The result is an empty string where the edit does not apply or no candidate passes the check.

    Args:
        sentences: As in `Model.rewrite`.
        edit: As in `Model.rewrite`.

    Raises:
        AmrjaxError: If there is no such edit, or T5-small cannot be downloaded.
    """
    return load(GENERATOR).rewrite(sentences, edit)


@explaining_bucket_errors()
def load(path: PathLike) -> "Model":
    """Loads a trained model. It also turns on JAX's compilation cache, unless you have set one.

    Args:
        path: A model folder, the work folder of a run, `hf://OWNER/NAME` for a model folder
            on the Hugging Face Hub, `builtin://generator` or `builtin://parser`.

    Raises:
        InputError: If the folder holds no model, is damaged, or needs an encoder that is not
            registered.
    """
    from amrjax.inference.model import Model
    from amrjax.runtime.compilation import enable_compilation_cache
    from amrjax.storage.model_folder import load_model

    enable_compilation_cache()
    return Model(load_model(path))


@explaining_bucket_errors()
def train(config: "Config", workdir: PathLike) -> "Model":
    """Trains a model in this process, and returns the model with the best dev score.

    If the work folder holds an unfinished run, training resumes. If the run has finished, its
    model is returned at once. Ctrl-C saves a checkpoint before it raises `KeyboardInterrupt`.

    Args:
        config: A config from `amrjax.preset`, a preset's name, or the path of a config file.
        workdir: The folder that keeps the run's config, metrics, checkpoints and model.

    Raises:
        InputError: If the data is malformed, or the folder holds a run with other settings.
        AmrjaxError: If the config is invalid, or the loss stops being finite.
    """
    from amrjax.config.overrides import resolve
    from amrjax.workflows import train as workflow

    try:
        workflow.train(resolve(config), os.fspath(workdir))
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
            in `{"search.beam": 10, "data.test": "other.amr"}`.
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
    from amrjax.workflows import evaluate as workflow
    from amrjax.workflows.score import ScoreOptions

    if not isinstance(model, str | os.PathLike):
        raise TypeError("amrjax.evaluate takes the path of a work folder or of a model folder")
    (scores,) = workflow.evaluate(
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

    Args:
        name: The term's name, in lower-case letters, digits and underscores.

    Raises:
        AmrjaxError: If the name is malformed, or is that of something built in.
    """
    return registering("loss", name)


def register_dataset(name: str) -> Callable[[Registered], Registered]:
    """Returns a decorator that makes a function a choice for `data.dataset`.

    The function is called with a folder that it may write to. It returns a dict with the path of
    the `train` split, and optionally of `dev` and `test`, each as `data.train` would take it.
    Each of its arguments that has a default becomes the config key `extensions.NAME.ARGUMENT`.

    Args:
        name: The dataset's name, in lower-case letters, digits and underscores.

    Raises:
        AmrjaxError: If the name is malformed, or is that of something built in.
    """
    return registering("dataset", name)
