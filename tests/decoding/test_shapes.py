import types

import numpy as np

import amrjax
from amrjax.decoding.shapes import Shapes
from amrjax.features.batch import Lengths
from amrjax.runtime import programs
from tests import corpus
from tests.models.systems import FULL, system


def shapes_of(lengths, memory=None, min_length=16):
    device = types.SimpleNamespace(memory_stats=lambda: memory and {"bytes_limit": memory})
    rule = Shapes(system(FULL).network, [device], 5, min_length)
    batches = list(rule.batches([Lengths(0, int(x), 0, 0, 0) for x in lengths]))
    assert sorted(np.concatenate([x.members for x in batches])) == [*range(len(lengths))]
    assert all(lengths[n] <= x.lengths.nodes for x in batches for n in x.members)
    return {(x.rows, x.lengths.nodes) for x in batches}


def test_a_small_job_has_few_shapes_and_a_large_one_has_little_padding():
    assert shapes_of(range(3, 103), min_length=64) == {(8, 64), (4, 128)}
    assert shapes_of([5], min_length=64) == {(1, 64)}
    assert shapes_of([5] * 300 + [20] * 3, min_length=64) == {(32, 16), (8, 64)}


def test_search_queues_its_inputs_in_even_batches_but_not_on_several_devices():
    device = types.SimpleNamespace(memory_stats=lambda: None)
    one, two = (Shapes(system(FULL).network, [device] * n, 5, 64).for_search() for n in (1, 2))
    batches = list(one.batches([Lengths(0, 9, 0, 0, 0)] * 70))
    assert [(len(x.members), x.rows, one.at_once(x.rows)) for x in batches] == [(35, 64, 8)] * 2
    assert two.at_once(16) == 16


def test_an_accelerators_batches_grow_with_its_memory():
    ((small, _),), ((large, _),) = (shapes_of([30] * 5_000, x) for x in (2**28, 2**31))
    assert 16 < small < large
    assert shapes_of([30] * 3, 2**31) == {(1, 32)}
    assert shapes_of([30] * 9, 2**31) == {(32, 32)}


def test_nothing_is_compiled_after_warming_up_not_even_to_find_a_missing_name(
    generator, monkeypatch
):
    model = amrjax.load(generator)
    model.warm_up(16)
    monkeypatch.setattr(programs, "_compile", None)
    monkeypatch.setattr("amrjax.english.names.missing_names", lambda *_: ["Q"])
    for count in (1, 4, 5):
        assert len(model.generate([corpus.GRAPHS[4]] * count)) == count
