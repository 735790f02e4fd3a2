"""Pairs the graphs of one file with those of another, by id or by position."""

from collections import Counter
from collections.abc import Sequence

from amrjax.formats.entries import Entry
from amrjax.runtime.errors import InputError

_MOST_NAMED = 5


def pair_graphs(entries: Sequence[Entry], references: Sequence[Entry]) -> list[Entry]:
    """Returns the entry for each reference.

    They are paired by id if both files have the same ids. They are paired by position if they share
    none, or if one file's are just 1 to N, as they are for graphs without an id.
    """
    path, gold = entries[0].path, references[0].path
    ours, theirs = ([x.example.id for x in own] for own in (entries, references))
    have_ids = all(any(x.record and x.record.get("id") for x in y) for y in (entries, references))
    if have_ids and ours != theirs and set(ours) == set(theirs):
        for own, ids in [(entries, ours), (references, theirs)]:
            counts = Counter(ids)
            if repeated := [x for x in own if counts[x.example.id] > 1]:
                cause = f"the id {repeated[-1].example.id} is repeated, and the order differs"
                raise InputError(own[0].path, repeated[-1].line, cause)
        by_id = dict(zip(ours, entries, strict=True))
        return [by_id[name] for name in theirs]
    are_positions = any(ids == [str(n + 1) for n in range(len(ids))] for ids in (ours, theirs))
    if not (ours == theirs or are_positions or set(ours).isdisjoint(theirs)):
        lacks = filter(None, [_lacking(path, ours, theirs), _lacking(gold, theirs, ours)])
        raise InputError(path, None, f"the ids differ: {', and '.join(lacks)}")
    if len(ours) != len(theirs):
        counts_differ = f"{path} has {len(ours):,} graphs, {gold} has {len(theirs):,}"
        raise InputError(path, None, f"the counts differ: {counts_differ}")
    return list(entries)


def _lacking(path: str, own: Sequence[str], others: Sequence[str]) -> str:
    present = set(own)
    missing = [name for name in dict.fromkeys(others) if name not in present]
    more = f" and {len(missing) - _MOST_NAMED:,} more" * (len(missing) > _MOST_NAMED)
    return f"{path} lacks {', '.join(missing[:_MOST_NAMED])}{more}" if missing else ""
