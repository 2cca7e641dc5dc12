"""E-matching on calls: what is known of functions at all points is used at those where a claim calls them."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Final

from lemmacheck.checkers.engine import views
from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.derived import transitive
from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.engine.matching import Assignment, matches
from lemmacheck.checkers.engine.notions import kind
from lemmacheck.checkers.engine.proofs import Proof, Stuck, assumptions, later, law
from lemmacheck.checkers.engine.schemes import Scheme, of_hypothesis
from lemmacheck.checkers.engine.shapes import COMPARISONS, closed_parts
from lemmacheck.checkers.facts import available
from lemmacheck.checkers.kernel import rules
from lemmacheck.checkers.kernel.normal import normal, root_degree
from lemmacheck.checkers.spaces.abstraction import attempt, magnitude_or_call, speaks_of_points
from lemmacheck.checkers.spaces.completeness import as_bound, in_order
from lemmacheck.checkers.spaces.magnitudes import SUPREMA, bare, calls_in, magnitudes, measured_by, outermost, sides
from lemmacheck.checkers.spaces.quantifiers import Fact, nonnegativity
from lemmacheck.claims.core.signature import BOOL, INT, SEQUENCE
from lemmacheck.claims.core.signs import NONNEGATIVE, signs
from lemmacheck.claims.core.terms import (
    ONE,
    ZERO,
    Term,
    and_,
    conjuncts,
    eq,
    fresh,
    function,
    implies,
    lam,
    le,
    lt,
    make,
    mul,
    num,
    rebuild,
    sqrt,
    substitute,
    subterms,
)

_ROUNDS: Final = 2
_MAX_INSTANCES: Final = 14
_ORIGIN: Final = function([INT], lambda _: ZERO)
_LENGTH: Final = "length_by_entries"


def _closed_calls(*terms: Term) -> list[Term]:
    return list(dict.fromkeys(call for term in terms for call in calls_in(term) if not call.loose))


def _schemes(context: Context, claim: Term) -> list[Scheme]:
    said = (scheme for h in context.hypotheses if speaks_of_points(h) for scheme in of_hypothesis(h))
    ground = [s for s in said if s.conclusion.op in COMPARISONS and any(x.sort != INT for x in s.unknowns)]
    finite = [measured_by(h) for h in context.hypotheses if kind(h) == "bounded above"]
    suprema = {bare(s): s for s in reversed(magnitudes(claim, *context.hypotheses, *finite, kinds=SUPREMA))}
    return [*map(as_bound, reversed(suprema.values())), *ground]


def _unpadded(call: Term) -> Term:
    """The zeros around a vector do not show if it is 0 itself."""
    is_padded = (arg.sort == SEQUENCE and arg.op == "lam" and arg.args[0].op == "ite" for arg in call.args)
    return rebuild(
        call, (make("lam", a.args[0].args[1], data=INT) if p else a for a, p in zip(call.args, is_padded, strict=True))
    )


def _assignments(
    scheme: Scheme, patterns: Sequence[Term], targets: Sequence[Term], found: Assignment
) -> Iterator[Assignment]:
    if scheme.unknowns <= found.keys():
        yield found
    elif patterns:
        for target in targets if patterns[0].free & scheme.unknowns - found.keys() else ():
            pattern = _unpadded(patterns[0]) if _ORIGIN in target.args else patterns[0]
            for more in islice(matches(pattern, target, scheme.unknowns, found), 1):
                yield from _assignments(scheme, patterns[1:], targets, more)
        yield from _assignments(scheme, patterns[1:], targets, found)


def _at_point(scheme: Scheme, point: Sequence[Term]) -> Iterator[Assignment]:
    """A formula that is written out has no calls to go by."""
    unknowns = in_order(scheme)
    if point and [unknown.sort for unknown in unknowns] == [x.sort for x in point]:
        yield dict(zip(unknowns, point, strict=True))


def _met(context: Context, condition: Term) -> Proof | None:
    if not Goal(context, condition).is_likely():
        return None
    return context.kept((_met, condition, context.budget.effort), lambda: attempt(context, condition, share=0.6))


def instance(context: Context, scheme: Scheme, values: Assignment, anywhere: bool = False) -> Fact | None:
    """The point must be in the domain, unless `anywhere` will do. Other conditions may stay."""
    proofs, left = list[Proof](scheme.instance(values)), []
    for condition in (c for c in conjuncts(scheme.condition(values)) if c not in context.assumed):
        is_opaque = outermost(condition) or any(call.sort == BOOL for call in calls_in(condition))
        if proof := not is_opaque and _met(context, condition):
            proofs.append(proof)
        elif condition.op == "forall" and not is_opaque and not anywhere:
            return None
        else:
            left.append(condition)
    formula = implies(and_(*left), substitute(scheme.conclusion, values))
    return Fact(formula, context.follows(formula, *proofs))


def instances(context: Context, claim: Term, point: Sequence[Term] = (), anywhere: bool = False) -> list[Fact]:
    """At the calls in the claim, and then at those that these bring in."""
    found: dict[Term, Fact | None] = {}
    schemes, targets = _schemes(context, claim), _closed_calls(claim)
    for _ in range(_ROUNDS):
        for scheme in schemes:
            matched = list(islice(_assignments(scheme, _closed_calls(scheme.conclusion), targets, {}), 9))
            for values in matched or _at_point(scheme, () if calls_in(scheme.conclusion) else point):
                conclusion = substitute(scheme.conclusion, values)
                is_idle = not conclusion.args or normal(conclusion.args[0]) is ZERO is not scheme.conclusion.args[0]
                if not is_idle and normal(conclusion) not in found and len(found) < _MAX_INSTANCES:
                    found[normal(conclusion)] = instance(context, scheme, values, anywhere)
        targets = _closed_calls(claim, *(fact.formula for fact in found.values() if fact))
    return [_relaxed(context, fact, claim) for fact in found.values() if fact]


def _relaxed(context: Context, fact: Fact, claim: Term) -> Fact:
    """An assumed bound takes the place of a supremum that the claim does not mention."""
    if fact.formula.op == "le" and (top := fact.formula.args[1]) in magnitudes(top) and top not in outermost(claim):
        for known in (h for h in context.hypotheses if h.op in ("le", "lt") and h.args[0] is top):
            formula = make(known.op, low := fact.formula.args[0], known.args[1])
            return Fact(formula, context.follows(formula, fact.proof, later(transitive, known.op, low, *known.args)))
    return fact


def _is_length(term: Term) -> bool:
    return root_degree(term) == 2 and term.args[0].op in ("sum", "add") and signs(term.args[0]) == NONNEGATIVE


def numbers(term: Term) -> Term | None:
    """Also the lengths of vectors, after which most estimates are about numbers alone."""
    return term if _is_length(term) and not term.loose else magnitude_or_call(term)


def _root_of_size(length: Term) -> Term:
    return sqrt(squares.args[1] if (squares := length.args[0]).op == "sum" else num(len(squares.args)))


def entry_bound(length: Term, bound: Term) -> Term | None:
    """The c of a bound that is written as sqrt(n) c."""
    if _root_of_size(length) not in (factors := list(views.factors(bound))):
        return None
    factors.remove(_root_of_size(length))
    return mul(*factors)


def by_entries(context: Context, length: Term, c: Term) -> Fact | None:
    """A vector whose entries are at most c is no longer than sqrt(n) c."""
    bound, squares = le(length, _root_of_size(length) * c), length.args[0]
    if squares.op != "sum":
        return (proof := _met(context, bound)) and Fact(bound, proof)
    square = squares.args[2](i := fresh(INT))
    if squares.args[0] is not ONE or square.op != "pow" or square.args[1] is not num(2) or not available(_LENGTH):
        return None
    values = {"n": squares.args[1], "x": lam([i], square.args[0]), "c": c}
    proof = _met(context, and_(*assumptions(_LENGTH, **values)))
    return proof and Fact(bound, context.follows(bound, proof, law(_LENGTH, *values.values())))


def _diameters(context: Context, formulas: Sequence[Term]) -> Iterator[Fact]:
    """Bounds on distances: those that the claim suggests, or else the diagonal of the box."""
    products = [part for part in closed_parts(formulas[0]) if part.op == "mul"]
    for distance in (part for part in closed_parts(*formulas) if _is_length(part) and not calls_in(part)):
        boxes = filter(None, (sides(and_(*context.hypotheses), x) for x in sorted(distance.free, key=hash)))
        guesses = [*(entry_bound(distance, part) for part in products), *(high - low for low, high in islice(boxes, 1))]
        for fact in islice(filter(None, (by_entries(context, distance, c) for c in guesses if c)), 1):
            yield fact
            yield from _raised(context, distance, fact, formulas)


def _raised(context: Context, distance: Term, bound: Fact, formulas: Sequence[Term]) -> Iterator[Fact]:
    """The bound on each power of the distance, if the claim has no more use for the distance itself."""
    top, powers = bound.formula.args[1], (p for p in closed_parts(*formulas) if p.op == "pow" and p.args[0] is distance)
    for exponent in (power.args[1] for power in powers if distance not in subterms(formulas[0])):
        if positive := _met(context, and_(lt(0, exponent), le(0, exponent))):
            claim = le(distance**exponent, top**exponent)
            premises = bound.proof, positive, nonnegativity(distance), law("power_monotone", distance, top, exponent)
            yield Fact(claim, context.follows(claim, *premises))
        if positive and root_degree(top) and (is_size := _met(context, le(0, top.args[0]))):
            claim = eq(top**exponent, top.args[0] ** (top.args[1] * exponent))
            yield Fact(claim, context.follows(claim, positive, is_size, law("power_of_power", *top.args, exponent)))


def prove(
    context: Context, claim: Term, point: Sequence[Term] = (), given: Sequence[Fact] = (), share: float = 0.9
) -> Fact:
    """From instances alone, with the calls hidden; and failing that, with all that is known."""
    if any(calls_in(fact.formula) for fact in given) and (proof := attempt(context, claim, given, numbers, 0.3)):
        return Fact(claim, proof)
    facts = [*given, *instances(context, claim, point)]
    proof = None
    if len(facts) > len(given):
        formulas = [claim, *(fact.formula for fact in facts)]
        lengths = [part for part in closed_parts(*formulas) if _is_length(part)]
        positive = [Fact(le(0, length), later(rules.sign, length)) for length in lengths]
        proof = attempt(context, claim, [*facts, *positive], numbers, 0.4)
        if not proof and (diameters := list(_diameters(context, formulas))):
            proof = attempt(context, claim, [*facts, *positive, *diameters], numbers, 0.5)
        if not proof and lengths:
            proof = attempt(context, claim, facts, magnitude_or_call, 0.5)
    if proof := proof or attempt(context, claim, facts, share=share):
        return Fact(claim, proof)
    raise Stuck("the inequality at a point is not proved")
