"""Softmax as papers use it: by its logarithm, with its denominator cleared, or as weights with known properties."""

from collections.abc import Iterator
from functools import cache
from typing import Final

from lemmacheck.checkers import facts
from lemmacheck.checkers.engine import views
from lemmacheck.checkers.engine.derived import combined, rewriting, scaled_order, transitive
from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.index import is_upper_bound, tagged
from lemmacheck.checkers.engine.matching import matches
from lemmacheck.checkers.engine.proofs import Proof, assumptions, conclusions, instance, known, later
from lemmacheck.checkers.engine.registry import rule
from lemmacheck.checkers.engine.schemes import Scheme, of_theorem
from lemmacheck.checkers.engine.shapes import COMPARISONS, is_reciprocal, variables
from lemmacheck.checkers.kernel import rules
from lemmacheck.checkers.kernel.normal import polynomial
from lemmacheck.checkers.rules.backward_chaining import through_upper_bound
from lemmacheck.checkers.rules.conditions import is_norm_bound
from lemmacheck.checkers.rules.congruence import Change, Replacement
from lemmacheck.checkers.rules.estimation.bounds import schemes_of
from lemmacheck.checkers.rules.saturation import triggers
from lemmacheck.checkers.rules.saturation.ground import Ground
from lemmacheck.claims.core.signature import INT, SEQUENCE
from lemmacheck.claims.core.terms import (
    ONE,
    Term,
    and_,
    between,
    disjuncts,
    eq,
    exp,
    fresh,
    le,
    log,
    lt,
    make,
    mul,
    named,
    ne,
    rebuild,
    substitute,
    subterms,
)

_BASICS: Final = "log_of_softmax"
_MAX_VECTORS: Final = 3
_MAX_INSTANCES: Final = 8


def _is_entry(term: Term) -> bool:
    return term.op == "named" and term.data == "softmax"


@cache
def _entries(formula: Term) -> tuple[Term, ...]:
    return tuple(filter(_is_entry, subterms(formula))) if facts.available(_BASICS) else ()


def _scores(total: Term) -> Term | None:
    is_partition = total.op == "sum" and total.args[0] is ONE and total.args[2].args[0].op == "exp"
    return make("lam", total.args[2].args[0].args[0], data=INT) if is_partition else None


def _is_spelt_out(term: Term) -> bool:
    """Whether it takes the logarithm of a sum of exponentials, or has one as a denominator."""
    if term.op == "log":
        return any(map(_scores, views.factors(term.args[0])))
    return term.op == "mul" and any(is_reciprocal(arg) and _scores(arg.args[0]) for arg in term.args)


def _labelled(goal: Goal, term: Term) -> Change | None:
    parts = list(views.factors(term.args[0] if term.op == "log" else term))
    for part in parts:
        total = part.args[0] if is_reciprocal(part) and term.op == "mul" else part
        if not (scores := _scores(total)) or (total is part) != (term.op == "log"):
            continue
        n, rest = total.args[1], [other for other in parts if other is not part]
        if term.op == "log":
            label, scale = named("logsumexp", log(total), n, scores), mul(*rest)
            proof = goal.holds(and_(lt(0, total), lt(0, scale)))
            return proof and Change(label + log(scale), [proof, instance("log_of_product", x=total, y=scale)])
        for numerator in rest:
            for values in matches(exp(scores(i := fresh(INT))), numerator, frozenset([i]), {}):
                entry = named("softmax", exp(scores(values.get(i, ONE))) / total, n, scores, values.get(i, ONE))
                return Change(mul(entry, *(other for other in rest if other is not numerator)))
    return None


@cache
def _has_spelt_out(term: Term) -> bool:
    return _is_spelt_out(term) or (term.op != "named" and any(map(_has_spelt_out, term.args)))


@rule(12.4, on=["le", "lt"], when=lambda goal: _has_spelt_out(goal.claim), nests="never", is_logic=True, share=0.5)
def labelling(goal: Goal) -> Iterator[Step]:
    """Recognises softmax and log-sum-exp where they are written out, so that the facts about them apply."""
    if not _entries(goal.claim) and (change := Replacement(_is_spelt_out, _labelled).within(goal, goal.claim)):
        yield Step([goal.showing(change.result)], change.reasons)


def _is_logarithm(term: Term) -> bool:
    return term.op == "log" and _is_entry(term.args[0])


def _shifted_score(goal: Goal, logarithm: Term) -> Change | None:
    _, n, scores, i = logarithm.args[0].args
    if not (inside := goal.holds(and_(le(1, n), between(1, i, n)))):
        return None
    *_, law = conclusions(_BASICS, n=n, x=scores)
    equation = disjuncts(law.args[0](i))[-1]
    return Change(equation.args[1], [inside, instance(_BASICS, n=n, x=scores), later(rules.instance, law, i)])


@rule(12.5, on=COMPARISONS, when=lambda goal: _entries(goal.claim), nests="never", is_logic=True, share=0.6)
def log_softmax(goal: Goal) -> Iterator[Step]:
    if change := Replacement(_is_logarithm, _shifted_score).within(goal, goal.claim):
        yield Step([goal.showing(change.result)], change.reasons)


def _is_one_side(goal: Goal) -> bool:
    return sum(map(_is_entry, goal.claim.args)) == len(_entries(goal.claim)) == 1


