"""The ranges of values that config keys share."""

import numbers
from typing import Annotated

from annotated_types import Ge, Gt, Lt

Positive = Annotated[int, Gt(0)]
Count = Annotated[int, Ge(0)]
Weight = Annotated[float, Ge(0)]
Fraction = Annotated[float, Ge(0), Lt(1)]


def require_whole_number(name: str, value: object) -> int:
    """Returns an argument as an `int`, or raises `TypeError` if it is not a whole number."""
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise TypeError(f"{name} must be a whole number, and not {value!r}")
    return int(value)
