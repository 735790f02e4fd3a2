"""The ranges of values that config keys share."""

from typing import Annotated

from annotated_types import Ge, Gt, Lt

Positive = Annotated[int, Gt(0)]
Count = Annotated[int, Ge(0)]
Weight = Annotated[float, Ge(0)]
Fraction = Annotated[float, Ge(0), Lt(1)]


def require(condition: bool, message: str) -> None:
    """Raises `ValueError`, which validation reports as a bad config, if the condition is false."""
    if not condition:
        raise ValueError(message)
