"""A few graphs written for the tests, and flags that make any preset tiny."""

from amrjax.config.overrides import resolve
from amrjax.formats.alignments import add_alignments
from amrjax.formats.entries import raise_first_error
from amrjax.formats.lines import string_lines
from amrjax.formats.penman_file import parse_penman

ROWS = [
    (
        "The boy wants to go.",
        "Der Junge will gehen.",
        "(w / want-01 :ARG0 (b / boy) :ARG1 (g / go-02 :ARG0 b))",
    ),
    (
        "The cat does not see the dog.",
        "Die Katze sieht den Hund nicht.",
        "(s / see-01 :polarity - :ARG0 (c / cat) :ARG1 (d / dog))",
    ),
    (
        "The dog does not see the cat.",
        "Der Hund sieht die Katze nicht.",
        "(s / see-01 :polarity - :ARG1 (c / cat) :ARG0 (d / dog))",
    ),
    (
        "Zoë sings.",
        "Zoë singt.",
        '(s / sing-01 :ARG0 (p / person :name (n / name :op1 "Zoë")))',
    ),
    ("It rains.", "Es regnet.", "(r / rain-01)"),
    (
        "The old baker sold 12 cakes.",
        "Der alte Bäcker verkaufte 12 Kuchen.",
        "(s / sell-01 :ARG0 (b / baker :mod (o / old)) :ARG1 (c / cake :quant 12))",
    ),
]
ENGLISH, GERMAN, GRAPHS = map(list, zip(*ROWS, strict=True))
PENMAN = "".join(f"# ::snt {sentence}\n{graph}\n\n" for sentence, _, graph in ROWS)


def flags(**sections):
    return [
        f"--config.{section}.{key}={value}"
        for section, values in sections.items()
        for key, value in values.items()
    ]


TINY = flags(
    features={"pieces": 340},
    model={"width": 32, "layers": 1, "heads": 2, "feed_forward": 32}
    | {"relation_width": 8, "biaffine_width": 8, "transitions": 2},
    batch={"buckets": 1},
    optimiser={"learning_rate": 0.01, "warmup_steps": 10},
    train={"steps": 4, "log_every": 1},
    search={"require_names": False},  # An untrained model would search a second time.
)
NO_DROPOUT = flags(
    model=dict.fromkeys(["dropout", "attention_dropout", "word_dropout", "feedback_dropout"], 0)
)
BY_HEART = NO_DROPOUT + flags(
    train={"steps": 300, "log_every": 50, "eval_every": 150, "checkpoint_every": 150},
)


def settings_of(config, flags=()):
    return resolve(config, flags).settings


def in_effect(config, flags):
    """Leaves out the flags that can have no effect on this config, which it would refuse."""
    unused = resolve(config, flags).unused
    return [x for x in flags if x.removeprefix("--config.").partition("=")[0] not in unused]


def examples(text=PENMAN):
    entries = parse_penman(string_lines(text, "text"), "text", annotate=add_alignments)
    return [entry.example for entry in raise_first_error(entries)]


def lines(items):
    return "".join(f"{item}\n" for item in items)


def conll(sentence, roles=False):
    """Every word hangs from the first, which is also the one predicate."""
    rows = [f"# text = {sentence}"]
    for number, word in enumerate(sentence.split(), 1):
        rest = ["_", "_"]
        if roles:
            rest = ["Y", "be.01", "_"] if number == 1 else ["_", "_", f"A{number}"]
        rows.append("\t".join([str(number), word, *"____", str(min(number - 1, 1)), "dep", *rest]))
    return lines(rows)


def write_parallel(folder, name="data"):
    """Returns the files' prefix."""
    files = {
        "en": lines(ENGLISH),
        "de": lines(GERMAN),
        "amr": PENMAN,
        "dep.conllu": lines(map(conll, ENGLISH)),
        "srl.conllu": lines(conll(sentence, roles=True) for sentence in ENGLISH),
    }
    for suffix, text in files.items():
        (folder / f"{name}.{suffix}").write_text(text, "utf-8")
    return folder / name
