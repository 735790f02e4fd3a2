"""Collects the outputs of the models and files that a user names, for comparison as a `Study`."""

import dataclasses
import json
import logging
import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from etils import epath

from amrjax.config.settings import Settings
from amrjax.evaluation.held_out import HeldOutSplit
from amrjax.evaluation.report.page import render
from amrjax.evaluation.report.parses import render_parses
from amrjax.evaluation.study import Run, Study, System
from amrjax.formats.alignments import read_aligned_penman
from amrjax.formats.entries import Entry, raise_first_error, require_sentence
from amrjax.formats.inputs import FileInputs
from amrjax.formats.kinds import kind_from_suffix
from amrjax.formats.listing import list_files
from amrjax.formats.parallel import (
    ParallelFile,
    raise_count_error_first,
    read_sentences,
    zip_parallel,
)
from amrjax.graphs.example import Example
from amrjax.runtime.errors import AmrjaxError, InputError
from amrjax.storage.manifest import is_address, read_model_info
from amrjax.storage.model_folder import load_model
from amrjax.storage.work_folder import WorkFolder
from amrjax.tasks.registry import task_kind_of, task_of
from amrjax.workflows.score import ScoreOptions, read_against

log = logging.getLogger(__name__)
_REPORTS = {"bleu": render, "smatch": render_parses}


class ExampleSource(NamedTuple):
    """Says which examples to evaluate the systems on.

    They come from the files `graphs`, `source` and `ref` if any is given, and otherwise from each
    model's own data split.
    """

    split: str | None
    graphs: str | None
    source: str | None
    ref: str | None


def report(names: Sequence[str], origin: ExampleSource, options: ScoreOptions, count: int) -> str:
    """Returns the HTML report that compares the named systems, and shows `count` examples."""
    study = build_study(names, origin, options, allow_parsers=True)
    return _REPORTS[task_kind_of(study.examples[0]).score](study, count)


def build_study(
    names: Sequence[str], origin: ExampleSource, options: ScoreOptions, allow_parsers: bool = False
) -> Study:
    """Collects each named system's outputs on the same examples, for comparison.

    A name is a trained model, which is run here, or a file or glob of hypotheses. All input is
    checked before any model starts decoding.
    """
    folders = {
        x: read_model_info(x).settings
        for x in names
        if is_address(x) or epath.Path(x).expanduser().is_dir()
    }
    parsers = [name for name, each in folders.items() if each.model.writes_graphs]
    if parsers and not (allow_parsers and set(parsers) == set(names)):
        remedy = "`report` compares it with other parsers, and `compare` takes files of graphs"
        raise InputError(parsers[0], None, f"this model writes no sentences: {remedy}")
    files = {name: list_files(name) for name in names if name not in folders}
    join_bpe = options.protocol == "song" or any(x.data.join_bpe for x in folders.values())
    about, examples, by_model = _examples(folders, origin, join_bpe)
    lines = [Entry(about, n, Example("", source=x.target)) for n, x in enumerate(examples, 1)]
    references = ParallelFile(about, "examples", lines)
    runs = {
        name: [Run(read_against(path, references, join_bpe=join_bpe)[0]) for path in paths]
        for name, paths in files.items()
    }
    runs |= {name: [_run(name, by_model[name])] for name in folders}
    scorer = options.scorer(next(iter(folders.values()), None))
    if not parsers:
        scorer.warn_if_untokenised([example.target or "" for example in examples])
        for name, (first, *_) in runs.items():
            scorer.warn_if_untokenised(first.sentences, name)
    groups = _group_by_seed(names, folders)
    systems = [
        System(label, [run for name in group for run in runs[name]])
        for label, group in zip(_labels(groups), groups, strict=True)
    ]
    return Study(f"{len(examples):,} examples of {about}", examples, systems, scorer)


