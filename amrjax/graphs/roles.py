"""The roles of AMR, as Part II of the AMR 1.2.6 guidelines lists them."""

import re

# The guidelines list six, but the frame `publication-91` has twelve.
NUMBERED_ROLES = tuple(f":ARG{number}" for number in range(12))
_NON_CORE = """
    :accompanier :age :beneficiary :concession :condition :consist-of :degree :destination
    :direction :domain :duration :example :extent :frequency :instrument :li :location :manner
    :medium :mod :mode :name :ord :part :path :polarity :polite :poss :purpose :quant :range :scale
    :source :subevent :time :topic :unit :value
    :compared-to
""".split()  # The last is from earlier guidelines, which the Bio corpus and AMR 2.0 follow.
_DATE = """
    :calendar :century :day :dayperiod :decade :era :month :quarter :season :timezone :weekday :year
    :year2
""".split()
_FUNCTION_WORDS = """
    :prep-against :prep-along-with :prep-amid :prep-among :prep-as :prep-at :prep-by :prep-for
    :prep-from :prep-in :prep-in-addition-to :prep-into :prep-on :prep-on-behalf-of :prep-out-of
    :prep-to :prep-toward :prep-under :prep-with :prep-without :conj-as-if
""".split()
# The AMR Editor's shortcuts for frames, such as `:cause` for `cause-01`. Corpora retain a few.
_SHORTCUTS = ":cause :cost :employed-by :meaning :role :subset :superset".split()

_LISTED = (*NUMBERED_ROLES, *_NON_CORE, *_DATE, *_FUNCTION_WORDS, *_SHORTCUTS)
_KNOWN = frozenset((*_LISTED, ":wiki"))
_OPEN_ENDED = re.compile(r":(?:op|snt)[1-9][0-9]*|:(?:prep|conj)(?:-[a-z]+)+")
_OPERANDS = [f":op{number}" for number in range(1, 21)]
_SENTENCES = [f":snt{number}" for number in range(1, 11)]
_TAKE_CONSTANTS = (":mode", ":polite")

STANDARD_ROLES: tuple[str, ...] = (
    *_LISTED,
    *_OPERANDS,
    *_SENTENCES,
    *(f"{role}-of" for role in (*_LISTED, *_OPERANDS) if role not in _TAKE_CONSTANTS),
)
"""The written roles that a parser should be able to write, with their inverses.

`:wiki` is not among them, because a `Graph` does not keep it. A role whose value is always a
constant has no inverse, and neither do the sentences of `multi-sentence`, which is always the top.
"""


def is_known_role(role: str) -> bool:
    """Returns whether AMR has a role, which may be written as an inverse.

    `:opN` and `:sntN` may have any number, and `:prep-X` and `:conj-X` any words. The `-of` in
    `:consist-of` is part of the role: its inverse is `:consist-of-of`, and `:consist` is unknown.
    """
    return any(x in _KNOWN or _OPEN_ENDED.fullmatch(x) for x in (role, role.removesuffix("-of")))
