"""The bodies of the service's requests. Each option is as in the Python interface."""

from typing import Annotated, Any

import pydantic

from amrjax.config.search import MAX_BEAM, MAX_NO_REPEAT
from amrjax.english.values import DateOrder
from amrjax.graphs.grammar import Tense
from amrjax.pipelines.rewriting.rewriter import EditName


def _require_string(value: Any) -> str:
    if not isinstance(value, str):
        raise ValueError("it must be a string")
    return value


# Pydantic's own `str` would refuse a whole request for one input that is not valid Unicode.
Input = Annotated[str, pydantic.PlainValidator(_require_string, json_schema_input_type=str)]
Count = Annotated[int, pydantic.Field(ge=1, le=MAX_BEAM)]


class Body(pydantic.BaseModel, extra="forbid"):
    """A body in which an unknown option is an error."""


class ParseRequest(Body):
    """Texts to parse."""

    texts: list[Input]
    beam: Count | None = None
    nbest: Count = 1
    split: bool = False
    date_order: DateOrder = "month_first"


class GenerateRequest(Body):
    """Graphs in PENMAN to write sentences for."""

    graphs: list[Input]
    beam: Count | None = None
    nbest: Count = 1
    no_repeat: Annotated[int, pydantic.Field(ge=0, le=MAX_NO_REPEAT)] | None = None
    require_names: bool | None = None
    rerank: bool | None = None
    round_trip: bool = False
    tense: Tense | None = None


class RewriteRequest(Body):
    """Sentences to rewrite."""

    texts: list[Input]
    edit: EditName
    nbest: Count = 1
