"""Reads one number in digits, and writes a number as an AMR constant."""

import re
import unicodedata
from dataclasses import dataclass, replace
from decimal import Context, Decimal, Inexact
from fractions import Fraction

from amrjax.english.values.context import word_before
from amrjax.english.word_lists import MONTHS

FRACTION_SIGNS = "¼½¾⅐⅑⅒⅓⅔⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"

_DIGITS = re.compile(
    r"""(?: (?P<english>(?!0)\d{1,3}(?:(?:,\d{3}){1,9}|(?:,\d\d){1,5},\d{3})(?:\.\d{1,30})?)
          | (?P<spaced>(?!0)\d{1,3}(?P<gap>[ \u202f'])\d{3}(?:(?P=gap)\d{3}){0,8}(?:[.,]\d{1,30})?)
            (?![/:]\d)
          | (?P<dotted>(?!0)\d{1,3}(?:(?:\.\d{3}){1,5},\d\d?|\.\d{3}\.\d{3}(?:\.000)*|\.000))
          | (?<![\[,])(?P<comma>\d{1,9},\d\d?|0,\d{1,30})(?!,\d|\])
          | (?P<plain>\d{1,40}(?:\.\d{1,40})?|\.\d{1,40})
        )(?!\d|\.\d)""",
    re.VERBOSE,
)
_FRACTION = re.compile(
    rf"""(?:(?P<whole>\d{{1,6}})(?:[\s-]|(?!\d)))?
    (?: (?P<sign>[{FRACTION_SIGNS}])
      | (?<!/)(?P<above>[1-9]\d?)(?:/|\ /\ )(?P<below>[2-9]|1[026]|32|64|1000?)
        (?:(?:rd|th)s?\b)?(?!\d|[/.,]\d) )""",
    re.VERBOSE,
)
_POWER = r"(?:\^([-+]?\d\d?)(?!\d)|(⁻?[⁰¹²³⁴-⁹]{1,2}))"
_EXPONENT = re.compile(rf"[eE]([-+]?\d\d?)(?!\w)|\s?[x×]\s?10{_POWER}|(?<=\b10)(?<![.,]10){_POWER}")
_ORDINAL_ENDING = re.compile(r"(?:st|nd|rd|th|ST|ND|RD|TH|\sth)\b")


@dataclass(frozen=True)
class Numeral:
    """A number that was read from a text.

    Attributes:
        end: Where it ends in the text.
        scale: The value of the scale word that it ends with, or 1.
        digits: Its decimal form, if the text gives one. That keeps the last zero of `4.30`.
        is_ambiguous: Whether the text has another reading.
    """

    end: int
    amount: Fraction
    scale: int = 1
    digits: str = ""
    is_ordinal: bool = False
    is_ambiguous: bool = False

    def times(self, scale: int, end: int) -> "Numeral":
        """Returns the number multiplied by a scale word that ends at `end`."""
        return replace(self, end=end, amount=self.amount * scale, scale=scale, digits="")

    def constant(self) -> str:
        """Returns the number as an exact decimal if it has one, or else in the form `2/3`."""
        if self.digits:
            return self.digits
        exact = Context(prec=250, traps=[Inexact])
        try:
            return f"{exact.divide(self.amount.numerator, self.amount.denominator):f}"
        except Inexact:
            return str(self.amount)


def read_digits(text: str, start: int) -> Numeral | None:
    """Returns the number in digits that starts at `start`, or None if none does."""
    if fraction := _fraction(text, start):
        return fraction
    match = _DIGITS.match(text, start)
    if match and match["gap"] == " " and word_before(text, start).lower() in MONTHS:
        match = _DIGITS.match(text, start, match.start("gap"))  # `On May 5 300 people came.`
    if not match:
        return None
    written = match[0].replace(".", "") if match["dotted"] else match[0]
    written = written.replace(",", "" if match["english"] else ".")
    number = Decimal(re.sub(r"[ \u202f']", "", written))
    # A plain space may also stand between two numbers, but no number starts with 0.
    may_be_two = match["gap"] == " " and " 0" not in written and not written.endswith("00")
    is_ambiguous = bool(match["dotted"] or match["comma"] or may_be_two)
    if exponent := _EXPONENT.match(text, match.end()):
        power = unicodedata.normalize("NFKC", exponent[exponent.lastindex or 0]).replace("−", "-")
        is_bare_power = exponent[4] or exponent[5]  # As in `10^6`.
        amount = (1 if is_bare_power else Fraction(number)) * Fraction(10) ** int(power)
        return Numeral(exponent.end(), amount, is_ambiguous=is_ambiguous)
    if "." not in written and (ending := _ORDINAL_ENDING.match(text, match.end())):
        return Numeral(ending.end(), Fraction(number), is_ordinal=True)
    keeps_zeros = re.fullmatch(r"0[0-9]{2,}", written)  # They matter in `007` or a postcode.
    digits = written if keeps_zeros else f"{number:f}"
    return Numeral(match.end(), Fraction(number), digits=digits, is_ambiguous=is_ambiguous)


def _fraction(text: str, start: int) -> Numeral | None:
    """Reads a proper fraction with a usual denominator, so not `24/7` or `9/11`."""
    match = _FRACTION.match(text, start)
    if not match:
        return None
    if match["sign"]:
        above, below = unicodedata.normalize("NFKC", match["sign"]).split("⁄")
    else:
        above, below = match["above"], match["below"]
    part, whole = Fraction(int(above), int(below)), int(match["whole"] or 0)
    is_after_year = whole >= 1000  # `In 2012 1/3 of them left.`
    return Numeral(match.end(), whole + part) if part < 1 and not is_after_year else None
