import jax.numpy as jnp
import numpy as np

from amrjax.graphs.grammar import from_classes
from amrjax.models.tagger import TaggerHead
from amrjax.training.tagger import TaggerExample, train_head


def test_words_that_share_a_subword_pool_their_features():
    example = TaggerExample.of(np.zeros((3, 4)), [1, 1, None], [("future", "passive"), (), ()])
    assert example.classes.tolist() == [[-1] * 6, [3, 0, 0, 1, 0, 0], [-1] * 6]


def test_the_head_learns_a_feature_from_an_earlier_word():
    random = np.random.default_rng(0)
    *auxiliaries, verb = random.normal(size=(3, 16)).astype(np.float32)
    expected = [[(), ("past",)], [(), ("future", "perfect")]]
    states = np.array([[auxiliary, verb] for auxiliary in auxiliaries])
    examples = [TaggerExample.of(x, [0, 1], y) for x, y in zip(states, expected, strict=True)]
    head = TaggerHead(16)
    params = train_head(head, examples * 24, epochs=200, seed=0)
    classes = head.apply({"params": params}, jnp.asarray(states), jnp.ones((2, 2), bool)).argmax(-1)
    assert [[from_classes(word) for word in row] for row in classes.tolist()] == expected
