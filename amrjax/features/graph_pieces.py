"""A parser's target vocabulary: subwords for the text of labels, and symbols for all else."""

import functools
import itertools
from collections.abc import Sequence
from dataclasses import dataclass

from amrjax.features.pieces import UNKNOWN, Pieces
from amrjax.graphs.graph import Graph
from amrjax.graphs.graph_tokens import ABOVE, Token, from_tokens, to_tokens


@dataclass(frozen=True)
class GraphPieces:
    """Turns an AMR into ids, and back. Symbol n has the id `len(pieces) + n`."""

    pieces: Pieces
    symbols: tuple[str, ...]

    @property
    def is_anchored(self) -> bool:
        """Whether the graphs are written in the form of `model.target=anchored`."""
        return ABOVE in self.symbols

    def encode(self, graph: Graph) -> list[int]:
        """Returns the ids of a graph's tokens. A role that is not among the symbols is unknown."""
        return [
            piece
            for text, is_symbol in to_tokens(graph, self.is_anchored)
            for piece in (
                [self.symbol_ids.get(text, UNKNOWN)]
                if is_symbol
                else self.pieces.encode(text) or [UNKNOWN]
            )
        ]

    def decode(self, ids: Sequence[int]) -> Graph:
        """Returns the graph that well-formed ids describe."""
        tokens, first_symbol = [], len(self.pieces)
        for are_symbols, run in itertools.groupby(ids, lambda piece: piece >= first_symbol):
            if are_symbols:
                tokens += [Token(self.symbols[piece - first_symbol]) for piece in run]
            else:  # Byte pieces can spell a line break or a null character.
                text = self.pieces.decode(list(run)).replace("\0", "")
                tokens.append(Token(" ".join(text.split()), False))
        return from_tokens(tokens, self.is_anchored)

    @functools.cached_property
    def symbol_ids(self) -> dict[str, int]:
        """The id of each symbol."""
        return {symbol: n for n, symbol in enumerate(self.symbols, len(self.pieces))}
