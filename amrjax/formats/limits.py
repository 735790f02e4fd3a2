"""Limits on the size of inputs. `docs/data.md` documents them."""

from amrjax.graphs.graph import Graph
from amrjax.runtime.errors import OverLimit

MAX_NODES = 1_000
MAX_EDGES = 4_000
MAX_DEPTH = 200  # penman recurses twice a level, and Python stops at 1,000 frames.
MAX_LABEL_CHARACTERS = 20_000  # The total over all the nodes of a graph.
MAX_SENTENCE_CHARACTERS = 10_000
MAX_RECORD_BYTES = 1_000_000
MAX_ROW_BYTES = 20_000_000  # A longer line of a table or of JSON lines ends the reading.
MAX_WHOLE_FILE_BYTES = 200_000_000  # A `.json` file cannot be read line by line.
MAX_SKIPPED_BYTES = 2 * MAX_RECORD_BYTES
"""If one graph's text is larger than this, the whole file is refused.

Skipping to the end of such a graph could take minutes.
"""
FAR_OVER_LIMIT = (
    f"the record is far over the limit of {MAX_RECORD_BYTES:,} bytes, so reading stops here"
)
MAX_POSITIONS = 4_096
"""The most subwords in one sequence: a source or target sentence, or a graph's nodes."""
MAX_ALIGNED_POSITIONS = 1_024
"""The same for a model with word-aware feedback, which reads every pair of nodes at every step."""
MAX_GENERATED_PIECES = 512
"""The most subwords that search writes for one graph."""
MAX_GRAPH_PIECES = 900
"""The most that search writes for one sentence, so that a parse is within the limits above."""
MAX_PARSED_PIECES = 256
"""The most subwords in a sentence that a parser searches a graph for."""


def check_size(graph: Graph) -> Graph:
    """Returns the graph, or raises `OverLimit` if it is over a size limit."""
    for what, size, limit in [
        ("nodes", len(graph.nodes), MAX_NODES),
        ("edges", len(graph.edges), MAX_EDGES),
        ("characters in its labels", sum(map(len, graph.nodes)), MAX_LABEL_CHARACTERS),
    ]:
        if size > limit:
            raise OverLimit(f"the graph has {size:,} {what}, over the limit of {limit:,}")
    return graph


def check_length(sentence: str, line: int | None = None) -> str:
    """Returns the sentence, or raises `OverLimit` if it is too long."""
    if len(sentence) > MAX_SENTENCE_CHARACTERS:
        limit = f"over the limit of {MAX_SENTENCE_CHARACTERS:,}"
        raise OverLimit(f"the sentence has {len(sentence):,} characters, {limit}", line)
    return sentence
