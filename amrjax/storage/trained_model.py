"""A model with its weights, which can search, score and align. Pipelines ask nothing else of it."""

import dataclasses
import functools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import jax
import jax.numpy as jnp
import numpy as np
from flax.traverse_util import flatten_dict, unflatten_dict
from jaxtyping import Int

from amrjax.backbones.networks import build_network
from amrjax.config.search import SearchSettings
from amrjax.decoding.batching import shapes_for
from amrjax.decoding.constraints import Constraint, RequiredLabels
from amrjax.decoding.forced import force_decode_all
from amrjax.decoding.grammar import GraphGrammar
from amrjax.decoding.pointing import PointAtAnchors
from amrjax.decoding.results import Hypothesis, WrittenGraph
from amrjax.decoding.scoring import log_probabilities
from amrjax.decoding.search import graph_length_limit, search, search_ids
from amrjax.decoding.shapes import Shapes
from amrjax.decoding.word_parse import WordParse
from amrjax.features.batch import Features
from amrjax.features.labels import encode_labels
from amrjax.features.shortlist import Shortlist
from amrjax.graphs.example import Example
from amrjax.graphs.graph_tokens import BARE, NAME, QUOTED
from amrjax.models.adapters import join, merge_adapters
from amrjax.models.network import Network, Params
from amrjax.runtime.devices import runs_in_int8
from amrjax.runtime.errors import AmrjaxError
from amrjax.runtime.forking import require_unforked
from amrjax.runtime.mesh import copy_to_local_devices
from amrjax.storage.manifest import ModelInfo
from amrjax.storage.tagger import Tagger, load_tagger
from amrjax.storage.weights_cache import cached_weights
from amrjax.storage.weights_file import checksum


