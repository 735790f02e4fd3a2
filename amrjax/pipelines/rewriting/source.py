"""The sentence that is to be rewritten, with its parse and their alignment."""

from collections.abc import Callable, Sequence

import penman

from amrjax.english.additions import find_additions
from amrjax.english.omissions import match_strings
from amrjax.english.tokens import words_of
from amrjax.features.vocabulary import Vocabulary
from amrjax.formats.amr import read_graph
from amrjax.graphs import edits
from amrjax.graphs.editable import EditableGraph
from amrjax.pipelines.rewriting.clauses import transitive_clauses
from amrjax.pipelines.rewriting.draft import draft_of
from amrjax.pipelines.rewriting.phrases import Phrases


class Source:
    """A sentence with one of its parses.

    Attributes:
        penman: The parse as text.
        parse: The parse.
        words: The sentence's tokens.
        matches: The words that string matching finds for each node.
        phrases: The sentence's phrases.
        draft: The sentence as a draft, from which the drafts of its rewritings are made.
        fault: The name, number or negation that the parse has lost or invented, or else nothing.
    """

    def __init__(self, sentence: str, parse: str, vocabulary: Vocabulary) -> None:
        self.penman, self.parse, self.words = parse, read_graph(parse), words_of(sentence)
        self.matches = match_strings(self.parse, self.words, vocabulary.aligner)
        self.phrases = Phrases(self.parse, self.words, self.matches.node_words)
        self.draft = draft_of(sentence, self.phrases.starts_with_name)
        lost = find_additions(self.parse, self.words, self.matches, vocabulary)
        invented = (x for x in self.matches.missing if x.kind != "concept")
        faults = [f"the parser lost the {x.kind} {x.text!r}" for x in lost]
        faults += [f"the parser invented the {x.kind} {x.text!r}" for x in invented]
        self.fault = next(iter(faults), "")

    @classmethod
    def choose(cls, sentence: str, parses: Sequence[str], vocabulary: Vocabulary) -> "Source":
        """Returns a sentence with its first parse that has no fault, or else with its first."""
        sources = (cls(sentence, parse, vocabulary) for parse in parses)
        return next((x for x in sources if not x.fault), None) or cls(
            sentence, parses[0], vocabulary
        )

    def edited(self, edit: Callable[[penman.Graph], penman.Graph]) -> penman.Graph:
        """Returns the parse after an edit. For `swap` and `negate`, the words choose the target.

        The graph alone shows neither the arguments that are left unsaid, nor a `there is`.
        """
        graph = penman.decode(self.penman)
        if (
            edit is edits.negate
            and self.phrases.words[0] == "there"
            and self.phrases.graph.is_thing(0)
        ):
            is_one_clause = self.parse.nodes[0] not in ("and", "or", "multi-sentence")
            return edits.negate(graph, graph.top if is_one_clause else None)
        return self._swapped(graph) if edit is edits.swap else edit(graph)

    def _swapped(self, graph: penman.Graph) -> penman.Graph:
        """Swaps the first subject and object or, without any, the graph's default arguments."""
        concepts = (x for x in range(len(self.parse.nodes)) if x not in self.parse.literals)
        variables = dict(zip(concepts, EditableGraph(graph).concepts, strict=True))
        for clause in transitive_clauses(self.phrases):
            try:
                return edits.swap(graph, variables[clause.nodes[0]], clause.roles)
            except edits.NotApplicable:
                continue  # Its subject and its object are the same.
        return edits.swap(graph)
