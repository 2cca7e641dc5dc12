"""Terms whose value depends on a guard: a choice, a kink, or an entry of an array that hypotheses describe."""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice, product
from typing import Final, NamedTuple, TypeAlias

from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.matching import matches
from lemmacheck.checkers.engine.proofs import Proof, later
from lemmacheck.checkers.engine.schemes import Scheme, of_hypothesis
from lemmacheck.checkers.engine.shapes import FOLDS, comparison_in, leaves, mentions, replaced
from lemmacheck.checkers.kernel import rules
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.rules.congruence import Change
from lemmacheck.checkers.rules.guards.conversions import Scope, normally, operands
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import ZERO, Term, absolute, eq, le, not_, substitute, var

KINKS: Final = ("abs", "max", "min")
#: Stands for the index of every fold inside the term that is searched for guards.
_INNER: Final = var("%inner", INT)
#: Two conditions, of which one holds. It is decided where either is proved.
Guard: TypeAlias = tuple[Term, Term]


class Branch(NamedTuple):
    condition: Term
    change: Change


@cache
def describing(hypothesis: Term) -> list[Scheme]:
    """The equations that give the entries of an array as zeros, by cases, or by those of another array."""
    found = []
    for scheme in of_hypothesis(hypothesis) if hypothesis.op == "forall" else ():
        if scheme.conclusion.op == "eq" and all(unknown.sort == INT for unknown in scheme.unknowns):
            entry, value = scheme.conclusion.args
            if entry.op == "apply" and entry.args[0].op == "var" and scheme.unknowns <= entry.free:
                is_telling = value is ZERO or value in scheme.unknowns or mentions(value, "ite")
                is_copy = value.op == "apply" and value.args[0].op == "var"
                is_telling |= is_copy and scheme.unknowns.issuperset(entry.args[1:])
                is_circular = any(entry.args[0] in part.free for part in (value, *scheme.guards))
                found += [scheme] if is_telling and not is_circular else []
    return found


def descriptions(context: Context) -> dict[Term, list[Scheme]]:
    """By the array that they describe."""

    def collect() -> dict[Term, list[Scheme]]:
        found: dict[Term, list[Scheme]] = {}
        for scheme in (scheme for hypothesis in context.hypotheses for scheme in describing(hypothesis)):
            entry, value = scheme.conclusion.args
            # An array that is described in turn must not lead back to this one.
            if not any(entry.args[0] in s.conclusion.free for array in value.free for s in found.get(array, ())):
                found.setdefault(entry.args[0], []).append(scheme)
        return found

    return context.kept(descriptions, collect)


def _of_kink(kink: Term) -> Iterator[Branch]:
    first, second = (ZERO, *kink.args) if kink.op == "abs" else kink.args
    for small, large in ((first, second), (second, first)):
        value = {"abs": large - small, "max": large, "min": small}[kink.op]
        law = later(rules.unfolding, absolute(large - small))
        yield Branch(le(small, large), normally(kink, value, le(small, large), law))


def _branches(context: Context, term: Term) -> Iterator[Branch]:
    if term.op == "ite":
        condition, *options = term.args
        law = later(rules.unfolding, term)
        yield from map(Branch, (condition, not_(condition)), (Change(value, [law]) for value in options))
    elif term.op in KINKS and len(term.args) <= 2:
        yield from _of_kink(term)
    elif term.op == "apply":
        for scheme in descriptions(context).get(term.args[0], ()):
            for values in islice(matches(scheme.conclusion.args[0], term, scheme.unknowns, {}), 1):
                value = substitute(scheme.conclusion.args[1], values)
                yield Branch(scheme.condition(values), Change(value, scheme.instance(values)))


def _is_constrained(context: Context, condition: Term) -> bool:
    """Nothing is known of an array that no hypothesis mentions."""
    return all(variable.sort == INT for variable in condition.free - context.variables)


def taken(scope: Scope, term: Term) -> Change | None:
    """The branch whose condition holds."""
    for condition, (value, reasons) in _branches(scope.context, term):
        proof: Proof | None = scope.holds(condition) if _is_constrained(scope.context, condition) else None
        if proof:
            return Change(value, [proof, *reasons])
    return None


@cache
def _two_valued(hypothesis: Term) -> dict[Term, tuple[Term, Term]]:
    """The arrays of which it says that each entry is one of two numerals, with those."""
    found = {}
    for scheme in of_hypothesis(hypothesis) if hypothesis.op == "forall" else ():
        match [case.args for case in (scheme.conclusion, *map(not_, scheme.guards)) if case.op == "eq"]:
            case [(entry, a), (same, b)] if entry is same and entry.op == "apply" and a.op == b.op == "num":
                found[entry.args[0]] = a, b
    return found


def as_number(scope: Scope, choice: Term) -> Change | None:
    """A choice between numerals by an entry that has two values, such as a bit, is linear in that entry."""
    if choice.op != "ite" or not (test := comparison_in(choice.args[0])):
        return None
    for entry, known in product(test.args, map(_two_valued, scope.context.hypotheses)):
        if entry.op == "apply" and (values := known.get(entry.args[0])):
            first, second = (replaced(choice, {entry: value}) for value in values)
            if first.op == second.op == "num":
                line = normal(first + (second - first) * (entry - values[0]) / (values[1] - values[0]))
                return (proof := scope.holds(eq(choice, line))) and Change(line, [proof])
    return None


def in_branches(scope: Scope, term: Term) -> Change | None:
    """Each branch of a choice that stays open, knowing its condition."""
    is_compound = term.op == "ite" and any(branch.args for branch in term.args[1:])
    return scope.by_cases(term.args[0], term) if is_compound and _is_constrained(scope.context, term.args[0]) else None


def open_guards(scope: Scope, root: Term, wanted: Callable[[Term], bool]) -> Iterator[Guard]:
    """The wanted guards that are not decided, outermost first. Branches that they rule out are passed over."""

    def is_wanted(condition: Term) -> bool:
        is_outside = not condition.loose and _INNER not in condition.free
        return is_outside and wanted(condition) and _is_constrained(scope.context, condition)

    waiting, seen = [root], set[Term]()
    while waiting:
        if (term := waiting.pop()) in seen:
            continue
        seen.add(term)
        conditions = [] if term.loose else [branch.condition for branch in _branches(scope.context, term)]
        holding = [is_wanted(condition) and scope.holds(condition) for condition in conditions]
        if term.op == "ite" and any(holding):
            waiting.append(term.args[1 if holding[0] else 2])
            continue
        if term.op in KINKS and conditions and is_wanted(conditions[0]) and not any(holding):
            yield conditions[0], conditions[1]
        elif term.op not in KINKS and not any(holding):
            comparisons = dict.fromkeys(comparison_in(leaf) for condition in conditions for leaf in leaves(condition))
            pairs = ((c, not_(c)) for c in comparisons if c and is_wanted(c))
            yield from (guard for guard in pairs if not any(map(scope.holds, guard)))
        waiting += reversed([*term.args[:2], term.args[2](_INNER)] if term.op in FOLDS else operands(term))
