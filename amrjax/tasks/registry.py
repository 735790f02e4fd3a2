"""Chooses a run's task."""

from amrjax.config.settings import Settings
from amrjax.graphs.example import Example
from amrjax.tasks.base import Task
from amrjax.tasks.generation import Generation
from amrjax.tasks.translation import Translation

TASKS: dict[str, type[Task]] = {"generation": Generation, "translation": Translation}


def task_of(settings: Settings) -> Task:
    """Returns the task that the settings describe."""
    return TASKS[settings.task](settings)


def task_kind_of(example: Example) -> type[Task]:
    """Returns the kind of task that an example is for, where there is no model to ask."""
    return Generation if example.source is None else Translation
