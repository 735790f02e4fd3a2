"""Chooses a run's task."""

from amrjax.config.settings import Settings
from amrjax.graphs.example import Example
from amrjax.tasks.base import Task
from amrjax.tasks.generation import Generation
from amrjax.tasks.parsing import Parsing
from amrjax.tasks.translation import Translation

TASKS: dict[str, type[Task]] = {
    "generation": Generation,
    "translation": Translation,
    "parsing": Parsing,
}


def task_of(settings: Settings) -> Task:
    """Returns the task that the settings describe."""
    return TASKS[settings.task](settings)


def task_kind_of(example: Example) -> type[Task]:
    """Returns the task class of a preprocessed example, by which of its sentences it has.

    This is for scoring files of outputs, where no model's settings name the task.
    """
    if example.source is None:
        return Generation
    return Parsing if example.target is None else Translation
