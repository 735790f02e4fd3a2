"""The generator's pipeline: graphs in, and English sentences out."""

import dataclasses
import itertools
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from amrjax.config.search_options import SearchOptions
from amrjax.decoding.results import Hypothesis, WeightedPieces
from amrjax.english import names
from amrjax.features.batch import Features
from amrjax.formats.entries import Entry
from amrjax.formats.inputs import Inputs, ListInputs
from amrjax.graphs.example import Example
from amrjax.graphs.graph import PLACEHOLDERS, Graph
from amrjax.pipelines import ranking
from amrjax.pipelines.explanation import Explanation, example_with_text, explain
from amrjax.pipelines.model_pipeline import ModelPipeline, Request
from amrjax.pipelines.parser import Parser
from amrjax.pipelines.results import Result
from amrjax.pipelines.round_trip import RoundTrip, with_verdict
from amrjax.runtime.errors import InputError

if TYPE_CHECKING:
    from amrjax.storage.trained_model import TrainedModel

# The penalties for leaving a name out, in nats. One that is too small leaves the name out, and one
# that is too large forces it in sooner than it fits.
_NAME_PENALTIES = (12, 40)
_MOST_NAME_WARNINGS = 5


class Generator(ModelPipeline):
    """Writes sentences for graphs. The first arguments are those of `ModelPipeline`.

    Args:
        parser: A parser for the round trip, which then helps to rank sentences, and judges them.
        explains: Whether each result has an explanation of each of its sentences.
    """

    command = "generate"
    input_name = "graphs"

    def __init__(
        self,
        model: "str | TrainedModel",
        options: SearchOptions | None = None,
        nbest: int = 1,
        parser: "str | TrainedModel | None" = None,
        explains: bool = False,
    ) -> None:
        super().__init__(model, options, nbest)
        self._vocabulary, self._explains = self.info.vocabulary, explains
        greedy = None if parser is None else Parser(parser, SearchOptions(beam=1))
        self._round_trip = greedy and RoundTrip(greedy, self._vocabulary)

    def read(self, inputs: Inputs) -> Iterable[Entry | InputError]:
        return inputs.graphs("amr").items

    def featurise(self, example: Example) -> Features | None:
        top, *others = _graph(example).nodes
        return None if top in PLACEHOLDERS and not others else super().featurise(example)

    def answer(self, examples: Sequence[Example]) -> list[Result]:
        results = self.answer_preprocessed(examples := self.preprocess(examples))
        if not (self._round_trip or self._explains):
            return results
        answered = [n for n, result in enumerate(results) if not result.error]
        pairs = [(_graph(examples[n]), x) for n in answered for x in results[n].hypotheses]
        checked = iter(self._check(pairs))
        for n in answered:
            hypotheses, own = zip(*(next(checked) for _ in results[n].hypotheses), strict=True)
            explanations = [*filter(None, own)]
            results[n] = dataclasses.replace(
                results[n], hypotheses=hypotheses, explanations=explanations
            )
        return results

    def search(self, requests: Sequence[Request]) -> list[list[Hypothesis]]:
        graphs = [_graph(x.example) for x in requests]
        beams = (self._search_for_names if self.settings.require_names else self._search)(requests)
        return [
            [self._with_name_warnings(graph, x) for x in beam[: self.nbest]]
            for graph, beam in zip(graphs, ranking.rank(graphs, beams, self._terms()), strict=True)
        ]

    def search_near_drafts(
        self, graphs: Sequence[Graph], drafts: Sequence[WeightedPieces]
    ) -> list[list[Hypothesis]]:
        """Returns each graph's sentences that stay close to its draft, as search ranks them."""
        examples = [self.task.preprocessor(Example("", graph)) for graph in graphs]
        requests = [Request(x, self.info.featuriser.inputs(x)) for x in examples]
        return self._search(requests, drafts=drafts)

    def explain(self, items: Iterable[Entry | InputError], texts: ListInputs) -> list[Explanation]:
        """Aligns each given sentence with its graph, and reports what it seems to get wrong."""
        examples = self.pair(items, texts)
        explanations = explain(self.model, examples)
        if self._round_trip:
            graphs = list(map(_graph, examples))
            verdicts = self._round_trip.judge(graphs, [*texts.texts.values()])
            explanations = map(with_verdict, explanations, graphs, verdicts)
        pairs = zip(explanations, texts.texts.values(), strict=True)
        return [dataclasses.replace(explanation, text=text) for explanation, text in pairs]

    def _terms(self) -> list[ranking.Term]:
        """Returns the terms of the ranking that the settings and the round trip ask for."""
        terms = [ranking.negations_term(self._vocabulary, self.settings.negation_penalty)]
        if self.settings.require_names:
            terms.append(ranking.names_term(self._vocabulary))
        if self.settings.rerank or self._round_trip:
            terms.append(ranking.mismatches_term(self._vocabulary))
        if self._round_trip:
            terms.append(ranking.parser_term(self._round_trip.parser))
        return terms

    def _search(self, requests: Sequence[Request], **constraints: Any) -> list[list[Hypothesis]]:
        """Searches, and restores the graph's spelling of what the model wrote in ASCII."""

        def restored(example: Example, x: Hypothesis) -> Hypothesis:
            text = names.restore_spelling(_graph(example), x.text, self._vocabulary)
            return dataclasses.replace(x, text=text)

        beams = self.model.search([x.features for x in requests], self.settings, **constraints)
        return [[restored(r.example, x) for x in b] for r, b in zip(requests, beams, strict=True)]

    def _search_for_names(self, requests: Sequence[Request]) -> list[list[Hypothesis]]:
        """Searches, and then again for each graph whose sentences all lack a name or a number.

        A penalty in the first search would save the second, but costs 2.8 chrF++ on long graphs.
        """
        # The first search has the constraint too, with no penalties, so that both run one program.
        beams, rows = self._search(requests, required=[{}] * len(requests)), []
        for n, (request, beam) in enumerate(zip(requests, beams, strict=True)):
            graph = _graph(request.example)
            if all(names.missing_names(graph, x.text, self._vocabulary) for x in beam):
                rows += [(n, self._penalties(graph, beam[0].text, x)) for x in _NAME_PENALTIES]
        again = self._search(
            [requests[n] for n, _ in rows], required=[x for _, x in rows], job_size=len(requests)
        )
        for (n, _), beam in zip(rows, again, strict=True):
            beams[n] += [x for x in beam if all(x.text != old.text for old in beams[n])]
        return beams

    def _penalties(self, graph: Graph, text: str, penalty: int) -> dict[str, int]:
        """Returns a penalty for each name. One that the text has gets less, so that it is kept."""
        respell = self._vocabulary.respell
        present = (x.text for x in names.required_names(graph) if respell(x.text) in respell(text))
        kept = dict.fromkeys(present, max(penalty // 2, _NAME_PENALTIES[0]))
        return kept | dict.fromkeys(names.missing_names(graph, text, self._vocabulary), penalty)

    def _with_name_warnings(self, graph: Graph, hypothesis: Hypothesis) -> Hypothesis:
        text, is_required = hypothesis.text, self.settings.require_names
        misspelled = names.misspelled_names(graph, text, self._vocabulary)
        missing = names.missing_names(graph, text, self._vocabulary) if is_required else []
        warnings = (
            *(
                f"the model lacks letters of {x!r}, which is not in the sentence"
                for x in misspelled
            ),
            *(f"search found no place for {x!r}" for x in missing if x not in misspelled),
        )
        if (more := len(warnings) - _MOST_NAME_WARNINGS) > 1:
            warnings = (*warnings[:-more], f"{more} more names and numbers are not in the sentence")
        return dataclasses.replace(hypothesis, warnings=warnings)

    def _check(
        self, pairs: Sequence[tuple[Graph, Hypothesis]]
    ) -> Iterable[tuple[Hypothesis, Explanation | None]]:
        """Gives each hypothesis its verdict and its explanation, as far as they were asked for."""
        graphs, hypotheses = [graph for graph, _ in pairs], [x for _, x in pairs]
        texts, explanations = [x.text for x in hypotheses], list[Explanation]()
        if self._explains:
            explanations += explain(self.model, [*map(example_with_text, graphs, texts)])
        if self._round_trip:
            verdicts = self._round_trip.judge(graphs, texts)
            hypotheses = [y.added_to(x) for x, y in zip(hypotheses, verdicts, strict=True)]
            explanations = [*map(with_verdict, explanations, graphs, verdicts)]
        return itertools.zip_longest(hypotheses, explanations)


def _graph(example: Example) -> Graph:
    assert example.graph is not None
    return example.graph
