"""From the runs and files that a command names to a `Study`."""

import dataclasses
import json
import logging
import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from etils import epath

from amrjax.cli.score import Scoring, read_against
from amrjax.errors import AmrjaxError, InputError
from amrjax.evaluation.study import Run, Study, System
from amrjax.features.protocol import apply_protocol
from amrjax.graphs.example import Example
from amrjax.graphs.formats import kind_by_name, parse_graphs
from amrjax.graphs.lines import read_lines
from amrjax.graphs.parallel import Side, counts_first, match, read_sentences
from amrjax.graphs.reading import Entry, expand, read_penman, strictly, with_sentence
from amrjax.settings import Settings
from amrjax.storage.manifest import read_featuriser
from amrjax.storage.work_folder import WorkFolder

log = logging.getLogger(__name__)


class Origin(NamedTuple):
    """Where the examples are from: the files if any is given, and else each run's own split."""

    split: str | None
    graphs: str | None
    source: str | None
    ref: str | None


def gather(names: Sequence[str], origin: Origin, scoring: Scoring) -> Study:
    """Everything is read and checked before any model searches."""
    folders = {x: read_featuriser(x).settings for x in names if epath.Path(x).expanduser().is_dir()}
    files = {name: expand(name) for name in names if name not in folders}
    about, examples, seen = _examples(folders, origin)
    lines = [Entry(about, n, Example("", source=x.target)) for n, x in enumerate(examples, 1)]
    references = Side(about, "examples", lines)
    runs = {
        name: [Run(read_against(path, references, join_subwords=True)[0]) for path in paths]
        for name, paths in files.items()
    }
    runs |= {name: [_run(name, seen[name])] for name in folders}
    scorer = scoring.scorer(next(iter(folders.values()), None))
    scorer.check([example.target or "" for example in examples])
    for name, (first, *_) in runs.items():
        scorer.check(first.sentences, name)
    groups = _by_seed(names, folders)
    systems = [
        System(label, [run for name in group for run in runs[name]])
        for label, group in zip(_labels(groups), groups, strict=True)
    ]
    return Study(f"{len(examples):,} examples of {about}", examples, systems, scorer)


def _examples(
    folders: dict[str, Settings], origin: Origin
) -> tuple[str, list[Example], dict[str, list[Example]]]:
    """What to call them, those to show, and those that each model reads."""
    if path := origin.source or origin.graphs or origin.ref:
        if not (given := [entry.example for entry in _read(origin)]):
            raise InputError(path, None, "there is nothing in it")
        about, seen = path, {x: _fitted(given, x, own) for x, own in folders.items()}
        if not folders:
            return about, given, {}
    elif folders:
        split, seen = _splits(folders, origin.split)
        about = f"the {split} split of {next(iter(folders))}"
    else:
        raise AmrjaxError("files need their inputs: give --graphs, or --source and --ref, or a run")
    first, *others = seen
    for name in others:
        if [x.target for x in seen[name]] != [x.target for x in seen[first]]:
            cause = f"its references are not those of {first}, or are cased or tokenised otherwise"
            raise InputError(name, None, f"{cause}, so the two cannot be compared")

    def preference(name: str) -> tuple[bool, bool]:
        return seen[name][0].graph is None, folders[name].data.graphs not in (
            "amr",
            "variable_free",
        )

    return about, seen[min(seen, key=preference)], seen


def _read(origin: Origin) -> Iterator[Entry]:
    _, graphs, source, ref = origin
    if bool(source) != bool(ref):
        raise AmrjaxError(
            "--source and --ref go together; without them, --graphs has the sentences"
        )
    if not (source and ref):
        assert graphs
        return strictly(map(with_sentence, read_penman(graphs)))
    side = None
    if graphs:
        side = Side(
            graphs, "graphs", parse_graphs(read_lines(graphs), graphs, kind_by_name(graphs))
        )
    return counts_first(match(read_sentences(source), read_sentences(ref), side))


def _fitted(examples: list[Example], name: str, settings: Settings) -> list[Example]:
    translates = settings.model.translates
    if translates != (examples[0].source is not None):
        needs = "--source and --ref" if translates else "--graphs alone"
        raise InputError(name, None, f"this model takes {needs}")
    if settings.graph_files and examples[0].graph is None:
        raise InputError(name, None, "this model needs --graphs")
    return [apply_protocol(example, settings) for example in examples]


def _splits(folders: dict[str, Settings], name: str | None) -> tuple[str, dict[str, list[Example]]]:
    from amrjax.datasets.splits import open_split

    found = {folder: open_split(settings, name or "test") for folder, settings in folders.items()}
    if not (lacking := [folder for folder, split in found.items() if split is None]):
        return name or "test", {folder: list(split or ()) for folder, split in found.items()}
    if name:
        raise InputError(lacking[0], None, f"the run has no {name} split")
    log.warning("warning: %s has no test split, so this is of the dev split", lacking[0])
    return _splits(folders, "dev")


def _run(folder: str, examples: list[Example]) -> Run:
    from amrjax.devices.compilation import keep_compiled_programs
    from amrjax.evaluation.held_out import HeldOut
    from amrjax.storage.model_folder import load_model

    keep_compiled_programs()
    log.info("Searching with %s", folder)
    model, path = load_model(folder), WorkFolder.around(folder).metrics
    sentences = HeldOut("given", examples, model.featuriser.inputs).hypotheses(model)
    # A run that is still training may be part of the way through its last line.
    lines = path.read_bytes().split(b"\n")[:-1] if path.exists() else []
    return Run(sentences, model, examples, [json.loads(line) for line in lines])


def _by_seed(names: Sequence[str], folders: dict[str, Settings]) -> list[list[str]]:
    """Runs whose configs differ in the seed alone go together."""

    def is_twin(a: Settings | None, b: Settings | None) -> bool:
        return bool(a and b and a != b and dataclasses.replace(a, seed=b.seed) == b)

    groups: list[list[str]] = []
    for name in names:
        twins = (g for g in groups if all(is_twin(folders.get(name), folders.get(x)) for x in g))
        if group := next(twins, None):
            group.append(name)
        else:
            groups.append([name])
    return groups


def _labels(groups: list[list[str]]) -> list[str]:
    """Folders' and files' own names without their seeds, unless those are alike."""

    def short(group: list[str]) -> str:
        own = [WorkFolder.around(name).path.name for name in group]
        return re.sub(r"[-_.]*(seed\d*)?$", "", os.path.commonprefix(own))  # noqa: RUF071

    labels = list(map(short, groups))
    distinct = all(labels) and len(set(labels)) == len(labels)
    return labels if distinct else [", ".join(group) for group in groups]