@dataclass(frozen=True)
class TrainedModel(ModelInfo):
    """A model at one step of its training.

    Attributes:
        trained: The weights that were trained, which are all that is saved.
        step: The training step that they are from.
        dev_score: The dev score that selected it, if any.
        frozen: For a LoRA model, the pretrained weights. If it is None, they are read when needed.
    """

    trained: Params
    step: int
    dev_score: float | None = None
    frozen: Params | None = None

    @property
    def is_adapter(self) -> bool:
        """Whether it is a LoRA model, whose other weights are its backbone's."""
        return bool(self.settings.model.adapter_rank)

    @functools.cached_property
    def params(self) -> Params:
        """All its weights. Any adapters are merged in, so that they do not slow decoding."""
        return self._merged() if self.is_adapter else self.trained

    def on_local_devices(self) -> "TrainedModel":
        """Returns the model with its weights on each device, so that all of them search."""
        if jax.local_device_count() == 1:
            return self
        trained, frozen = copy_to_local_devices((self.trained, self.frozen or frozen_weights(self)))
        return dataclasses.replace(self, trained=trained, frozen=frozen)

    def search(
        self,
        inputs: Sequence[Features],
        settings: SearchSettings,
        *,
        required: Sequence[Mapping[str, int]] = (),
        job_size: int = 0,
    ) -> list[list[Hypothesis]]:
        """Returns each input's sentences from beam search, best first.

        Args:
            inputs: The encoders' inputs.
            settings: The settings of the search.
            required: For each input, the penalty in nats for leaving out each of some labels.
            job_size: As in `Shapes.batches`.
        """
        pieces, constraints = self.vocabulary.pieces, list[Constraint]()
        if required:
            tables = [encode_labels(penalties.items(), pieces) for penalties in required]
            constraints.append(RequiredLabels(tables, pieces.continues_word))
        params, shortlist = self.params_for_search(settings), self._shortlist(settings)
        return search(
            self.network,
            params,
            pieces,
            inputs,
            settings,
            constraints,
            job_size=job_size,
            shortlist=shortlist,
        )

    def search_graphs(
        self,
        inputs: Sequence[Features],
        settings: SearchSettings,
        anchors: Sequence[Int[np.ndarray, "rows 5"]] = (),
        job_size: int = 0,
    ) -> list[list[WrittenGraph]]:
        """Returns each sentence's graphs from a parser's beam search, best first.

        For an anchored parser, `anchors` has each sentence's table from `encode_anchors`.
        """
        vocabulary, params = self.vocabulary, self.params_for_search(settings)
        target, concepts = vocabulary.graph_pieces, vocabulary.frames or vocabulary.nodes.words
        constraints: list[Constraint] = [_grammar(target, concepts, settings.frame_penalty)]
        if anchors:
            name, quoted, bare = (target.symbol_ids[x] for x in (NAME, QUOTED, BARE))
            constraints.append(PointAtAnchors(anchors, (name, quoted), bare, len(target.pieces)))
        limit, shortlist = graph_length_limit, self._shortlist(settings)
        beams = search_ids(
            self.network, params, inputs, settings, constraints, limit, job_size, shortlist
        )
        return [[WrittenGraph(target.decode(x.ids), *x[1:]) for x in beam] for beam in beams]

    def score(self, pairs: Sequence[Features]) -> list[float]:
        """Returns the log-probability of each pair's target, given its inputs."""
        shortest = self.settings.search.min_padded_length
        return log_probabilities(self.network, self.params, pairs, shortest)

    def align(self, examples: Sequence[Example]) -> Iterator[WordParse]:
        """Yields the nodes and edges that the model predicts for the words of each target."""
        featuriser, shortest = self.featuriser, self.settings.search.min_padded_length
        pairs = [featuriser.with_target(example) for example in examples]
        outputs = force_decode_all(self.network, self.params, pairs, shortest)
        return (WordParse.of(*pair, featuriser) for pair in zip(examples, outputs, strict=True))

    def search_shapes(self, settings: SearchSettings) -> Shapes:
        """Returns the rule for the batch shapes of search, each of which is compiled apart."""
        shapes = shapes_for(self.network, self.trained, settings.beam, settings.min_padded_length)
        return shapes.for_search()

    @functools.cached_property
    def tagger(self) -> Tagger | None:
        """The tagger of tense and number, if one has been trained on this model's backbone."""
        return load_tagger(self)

    @property
    def network(self) -> Network:
        """The Flax network for `params`. It has no LoRA layers, as any adapters are merged in."""
        model = dataclasses.replace(self.settings.model, adapter_rank=0)
        return build_network(dataclasses.replace(self.settings, model=model), self.vocabulary)

    def standalone(self) -> "TrainedModel":
        """Returns a copy of the model that will be saved with all its weights.

        A LoRA model is otherwise saved without its frozen pretrained weights.
        """
        model = dataclasses.replace(self.settings.model, adapter_rank=0)
        return dataclasses.replace(
            self,
            settings=dataclasses.replace(self.settings, model=model),
            vocabulary=dataclasses.replace(self.vocabulary, backbone=self.backbone.standalone()),
            trained=self.params,
            frozen=None,
        )

    def params_for_search(self, settings: SearchSettings) -> Params:
        """Returns the weights in the form that search runs fastest, which is made only once."""
        require_unforked()
        if (int8 := runs_in_int8(settings.int8)) not in self._by_precision:
            self._by_precision[int8] = self._for_steps(int8)
        return self._by_precision[int8]

    def _shortlist(self, settings: SearchSettings) -> Shortlist | None:
        if settings.shortlist and not self.vocabulary.common:
            raise AmrjaxError(
                "search.shortlist needs a list of common subwords, which this model lacks"
            )
        return self.vocabulary.shortlist if settings.shortlist else None

    def _for_steps(self, int8: bool) -> Params:
        if not (int8 and self.is_adapter and self.frozen is None):
            return self.network.for_steps(self.params, int8)
        arrays = flatten_dict(jax.device_get(self.trained), sep="/")
        key = self.backbone.frozen_checksum, checksum(arrays), repr(self.network)
        return jax.device_put(
            cached_weights(key, lambda: self.network.for_steps(self._merged(), True))
        )

    def _merged(self) -> Params:
        frozen = jax.tree.map(jnp.asarray, self.frozen or frozen_weights(self))
        return merge_adapters(join(frozen, self.trained))

    @functools.cached_property
    def _by_precision(self) -> dict[bool, Params]:
        return {}


def frozen_weights(model: ModelInfo) -> Params:
    """Returns the frozen pretrained weights of a LoRA model, or an empty tree for other models."""
    weights = model.pretrained_weights() if model.settings.model.adapter_rank else {}
    return unflatten_dict(weights, sep="/")


_grammar = functools.lru_cache(4)(GraphGrammar.of)
