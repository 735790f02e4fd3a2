"""The constraint under which a parser can write only well-formed, connected graphs.

It is an automaton over the tokens of `graphs/graph_tokens.py`. It also counts the open concepts,
remembers the concepts so far, and never begins what cannot be finished within the length limit.
"""

import enum
import re
from collections.abc import Iterable
from typing import NamedTuple, Self

import jax
import jax.numpy as jnp
import numpy as np
from flax import struct
from jaxtyping import Array, ArrayLike, Bool, Float, Int, UInt32

from amrjax.decoding.constraints import Constraint, Prefixes, Scores
from amrjax.features.graph_pieces import GraphPieces
from amrjax.features.pieces import END, NULL
from amrjax.graphs import graph_tokens
from amrjax.graphs.graph_tokens import SENSES, concept_tokens

MAX_DEPTH = 100
_HASH_FACTOR = 1_000_003
_PART_OF_A_CONCEPT = re.compile(r'(▁?)[^\s"()/:~#▁]*')

Kind = enum.IntEnum(
    "Kind",
    "NEVER END WORD_START WORD_REST OTHER_TEXT SENSE ROLE CLOSE CONSTANT AGAIN NEXT NEGATION NAME "
    "ABOVE",
    start=0,
)
"""The kinds of subword and symbol. A concept is one word, and `OTHER_TEXT` is for constants."""

Mode = enum.IntEnum(
    "Mode",
    "START CONCEPT FINISHED ROLE BEFORE_TEXT TEXT BEFORE_NAME NAME REENTRANCY FORBIDDEN",
    start=0,
)
"""What a hypothesis has just written, or is in the middle of."""

_MARKER_KINDS = {
    graph_tokens.CLOSE: Kind.CLOSE,
    graph_tokens.BARE: Kind.CONSTANT,
    graph_tokens.QUOTED: Kind.CONSTANT,
    graph_tokens.AGAIN: Kind.AGAIN,
    graph_tokens.NEXT: Kind.NEXT,
    graph_tokens.NEGATION: Kind.NEGATION,
    graph_tokens.NAME: Kind.NAME,
    graph_tokens.ABOVE: Kind.ABOVE,
} | dict.fromkeys(SENSES, Kind.SENSE)
_ANY_TEXT = (Kind.WORD_START, Kind.WORD_REST, Kind.OTHER_TEXT)
_AFTER_A_NODE = {
    Kind.END: Mode.FINISHED,
    Kind.CLOSE: Mode.FINISHED,
    Kind.NEGATION: Mode.FINISHED,
    Kind.ROLE: Mode.ROLE,
    Kind.NAME: Mode.BEFORE_NAME,
}
_MOVES = {
    Mode.START: {Kind.WORD_START: Mode.CONCEPT},
    Mode.CONCEPT: {Kind.WORD_REST: Mode.CONCEPT, Kind.SENSE: Mode.FINISHED} | _AFTER_A_NODE,
    Mode.FINISHED: _AFTER_A_NODE,
    Mode.ROLE: {
        Kind.WORD_START: Mode.CONCEPT,
        Kind.CONSTANT: Mode.BEFORE_TEXT,
        Kind.AGAIN: Mode.REENTRANCY,
    },
    Mode.BEFORE_TEXT: dict.fromkeys(_ANY_TEXT, Mode.TEXT),
    Mode.TEXT: dict.fromkeys(_ANY_TEXT, Mode.TEXT) | _AFTER_A_NODE,
    Mode.BEFORE_NAME: dict.fromkeys(_ANY_TEXT, Mode.NAME),
    Mode.NAME: dict.fromkeys(_ANY_TEXT, Mode.NAME) | _AFTER_A_NODE,
    Mode.REENTRANCY: {Kind.NEXT: Mode.REENTRANCY, Kind.ABOVE: Mode.FINISHED} | _AFTER_A_NODE,
    Mode.FORBIDDEN: {},
}
_NEXT_MODE = np.array([[_MOVES[mode].get(kind, Mode.FORBIDDEN) for kind in Kind] for mode in Mode])
_SPELLS_A_LABEL = np.isin(list(Kind), (*_ANY_TEXT, Kind.SENSE))


