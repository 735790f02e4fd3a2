"""The config keys under `search`, and the options with which a caller overrides them."""

import dataclasses
from dataclasses import dataclass
from typing import Annotated, Literal, NamedTuple

from annotated_types import Ge, Gt, Le

from amrjax.config.ranges import Weight, require_whole_number
from amrjax.runtime.errors import AmrjaxError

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
    require_names: bool = False
    rerank: bool = False
    negation_penalty: Weight = 0.0
    frame_penalty: Weight = 3.0
    int8: bool = False
    min_padded_length: Annotated[int, Ge(16), Le(512)] = 16


class SearchOptions(NamedTuple):
    """The beam search settings that a command-line flag or a Python argument can override.

    A field that is None keeps the value from the model's config.
    """

    beam: int | None = None
    no_repeat: int | None = None
    require_names: bool | None = None
    rerank: bool | None = None

    def apply(self, settings: SearchSettings, nbest: int = 1) -> SearchSettings:
        """Returns the search settings, overridden by the options that are not None.

        If no beam size is given, the beam is widened to at least `nbest`.
        """
        for name, value in [("beam", self.beam), ("no_repeat", self.no_repeat)]:
            if value is not None:
                require_whole_number(name, value)
        beam = max(settings.beam, nbest) if self.beam is None else self.beam
        if not nbest <= beam <= MAX_BEAM:
            raise AmrjaxError(
                f"a beam of {beam} is not from {nbest}, the n-best size, to {MAX_BEAM}"
            )
        if not 0 <= (self.no_repeat or 0) <= MAX_NO_REPEAT:
            raise AmrjaxError(f"no_repeat is {self.no_repeat}, and not from 0 to {MAX_NO_REPEAT}")
        options = self._replace(beam=beam)._asdict()
        return dataclasses.replace(settings, **{k: x for k, x in options.items() if x is not None})
