"""The options with which a caller overrides a model's search settings."""

import dataclasses
from typing import NamedTuple

from amrjax.config.effects import refuse_unused, unused_keys
from amrjax.config.ranges import require_whole_number
from amrjax.config.search import MAX_BEAM, MAX_NO_REPEAT, SearchSettings
from amrjax.config.settings import Settings
from amrjax.runtime.errors import AmrjaxError


class SearchOptions(NamedTuple):
    """The beam search settings that a command-line flag or a Python argument can override.

    A field that is None keeps the value from the model's config.
    """

    beam: int | None = None
    no_repeat: int | None = None
    require_names: bool | None = None
    rerank: bool | None = None

    def apply(self, model: Settings, nbest: int = 1) -> SearchSettings:
        """Returns a model's search settings, overridden by the options that are not None.

        If no beam size is given, the beam is widened to at least `nbest`.
        """
        settings = model.search
        if not 1 <= require_whole_number("n", nbest) <= MAX_BEAM:
            raise AmrjaxError(f"n is {nbest}, and not from 1 to {MAX_BEAM}")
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
        options = {k: x for k, x in self._replace(beam=beam)._asdict().items() if x is not None}
        settings = dataclasses.replace(settings, **options)
        keys = [f"search.{name}" for name in options]
        refuse_unused(unused_keys(dataclasses.replace(model, search=settings), keys))
        return settings
