"""The type of a value that a sentence states."""

from dataclasses import dataclass
from typing import Literal

from amrjax.graphs.example import Span

Kind = Literal["number", "ordinal", "percentage", "money", "date", "time", "url", "email", "phone"]
DateOrder = Literal["day_first", "month_first"]


@dataclass(frozen=True)
class Value:
    """A number, amount, date, time or address, and its form in AMR.

    Attributes:
        span: The characters of the sentence that state it.
        attributes: AMR roles with their unquoted constants, such as `(":quant", "4700000")`.
        concept: The entity that holds the attributes. It is empty for numbers and ordinals.
        unit: For money, the currency's concept, such as `pound`.
        warnings: The reading that was chosen, if the text has more than one.
    """

    span: Span
    kind: Kind
    attributes: tuple[tuple[str, str], ...]
    concept: str = ""
    unit: str = ""
    warnings: tuple[str, ...] = ()
