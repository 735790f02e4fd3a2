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
_PHONE = re.compile(
    rf"""(?<![\w+$£€/-])(?<!\d[.,])(?<!\d{_GAP})
    (?: (?P<distinct>
          \+[1-9]\d{{0,14}}(?:{_GAP}?\(\d{{1,4}}\){_GAP}?\d{{1,8}})?(?:{_GAP}\d{{1,8}}){{0,5}}
        | (?:1{_GAP}?)?\(\ ?\d{{3}}\ ?\){_GAP}?\d{{3}}(?:{_GAP}|\ -\ )\d{{4}}
        | (?:1{_GAP})?\d{{3}}(?:{_GAP}|\ -\ )\d{{3}}(?:{_GAP}|\ -\ )\d{{4}}
        | (?:0\d{{1,4}}|\(0\d{{1,4}}\))(?:{_GAP}\d{{2,8}}){{1,4}} )
      | \d{{1,12}}(?:{_GAP}\d{{2,8}}){{0,4}} )
    (?![\w%]|[.,/:-]\d)""",
    re.VERBOSE,
)
_PHONE_CUE = re.compile(
    r"\b(?:call|dial|fax|tel|(?:tele)?phone|hotline|helpline|mobile)\b"
    r"(?:\W+(?:us|me|him|her|them|number|no|is|on|at)\b)*\W*$",
    re.IGNORECASE,
)
_NUMBER_OR_YEARS = re.compile(r"\+?\d+\.\d+|\+?\d{1,3}(?:\D000)+|(?:19|20)\d\d-(?:19|20)\d\d")


def find_urls(text: str) -> Iterator[Value]:
    """Yields each web address, without the punctuation or closing bracket that follows it."""
    for match in _URL.finditer(text):
        url = match[0]
        unopened = {close: url.count(close) - url.count(open_) for close, open_ in _OPENING.items()}
        while url[-1] in ".,;:!?'*。，" or unopened.get(url[-1], 0) > 0:
            unopened[url[-1]] = unopened.get(url[-1], 0) - 1
            url = url[:-1]
        span = (match.start(), match.start() + len(url))
        yield Value(span, "url", ((":value", url),), "url-entity")


def find_emails(text: str) -> Iterator[Value]:
    """Yields each mail address."""
    for match in _EMAIL.finditer(text) if "@" in text else ():
        yield Value(match.span(), "email", ((":value", match[0]),), "email-address-entity")


def find_phones(text: str) -> Iterator[Value]:
    """Yields each run of digits that has a phone number's shape, or follows a word like `call`."""
    for match in _PHONE.finditer(text):
        digits = sum(map(str.isdecimal, match[0]))
        if not 7 <= digits <= 15 or _NUMBER_OR_YEARS.fullmatch(match[0]):
            continue
        is_distinct = match["distinct"] and digits >= (8 if match[0][0] == "+" else 9)
        if is_distinct or _PHONE_CUE.search(text, max(0, match.start() - 40), match.start()):
            yield Value(match.span(), "phone", ((":value", match[0]),), "phone-number-entity")
