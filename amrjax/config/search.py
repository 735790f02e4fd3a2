"""The config keys under `search`."""

from dataclasses import dataclass
from typing import Annotated, Literal

from annotated_types import Ge, Gt, Le

from amrjax.config.ranges import Weight

MAX_BEAM, MAX_NO_REPEAT = 100, 32


@dataclass(frozen=True)
class SearchSettings:
    """The settings of beam search."""

    beam: Annotated[int, Gt(0), Le(MAX_BEAM)] = 5
    penalty: Literal["gnmt", "mean"] = "gnmt"
    alpha: Weight = 1.0
    stopping: Literal["heuristic", "bound"] = "heuristic"
    length_ratio: Weight = 3.0
    length_margin: Annotated[int, Gt(1)] = 16
    no_repeat: Annotated[int, Ge(0), Le(MAX_NO_REPEAT)] = 0
    require_names: bool = True
    rerank: bool = True
    negation_penalty: Weight = 2.0
    frame_penalty: Weight = 3.0
    coverage_penalty: Annotated[int, Ge(0), Le(100)] = 3
    int8: bool | Literal["auto"] = False
    shortlist: bool = False
    min_padded_length: Annotated[int, Ge(16), Le(512)] = 16
