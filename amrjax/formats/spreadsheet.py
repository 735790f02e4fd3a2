"""Writes rows of CSV in which a spreadsheet takes no text for a formula."""

import csv
import io
import re
from collections.abc import Iterable

# A spreadsheet that expects `;` or a tab between cells starts a new one there.
_BEFORE_A_FORMULA = re.compile(r"""(?:^|[;\t\r\n])(?=[\s"]*(?:[=@]|[+-](?![\d.,]*%?$)))""")


def csv_line(cells: Iterable[object]) -> str:
    """Returns a row without its line end. A text that could be a formula gets a `'` before it."""
    line = io.StringIO()
    texts = (_BEFORE_A_FORMULA.sub(r"\g<0>'", x) if isinstance(x, str) else x for x in cells)
    csv.writer(line).writerow(texts)
    return line.getvalue().removesuffix("\r\n")
