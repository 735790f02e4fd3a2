"""Finds web addresses, mail addresses and phone numbers, which AMR keeps as they are written."""

import re
from collections.abc import Iterator

from amrjax.english.values.value import Value

_DOMAINS = "com|org|net|edu|gov|int|info|io|ai|dev|eu|uk|de|fr|ca|au|ch|cz|nl|es|ru|cn|jp"
_URL_CHARACTER = r"""[^\s<>"“”‘’«»—…]"""
_URL = re.compile(
    rf"""(?<![\w@])
    (?: (?i:[a-z]{{2,8}}://|www\.)(?=[\w/\[]){_URL_CHARACTER}+
      | (?<![.+-])
        # Without a path, a capital marks a name, such as Amazon.com.
        (?: (?:[A-Za-z0-9-]+\.)+(?:{_DOMAINS})(?=/\w)
          | (?:[a-z0-9-]+\.)+(?:{_DOMAINS})(?![\w@]|[.+-][\w.+-]{{0,64}}@|\.[a-z]) )
        (?::\d+)?(?:/{_URL_CHARACTER}*)? )""",
    re.VERBOSE,
)
_OPENING = {")": "(", "]": "[", "}": "{"}
_EMAIL = re.compile(r"(?<![\w%+-])\w(?:[\w.%+-]|'(?=\w)){0,63}@(?:[\w-]+\.)+[^\W\d_]{2,}")

_GAP = r"[ .\u00a0\u2009\u202f\u2010\u2011-]"
_PHONE_END = r"(?![\w%]|[.,/:-]\d)"
_PHONE = re.compile(
    rf"""(?<![\w+$£€/-])(?<!\d[.,])
    (?P<number>
        \+[1-9]\d{{0,14}}(?:{_GAP}?\(\d{{1,4}}\){_GAP}?\d{{1,8}})?
        (?:(?!(?<=\d{{4}})\s\d\d?\s[a-z]){_GAP}\d{{1,8}}){{0,5}}  # Stops before ` 24 hours`.
      | (?:1{_GAP}?)?\(\ ?\d{{3}}\ ?\){_GAP}?\d{{3}}(?:{_GAP}|\ -\ )\d{{4}}
      | (?:1{_GAP})?\d{{3}}(?:{_GAP}|\ -\ )\d{{3}}(?:{_GAP}|\ -\ )\d{{4}}
      | (?<!\d{_GAP})(?:0\d{{1,4}}|\(0\d{{1,4}}\))
        (?:(?!(?<=\d{{4}})\s\d\d?\s[a-z]){_GAP}\d{{2,8}}){{1,4}}
    ){_PHONE_END}""",
    re.VERBOSE,
)
_ANNOUNCED_PHONE = re.compile(
    rf"""\b(?:call|dial|fax|tel|(?:tele)?phone|hotline|helpline|mobile)\b
    (?:[\s.:]{{1,3}}(?:us|me|him|her|them|number|no|is|on|at)\b){{0,3}}[\s.:]{{1,3}}
    (?P<number>\d{{1,12}}(?:{_GAP}\d{{2,8}}){{0,4}}){_PHONE_END}""",
    re.VERBOSE | re.IGNORECASE,
)
_MOST_DIGITS = 15  # As in the standard E.164.
_NUMBER_OR_YEARS = re.compile(r"\+?\d+\.\d+|\+?\d{1,3}(?:\D000)+|(?:19|20)\d\d-(?:19|20)\d\d")


def find_urls(text: str) -> Iterator[Value]:
    """Yields each web address, without the punctuation or closing bracket that follows it."""
    for match in _URL.finditer(text):
        url = match[0]
        unopened = {close: url.count(close) - url.count(open_) for close, open_ in _OPENING.items()}
        while url[-1] in ".,;:!?'*。，" or unopened.get(url[-1], 0) > 0:
            unopened[url[-1]] = unopened.get(url[-1], 0) - 1
            url = url[:-1]
        url = url.removesuffix("'s")
        span = (match.start(), match.start() + len(url))
        yield Value(span, "url", ((":value", url),), "url-entity")


def find_emails(text: str) -> Iterator[Value]:
    """Yields each mail address."""
    for match in _EMAIL.finditer(text) if "@" in text else ():
        yield Value(match.span(), "email", ((":value", match[0]),), "email-address-entity")


def find_phones(text: str) -> Iterator[Value]:
    """Yields each run of digits that has the shape of a phone number."""
    return _phones(_PHONE, text, fewest_digits=9)


def find_announced_phones(text: str) -> Iterator[Value]:
    """Yields each long run of digits that follows a word such as `call` or `fax`."""
    return _phones(_ANNOUNCED_PHONE, text, fewest_digits=7)


def _phones(pattern: re.Pattern[str], text: str, fewest_digits: int) -> Iterator[Value]:
    for match in pattern.finditer(text):
        number = match["number"]
        digits = sum(map(str.isdecimal, number))
        if fewest_digits <= digits <= _MOST_DIGITS and not _NUMBER_OR_YEARS.fullmatch(number):
            yield Value(match.span("number"), "phone", ((":value", number),), "phone-number-entity")
