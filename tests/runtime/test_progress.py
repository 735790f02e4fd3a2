import sys

import pytest

from amrjax.runtime.progress import progress_bar


@pytest.mark.parametrize("place", ["terminal", "notebook", "log"])
def test_the_outer_bar_shows_where_somebody_is_watching(place, capsys, monkeypatch):
    monkeypatch.setattr("amrjax.runtime.progress._DELAY_SECONDS", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: place == "terminal")
    if place == "notebook":
        monkeypatch.setitem(sys.modules, "ipykernel", None)
    with progress_bar("training", 7, "steps"), progress_bar("searching", 3, "inputs"):
        pass
    out, err = capsys.readouterr()
    assert not out and "searching" not in err
    assert ("training" in err and "0/7" in err) == (place != "log")