def _examples(
    folders: dict[str, Settings], origin: ExampleSource, join_bpe: bool
) -> tuple[str, list[Example], dict[str, list[Example]]]:
    """Loads the examples on which the systems are compared.

    It returns a description of their origin, the examples to show in reports, and the examples as
    each model preprocesses them.
    """
    if path := origin.source or origin.graphs or origin.ref:
        if not (given := [entry.example for entry in _read(origin, join_bpe)]):
            raise InputError(path, None, "there is nothing in it")
        about, by_model = path, {x: _for_model(given, x, each) for x, each in folders.items()}
        if not folders:
            return about, given, {}
    elif folders:
        split, by_model = _splits(folders, origin.split)
        about = f"the {split} split of {next(iter(folders))}"
    else:
        raise AmrjaxError("files need their inputs: give --graphs, or --source and --ref, or a run")
    first, *others = by_model
    references = {x: [*map(task_of(folders[x]).reference, by_model[x])] for x in by_model}
    for name in others:
        if references[name] != references[first]:
            cause = f"its references are not those of {first}, or are cased or tokenised otherwise"
            raise InputError(name, None, f"{cause}, so the two cannot be compared")

    def preference(name: str) -> tuple[bool, bool]:
        return by_model[name][0].graph is None, folders[name].data.graphs not in (
            "amr",
            "variable_free",
        )

    return about, by_model[min(by_model, key=preference)], by_model


def _read(origin: ExampleSource, join_bpe: bool) -> Iterator[Entry]:
    _, graphs, source, ref = origin
    if bool(source) != bool(ref):
        raise AmrjaxError(
            "--source and --ref go together; without them, --graphs has the sentences"
        )
    if not (source and ref):
        assert graphs
        return raise_first_error(map(require_sentence, read_aligned_penman(graphs)))
    graph_file = FileInputs(graphs).graphs(kind_from_suffix(graphs)) if graphs else None
    sources, references = (read_sentences(x, join_bpe=join_bpe) for x in (source, ref))
    return raise_count_error_first(zip_parallel(sources, references, graph_file))


def _for_model(examples: list[Example], name: str, settings: Settings) -> list[Example]:
    task = task_of(settings)
    if task.reads_parallel_files != (examples[0].source is not None):
        flags = "--source and --ref" if task.reads_parallel_files else "--graphs alone"
        raise InputError(name, None, f"this model takes {flags}")
    if settings.graph_files and examples[0].graph is None:
        raise InputError(name, None, "this model needs --graphs")
    return list(map(task.preprocessor, examples))


def _splits(folders: dict[str, Settings], name: str | None) -> tuple[str, dict[str, list[Example]]]:
    from amrjax.datasets.splits import open_split  # It loads TensorFlow.

    found = {
        folder: open_split(task_of(settings), name or "test")
        for folder, settings in folders.items()
    }
    if not (lacking := [folder for folder, split in found.items() if split is None]):
        return name or "test", {folder: list(split or ()) for folder, split in found.items()}
    if name:
        raise InputError(lacking[0], None, f"the run has no {name} split")
    log.warning("warning: %s has no test split, so this is of the dev split", lacking[0])
    return _splits(folders, "dev")


def _run(folder: str, examples: list[Example]) -> Run:
    log.info("Searching with %s", folder)
    model, path = load_model(folder), WorkFolder.around(folder).metrics
    sentences = HeldOutSplit("given", examples, model).hypotheses(model)
    # A run that is still training may be part of the way through its last line.
    lines = path.read_bytes().split(b"\n")[:-1] if path.exists() else []
    return Run(sentences, model, examples, [json.loads(line) for line in lines])


def _group_by_seed(names: Sequence[str], folders: dict[str, Settings]) -> list[list[str]]:
    """Groups the runs whose configs differ only in their seed."""

    def differ_in_seed_alone(a: Settings | None, b: Settings | None) -> bool:
        return bool(a and b and a != b and dataclasses.replace(a, seed=b.seed) == b)

    groups: list[list[str]] = []
    for name in names:
        matching = (
            g
            for g in groups
            if all(differ_in_seed_alone(folders.get(name), folders.get(x)) for x in g)
        )
        if group := next(matching, None):
            group.append(name)
        else:
            groups.append([name])
    return groups


def _labels(groups: list[list[str]]) -> list[str]:
    """Returns a display name for each system, which is a group of runs or files.

    The name is the common prefix of the group's file or folder names, without any `seed` suffix. If
    those names are not distinct, the full paths are used.
    """

    def short(group: list[str]) -> str:
        each = [WorkFolder.around(name).path.name for name in group]
        return re.sub(r"[-_.]*(seed\d*)?$", "", os.path.commonprefix(each))  # noqa: RUF071

    labels = list(map(short, groups))
    distinct = all(labels) and len(set(labels)) == len(labels)
    return labels if distinct else [", ".join(group) for group in groups]
