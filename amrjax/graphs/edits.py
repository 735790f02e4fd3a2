"""Edits that change what an AMR means. Each returns a new graph, and leaves its argument as it is.

An edit's `target` is a variable, or else the first node with that concept or name. A concept's
sense number may be left out, so `s`, `sell-01` and `sell` can all refer to one node.
"""

import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from typing import TypeVar

import penman
from penman.models.amr import model as amr_model

from amrjax.graphs.editable import Branch, EditableGraph, quoted
from amrjax.graphs.grammar import GROUPS, Tense, has_tense, with_feature
from amrjax.graphs.graph import ARGUMENT, SENSE
from amrjax.graphs.tenses import check_tense, main_clauses
from amrjax.runtime.errors import AmrjaxError

T = TypeVar("T")

# These concepts join clauses. Each has the roles under which its main clause may stand.
_CONNECTIVES = {
    "and": (":op1", ":op2"),
    "or": (":op1", ":op2"),
    "multi-sentence": (":snt1",),
    "contrast-01": (":ARG2", ":ARG1"),
    "cause-01": (":ARG1",),
    "infer-01": (":ARG1",),
    "exemplify-01": (":ARG0",),
    "have-concession-91": (":ARG1",),
    "have-condition-91": (":ARG1",),
}
# These words need a negation, or mean something else under one.
# Without it, each is replaced or dropped.
_NEGATIVE_POLARITY_ITEMS = {
    "anything": "something",
    "anyone": "someone",
    "anybody": "somebody",
    "anywhere": "somewhere",
    "until": "before",
    **dict.fromkeys(["ever", "at-all", "yet", "anymore", "any-more", "any"], ""),
}
# These concepts negate their clause without a `:polarity`.
_NEGATIVE_PRONOUNS = {"nobody": "somebody", "no-one": "someone", "nothing": "something"}
_MODIFIER = re.compile(
    r":(mod|time|location|manner|degree|frequency|duration|purpose|instrument|accompanier|age"
    r"|beneficiary|direction|medium|path|source|destination|extent|topic|poss|condition|concession)"
)
_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?")
_CONCEPT = re.compile(r"""[^\s"()/:~#][^\s"()/:~]*""")


class NotApplicable(AmrjaxError):
    """Raised by an edit if the graph has nothing to which it applies. The message says why."""


def negate(graph: penman.Graph, target: str | None = None) -> penman.Graph:
    """Negates a predicate or, if it is negated already, removes the negation.

    Args:
        graph: An AMR.
        target: The node to negate. By default it is the predicate of the main clause.

    Raises:
        NotApplicable: If there is no such node, or the graph is not a clause.
    """
    copy = EditableGraph(graph)
    variable = _main_predicate(copy) if target is None else _find(copy, target)
    branches = copy.branches[variable]
    kept = [x for x in branches if (x.role, x.value) != (":polarity", "-")]
    pronoun = next((x.value for x in kept if copy.concepts.get(x.value) in _NEGATIVE_PRONOUNS), "")
    if kept == branches and not pronoun:
        branches.insert(0, Branch(variable, ":polarity", "-"))
        return copy.to_graph()
    if pronoun:  # A parser often gives `nobody` a `:polarity` too, and the two are one negation.
        copy.concepts[pronoun] = _NEGATIVE_PRONOUNS[copy.concepts[pronoun]]
    # Under the predicate itself, `either` is the last word of `not ... either`.
    kept = copy.branches[variable] = [
        x for x in kept if (x.role, copy.concepts.get(x.value)) != (":mod", "either")
    ]
    things = dict.fromkeys(
        x.value for x in kept if _is_thing(copy, x.value) and x.value != variable
    )
    for branch in [*kept, *(x for thing in things for x in copy.branches[thing])]:
        replacement = _NEGATIVE_POLARITY_ITEMS.get(copy.concepts.get(branch.value, ""))
        if replacement:
            copy.concepts[branch.value] = replacement
        elif replacement is not None and not ARGUMENT.match(branch.role):
            copy.branches[branch.above].remove(branch)
    return copy.to_graph()