@rule(9.2, on=["le"], when=lambda goal: _is_entry(goal.claim.args[0]) and _is_one_side(goal), tries=1, seconds=0.4)
def by_a_gap(goal: Goal) -> Iterator[Step]:
    """A weight is at most the exponential of its score's gap to any other."""
    entry, large = goal.claim.args
    _, n, scores, i = entry.args
    for k in (k for k in variables(large) if k.sort == INT and k is not i and le(k, n) in goal.context.assumed):
        values, bound = {"n": n, "x": scores, "i": i, "k": k}, exp(scores(i) - scores(k))
        goals = [goal.side(and_(*assumptions("softmax_below_gap", **values))), goal.showing(le(bound, large))]
        yield Step(goals, [*known("softmax_below_gap", **values), later(transitive, "le", entry, bound, large)])


@rule(14.5, on=["le"], when=_is_one_side, share=0.4)
def one_weight(goal: Goal) -> Iterator[Step]:
    """A bound on one entry is a bound on the sum of exponentials."""
    (entry,), (small, large) = _entries(goal.claim), goal.claim.args
    numerator, inverse = entry.args[0].args if entry.args[0].op == "mul" else (1, entry.args[0])
    total, other = inverse.args[0], large if entry is small else small
    cleared = le(numerator, other * total) if entry is small else le(other * total, numerator)
    if cleared.op == "le" and total.op == "sum":
        cancelling = later(combined, other * total * inverse, other, {eq(1, total * inverse): polynomial(-other)})
        scaled = le(*(inverse * side for side in cleared.args))
        laws = [instance("reciprocal", x=total), cancelling, *scaled_order(inverse, *cleared.args)]
        laws.append(rewriting(scaled, inverse * (other * total), other))
        yield Step([goal.side(and_(ne(total, 0), le(0, inverse))), goal.showing(cleared)], laws)


def _laws() -> Iterator[Scheme]:
    schemes = (scheme for fact in tagged("trigger") for scheme in of_theorem(fact))
    return (scheme for scheme in schemes if _entries(scheme.conclusion) and not scheme.quantifiers)


@rule(3.75, on=["le"], when=lambda goal: _entries(goal.claim.args[0]), tries=2, nests="never", is_logic=True, share=0.5)
def by_softmax_bound(goal: Goal) -> Iterator[Step]:
    """Where a fact bounds the small side as a whole, before any rule takes that apart."""
    for scheme in (scheme for scheme in _laws() if scheme.conclusion.op == "le" and is_upper_bound(scheme)):
        yield from through_upper_bound(goal, scheme, 1)


def _has_two_lengths(goal: Goal) -> bool:
    inner = subterms(goal.claim.args[0].args[0].args[2]) if is_norm_bound(goal) else ()
    return "largest" in goal.operators and len({part.args[:2] for part in inner if part.op == "sum"}) == 2


@rule(3.7, on=["le"], when=_has_two_lengths, tries=1, nests="never", share=0.7)
def truncated_rows(goal: Goal) -> Iterator[Step]:
    """The weights are compared where both sums have them, as when attention drops some keys."""
    for scheme in schemes_of("truncated_combination"):
        yield from through_upper_bound(goal, scheme, 2)


def _with_names(formula: Term, names: dict[tuple[Term, ...], Term]) -> Term:
    @cache
    def visit(term: Term) -> Term:
        if _is_entry(term) and term.args[1:3] in names:
            return names[term.args[1:3]](visit(term.args[3]))
        return rebuild(term, map(visit, term.args)) if _entries(term) else term

    return visit(formula)


def _is_summed(goal: Goal) -> bool:
    return any(entry.loose for entry in _entries(goal.claim))


@rule(14.55, on=["le", "lt"], when=_is_summed, nests="never", share=0.4)
def as_weights(goal: Goal) -> Iterator[Step]:
    """Forgets the exponentials, and keeps the instances of the facts about softmax whose terms are in sight."""
    vectors = dict.fromkeys(entry.args[1:3] for entry in _entries(goal.claim))
    if len(vectors) > _MAX_VECTORS or any(part.loose for vector in vectors for part in vector):
        return
    known, reasons, names, values = list[Term](), list[Proof](), dict[tuple[Term, ...], Term](), dict[Term, Term]()
    for n, scores in vectors:
        positive, mass, _ = conclusions(_BASICS, n=n, x=scores)
        names[n, scores] = name = goal.variable(SEQUENCE, *names.values())
        values[name] = mass.args[0].args[2]
        known += [positive, mass]
        reasons.append(instance(_BASICS, n=n, x=scores))
    ground, found = Ground(goal), dict[Term, list[Proof]]()
    for scheme in _laws():
        for match in triggers.assignments(ground, scheme, strict=True):
            conclusion = substitute(scheme.conclusion, match)
            if len(found) < _MAX_INSTANCES and (met := goal.holds(scheme.condition(match))):
                found[conclusion] = [met, *scheme.instance(match)]
    general = goal.assuming(*known, *found).mapped(lambda formula: _with_names(formula, names))
    sizes = goal.side(and_(*(le(1, n) for n, _ in vectors)))
    if general.is_likely():
        yield Step([sizes, general.at(values)], [*reasons, *(reason for own in found.values() for reason in own)])
