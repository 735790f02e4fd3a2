"""`amrjax generate` and `amrjax translate`. All input is checked before anything is written."""

import json
import logging
from collections.abc import Iterator
from typing import Any, NamedTuple

from amrjax import inference
from amrjax.errors import InputError
from amrjax.features.featuriser import Featuriser
from amrjax.graphs.formats import parse_graphs
from amrjax.graphs.lines import read_lines
from amrjax.graphs.parallel import Side, counts_first, match, read_sentences
from amrjax.graphs.reading import Entry, read_penman, strictly
from amrjax.inference import Answer, Choices
from amrjax.spool import Spool
from amrjax.storage.manifest import read_featuriser

log = logging.getLogger(__name__)


class Options(NamedTuple):
    model: str
    input: str
    jsonl: bool
    choices: Choices
    nbest: int
    skip: bool
    explain: bool = False


def generate(options: Options) -> None:
    featuriser = read_featuriser(options.model)
    inference.require_generator(featuriser.settings)
    _write(read_penman(options.input, aligned=False), featuriser, options)


def translate(options: Options, graphs: str | None) -> None:
    featuriser, side = read_featuriser(options.model), None
    inference.require_translator(featuriser.settings, graphs is not None, "--graphs")
    if graphs is not None and (kind := featuriser.settings.graph_files):
        side = Side(graphs, "graphs", parse_graphs(read_lines(graphs), graphs, kind))
    items = match(read_sentences(options.input), graphs=side)
    _write(items if options.skip else counts_first(items), featuriser, options)


def _write(items: Iterator[Entry | InputError], featuriser: Featuriser, options: Options) -> None:
    search = inference.search_settings(featuriser.settings, options.choices, options.nbest)
    made = (inference.make_request(item, featuriser) for item in items)
    requests = Spool(made if options.skip else strictly(made))
    if not requests:
        log.warning("%s: warning: there is nothing in it", options.input)
        return

    from amrjax.devices.compilation import keep_compiled_programs
    from amrjax.storage.model_folder import load_model

    keep_compiled_programs()
    model, skipped = load_model(options.model), 0
    answers = inference.answer(model, requests, search, options.explain * options.nbest)
    for position, item in enumerate(answers, 1):
        if isinstance(item, InputError):
            log.warning("%s (skipped)", item)
            skipped += 1
        if options.jsonl:
            lines = [json.dumps(_object(item, position, options.nbest), ensure_ascii=False)]
        else:
            texts = [x.text for x in item.sentences] if isinstance(item, Answer) else []
            lines = (texts + [""] * options.nbest)[: options.nbest]
        print(*lines, sep="\n", flush=True)
    if skipped:
        log.warning("Bad records skipped: %d of %d", skipped, len(requests))


def _object(item: Answer | InputError, position: int, nbest: int) -> dict[str, Any]:
    if isinstance(item, InputError):
        return {"id": str(position), "text": "", "score": None, "error": str(item)}
    ranked = [{"text": x.text, "score": x.score} for x in item.sentences[:nbest]]
    for sentence, explanation in zip(ranked, item.explanations, strict=False):
        sentence |= explanation.to_dict()
    extras = {"nbest": ranked if nbest > 1 else None, "warnings": item.warnings}
    return {"id": item.id, **ranked[0], **{key: value for key, value in extras.items() if value}}
