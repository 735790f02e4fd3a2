"""`amrjax sheet` and `amrjax tally`."""

import json
import logging
from collections.abc import Sequence
from pathlib import Path

import pydantic

from amrjax.errors import AmrjaxError, InputError
from amrjax.evaluation.human import tally as tallying
from amrjax.evaluation.human.sheet import Key, make_sheet
from amrjax.evaluation.study import Study
from amrjax.files import write_atomically

log = logging.getLogger(__name__)


def require_new(sheet: Path, key: Path) -> None:
    """Raters' work would be lost with an old sheet, or with its key."""
    if sheet.resolve() == key.resolve():
        raise InputError(str(key), None, "the sheet and its key must be different files")
    for path in (sheet, key):
        if path.exists():
            raise InputError(str(path), None, "it exists, and raters' work may depend on it")
        path.parent.mkdir(parents=True, exist_ok=True)


def write_sheet(
    study: Study, size: int, per_discourse: int, seed: int, output: Path, key_path: Path
) -> None:
    sheet, key = make_sheet(study, size, per_discourse, seed)
    write_atomically(key_path, json.dumps(key.model_dump(), indent=1).encode())
    write_atomically(output, sheet)
    log.info("Give each rater a copy of %s, and keep %s from them", output, key_path)


def tally(sheets: Sequence[str], key_path: Path, as_json: bool) -> None:
    if len({Path(sheet).resolve() for sheet in sheets}) < len(sheets):
        raise AmrjaxError("a sheet is named twice, and would count as two raters")
    try:
        key = Key.model_validate_json(key_path.read_text("utf-8-sig"))
    except (pydantic.ValidationError, UnicodeDecodeError):
        raise InputError(str(key_path), None, "this is not a key that sheet wrote") from None
    found = tallying.tally(key, sheets)
    print(json.dumps(found) if as_json else str(tallying.table(found)).rstrip())
