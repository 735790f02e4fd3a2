import pytest

from amrjax.formats.lines import string_lines
from amrjax.formats.parallel import (
    ParallelFile,
    parse_sentences,
    raise_count_error_first,
    zip_parallel,
)
from amrjax.formats.penman_file import parse_penman
from amrjax.runtime.errors import InputError


def read(source, target, graphs):
    texts = {"en": source, "de": target}
    sides = [
        ParallelFile(x, "lines", parse_sentences(string_lines(t, x), x, join_bpe=True))
        for x, t in texts.items()
    ]
    sides.append(ParallelFile("amr", "graphs", parse_penman(string_lines(graphs, "amr"), "amr")))
    return [entry.example for entry in raise_count_error_first(zip_parallel(*sides))]


def test_subwords_are_joined_and_tokenising_is_no_mismatch():
    graph = "# ::snt Tom's (old) otter swims.\n(s / swim-01)"
    (example,) = read("tom &apos;s -LRB- old -RRB- ot@@ ter swims .", "Ot@@ t@@ er @@ x", graph)
    assert example.source == "tom &apos;s -LRB- old -RRB- otter swims ."
    assert (example.target, example.warnings) == ("Otter @@ x", ())


def test_a_nearly_equal_sentence_is_a_warning_and_another_an_error():
    graph = "# ::snt The old otter swims across the river.\n(s / swim-01)"
    assert "line 1 of en" in read("The old otter swam across the river.", "x", graph)[0].warnings[0]
    with pytest.raises(InputError, match=r"amr:1: .*out of step"):
        read("It rains.", "x", graph)


def test_counts_that_differ_are_told_before_the_mismatch_that_they_cause():
    graphs = "# ::snt one\n(a / a)\n# ::snt three\n(c / c)"
    with pytest.raises(InputError) as error:
        read("one\ntwo\nthree\n", "1\n2\n3\n\n", graphs)
    for part in (
        "en has 3 lines, de has 4 lines, amr has 2 graphs",
        "amr:3",
        "de ends with an empty",
    ):
        assert part in str(error.value)