def swap(
    graph: penman.Graph, target: str | None = None, roles: tuple[str, str] | None = None
) -> penman.Graph:
    """Swaps two arguments of a predicate, so that each takes the other's role.

    Args:
        graph: An AMR.
        target: The predicate. By default it is the one nearest the root with two things to swap.
        roles: The two roles, as in `(":ARG0", ":ARG2")`. By default they are the first two `:ARGn`
            roles that hold different things. An event is not a thing.

    Raises:
        NotApplicable: If there are no such arguments.
    """
    copy = EditableGraph(graph)
    # The arguments of a -91 frame, such as a degree and what it measures, are of different kinds.
    frames = [x for x in copy.below(copy.top) if not copy.concepts[x].endswith("-91")]
    frames = [x for x in frames if copy.value(x, ":mode") != "imperative"]  # `you` is unsaid.
    predicates = frames if target is None else [_find(copy, target)]
    pairs: Iterator[tuple[Branch, Branch]] = (
        pair for x in predicates for pair in _argument_pairs(copy, x, roles)
    )
    wanted = f"both {' and '.join(roles)}" if roles else "two different things as arguments"
    if target is None and copy.grammar:  # A verb with a tense is likelier to have both in words.
        pairs = iter(
            sorted(pairs, key=lambda x: not has_tense(copy.grammar.get(x[0].triple[0], ())))
        )
    first, second = _first(
        pairs, f"{target!r} does not have {wanted}" if target else f"no predicate has {wanted}"
    )
    if first.is_inverted or second.is_inverted:
        swapped = second.triple[1], first.triple[1]
        for branch, role in zip((first, second), swapped, strict=True):
            branch.role = amr_model.invert_role(role) if branch.is_inverted else role
    else:  # The roles keep their order, or a generator would write the passive.
        first.value, second.value = second.value, first.value
    return copy.to_graph()


def set_tense(graph: penman.Graph, tense: Tense, target: str | None = None) -> penman.Graph:
    """Puts a clause in a tense. The triples stay as they are, and `::grammar` changes.

    Args:
        graph: An AMR.
        tense: `past`, `present` or `future`.
        target: The clause's predicate. By default every main clause gets the tense.

    Raises:
        NotApplicable: If there is no such node, or the graph is a command or no clause.
        AmrjaxError: If there is no such tense.
    """
    check_tense(tense)
    copy = EditableGraph(graph)
    clauses = [[*copy.concepts][node] for node in main_clauses(copy.indexed())]
    if not (variables := clauses if target is None else [_find(copy, target)]):
        raise NotApplicable("the graph has no clause that can have a tense")
    copy.grammar |= {x: with_feature(copy.grammar.get(x, ()), tense) for x in variables}
    return copy.to_graph()


def refocus(graph: penman.Graph, target: str | None = None) -> penman.Graph:
    """Makes another node the root: `The boy sang` becomes `the boy who sang`. No triple changes.

    Args:
        graph: An AMR.
        target: The new root. By default it is the root's first argument that is a thing.

    Raises:
        NotApplicable: If there is no such node, or it is the root already.
    """
    copy = EditableGraph(graph)
    arguments = (x.value for x in copy.branches[copy.top] if ARGUMENT.fullmatch(x.role))
    things = (x for x in arguments if _is_thing(copy, x))
    cause = "the root has no argument that is a thing"
    new_top = _first(things, cause) if target is None else _find(copy, target)
    if new_top == copy.top:
        raise NotApplicable(f"{copy.concepts[new_top]} is the root already")
    nearest_first = [x for variable in copy.below(copy.top) for x in copy.branches[variable]]
    variable = new_top
    while variable != copy.top:
        branch = next(x for x in nearest_first if x.value == variable)
        copy.branches[branch.above].remove(branch)
        inverse = Branch(variable, amr_model.invert_role(branch.role), branch.above)
        copy.branches[variable].append(inverse)
        variable = branch.above
    copy.top = new_top
    return copy.to_graph()


