"""Writes the files of a human evaluation, and reads them back once raters have filled them in."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pydantic

from amrjax.evaluation.human.sheet import Key, make_sheet
from amrjax.evaluation.human.tally import tally
from amrjax.evaluation.study import Study
from amrjax.runtime.errors import AmrjaxError, InputError
from amrjax.runtime.files import write_atomically


def require_new_files(sheet: Path, key: Path) -> None:
    """Raises an error if either file of a new human evaluation already exists.

    `sheet` is the rating sheet, and `key` is the file that says which system wrote each output.
    Overwriting either could lose raters' work.
    """
    if sheet.resolve() == key.resolve():
        raise InputError(str(key), None, "the sheet and its key must be different files")
    for path in (sheet, key):
        if path.exists():
            raise InputError(str(path), None, "it exists, and raters' work may depend on it")
        path.parent.mkdir(parents=True, exist_ok=True)


def write_sheet(
    study: Study, size: int, per_discourse: int, seed: int, output: Path, key_path: Path
) -> None:
    """Writes a blinded rating sheet, and a key file that says which system wrote each row."""
    sheet, key = make_sheet(study, size, per_discourse, seed)
    write_atomically(key_path, json.dumps(key.model_dump(), indent=1).encode())
    write_atomically(output, sheet)


def tally_sheets(sheets: Sequence[str], key_path: Path) -> dict[str, Any]:
    """Adds up each system's human ratings from the rating sheets that raters have filled in.

    `key_path` is the file that says which system wrote each row.
    """
    if len({Path(sheet).resolve() for sheet in sheets}) < len(sheets):
        raise AmrjaxError("a sheet is named twice, and would count as two raters")
    try:
        key = Key.model_validate_json(key_path.read_text("utf-8-sig"))
    except (pydantic.ValidationError, UnicodeDecodeError):
        raise InputError(str(key_path), None, "this is not a key that sheet wrote") from None
    return tally(key, sheets)
