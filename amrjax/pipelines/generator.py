"""The generator's pipeline: graphs in, and English sentences out."""

import dataclasses
import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from amrjax.config.search_options import SearchOptions
from amrjax.decoding.results import Hypothesis
from amrjax.english import names
from amrjax.english.gaps import Gapped, restore_characters
from amrjax.english.omissions import count_lost_negations
from amrjax.english.stand_ins import StandIns
from amrjax.english.value_checks import check_values
from amrjax.english.value_words import word_values
from amrjax.english.written_tenses import asked_tenses
from amrjax.features.batch import Features
from amrjax.formats.entries import Entry
from amrjax.formats.inputs import Inputs, ListInputs
from amrjax.graphs.example import Example
from amrjax.graphs.grammar import Tense
from amrjax.graphs.graph import PLACEHOLDERS, Graph
from amrjax.graphs.tenses import check_tense, main_clauses, with_tense
from amrjax.pipelines import ranking
from amrjax.pipelines.explanation import Explanation, example_with_text, explain
from amrjax.pipelines.model_pipeline import ModelPipeline, Request
from amrjax.pipelines.parser import Parser
from amrjax.pipelines.results import Result
from amrjax.pipelines.round_trip import RoundTrip, with_verdict
from amrjax.pipelines.tense_check import check_tenses
from amrjax.runtime.errors import AmrjaxError, InputError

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
        tense: The tense of every main clause, in place of any that a graph's grammar gives.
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
        tense: Tense | None = None,
    ) -> None:
        super().__init__(model, options, nbest)
        self.require_grammar(tense)
        self._tense, self._is_annotated = tense, self.info.settings.model.is_annotated
        self._vocabulary, self._explains = self.info.vocabulary, explains
        greedy = None if parser is None else Parser(parser, SearchOptions(beam=1))
        self._round_trip = greedy and RoundTrip(greedy, self._vocabulary)

    def require_grammar(self, tense: Tense | None) -> None:
        """Raises an error if a tense is asked for, and the model cannot be told of one."""
        if tense is not None:
            check_tense(tense)
            if not self.info.settings.model.is_annotated:
                raise AmrjaxError(f"{self.name} reads no tense: that needs model.layout=annotated")

    def preprocess(self, examples: Sequence[Example]) -> list[Example]:
        if tense := self._tense:
            examples = [_in_tense(x, tense) for x in examples]
        return super().preprocess(examples)

    def read(self, inputs: Inputs) -> Iterable[Entry | InputError]:
        return inputs.graphs("amr").items

    def featurise(self, example: Example) -> Features | None:
        top, *others = _graph(example).nodes
        if top in PLACEHOLDERS and not others:
            return None
        return super().featurise(dataclasses.replace(example, graph=self._stand_ins(example).graph))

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
        stand_ins = [self._stand_ins(x.example) for x in requests]
        beams = self._best_sentences(
            [
                Request(dataclasses.replace(example, graph=own.graph), features)
                for (example, features), own in zip(requests, stand_ins, strict=True)
            ]
        )
        return [
            [_with_original_names(x, own) for x in beam]
            for own, beam in zip(stand_ins, beams, strict=True)
        ]

    def request_for(self, graph: Graph, gapped: Gapped | None) -> Request:
        """Returns what the model reads of a graph and a sentence, or raises `RecordError`."""
        example = self.task.preprocessor(
            Example("", graph, context=gapped.context if gapped else ())
        )
        return Request(example, self.info.featuriser.inputs(example))

    def fill(self, inputs: Sequence[tuple[Graph, Gapped | None]]) -> list[list[Hypothesis]]:
        """Returns each graph's sentences: the given one with its gaps filled, or else new ones."""

        def sentences(gapped: Gapped | None, beam: list[Hypothesis]) -> Iterator[Hypothesis]:
            for x in beam:
                if not gapped:
                    yield x
                elif (fillings := gapped.fillings(x.text)) is not None:
                    own = restore_characters(fillings, gapped, self._vocabulary.respell)
                    yield dataclasses.replace(x, text=gapped.filled(own))

        requests = [self.request_for(*x) for x in inputs]
        beams = self._search(requests, required=[{}] * len(requests)) if requests else []
        return [[*sentences(x, beam)] for (_, x), beam in zip(inputs, beams, strict=True)]

    def log_probs(self, pairs: Sequence[tuple[Graph, str]]) -> list[float]:
        """Returns the log-probability of each sentence, given its graph."""
        examples = (self.task.preprocessor(example_with_text(*x)) for x in pairs)
        return self.model.score([*map(self.info.featuriser.with_target, examples)])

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

    def _stand_ins(self, example: Example) -> StandIns:
        graph, respell = _graph(example), self._vocabulary.respell
        return StandIns.of(graph, respell) if self._is_annotated else StandIns(graph, {})

    def _best_sentences(self, requests: Sequence[Request]) -> list[list[Hypothesis]]:
        graphs = [_graph(x.example) for x in requests]
        beams = (self._search_for_names if self.settings.require_names else self._search)(requests)
        beams = list(ranking.rank(graphs, beams, self._terms()))
        if self._is_annotated and any(map(asked_tenses, graphs)) and (tagger := self.model.tagger):
            beams = check_tenses(graphs, beams, self.nbest, tagger, self._vocabulary.aligner)
        return [
            [self._with_warnings(graph, x) for x in beam[: self.nbest]]
            for graph, beam in zip(graphs, beams, strict=True)
        ]

    def _terms(self) -> list[ranking.Term]:
        """Returns the terms of the ranking that the settings and the round trip ask for."""
        terms = [ranking.negations_term(self._vocabulary, self.settings.negation_penalty)]
        if self.settings.require_names:
            terms.append(ranking.facts_term(self._missing))
        if self._is_annotated:
            terms.append(ranking.inventions_term())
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
            if all(self._missing(graph, x.text) for x in beam):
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
        labels = [x.text for x in names.required_names(graph, with_numbers=not self._is_annotated)]
        labels += [x.text for x in word_values(graph)] * self._is_annotated
        present = (x for x in labels if respell(x) in respell(text))
        kept = dict.fromkeys(present, max(penalty // 2, _NAME_PENALTIES[0]))
        return kept | dict.fromkeys(self._missing(graph, text), penalty)

    def _missing(self, graph: Graph, text: str) -> list[str]:
        """Returns the names and the values that a sentence lacks, as search may require them."""
        if not self._is_annotated:
            return names.missing_names(graph, text, self._vocabulary)
        lost = names.missing_names(graph, text, self._vocabulary, with_numbers=False)
        return [*dict.fromkeys([*lost, *check_values(graph, text).missing])]

    def _with_warnings(self, graph: Graph, hypothesis: Hypothesis) -> Hypothesis:
        text, is_required = hypothesis.text, self.settings.require_names
        misspelled = names.misspelled_names(graph, text, self._vocabulary)
        missing = self._missing(graph, text) if is_required or self._is_annotated else []
        warnings = (
            *(
                f"the model lacks letters of {x!r}, which is not in the sentence"
                for x in misspelled
            ),
            *(f"search found no place for {x!r}" for x in missing if x not in misspelled),
        )
        if (more := len(warnings) - _MOST_NAME_WARNINGS) > 1:
            warnings = (*warnings[:-more], f"{more} more names and numbers are not in the sentence")
        invented = check_values(graph, text).invented if self._is_annotated else []
        warnings += tuple(f"the graph has nothing for {x!r}" for x in invented)
        if self.settings.negation_penalty and count_lost_negations(
            graph, text, self._vocabulary.aligner
        ):
            warnings += ("the sentence seems to lack a negation of the graph",)
        return dataclasses.replace(hypothesis, warnings=warnings + hypothesis.warnings)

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


def _with_original_names(sentence: Hypothesis, stand_ins: StandIns) -> Hypothesis:
    text, *warnings = map(stand_ins.restored, [sentence.text, *sentence.warnings])
    return dataclasses.replace(sentence, text=text, warnings=tuple(warnings))


def _in_tense(example: Example, tense: Tense) -> Example:
    graph = _graph(example)
    lacks_a_clause = not main_clauses(graph) and graph.nodes[0] not in PLACEHOLDERS
    warnings = example.warnings + ("it has no main clause that can have a tense",) * lacks_a_clause
    return dataclasses.replace(example, graph=with_tense(graph, tense), warnings=warnings)


def _graph(example: Example) -> Graph:
    assert example.graph is not None
    return example.graph
