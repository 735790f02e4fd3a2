"""The names of units of measure: their plurals, their other spellings and their symbols."""

import re
import unicodedata

from amrjax.english.matching import fold, stem
from amrjax.english.values.currencies import CURRENCIES
from amrjax.english.word_lists import CLOSED_CLASS

_SYMBOLS = """
    meter m; kilometer km; centimeter cm; millimeter mm; micrometer μm um micron; nanometer nm
    mile mi; foot ft feet; inch in; yard yd; hectare ha; square sq 2; cubic cu 3
    gram g; kilogram kg kilo; milligram mg; microgram μg ug mcg; nanogram ng; ton t tonne
    pound lb lbs; ounce oz; liter l; milliliter ml; microliter μl ul; gallon gal
    second s sec; millisecond ms; minute min; hour h hr hrs hourly; day d daily; week wk weekly
    month monthly; year yr annual annually yearly
    watt w; kilowatt kw; megawatt mw; gigawatt gw; volt v; ampere a amp; joule j; calorie cal
    hertz hz; kilohertz khz; megahertz mhz; gigahertz ghz; decibel db; pascal pa; kilopascal kpa
    byte b; kilobyte kb; megabyte mb; gigabyte gb; terabyte tb; dalton da; kilodalton kda kd
    molar m; millimolar mm; micromolar μm um; nanomolar nm; celsius c; fahrenheit f; kelvin k
    kilometer-per-hour kph kmh; mile-per-hour mph; kilowatt-hour kwh; degree °; per / a an each
    part-per-million ppm; megabit-per-second mbps; millimeter-of-mercury mmhg; gray gy; fluid fl
    milliwatt mw
"""
_OTHER_NAMES = {
    name: others for name, *others in map(str.split, re.split(r"[;\n]", _SYMBOLS.strip()))
}
_NAMES = {x: name for name, others in reversed(_OTHER_NAMES.items()) for x in others}
_NAMES |= {fold(code): name for code, name in CURRENCIES.items()}
_PLURALS = {"foot": "feet", "inch": "inches", "century": "centuries", "penny": "pence"}
_PLURALS |= {"krona": "kronor", "krone": "kroner", "real": "reais"}
_WITHOUT_A_PLURAL = re.compile(
    r".*(s|hertz|power|[A-Z].*)|yen|yuan|won|baht|rand|sterling|lux|psi|percent|[^aeiou]+"
)
_SCALES = ("celsius", "fahrenheit", "kelvin")
_WORDS_AMONG_SYMBOLS = ("kilo", "tonne", "micron", "amp")
_WORD = re.compile(r"[^\W\d_]+|[/°]|(?<=[a-z])[23]")
_LONGEST_SYMBOL = 2  # A longer one is never an ordinary word, as `in` and `a` are.


def unit_in_words(concept: str, is_plural: bool) -> str:
    """Returns a unit as a sentence has it, such as `kilometers per hour`."""
    if concept in ("celsius", "fahrenheit"):
        return f"degree{'s' * is_plural} {concept.capitalize()}"
    words = concept.split("-")
    head = next((n for n, x in enumerate(words) if n and x in ("per", "of")), len(words)) - 1
    if words[head].upper() in CURRENCIES:
        words[head] = words[head].upper()
    is_symbol = words[head] in _NAMES and words[head] not in _WORDS_AMONG_SYMBOLS
    if is_plural and not is_symbol and not _WITHOUT_A_PLURAL.fullmatch(words[head]):
        words[head] = _PLURALS.get(words[head], f"{words[head]}s")
    return " ".join(words)


def unit_name(concept: str) -> str:
    """Returns the usual name of a unit, which a graph may give as `km`, `metre` or `EUR`."""
    concept = re.sub(r"(met|lit)re", r"\1er", fold(concept))
    return concept if concept in _OTHER_NAMES else _NAMES.get(concept, concept)


def has_unit(text: str, concept: str, follows_number: bool = False) -> bool:
    """Returns whether a text has every word of a unit, in any spelling or as a symbol.

    A short symbol counts only if it begins a text that `follows_number`, or continues such a unit.
    """
    words = _words(text)
    stems = {stem(unit_name(x) if len(x) > _LONGEST_SYMBOL else x) for x in words}
    stems |= {stem(re.sub(r"(met|lit)re", r"\1er", x)) for x in words}
    leading = words[: 1 + 2 * concept.count("-")] * follows_number
    if leading and leading[0] in ("°", "degree", "degrees"):
        leading = words[:2]

    def has(name: str) -> bool:
        others = [*_OTHER_NAMES.get(name, ()), _PLURALS.get(name, name)]
        long = (x for x in others if len(x) > _LONGEST_SYMBOL or not x.isalpha())
        return any(stem(x) in stems for x in [name, *long]) or not {*others}.isdisjoint(leading)

    name = unit_name(concept)
    return has(fold(concept)) or has(name) or all(has(unit_name(x)) for x in name.split("-"))


def begins_with_another_unit(text: str, concept: str) -> bool:
    """Returns whether the text after a number gives it a known unit that is not this one."""
    first = next(iter(_words(text)), "")
    names = {unit_name(first), unit_name(first.removesuffix("s"))} - {"per"}
    is_known = any(x in _OTHER_NAMES or x in CURRENCIES.values() for x in names)
    own = [concept, *unit_name(concept).split("-"), *["degree"] * (concept in _SCALES)]
    return is_known and first not in CLOSED_CLASS and not any(has_unit(first, x, True) for x in own)


def _words(text: str) -> list[str]:
    return _WORD.findall(fold(unicodedata.normalize("NFKC", text.replace("º", "°"))))
