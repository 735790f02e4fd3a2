import itertools

import jax.numpy as jnp
import numpy as np
import pytest

from amrjax.config.search import SearchSettings
from amrjax.decoding.beam import beam_search
from amrjax.decoding.drafts import FollowDrafts
from amrjax.decoding.results import WeightedPieces
from amrjax.features.batch import Lengths
from amrjax.features.buckets import Bucket
from amrjax.features.pieces import END, NULL
from amrjax.models.interface import Cache, Step

WORDS, LIMIT = [NULL + 1, NULL + 2, NULL + 3], 4


def credit(sentence, draft):
    """The best total over all ways to match, pass over and insert subwords."""
    ids, weights, costs = draft
    options = []
    if len(ids):
        rest = WeightedPieces(ids[1:], weights[1:], costs[1:])
        options.append(credit(sentence, rest) - weights[0])
        if sentence[:1] == (ids[0],):
            options.append(credit(sentence[1:], rest) + weights[0])
    if sentence:
        options.append(credit(sentence[1:], draft) - costs[0])
    return max(options, default=0)


def test_search_ranks_sentences_by_probability_and_by_how_much_of_the_draft_they_have():
    rng = np.random.default_rng(0)
    drafts = [
        WeightedPieces(rng.choice(WORDS, n), rng.uniform(0, 2, n), rng.uniform(0, 2, n + 1))
        for n in (4, 3, 2, 0)
    ]
    logits = jnp.asarray(rng.normal(size=(len(drafts), LIMIT, WORDS[-1] + 1)), jnp.float32)
    sentences = [x for n in range(LIMIT) for x in itertools.product(WORDS, repeat=n)]
    settings = SearchSettings(beam=len(sentences), alpha=0.0, stopping="bound")

    def step(cache, previous, position):
        return Step(jnp.repeat(logits[:, position, None], settings.beam, 1), None), cache

    bucket = Bucket(np.arange(len(drafts)), len(drafts), Lengths(*[LIMIT] * 6))
    constraint, limits = FollowDrafts(drafts).for_batch(bucket), jnp.full(len(drafts), LIMIT)
    found = beam_search(step, Cache(None, None), limits, LIMIT, settings, [constraint])
    log_probs = np.asarray(Step(logits, None).log_probs)
    for row, draft in enumerate(drafts):
        scores = {x: sum(log_probs[row, n, y] for n, y in enumerate((*x, END))) for x in sentences}
        ranked = [tuple(x[: x.index(END)]) for x in found.pieces[row].tolist()]
        expected = sorted((scores[x] + credit(x, draft) for x in sentences), reverse=True)
        assert [scores[x] + credit(x, draft) for x in ranked] == pytest.approx(expected, abs=1e-4)
        assert found.scores[row] == pytest.approx([scores[x] for x in ranked], abs=1e-4)
