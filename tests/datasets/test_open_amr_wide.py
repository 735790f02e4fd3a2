from collections import Counter

from amrjax.datasets.open_amr import key_of
from amrjax.datasets.open_amr_wide import OpenAmrWide
from tests import corpus


def test_training_has_every_source_but_no_sentence_that_is_held_out(shared, tmp_path):
    held_out = "Chapter 4 ."  # It is in Little Prince's test split.
    (tmp_path / "silver.amr").write_text(
        f"# ::snt Zorbs hum.\n(h / hum-02 :ARG0 (z / zorb))\n\n# ::snt {held_out}\n(c / chapter)\n"
    )
    data = {"dataset": "open_amr_wide", "manual_dir": shared / "data"}
    flags = corpus.flags(data=data | {"silver": tmp_path / "silver.amr"})
    dataset = OpenAmrWide(corpus.settings_of("backparsing_small", flags).data)
    train, dev, test = ([*dataset.read(name)] for name in ("train", "dev", "test"))
    sizes = [Counter(x.example.id.partition(":")[0] for x in split) for split in (train, dev, test)]
    assert {"isi", "written", "nested", "web", "everyday", "bio"} < sizes[0].keys()
    assert sizes[0]["silver"] == 1 and sizes[1]["web"] and sizes[2]["little_prince"] == 143
    assert {*map(key_of, train)}.isdisjoint(map(key_of, dev + test))
