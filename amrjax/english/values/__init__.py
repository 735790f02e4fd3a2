"""Finds the numbers, amounts, dates, times and addresses of a sentence, with their form in AMR."""

from amrjax.english.values.finder import find_values
from amrjax.english.values.value import DateOrder, Kind, Value

__all__ = ["DateOrder", "Kind", "Value", "find_values"]