def replace_concept(graph: penman.Graph, concept: str, target: str | None = None) -> penman.Graph:
    """Replaces a node's concept, and keeps its edges.

    Args:
        graph: An AMR.
        concept: The new concept, such as `goat` or `buy-01`.
        target: The node. By default a frame replaces the predicate of the main clause, and any
            other concept replaces the first thing that has no name, and an argument if it can.

    Raises:
        NotApplicable: If there is no such node.
        AmrjaxError: If `concept` is not one word that PENMAN allows as a concept.
    """
    if not _CONCEPT.fullmatch(concept):
        raise AmrjaxError(f"{concept!r} is not a concept: write one word, or join words with -")
    copy = EditableGraph(graph)
    if target is not None:
        variable = _find(copy, target)
    elif SENSE.search(concept):
        variable = _main_predicate(copy)
    else:
        arguments = (x.triple[2] for x in copy.all_branches() if ARGUMENT.match(x.role))
        things = (
            x
            for x in (*arguments, *copy.concepts)
            if _is_thing(copy, x) and not copy.name(x)
            if copy.concepts[x] not in (*_CONNECTIVES, "amr-unknown")
        )
        variable = _first(things, "the graph has no thing without a name")
    copy.concepts[variable] = concept
    return copy.to_graph()


def replace_name(graph: penman.Graph, name: str, target: str | None = None) -> penman.Graph:
    """Replaces a proper name, and removes the `:wiki` link that went with the old one.

    Args:
        graph: An AMR.
        name: The new name, such as `New York`.
        target: The named node. By default it is the first one.

    Raises:
        NotApplicable: If there is no such node with a name.
        AmrjaxError: If `name` is empty.
    """
    if not name.split():
        raise AmrjaxError("the new name is empty")
    copy = EditableGraph(graph)
    variable = _find(copy, target, "node with a name", lambda x: bool(copy.name(x)))
    node = copy.value(variable, ":name") or ""
    parts = [Branch(node, f":op{n}", quoted(x)) for n, x in enumerate(name.split(), 1)]
    copy.branches[node] = parts + [x for x in copy.branches[node] if not x.role.startswith(":op")]
    copy.branches[variable] = [x for x in copy.branches[variable] if x.role != ":wiki"]
    return copy.to_graph()


def replace_number(
    graph: penman.Graph, number: float, target: str | float | None = None
) -> penman.Graph:
    """Replaces a number.

    Args:
        graph: An AMR.
        number: The new number.
        target: The old number, or the node that has it. By default it is the first `:quant` or,
            if there is none, the first number that is not part of a name.

    Raises:
        NotApplicable: If there is no such number.
        AmrjaxError: If `number` is not a finite number.
    """
    written = f"{Decimal(str(number)):f}" if isinstance(number, float) else str(number)
    if not _NUMBER.fullmatch(written):
        raise AmrjaxError(f"{number!r} is not a finite number")
    copy = EditableGraph(graph)
    numbers = [x for x in copy.all_branches() if _NUMBER.fullmatch(x.value)]
    numbers = [x for x in numbers if copy.concepts[x.above] != "name" and x.role != ":li"]
    if target is not None:
        value = Decimal(str(target)) if _NUMBER.fullmatch(str(target)) else None
        numbers = [
            x
            for x in numbers
            if Decimal(x.value) == value or target in {x.above, *copy.labels(x.above)}
        ]
    numbers.sort(key=lambda x: x.role != ":quant")
    branch = _first(numbers, _lacks("number", target))
    if branch.role == ":quant" and (branch.value == "1") != (written == "1"):
        tags = copy.grammar.get(branch.above)
        number_of_noun = "singular" if written == "1" else "plural"
        copy.grammar |= {branch.above: with_feature(tags, number_of_noun)} if tags else {}
    branch.value = written
    return copy.to_graph()


