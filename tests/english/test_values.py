"""Tests that values are found with the right span and the right form in AMR."""

import datetime
import itertools
import random
import time
from decimal import Decimal

import pytest

from amrjax.english.values import Value, find_values


def _read(sentence, **options):
    """Returns the values as `text=constants`, with any currency, and `?` for a warning."""
    return "; ".join(
        f"{sentence[slice(*value.span)]}={'/'.join(c for _, c in value.attributes)}"
        + {"percentage": "%", "ordinal": "th", "money": f" {value.unit}"}.get(value.kind, "")
        + "?" * len(value.warnings)
        for value in find_values(sentence, **options)
    )


def _cases(table):
    """Makes a test's cases from rows of `sentence -> expected`."""
    rows = [tuple(map(str.strip, row.split("->"))) for row in table.strip().splitlines()]
    return pytest.mark.parametrize(("sentence", "expected"), rows)


def test_each_kind_has_its_roles_and_concept():
    sentence = "7, 3rd, 3.5%, £40, 17/09/2031, 2:10pm, www.a.org, b@a.org, 202-555-0143"
    date = ((":day", "17"), (":month", "9"), (":year", "2031"))
    assert find_values(sentence) == [
        Value((0, 1), "number", ((":quant", "7"),)),
        Value((3, 6), "ordinal", ((":value", "3"),)),
        Value((8, 12), "percentage", ((":value", "3.5"),), "percentage-entity"),
        Value((14, 17), "money", ((":quant", "40"),), "monetary-quantity", "pound"),
        Value((19, 29), "date", date, "date-entity"),
        Value((31, 37), "time", ((":time", "14:10"),), "date-entity"),
        Value((39, 48), "url", ((":value", "www.a.org"),), "url-entity"),
        Value((50, 57), "email", ((":value", "b@a.org"),), "email-address-entity"),
        Value((59, 71), "phone", ((":value", "202-555-0143"),), "phone-number-entity"),
    ]


@_cases("""
    6,284,517 -> 6284517
    1,00,000 -> 100000
    10\u00a0000\u2009000 -> 10000000
    10 000 -> 10000
    −3.5 -> -3.5
    minus three -> -3
    .05 -> 0.05
    4.30 -> 4.30
    007 -> 007
    123456789012345678901234567890.5 million -> 123456789012345678901234567890500000
    1.5bn -> 1500000000
    3 million 200 thousand -> 3200000
    1e-5 -> 0.00001
    1.5 × 10^6 -> 1500000
    10⁶ -> 1000000
    two hundred and forty-six -> 246
    one million, two hundred thousand and five -> 1200005
    twelve hundred -> 1200
    nineteen eighty-four -> 1984
    three point one four -> 3.14
    twenty - five -> 25
    A million -> 1000000
    half a million -> 500000
    three quarters of a million -> 750000
    a million and a half -> 1500000
    one and half billion -> 1500000000
    a dozen -> 12
    one and a half -> 1.5
    two thirds -> 2/3
    3/4 -> 0.75
    2 1/2 -> 2.5
    2⅓ -> 7/3
    ½ -> 0.5
    1990s -> 1990
    21st -> 21th
    twenty-first -> 21th
    one hundred and first -> 101th
    ten per cent -> 10%
    3.5 % -> 3.5%
    $ 40 -> 40 dollar
    -$5 -> -5 dollar
    €3m -> 3000000 euro
    US$5 billion -> 5000000000 dollar
    40 EUR -> 40 euro
    Rs.500 -> 500 rupee
    1.234,56 -> 1234.56?
    1,5 -> 1.5?
    1 234 567 -> 1234567?
    2031-09-17 -> 17/9/2031
    17.09.2031 -> 17/9/2031
    17/09/31 -> 17/9/2031?
    04/04/2031 -> 4/4/2031
    9 a.m. -> 9:00
    12:30 am -> 0:30
    12pm -> 12:00
    14:10 -> 14:10
    5 o’clock -> 5:00
    quarter to one pm -> 12:45
    half past five -> 5:30
""")
def test_a_whole_text_is_one_value(sentence, expected):
    assert _read(sentence) == f"{sentence}={expected}"


@_cases("""
    It cost 4.7 million euros. -> 4.7 million=4700000
    a 5km walk by a 10-year-old on a three-day trip -> 5=5; 10=10; three=3
    in the mid-1990s -> 1990s=1990
    a 100m race -> 100=100
    for 1.7m people -> 1.7m=1700000?
    one second -> one=1; second=2th
    a thirty-second advert -> thirty=30; second=2th
    twenty five-star hotels -> twenty=20; five=5
    a third of them saw a third man -> a third=1/3; third=3th
    the first three quarters of 2012 -> first=1th; three=3; 2012=2012
    the top ten and half of the rest -> ten=10
    $5 million 10 years ago -> $5 million=5000000 dollar; 10=10
    in 2010 $ 40 -> 2010=2010; $ 40=40 dollar
    On May 5 300 came -> 5=5; 300=300
    plus or minus 3 -> 3=3
    open 24/7 since 9/11 -> 24=24; 7=7; 9=9; 11=11
    see [12,13] and 1,2,3 -> 12=12; 13=13; 1=1; 2=2; 3=3
    on 17 September 2031 -> 17=17; 2031=2031
    on 31/02/2031 -> 31=31; 02=2; 2031=2031
    p53, B-52, COVID-19, H2O, MEK1/2, 5-HT, 14-3-3, 3D, 3.2.1 and 192.168.1.1 ->
    someone often at Amazon.com ->
""")
def test_a_value_takes_only_its_own_words(sentence, expected):
    assert _read(sentence) == expected


