"""Chooses the pipeline of a model, for code that runs a model of any task."""

from typing import TYPE_CHECKING

from amrjax.config.search_options import SearchOptions
from amrjax.pipelines.generator import Generator
from amrjax.pipelines.model_pipeline import ModelPipeline
from amrjax.pipelines.parser import Parser
from amrjax.pipelines.translator import Translator
from amrjax.tasks.registry import task_of

if TYPE_CHECKING:
    from amrjax.storage.trained_model import TrainedModel

PIPELINES: dict[str, type[ModelPipeline]] = {x.command: x for x in (Generator, Parser, Translator)}


def pipeline_of(
    model: "TrainedModel", options: SearchOptions | None = None, nbest: int = 1
) -> ModelPipeline:
    """Returns the pipeline that runs a model's task."""
    return PIPELINES[task_of(model.settings).command](model, options, nbest)
