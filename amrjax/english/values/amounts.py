"""Finds numbers, ordinals, percentages and sums of money, alone or as the ends of a range."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction

from amrjax.english.values.context import word_after, word_before
from amrjax.english.values.currencies import CURRENCIES, CURRENCY_WORDS, SYMBOL
from amrjax.english.values.digits import FRACTION_SIGNS, Numeral
from amrjax.english.values.numerals import FIRST_WORDS, read_numeral
from amrjax.english.values.value import Value
from amrjax.english.word_lists import CLOSED_CLASS, FUNCTION_WORDS, MONTHS, PREPOSITIONS

# Matches a word, or the minus and currency signs, if any, that stand before digits.
_TOKEN = re.compile(
    rf"""(?P<minus>(?<![^\s(\[=<>~≈:;/,“‘"'])(?<!\w[,"'])(?<![\d%]\s)[-–])?
    (?: (?P<currency>{SYMBOL})\s?(?P<inner_minus>-)?(?=\.?\d|[{FRACTION_SIGNS}])
      | (?=\d|[{FRACTION_SIGNS}]|(?<![\w.)%])\.\d) )
    | (?P<word>[^\W\d_]+)""",
    re.VERBOSE,
)
_REST_OF_CODE = re.compile(r"(?:\w|[-/.](?=\d)|,(?=\d\b))*")
_CODE_AFTER_WORD = re.compile(r"_*\d|(?:-|\s@-@\s|(?<=\b[A-Z])/)(?=\d)")
_HYPHENATED_DIGITS = re.compile(r"\d+(?:-\d+){2,}(?![.,]\d)")
_BEFORE_A_NUMBER = PREPOSITIONS | set("mid pre post early late top sub and or age number".split())
# Letters after digits are a unit, as in `5km`, or else make a code, as in `3D` and `5-HT`.
_UNIT = r"""(?: [a-zµμ]{2,}|[kcmµμn]?m[23²³]|[ghlmpstxLVW]|º[CF]?|[CF](?<=\d\d.)|[kmµμnp][A-Z][a-z]?
              | [KMGT](?:i?B|b|bps|Wh?|Hz|Pa)|Hz|Pa|dB|AD|BCE?|MPH|KG|KM )(?!\w)"""
_LETTERS_OF_CODE = re.compile(
    rf"(?!{_UNIT}|x\d)\w | -(?!{_UNIT}|(?:{SYMBOL}))[A-Z]{{2}}[A-Z\d]*\b", re.VERBOSE
)
_PLURAL = re.compile(r"(?<=0)'?s\b")
_ABBREVIATION = re.compile(r"\s?(?ai:(k|m|mn|mln|mil|mio|b|bn|bln|tn|trn))(?![\w/])")
_SCALE_BY_INITIAL = {"k": 10**3, "m": 10**6, "b": 10**9, "t": 10**12}
_PERCENT = re.compile(r"\s?%|(?:\s-\s|[\s-])?(?:per[\s-]?cent|pct)\b|pc\b", re.IGNORECASE)
_CURRENCY = re.compile(SYMBOL)
_CURRENCY_AFTER = re.compile(rf"\s?({SYMBOL})(?<!\.)(?!\w|\s?\.?\d)")
_DASH = re.compile(r"\s?(?:--?|–|@-@)\s?")
_RANGE = re.compile(rf"{_DASH.pattern}|-?\s(?:to|or|and)\s|-to-")


@dataclass
class _Amount:
    """A number with the signs around it. The other end of a range may add to it."""

    start: int
    end: int
    numeral: Numeral
    is_negative: bool = False
    is_percentage: bool = False
    currency: str = ""

    @property
    def is_bare(self) -> bool:
        return not self.is_percentage and not self.currency

    @property
    def is_year(self) -> bool:
        is_four_digits = self.end - self.start == len(self.numeral.digits) == 4
        return is_four_digits and 1000 <= self.numeral.amount < 2200


def find_amounts(text: str) -> Iterator[Value]:
    """Yields each number, ordinal, percentage and sum of money."""
    amounts = list(_scan(text))
    for left, right in reversed(list(itertools.pairwise(amounts))):
        if not (left.numeral.is_ordinal or right.numeral.is_ordinal):
            _complete_year(text, left, right)
            _share_across_range(text, left, right)
    return (_value(text, amount) for amount in amounts)


def _scan(text: str) -> Iterator[_Amount]:
    """Yields the amounts from left to right, passing over names and codes such as `B-52`."""
    position, last = 0, None
    while token := _TOKEN.search(text, position):
        word, position = (token["word"] or "").lower(), token.end()
        if word and (code := _CODE_AFTER_WORD.match(text, position)):
            is_prefix = "-" in code[0] and (word in _BEFORE_A_NUMBER or word in MONTHS)
            is_times = word == "x" and last and last.end == token.start()
            if not (is_prefix or is_times):
                position = _end_of_code(text, code.end())
                continue
        if word and word not in FIRST_WORDS:
            continue
        if amount := _read_amount(text, token, last):
            yield amount
            position, last = amount.end, amount
        elif not word:
            position = _end_of_code(text, position + 1)


def _end_of_code(text: str, position: int) -> int:
    match = _REST_OF_CODE.match(text, position)
    return match.end() if match else position


def _read_amount(text: str, token: re.Match[str], last: _Amount | None) -> _Amount | None:
    """Reads the amount that starts with a token. `last` is the amount before it."""
    start = token.start() if token["word"] else token.end()
    numeral = read_numeral(text, start)
    if not numeral or numeral.end == start or _HYPHENATED_DIGITS.match(text, start):
        return None
    is_negative = bool(token["minus"] or token["inner_minus"])
    currency = CURRENCIES.get(token["currency"], "")
    amount = _Amount(token.start(), numeral.end, numeral, is_negative, currency=currency)
    if numeral.is_ordinal:
        return _Amount(start, numeral.end, numeral)
    _add_minus_word(text, amount)
    ends_sum = last and last.currency and _RANGE.fullmatch(text, last.end, amount.start)
    _add_abbreviated_scale(text, amount, is_money=bool(currency or ends_sum))
    if not currency and (percent := _PERCENT.match(text, amount.end)):
        amount.end, amount.is_percentage = percent.end(), True
    elif symbol := _CURRENCY_AFTER.match(text, amount.end):
        amount.end, amount.currency = symbol.end(), CURRENCIES[symbol[1]]
    elif plural := _PLURAL.match(text, amount.end):
        amount.end = plural.end()
    elif not currency and not token["word"] and _LETTERS_OF_CODE.match(text, amount.end):
        return None
    return amount


def _add_minus_word(text: str, amount: _Amount) -> None:
    """Takes in a `minus` before the amount, unless it subtracts, as in `plus or minus 3`."""
    start = amount.start - len("minus ")
    if start < 0 or text[start : amount.start].lower() != "minus ":
        return
    before = word_before(text, start).lower()
    is_degrees = word_after(text, amount.end).startswith("degree") and before != "or"
    if start == 0 or is_degrees or before in FUNCTION_WORDS | PREPOSITIONS:
        amount.start, amount.is_negative = start, True


def _add_abbreviated_scale(text: str, amount: _Amount, is_money: bool) -> None:
    """Takes in a scale such as `bn`. A single letter may be a unit, so it needs more evidence."""
    match = _ABBREVIATION.match(text, amount.end) if amount.numeral.digits else None
    if not match:
        return
    letters, following = match[1], word_after(text, match.end())
    is_money = is_money or following.removesuffix("s") in CURRENCY_WORDS
    is_money = is_money or bool(_CURRENCY_AFTER.match(text, match.end()))
    if not is_money and letters not in ("bn", "bln", "mn", "mln", "mio", "tn", "trn"):
        if match[0] != "k" and not (match[0] in ("m", "M", "K") and _is_plural(following)):
            return
        amount.numeral = replace(amount.numeral, is_ambiguous=True)
    amount.numeral = amount.numeral.times(_SCALE_BY_INITIAL[letters[0].lower()], match.end())
    amount.end = match.end()


def _complete_year(text: str, left: _Amount, right: _Amount) -> None:
    """Gives the century to the end of a range of years, such as `1990-95` or `1999/00`."""
    written = text[right.start : right.end]
    if not (left.is_year and len(written) <= 2 and written.isdecimal()):
        return
    link = text[left.end : right.start]
    years = (right.numeral.amount - left.numeral.amount) % 10 ** len(written)
    if link == "/":
        is_range = years == 1
    else:
        is_same_century = left.numeral.amount % 100 + years < 100
        is_tight = bool(_DASH.fullmatch(link)) and (" " not in link or years <= 10)
        is_range = is_tight and (is_same_century or years <= 20) and years > 0
        is_range = is_range and (len(written) == 2 or " " not in link)
    if is_range:
        right.numeral = Numeral(right.end, left.numeral.amount + years)


def _share_across_range(text: str, left: _Amount, right: _Amount) -> None:
    """Gives both ends of a range the sign and scale that are written once, as in `$3-4 million`."""
    link = _RANGE.fullmatch(text, left.end, right.start)
    if not link or ((left.is_year or right.is_year) and link[0] not in ("-", "–")):
        return
    before = word_before(text, left.start).lower()
    low, high, scale = left.numeral.amount, right.numeral.amount, right.numeral.scale
    is_range = "and" not in link[0] or before == "between" or (right.is_percentage and low < high)
    if before in MONTHS or not is_range:
        return

    if left.is_bare and right.is_percentage:
        left.is_percentage = low <= 100 or low <= high
    elif left.is_bare and not _CURRENCY.match(text, right.start):
        left.currency = right.currency
    elif left.currency and right.is_bare:  # Not `She gave $5 to 10 people`.
        is_clear = _DASH.fullmatch(link[0]) or before in ("from", "between")
        if is_clear or (scale > 1 and not _is_plural(word_after(text, right.end))):
            right.currency = left.currency

    # The ends of a range are of a like size, unlike those of `from 900 to 1.2 million`.
    ratio = high / scale / low if low else 1
    is_fall = before == "from" and Fraction(1, 10) < ratio < 1 and high != scale
    is_alike = (1 < ratio <= 100 or is_fall) and low < min(scale, 1000)
    is_same_kind = (left.currency, left.is_percentage) == (right.currency, right.is_percentage)
    if is_alike and is_same_kind and left.numeral.scale < min(scale, 1000):
        left.numeral = left.numeral.times(scale, left.end)


def _is_plural(word: str) -> bool:
    """Tells whether a word looks like a plural noun."""
    is_regular = bool(re.fullmatch(r"[a-z]+[^su]s", word)) and word not in CLOSED_CLASS
    return is_regular or word in ("people", "men", "women", "children")


def _value(text: str, amount: _Amount) -> Value:
    """Returns an amount's form in AMR."""
    span, numeral = (amount.start, amount.end), amount.numeral
    constant = ("-" if amount.is_negative and numeral.amount else "") + numeral.constant()
    warning = f'"{text[amount.start : amount.end]}" is ambiguous, and was read as {constant}'
    warnings = (warning,) if numeral.is_ambiguous else ()
    if numeral.is_ordinal:
        return Value(span, "ordinal", ((":value", constant),), warnings=warnings)
    if amount.is_percentage:
        return Value(span, "percentage", ((":value", constant),), "percentage-entity", "", warnings)
    if amount.currency:
        quantity = ((":quant", constant),)
        return Value(span, "money", quantity, "monetary-quantity", amount.currency, warnings)
    return Value(span, "number", ((":quant", constant),), warnings=warnings)