def drop_modifier(graph: penman.Graph, target: str | None = None) -> penman.Graph:
    """Removes a modifier, such as a `:mod` or a `:time`, with all that hangs from it alone.

    Args:
        graph: An AMR.
        target: The modifier's node, which may also be a relative clause. By default it is the
            first modifier that is not what a question asks for.

    Raises:
        NotApplicable: If there is no such modifier.
    """
    copy = EditableGraph(graph)
    nested = [x for x in copy.all_branches() if x.value in copy.concepts]
    if target is None:
        unknowns = {x for x, concept in copy.concepts.items() if concept == "amr-unknown"}
        modifiers = [x for x in nested if _MODIFIER.fullmatch(x.role)]
        modifiers = [x for x in modifiers if unknowns.isdisjoint(copy.below(x.value))]
    else:
        variable = _find(copy, target)
        modifiers = [x for x in nested if _MODIFIER.fullmatch(x.role) or x.is_inverted]
        modifiers = [x for x in modifiers if x.value == variable]
    branch = _first(modifiers, _lacks("modifier", target))
    copy.branches[branch.above].remove(branch)
    return copy.to_graph()


def _find(
    graph: EditableGraph,
    target: str | None,
    kind: str = "node",
    accepts: Callable[[str], bool] = bool,
) -> str:
    """Returns the variable that `target` refers to or, without one, the first that is accepted."""
    variables = [*filter(accepts, graph.concepts)]
    if target in variables:
        return target
    matching = (x for x in variables if target is None or target in graph.labels(x))
    return _first(matching, _lacks(kind, target))


def _main_predicate(graph: EditableGraph) -> str:
    """Returns the predicate of the main clause, looking under connectives such as `and`."""
    variable, seen = graph.top, set()
    while variable not in seen and graph.value(variable, ":polarity") != "-":
        seen.add(variable)
        clauses = (graph.value(variable, x) for x in _CONNECTIVES.get(graph.concepts[variable], ()))
        variable = next((x for x in clauses if x and x in graph.concepts), variable)
    if graph.is_frame(variable) or any(graph.value(variable, x) for x in (":domain", ":polarity")):
        return variable
    raise NotApplicable(f"the graph is not a clause: {graph.concepts[variable]} is no predicate")


def _is_thing(graph: EditableGraph, value: str) -> bool:
    """Returns whether a node stands for a noun phrase, and not for a clause or a constant."""
    if value not in graph.concepts or graph.concepts[value] in ("name", "multi-sentence"):
        return False
    tags = graph.grammar.get(value, ())
    if not {*tags}.isdisjoint(GROUPS["number"]) and not has_tense(tags):  # As `the decision`.
        return True
    operands = (x.value for x in graph.branches[value] if x.role.startswith(":op"))
    clauses = [x for x in (value, *operands) if x in graph.concepts and graph.is_frame(x)]
    return not clauses and not graph.value(value, ":domain")


def _argument_pairs(
    graph: EditableGraph, predicate: str, roles: tuple[str, str] | None
) -> Iterator[tuple[Branch, Branch]]:
    """Yields the pairs of a predicate's arguments whose swap would change the meaning."""

    def summary(branch: Branch) -> tuple:
        child = branch.triple[2]
        below = graph.below(child) if child in graph.concepts else []
        branches = (x for variable in below for x in graph.branches[variable])
        return graph.labels(child), [(x.role, graph.labels(x.value)) for x in branches]

    own = [x for x in graph.all_branches() if x.triple[0] == predicate]
    if roles:
        own = [x for x in own if x.triple[1] in roles]
    else:
        own = [x for x in own if ARGUMENT.fullmatch(x.triple[1]) and _is_thing(graph, x.triple[2])]
    for a, b in itertools.combinations(sorted(own, key=lambda x: x.triple[1]), 2):
        if a.triple[1] != b.triple[1] and summary(a) != summary(b):
            yield a, b


def _first(candidates: Iterable[T], cause: str) -> T:
    for candidate in candidates:
        return candidate
    raise NotApplicable(cause)


def _lacks(kind: str, target: object) -> str:
    return f"the graph has no {kind}" + ("" if target is None else f" that matches {target!r}")
