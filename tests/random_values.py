"""Graphs with random values, units and names."""

NAMES = "Zanele Иван Łukasz Þóra Nguyễn O'Neill Σοφία Bjørn McAllister 美咲 José Ayşe".split()
UNITS = {
    "distance": "kilometer mile foot millimeter",
    "mass": "kilogram ounce ton",
    "speed": "kilometer-per-hour mile-per-hour knot",
    "volume": "liter gallon cubic-meter",
    "monetary": "dollar euro pound yen rupee franc",
    "temporal": "minute week century",
}
FRAMES = [
    "(r / report-01 :ARG0 {name} :ARG1 {measure} :time {date})",
    "(b / buy-01 :ARG0 {name} :ARG1 (c / chair :quant {number}) :time {time})",
    "(n / need-01 :polarity - :ARG0 {name} :ARG1 {measure})",
    "(r / rise-01 :ARG1 (p / price-01) :ARG2 {percentage} :time {date})",
    "(w / write-01 :ARG0 {name} :ARG2 {address} :time {time})",
    "(r / record-01 :ARG0 (s / sensor) :ARG1 {measure} :time {date})",
]


def graph_with_values(generator):
    pick, between = generator.choice, generator.randint
    number = pick([between(2, 99), between(100, 9_999_999), between(11, 99) * 100_000])
    amount = pick([number, f"{between(1, 999)}.{between(1, 9)}5"])
    kind, word = pick([*UNITS]), pick(["help", "k.ito", "orders7"])
    month_and_year = f":month {between(1, 12)} :year {between(1900, 2090)}"
    return pick(FRAMES).format(
        number=number,
        name=f'(v1 / person :name (v2 / name :op1 "{pick(NAMES)}"))',
        measure=f"(v3 / {kind}-quantity :quant {amount} :unit (v4 / {pick(UNITS[kind].split())}))",
        date=f"(v5 / date-entity {pick(['', f':day {between(1, 28)}'])} {month_and_year})",
        time=f'(v6 / date-entity :time "{between(0, 23):02}:{pick(["00", "05", "47"])}")',
        percentage=f"(v7 / percentage-entity :value {between(0, 99)}.{between(1, 9)})",
        address=f'(v8 / email-address-entity :value "{word}@example.org")',
    )
