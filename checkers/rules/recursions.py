"""Views of recursions, whether a definition gives them or the hypotheses do."""

from collections.abc import Iterator
from functools import cache
from itertools import filterfalse

from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.engine.schemes import of_hypothesis
from lemmacheck.checkers.engine.shapes import gap, measure_of, solved
from lemmacheck.checkers.engine.views import replacing
from lemmacheck.checkers.kernel.normal import normal, polynomial
from lemmacheck.checkers.rules.conditions import said_by, steps_of
from lemmacheck.claims.core.binders import is_recursive_call, unfold_recursion
from lemmacheck.claims.core.signature import INT, Arrow
from lemmacheck.claims.core.terms import ONE, ZERO, Term, fresh, subterms, uncurry


def is_entry(term: Term) -> bool:
    """Of a given sequence or array."""
    is_read = term.op == "apply" and term.args[0].op == "var" and term.args[0].sort.source == INT  # type: ignore[union-attr]
    return is_read and not isinstance(term.sort, Arrow)


def depth_of(call: Term) -> Term:
    """The measure of a recursive call, or the first index of an entry."""
    return measure_of(call) if call.args[0].op == "fix" else call.args[1]


def at_depth(call: Term, depth: Term) -> Term:
    return replacing(call, 1 + (call.args[0].data if call.args[0].op == "fix" else 0), depth)


@cache
def _offsets(hypothesis: Term) -> frozenset[tuple[Term, int]]:
    """s and c, for each s(k + c) that the hypothesis speaks of for all k."""
    found = set()
    for scheme in (scheme for scheme in of_hypothesis(hypothesis) if scheme.unknowns):
        for entry in filter(is_entry, subterms(scheme.conclusion)):
            index = polynomial(entry.args[1])
            if normal(entry.args[1] - index.constant) in scheme.unknowns:
                found.add((entry.args[0], int(index.constant)))
    return frozenset(found)


def recurrences(context: Context) -> dict[Term, int]:
    """The sequences of which the hypotheses relate each term to earlier ones, with how far back that reaches."""

    def find() -> dict[Term, int]:
        offsets: dict[Term, list[int]] = {}
        for sequence, offset in (pair for hypothesis in context.hypotheses for pair in _offsets(hypothesis)):
            offsets.setdefault(sequence, []).append(offset)
        return {sequence: reach for sequence, own in offsets.items() if (reach := max(own) - min(own))}

    return context.kept(recurrences, find)


def is_call(context: Context, term: Term) -> bool:
    return is_recursive_call(term) or (is_entry(term) and term.args[0] in recurrences(context))


def calls(context: Context, *terms: Term) -> Iterator[Term]:
    """Under binders too, but not in a definition."""
    return (part for term in terms for part in _applications(term) if is_call(context, part))


@cache
def _applications(term: Term) -> tuple[Term, ...]:
    inner = () if term.op == "fix" else term.args[:1] if term.op == "named" else term.args
    own = [term] if term.op == "apply" else []
    return tuple(dict.fromkeys([*own, *(part for arg in inner for part in _applications(arg))]))


def relates(hypothesis: Term, head: Term) -> bool:
    """Whether it speaks of a recursion at two depths, for all depths."""
    for scheme in (scheme for scheme in of_hypothesis(hypothesis) if scheme.unknowns):
        depths = {depth_of(call) for call in _applications(scheme.conclusion) if call.args[0] is head}
        if sum(not depth.free.isdisjoint(scheme.unknowns) for depth in depths) > 1:
            return True
    return False


def is_index_range(formula: Term) -> bool:
    """Whether it says that a rounded value is whole, or bounds it, as a value that serves as an index needs."""
    return formula.op in ("le", "eq") and any(
        side.op == "floor" and is_recursive_call(side.args[0]) for side in formula.args
    )


def is_new(goal: Goal) -> bool:
    """Whether no hypothesis or step speaks of the claim's recursions at the depths that it has them."""
    said = [
        *filterfalse(is_index_range, goal.hypotheses),
        *said_by(steps_of(goal)),
    ]
    own, known = (
        {(call.args[0], normal(depth_of(call))) for call in calls(goal.context, *formulas) if depth_of(call).free}
        for formulas in ([goal.claim], said)
    )
    return own.isdisjoint(known)


def inner_calls(call: Term) -> list[Term]:
    """Those that a recursive call makes."""
    return [part for part in _applications(unfold_recursion(call)) if part.args[0] is call.args[0]]


def changing(call: Term) -> list[int]:
    """The positions of the other arguments that the recursion changes, as it does an accumulator."""
    positions = (k for k in range(1, len(call.args)) if k != 1 + call.args[0].data)
    return [k for k in positions if any(inner.args[k] is not call.args[k] for inner in inner_calls(call))]


def first_depths(call: Term) -> list[Term]:
    """Where the recursion may end: at the least value for which it tests, or else at 0 or 1."""
    head, depth = call.args[0], fresh(INT)
    general = at_depth(head(*map(fresh, uncurry(head.sort)[0])), depth)
    parts = () if head.loose else subterms(unfold_recursion(general))
    turns = (solved(gap(test), depth, ZERO) for test in parts if test.op == "eq" and not test.loose)
    ends = [turn for turn in turns if turn is not None and turn.sort == INT and turn.free <= head.free]
    ends.sort(key=lambda end: (end.op != "num", end.data if end.op == "num" else 0))
    return list(dict.fromkeys([*ends[:1], ZERO, ONE]))


def is_foreign(goal: Goal, formula: Term) -> bool:
    """Whether it speaks of a recursion that the claim lacks."""
    own = {call.args[0] for call in calls(goal.context, goal.claim)}
    return any(is_recursive_call(call) and call.args[0] not in own for call in calls(goal.context, formula))


def is_an_aside(goal: Goal) -> bool:
    """Whether the steps so far only compare the claim's recursions with others, so that it is a lemma of its own."""
    said = [formula for formula in said_by(steps_of(goal)) if any(calls(goal.context, formula))]
    return bool(said) and any(calls(goal.context, goal.claim)) and all(is_foreign(goal, formula) for formula in said)