@_cases("""
    3-5% -> 3=3%; 5%=5%
    10 to 20 million -> 10=10000000; 20 million=20000000
    two or three hundred -> two=200; three hundred=300
    $3-4 million -> $3=3000000 dollar; 4 million=4000000 dollar
    £3–4m -> £3=3000000 pound; 4m=4000000 pound
    30-40 EUR -> 30=30 euro; 40 EUR=40 euro
    1990-95 and 1999/00 -> 1990=1990; 95=1995; 1999=1999; 00=2000
    between five hundred and two thousand -> five hundred=500; two thousand=2000
    from 900 to 1.2 million -> 900=900; 1.2 million=1200000
    ten to one hundred -> ten=10; one hundred=100
    from 4% in 2010 to 30% -> 4%=4%; 2010=2010; 30%=30%
    those over 65 and 20% of voters -> 65=65; 20%=20%
    She gave $5 to 10 million people -> $5=5 dollar; 10 million=10000000
    9-11pm -> 9=21:00; 11pm=23:00
    11-1pm -> 11=11:00; 1pm=13:00
""")
def test_the_ends_of_a_range_share_what_is_written_once(sentence, expected):
    assert _read(sentence) == expected


@_cases("""
    at 2:10pm EST -> 2:10pm=14:10
    at 7:30 in the evening -> 7:30=19:30
    2031-09-17T14:10:05Z -> 2031-09-17T=17/9/2031; 14:10:05Z=14:10:05
    They won 3:1 -> 3=3; 1=1
    John 3:16 -> 3=3; 16=16
    The ratio of boys to girls is 1:20 -> 1=1; 20=20
    at a 1:10 dilution -> 1=1; 10=10
    with 10 pM of it -> 10=10
""")
def test_times_are_told_from_scores_ratios_and_verses(sentence, expected):
    assert _read(sentence) == expected


@pytest.mark.parametrize(
    ("sentence", "kind", "address"),
    [
        ("It is at https://example.org/bus/route7.", "url", "https://example.org/bus/route7"),
        ("(See http://example.org/A_(b)).", "url", "http://example.org/A_(b)"),
        ('Try "example.org/a?b=1,2", please.', "url", "example.org/a?b=1,2"),
        ("Write to jo.de+1@example.co.uk.", "email", "jo.de+1@example.co.uk"),
        ("It is 1 (800) 555-1212.", "phone", "1 (800) 555-1212"),
        ("Try +44\u00a020 7946 0958 24 hours a day.", "phone", "+44\u00a020 7946 0958"),
        ("Call us on 555-1212.", "phone", "555-1212"),
    ],
)
def test_an_address_is_kept_as_written(sentence, kind, address):
    value = find_values(sentence)[0]
    assert (value.kind, value.attributes) == (kind, ((":value", address),))
    assert sentence[slice(*value.span)] == address


def test_an_ambiguous_date_follows_the_other_dates_or_else_the_setting():
    assert _read("03/04/2031") == "03/04/2031=4/3/2031?"
    assert _read("03/04/2031 to 13/04/2031") == "03/04/2031=3/4/2031; 13/04/2031=13/4/2031"
    (date,) = find_values("03/04/2031", "day_first")
    assert date.warnings == ('"03/04/2031" is ambiguous, and was read as 3 April 2031',)
    with pytest.raises(ValueError, match="date_order"):
        find_values("03/04/2031", "british")