class GrammarState(NamedTuple):
    """What the grammar knows of each hypothesis.

    Attributes:
        mode: Its `Mode`.
        depth: The number of its concepts that are open.
        length: The number of its subwords and symbols.
        concepts: Its ids where they spell a new concept, its sense or such a name, and 0 elsewhere.
        cursors: In a re-entrancy, the positions in `concepts` up to which earlier concepts agree
            with it. A cursor that stands on a 0 has passed a whole concept.
        spelling: A hash of the subwords of the concept that it is writing.
    """

    mode: Int[Array, "batch beam"]
    depth: Int[Array, "batch beam"]
    length: Int[Array, "batch beam"]
    concepts: Int[Array, "batch beam length"]
    cursors: Bool[Array, "batch beam length"]
    spelling: UInt32[Array, "batch beam"]


class GraphGrammar(Constraint):
    """Forbids whatever would not lead to a whole graph, and penalises frames that are not known.

    Attributes:
        kinds: The `Kind` of each id.
        spellings: The sorted hashes of the known frames' words.
        sense_penalties: For each such word, and last for any other, the penalty of each sense.
        first_sense: The id of the first sense.
        refers_by_name: Whether a re-entrancy may repeat a name, as well as a concept.
    """

    kinds: Int[ArrayLike, " pieces"]
    spellings: UInt32[ArrayLike, " words"]
    sense_penalties: Float[ArrayLike, "words+1 senses"]
    first_sense: int = struct.field(pytree_node=False)
    refers_by_name: bool = struct.field(pytree_node=False)

    @classmethod
    def of(cls, target: GraphPieces, concepts: Iterable[str], penalty: float) -> Self:
        """Returns the grammar that lowers a score by `penalty` for a frame not in `concepts`."""
        senses: dict[int, list[int]] = {0: []}
        for word, *sense in map(concept_tokens, concepts):
            spelling = 0
            for piece in target.pieces.encode(word.text) if sense else ():
                spelling = (spelling * _HASH_FACTOR + piece) % 2**32
            senses.setdefault(spelling, []).extend(SENSES.index(x.text) for x in sense)
        penalties = np.full((len(senses) + 1, len(SENSES)), penalty, np.float32)
        for row, spelling in enumerate(sorted(senses)):
            penalties[row, senses[spelling]] = 0
        spellings = np.array(sorted(senses), np.uint32)
        first_sense = target.symbol_ids[SENSES[0]]
        return cls(_kinds(target), spellings, penalties, first_sense, target.is_anchored)

    def initial_state(self, shape: tuple[int, int, int]) -> GrammarState:
        zeros, concepts = jnp.zeros(shape[:2], jnp.int32), jnp.zeros(shape, jnp.int32)
        start = zeros + Mode.START
        return GrammarState(start, zeros, zeros, concepts, concepts > 0, zeros.astype(jnp.uint32))

    def adjust(self, scores: Scores, state: GrammarState, prefixes: Prefixes) -> Scores:
        room = (prefixes.limits - 1 - prefixes.position)[:, None, None]  # The end token needs one.
        left = _left_of_concept(state.concepts)
        bits = jnp.sum(_allowed_kinds(state, left, room) << jnp.arange(len(Kind)), -1)
        next_ids = jnp.where(state.cursors & (left <= room), state.concepts, 0)
        continues = prefixes.candidates.sum(next_ids > 0, next_ids) > 0
        kinds = jnp.asarray(self.kinds)[prefixes.candidates.ids]
        is_allowed = continues | ((bits[..., None] >> kinds) & 1 > 0)
        return jnp.where(
            is_allowed, scores - self._frame_penalties(state, scores.shape[-1]), -jnp.inf
        )

    def advance(self, state: GrammarState, chosen: Int[Array, "batch beam"]) -> GrammarState:
        kind = jnp.asarray(self.kinds)[chosen]
        spells = jnp.asarray(_SPELLS_A_LABEL)[kind]
        refers = spells & (state.mode == Mode.REENTRANCY)
        is_new = spells & jnp.isin(state.mode, jnp.array([Mode.START, Mode.ROLE, Mode.CONCEPT]))
        opens = is_new & (kind == Kind.WORD_START)
        if self.refers_by_name:
            is_new |= spells & jnp.isin(state.mode, jnp.array([Mode.BEFORE_NAME, Mode.NAME]))
        here = jnp.arange(state.concepts.shape[-1]) == state.length[..., None]
        passed = state.cursors & (state.concepts == 0)
        cursors = jnp.select(
            [x[..., None] for x in (kind == Kind.AGAIN, refers, kind == Kind.NEXT)],
            [
                _starts(state.concepts),
                jnp.roll(state.cursors & (state.concepts == chosen[..., None]), 1, -1),
                passed & (passed.cumsum(-1) > 1),
            ],
            False,
        )
        return GrammarState(
            mode=jnp.where(refers, state.mode, jnp.asarray(_NEXT_MODE)[state.mode, kind]),
            depth=state.depth + opens - (kind == Kind.CLOSE),
            length=state.length + 1,
            concepts=jnp.where(here & is_new[..., None], chosen[..., None], state.concepts),
            cursors=cursors,
            spelling=jnp.where(opens, 0, state.spelling * _HASH_FACTOR) + chosen.astype(jnp.uint32),
        )

    def _frame_penalties(self, state: GrammarState, columns: int) -> Scores:
        spellings = jnp.asarray(self.spellings)
        row = jnp.searchsorted(spellings, state.spelling)
        row = jnp.where(spellings[row] == state.spelling, row, -1)
        penalties = jnp.asarray(self.sense_penalties)[row] * (state.mode == Mode.CONCEPT)[..., None]
        # Symbols have the last columns, whatever subwords are scored.
        after = np.shape(self.kinds)[0] - self.first_sense - len(SENSES)
        return jnp.pad(penalties, ((0, 0), (0, 0), (columns - after - len(SENSES), after)))


