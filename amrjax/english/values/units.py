"""The names of units of measure: their plurals, their other spellings and their symbols."""

import re

from amrjax.english.matching import fold, stem

_SYMBOLS = """
    meter m; kilometer km; centimeter cm; millimeter mm; micrometer µm μm um micron; nanometer nm
    mile mi; foot ft feet; inch in; yard yd; hectare ha; square sq 2; cubic cu 3
    gram g; kilogram kg kilo; milligram mg; microgram µg μg ug mcg; nanogram ng; ton t tonne
    pound lb lbs; ounce oz; liter l; milliliter ml; microliter µl μl ul; gallon gal
    second s sec; millisecond ms; minute min; hour h hr hrs; day d daily; week wk
    year yr annual annually
    watt w; kilowatt kw; megawatt mw; gigawatt gw; volt v; ampere a amp; joule j; calorie cal
    hertz hz; kilohertz khz; megahertz mhz; gigahertz ghz; decibel db; pascal pa; kilopascal kpa
    byte b; kilobyte kb; megabyte mb; gigabyte gb; terabyte tb; dalton da; kilodalton kda kd
    molar m; millimolar mm; micromolar µm μm um; nanomolar nm; celsius c; fahrenheit f; kelvin k
    kilometer-per-hour kph kmh; mile-per-hour mph; kilowatt-hour kwh; degree ° º; per / a an each
"""
_OTHER_NAMES = {
    name: others for name, *others in map(str.split, re.split(r"[;\n]", _SYMBOLS.strip()))
}
_PLURALS = {"foot": "feet", "inch": "inches", "century": "centuries", "penny": "pence"}
_PLURALS |= {"krona": "kronor", "krone": "kroner", "real": "reais"}
_WITHOUT_A_PLURAL = re.compile(
    r".*(s|hertz|power)|yen|yuan|won|baht|rand|sterling|lux|psi|[^aeiou]+"
)
_SCALES = ("celsius", "fahrenheit", "kelvin")
_WORD = re.compile(r"[^\W\d_º]+|[/°º23]")


def unit_in_words(concept: str, is_plural: bool) -> str:
    """Returns a unit as a sentence has it, such as `kilometers per hour`."""
    if concept in _SCALES:
        return f"degree{'s' * is_plural} {concept.capitalize()}"
    words = concept.split("-")
    head = max(words.index("per") - 1, 0) if "per" in words else len(words) - 1
    if is_plural and not _WITHOUT_A_PLURAL.fullmatch(words[head]):
        words[head] = _PLURALS.get(words[head], f"{words[head]}s")
    return " ".join(words)


def has_unit(text: str, concept: str) -> bool:
    """Returns whether a text has every word of a unit, in any spelling or as a symbol."""
    words = _WORD.findall(fold(text))
    stems = {_stem(word) for word in words}

    def has(name: str) -> bool:
        others = [*_OTHER_NAMES.get(name, ()), _PLURALS.get(name, f"{name}s")]
        return _stem(name) in stems or any(x in words or (x[2:] and x in stems) for x in others)

    concept = concept.replace("metre", "meter").replace("litre", "liter")
    return has(concept) or all(map(has, concept.split("-")))


def _stem(word: str) -> str:
    return stem(re.sub(r"(met|lit)re", r"\1er", word))