_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen""".split()
_TENS = "- - twenty thirty forty fifty sixty seventy eighty ninety".split()
_SCALES = {"billion": 10**9, "million": 10**6, "thousand": 10**3, "hundred": 100}
_FRAMES = [
    "{}",
    "{} was the answer.",
    "She wrote {}.",
    "The note (which said {}) was lost.",
    "Иван 😀 replied: “{}”, and left!",
    "it was {} , they say .",
    "Is {} right for the B-52?",
]


def _in_words(number, rng):
    for word, scale in _SCALES.items():
        if number >= scale:
            head, rest = f"{_in_words(number // scale, rng)} {word}", number % scale
            link = rng.choice([" ", " and "]) if rest < 100 else " "
            return head + link + _in_words(rest, rng) if rest else head
    if number < 20:
        return _SMALL[number]
    unit = rng.choice(["-", " ", " - "]) + _SMALL[number % 10] if number % 10 else ""
    return _TENS[number // 10] + unit


def _number(rng):
    whole = rng.randrange(10 ** rng.randint(1, 11))
    decimal = Decimal(rng.randrange(1, 10**5)) / 100
    word, scale = rng.choice(list(_SCALES.items())[:3])
    return rng.choice(
        [
            (str(whole), str(whole)),
            (f"{whole:,}".replace(",", rng.choice(",\u00a0\u2009\u202f")), str(whole)),
            (f"{whole + decimal:,}", str(whole + decimal)),
            (f"{decimal} {word}", str(int(decimal * scale))),
        ]
    )


def _random_value(rng):
    """Returns a value's text, its kind, its constants and its unit."""
    text, constant = _number(rng)
    whole = rng.randrange(10 ** rng.randint(1, 12))
    ending = "th" if whole % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(whole % 10)
    sign, code, unit = rng.choice(
        [("$", "USD", "dollar"), ("£", "GBP", "pound"), ("€", "EUR", "euro"), ("¥", "JPY", "yen")]
    )
    money = rng.choice([f"{sign}{text}", f"{sign} {text}", f"{code} {text}", f"{text} {code}"])
    day = datetime.date(rng.randint(1900, 2099), rng.randint(1, 12), rng.randint(13, 28))
    date = day.strftime(rng.choice(["%d/%m/%Y", "%m/%d/%Y", "%Y-%m-%d", "%d.%m.%Y", "%d-%m-%Y"]))
    hour, minute = rng.randrange(24), rng.randrange(60)
    half = rng.choice(["{}m", " {}m", " {}.m."]).format("ap"[hour // 12])
    clock = rng.choice([f"{hour:02}:{minute:02}", f"{hour % 12 or 12}:{minute:02}{half}"])
    name = "".join(rng.choices("abcxyz019", k=rng.randint(1, 8)))
    url = rng.choice(["https://", "http://", "www."]) + f"{name}.org" + rng.choice(["", "/a?b=1"])
    email = f"{name}{rng.choice(['', '.b', '+2'])}@{name}.org"
    phone = rng.choice(["{}-{}-{}", "({}) {}-{}", "+1 {} {} {}", "0{} {} {}"]).format(
        rng.randint(200, 999), rng.randint(200, 999), rng.randint(1000, 9999)
    )
    return rng.choice(
        [
            (text, "number", [constant], ""),
            (f"-{whole + 1:,}", "number", [f"-{whole + 1}"], ""),
            (_in_words(whole, rng), "number", [str(whole)], ""),
            (f"{whole:,}{ending or 'th'}", "ordinal", [str(whole)], ""),
            (text + rng.choice(["%", " %", " percent", " per cent"]), "percentage", [constant], ""),
            (money, "money", [constant], unit),
            (date, "date", [str(day.day), str(day.month), str(day.year)], ""),
            (clock, "time", [f"{hour}:{minute:02}"], ""),
            (url, "url", [url], ""),
            (email, "email", [email], ""),
            (phone, "phone", [phone], ""),
        ]
    )


def test_random_values_are_read_back_and_none_is_invented():
    rng = random.Random(0)
    for _ in range(2000):
        expected = [_random_value(rng) for _ in range(rng.randint(1, 3))]
        link = rng.choice([", then ", " rather than ", "; "])
        sentence = rng.choice(_FRAMES).format(link.join(text for text, *_ in expected))
        values = find_values(sentence)
        found = [
            (sentence[slice(*v.span)], v.kind, [c for _, c in v.attributes], v.unit) for v in values
        ]
        assert found == expected, sentence
        assert not any(value.warnings for value in values), sentence


def test_any_text_gives_spans_in_order_that_do_not_overlap():
    rng = random.Random(0)
    pieces = [*"0123456789    .,:/-–$%+()@'^½²٣İſ😀\u00a0\n", "00", "10", "2031", "\ud800"]
    pieces += """a and half one twenty hundred million third quarters first point minus to between
        pm o'clock past bn m e x th s USD www. http:// .org call of""".split()
    for _ in range(3000):
        text = rng.choice(["", " "]).join(rng.choices(pieces, k=rng.randint(1, 12)))
        spans = [value.span for value in find_values(text)]
        assert all(0 <= start < end <= len(text) for start, end in spans), text
        assert all(a[1] <= b[0] for a, b in itertools.pairwise(spans)), text


@pytest.mark.parametrize(
    "piece",
    "1|1,|1.|1-|1/|1:|0 |a|a.|a-|a@|a1-| |-|$|www.)|call |one hundred and |million ".split("|"),
)
def test_a_long_odd_text_is_read_quickly(piece):
    text = piece * (10_000 // len(piece))
    start = time.process_time()
    find_values(text)
    assert time.process_time() - start < 1