def _allowed_kinds(
    state: GrammarState, left: Int[Array, "batch beam length"], room: Int[Array, "batch 1 1"]
) -> Bool[Array, "batch beam kinds"]:
    """Returns the kinds that may come next, when at most `room` more ids may be written."""
    has_room_for_two, passed = room[..., 0] >= 2, (state.cursors & (state.concepts == 0)).sum(-1)
    conditions = {
        Kind.ROLE: has_room_for_two & (state.depth < MAX_DEPTH),
        Kind.NAME: has_room_for_two,
        Kind.CONSTANT: has_room_for_two,
        Kind.CLOSE: state.depth > 1,
        Kind.AGAIN: jnp.any(_starts(state.concepts) & (left < room), -1),
        Kind.NEXT: passed > 1,
    }
    holds = jnp.stack(jnp.broadcast_arrays(*(conditions.get(kind, True) for kind in Kind)), -1)
    is_unfinished = (state.mode == Mode.REENTRANCY) & (passed == 0)
    return jnp.asarray(_NEXT_MODE != Mode.FORBIDDEN)[state.mode] & holds & ~is_unfinished[..., None]


def _starts(concepts: Int[Array, "*shape length"]) -> Bool[Array, "*shape length"]:
    """Returns the positions at which a concept starts. The last position is never in a concept."""
    return (concepts > 0) & (jnp.roll(concepts, 1, -1) == 0)


def _left_of_concept(concepts: Int[Array, "batch beam length"]) -> Int[Array, "batch beam length"]:
    """Returns how many ids of a concept there are from each position on."""
    positions = jnp.arange(concepts.shape[-1])
    gaps = jnp.where(concepts == 0, positions, len(positions))
    return jax.lax.cummin(gaps, 2, reverse=True) - positions


def _kinds(target: GraphPieces) -> Int[np.ndarray, " pieces"]:
    def of_subword(text: str) -> Kind:
        if not (part := _PART_OF_A_CONCEPT.fullmatch(text)):
            return Kind.OTHER_TEXT
        return Kind.WORD_START if part[1] else Kind.WORD_REST

    kinds = [Kind.END if piece == END else Kind.NEVER for piece in range(NULL + 1)]
    kinds += map(of_subword, target.pieces.texts[NULL + 1 :])
    kinds += (_MARKER_KINDS.get(symbol, Kind.ROLE) for symbol in target.symbols)
    return np.array(kinds, np.int32)
