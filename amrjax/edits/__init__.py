"""The public edits of an AMR. `docs/rewriting.md` describes each."""

from amrjax.graphs.edits import (
    NotApplicable,
    drop_modifier,
    negate,
    refocus,
    replace_concept,
    replace_name,
    replace_number,
    set_tense,
    swap,
)

__all__ = [
    "NotApplicable",
    "drop_modifier",
    "negate",
    "refocus",
    "replace_concept",
    "replace_name",
    "replace_number",
    "set_tense",
    "swap",
]
