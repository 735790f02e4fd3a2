"""Feeds damaged files to `amrjax check`, and reports each traceback or hang.

    python -m tests.formats.fuzz --minutes 10 [FILE ...]

It damages its own samples of each format, and any files that it is given.
"""

import argparse
import contextlib
import csv
import io
import json
import random
import signal
import sys
import tempfile
import time
import traceback
from pathlib import Path

from amrjax.cli.main import main as amrjax
from tests import corpus
from tests.formats.test_properties import RECORDS

HANG_SECONDS = 10
FRAGMENTS = [
    *(bytes([x]) for x in b"()[]{}<>\"'/:;,#~\\-+.|_=09 \t\r\n\0\xff"),
    *(
        x.encode()
        for x in ["\n\n", "\u2028", "\ufeff", "٣", "²", "e\u0301", "9" * 5_000, "(" * 500]
    ),
    *b"~e. ~e.99 :: -of :op0 :name null true 1e999 1-2 1.1".split(),
    *b"\\ud800 <pointer:0> <lit> </lit>".split(),
    *(b"\n# ::%s " % x for x in b"snt tok id alignments node edge".split()),
]


def samples(paths):
    """Returns the file name, the flags and the content of each file to damage."""
    rows = [{"sentence": sentence, "amr": graph} for sentence, _, graph in corpus.ROWS]
    own = [(f"a.{kind}", ["--kind", kind], "".join(x)) for kind, x in RECORDS.items()]
    own += [("a.json", [], json.dumps(rows, indent=1))]
    own += [("a.jsonl", [], corpus.lines(map(json.dumps, rows)))]
    for name, dialect in [("a.csv", "excel"), ("a.tsv", "excel-tab")]:
        csv.writer(table := io.StringIO(), dialect).writerows([rows[0], *map(dict.values, rows)])
        own += [(name, [], table.getvalue())]
    given = [(x.name, [], x.read_bytes()[:20_000]) for x in paths]
    return [(name, flags, text.encode()) for name, flags, text in own] + given


def damaged(content, chance):
    """Inserts fragments, and deletes, repeats or moves spans."""
    data = bytearray(content)
    for _ in range(chance.choice([1, 1, 2, 3, 8])):
        start, other = chance.randint(0, len(data)), chance.randint(0, len(data))
        new = chance.choice([chance.choice(FRAGMENTS)] * 3 + [b"", data[other : other + 40]])
        data[start : start + chance.choice([0, 0, 1, 1, 4, 30, len(data)])] = new
    return bytes(data)


def crash_of(path, flags):
    """Returns the traceback of checking a file, if it has one."""
    output = io.TextIOWrapper(io.BytesIO(), "utf-8")
    try:
        with contextlib.redirect_stdout(output), contextlib.redirect_stderr(io.StringIO()):
            amrjax(["check", str(path), "--json", *flags])
    except SystemExit:
        return None
    except Exception:
        return traceback.format_exc()


def main():
    def give_up(*_):
        raise RuntimeError(f"no result after {HANG_SECONDS} seconds")

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    chance, folder, originals = (
        random.Random(options.seed),
        Path(tempfile.mkdtemp()),
        samples(options.files),
    )
    end, count, crashes = time.monotonic() + 60 * options.minutes, 0, set()
    signal.signal(signal.SIGALRM, give_up)
    while time.monotonic() < end:
        name, flags, content = chance.choice(originals)
        (path := folder / f"{count}-{name}").write_bytes(damaged(content, chance))
        signal.alarm(HANG_SECONDS)
        crash, count = crash_of(path, flags), count + 1
        if crash and (place := crash.rpartition("  File ")[2].splitlines()[0]) not in crashes:
            crashes.add(place)
            print(path, *flags, f"\n{crash}", flush=True)
        else:
            path.unlink()
    print(f"{count:,} files gave {len(crashes)} different crashes")
    sys.exit(bool(crashes))


if __name__ == "__main__":
    main()
