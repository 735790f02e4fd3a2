"""Checks that the keys of a config fit each other."""

from amrjax.config.data import AMR_DATASETS, PARALLEL_DATASETS
from amrjax.config.model import ModelSettings
from amrjax.config.settings import Settings
from amrjax.runtime.errors import AmrjaxError


def check_settings(settings: Settings) -> None:
    """Raises an error that names the first keys that contradict each other, if any do."""
    _check_model(settings.model)
    _check_data(settings)
    _require(
        settings.batch.max_rows == 0 or settings.batch.max_rows >= settings.batch.rows_multiple,
        "batch.max_rows must be 0 or at least batch.rows_multiple",
    )
    scores: tuple[str, ...] = (
        ("smatch", "loss") if settings.model.writes_graphs else ("bleu", "chrf", "loss")
    )
    scores += ("last",)
    _require(
        settings.train.select_by in scores,
        f"for {settings.task}, train.select_by is one of {', '.join(scores)}",
    )


def _check_model(model: ModelSettings) -> None:
    _require(model.width % 2 == 0, "model.width must be even")
    _require(
        not model.has_transformer or model.width % model.heads == 0,
        "model.width must be a multiple of model.heads",
    )
    _require(model.encoders, "model.source_encoder and model.graph_encoder cannot both be none")
    _require(
        model.task in ("auto", "parsing")
        or (model.task == "generation") == (model.source_encoder == "none"),
        f"model.task={model.task} does not fit model.source_encoder={model.source_encoder}",
    )
    parts = (model.source_encoder, model.graph_encoder, model.decoder)
    _require(
        not model.writes_graphs or parts[1:] == ("none", "transformer"),
        "model.task=parsing needs model.source_encoder, model.graph_encoder=none and a "
        "Transformer decoder, as in the presets parser_small and t5_parser",
    )
    encoders = ("transformer", "none") if model.writes_graphs else ("none", "transformer")
    _require(
        not model.pretrained or parts == (*encoders, "transformer"),
        "model.pretrained needs the graph Transformer alone, with a Transformer decoder, or a "
        "parser with model.source_encoder=transformer",
    )


def _check_data(settings: Settings) -> None:
    data, translates = settings.data, settings.task == "translation"
    _require(
        data.dataset or data.train,
        "set data.train: a PENMAN file or, to translate, the prefix P of P.en, P.de and graphs",
    )
    if data.dataset in PARALLEL_DATASETS:
        is_parsed = data.dataset == "multi30k" and settings.can_parse_sources
        _require(
            translates and (settings.graph_files is None or is_parsed),
            f"{data.dataset} is parallel text without graphs, which this model cannot train on",
        )
        _require(
            {data.source_language, data.target_language} == {"en", "de"},
            f"the languages of {data.dataset} are en and de",
        )
    elif data.dataset in AMR_DATASETS:
        _require(not translates, f"{data.dataset} has no source sentences to translate")
    _require(
        translates or data.graphs == "amr", f"{settings.task} reads PENMAN: data.graphs is amr"
    )
    _require(
        not translates or data.source_language != data.target_language,
        "data.source_language and data.target_language must differ",
    )


def _require(condition: object, message: str) -> None:
    if not condition:
        raise AmrjaxError(f"bad config: {message}")
