import csv
import json

import pytest

from tests import corpus

RISKY = ["=1+1", "+49 30", "-x", "@SUM(A1)", "3/4", '007,"a";b']


@pytest.fixture
def sheet(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    contrast = "# ::snt But it rains.\n(c / contrast-01 :ARG2 (r / rain-01))\n"
    (tmp_path / "a.amr").write_text(corpus.PENMAN + contrast, "utf-8")
    (tmp_path / "ours").write_text(corpus.lines([*corpus.ENGLISH, "But it rains."]), "utf-8")
    (tmp_path / "theirs").write_text(corpus.lines([*RISKY, "=2"]), "utf-8")

    def make(*flags):
        command = ("sheet", "ours", "theirs", "--graphs=a.amr", "--output=s.csv", "--key=k.json")
        assert not run(*command, *flags).failed and "exists" in run(*command).err
        with (tmp_path / "s.csv").open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    return make


def is_ours(row):
    return row["sentence"] == row["reference"]


def save(path, rows, encoding="utf-8", delimiter=","):
    with path.open("w", encoding=encoding, newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)
    return path


def test_the_sheet_is_blind_and_its_cells_are_text(sheet):
    rows = sheet()
    assert {row["output"] for row in rows if is_ours(row)} == {"A", "B"}
    assert [row["reference"][1:-1] for row in rows[::2]][:6] != corpus.ENGLISH
    assert {row["sentence"] for row in rows} >= {f"“{text}”" for text in RISKY}
    cells = [cell for row in rows for name, cell in row.items() if cell and name != "item"]
    assert all(cell[0].isalpha() or cell[0] == "“" for cell in cells)
    assert not any("ours" in cell or "theirs" in cell for cell in cells)


@pytest.mark.parametrize("separator", ";\t,|")
def test_text_stays_text_under_any_separator(separator, sheet, tmp_path):
    formulas = [
        f"+1{separator}{start}7+7{separator}x" for start in ("=", "+", "-", "@", '"=', " =")
    ]
    (tmp_path / "theirs").write_text(corpus.lines([*formulas, "x"]), "utf-8")
    sheet()
    with (tmp_path / "s.csv").open(encoding="utf-8-sig", newline="") as file:
        cells = [cell for row in csv.reader(file, delimiter=separator) for cell in row]
    assert sum("7+7" in cell for cell in cells) == len(formulas)
    assert not any(cell.lstrip(' "').startswith(("=", "+", "-7", "@")) for cell in cells)


def test_more_are_drawn_for_a_discourse_relation(sheet):
    rows = sheet("--size=1", "--per-discourse=5", "--seed=1")
    assert sorted(row["discourse"] for row in rows[::2]) == ["", "contrast"]


def test_raters_are_added_up_however_they_saved(sheet, run, tmp_path):
    first = sheet()
    second = [dict(row) for row in reversed(first)]
    for row in first:
        row["verdict (win or tie)"] = "Win " if is_ours(row) else ""
        row["concepts kept"] = row["concepts"].split()[1][:-1] if is_ours(row) else "0"
        row["fluency (0 to 5)"] = "5" if is_ours(row) else "1"
        row["discourse kept (yes or no)"] = row["discourse"] and ("yes" if is_ours(row) else "no")
    for row in second:
        row |= {"verdict (win or tie)": "tie", "fluency (0 to 5)": "2,5"}
    paths = [save(tmp_path / "1.csv", first), save(tmp_path / "2.csv", second, "cp1252", ";")]
    found = json.loads(run("tally", "--key=k.json", *paths, "--json").out)
    assert (found["raters"], found["verdicts"], found["ties"]) == (2, 14, 7)
    ours, theirs = found["systems"]
    assert [ours["wins"], theirs["wins"], ours["fluency"]] == [7, 0, {"value": 3.75, "judged": 14}]
    assert [x[name]["value"] for x in (ours, theirs) for name in ("concepts", "contrast")] == [
        *(100, 100, 0, 0)
    ]
    assert "named twice" in run("tally", "--key=k.json", *paths, paths[0]).err
    assert "relations" not in ours and "3.75 (14)" in run("tally", "--key=k.json", *paths).out


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        ("fluency (0 to 5)", "nan", "1.csv:2: fluency"),
        ("concepts kept", "9", "1.csv:2: concepts kept"),
        ("verdict (win or tie)", "win", "1.csv:3: an item takes win on one row"),
        ("code", "x1", "1.csv:2: the code 'x1' is not in the key"),
    ],
)
def test_a_bad_cell_has_its_line(column, value, message, sheet, run, tmp_path):
    path = save(tmp_path / "1.csv", [row | {column: value} for row in sheet()])
    failed, _, err = run("tally", "--key=k.json", path)
    assert failed and message in err
