"""Closure by structure: a formula is a polynomial, or piecewise linear, because its parts are."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import reduce
from itertools import chain, product
from math import comb
from typing import Final, NamedTuple

from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.matching import Assignment, matches
from lemmacheck.checkers.engine.proofs import (
    Proof,
    Stuck,
    assumptions,
    conclusions,
    for_givens,
    instance,
    later,
    specialised,
)
from lemmacheck.checkers.engine.registry import rule
from lemmacheck.checkers.engine.schemes import Scheme, of_hypotheses
from lemmacheck.checkers.engine.shapes import COMPARISONS, FOLDS
from lemmacheck.checkers.kernel import rules
from lemmacheck.checkers.kernel.evaluation import decide
from lemmacheck.checkers.kernel.normal import normal, polynomial
from lemmacheck.checkers.networks.broken_lines import Count, on_numbers, shown
from lemmacheck.checkers.networks.members import Member, members
from lemmacheck.checkers.rules.hypotheses import with_steps
from lemmacheck.claims.core.signature import INT, SEQUENCE
from lemmacheck.claims.core.terms import (
    ONE,
    TRUE,
    ZERO,
    Operand,
    Term,
    and_,
    between,
    eq,
    fresh,
    implies,
    ite,
    lam,
    le,
    make,
    maximum,
    mul,
    not_,
    num,
    substitute,
    subterms,
    var,
)
from lemmacheck.claims.lowering.values import padded, select

_NOTIONS: Final = ("polynomial_on", "piecewise_linear_on")
#: Where equally spaced points start, and how far they reach.
_STENCILS: Final = tuple(
    (Fraction(start), Fraction(width)) for start, width in ((0, 1), (-1, 2), (1, 2), ("1/7", "1/3"), (-9, 20))
)
_BASE, _EXPONENT = var("%base"), var("%exponent", INT)
_NEXT_POWER: Final = implies(le(0, _EXPONENT), eq(_BASE ** (_EXPONENT + 1), _BASE**_EXPONENT * _BASE))


class _Notion(NamedTuple):
    """One of the two properties, on a domain."""

    op: str
    dimension: Term
    domain: Term

    @property
    def has_degree(self) -> bool:
        return self.op == "polynomial_on"

    def of(self, f: Term, degree: Term) -> Term:
        return make(self.op, self.dimension, self.domain, f, *[degree] * self.has_degree)


class _Closure:
    """Gives a term in the point x a degree, which is 0 for every piecewise linear one. Its methods raise Stuck."""

    def __init__(self, context: Context, notion: _Notion, x: Term) -> None:
        self.context, self.notion, self.x = context, notion, x
        self._schemes = list(of_hypotheses(reversed(context.hypotheses)))
        self._done: dict[Term, Count] = {}

    def _assuming(self, *formulas: Term) -> "_Closure":
        return _Closure(self.context.assuming(*formulas), self.notion, self.x)

    def _says(self, term: Term, degree: Term) -> Term:
        return self.notion.of(lam([self.x], term), degree)

    def _by(self, name: str, term: Term, degree: Term, *premises: Proof, **values: Operand) -> Count:
        """By a fact, whose h is the term. Its assumptions on numbers go back to the search."""
        values = for_givens(
            name, {"d": self.notion.dimension, "D": self.notion.domain, "h": lam([self.x], term), **values}
        )
        sides = on_numbers(self.context, name, **values)
        claim = self._says(term, degree)
        return Count(degree, self.context.follows(claim, instance(name, **values), *premises, *sides))

    def _lattice(self, term: Term, *premises: Proof, **values: Operand) -> Count:
        return self._by("piecewise_linear_lattice", term, ZERO, *premises, **{"j": ONE, **values})

    def equal(
        self, term: Term, degree: Term, other: Term, found: Count, *reasons: Proof, on: Term | None = None
    ) -> Count:
        """From another term of no higher degree, which the reasons equate with it at a padded point."""
        wider, point = on or self.notion.domain, padded([self.notion.dimension], self.x)
        agrees = implies(self.notion.domain(self.x), and_(wider(self.x), eq(term, other)))
        if normal(agrees) is TRUE and normal(degree) is normal(found.number) and not on:
            return found
        at_padded = [specialised(reason, [self.x], [point]) for reason in reasons]
        each = self.context.for_all(self.x, substitute(agrees, {self.x: point}), *at_padded)
        name = "polynomial_equal" if self.notion.has_degree else "piecewise_linear_equal"
        return self._by(
            name, term, degree, found.proof, each, C=wider, f=lam([self.x], other), m=found.number, k=degree
        )

    def _at(self, term: Term, degree: Term) -> Proof:
        return self.equal(term, degree, term, self.of(term)).proof

    def of(self, term: Term) -> Count:
        self.context.budget.check()
        if term not in self._done:
            self._done[term] = (self.x in term.free and self._known(term)) or self._of_parts(term)
        return self._done[term]

    def _known(self, term: Term) -> Count | None:
        for scheme in self._schemes:
            with suppress(Stuck):
                if scheme.conclusion.op == self.notion.op:
                    return self._by_hypothesis(scheme, term)
                if scheme.conclusion.op == "eq" and term.op == "apply":
                    return self._by_equation(scheme, term)
        return None

    def _by_hypothesis(self, scheme: Scheme, term: Term) -> Count:
        """On this domain or a larger one. A single output ignores its index."""
        pattern = scheme.conclusion.args[2](self.x)
        matched = next(chain(matches(pattern, term, scheme.unknowns, {}), _reindexings(pattern, term, scheme)), None)
        values = {**{i: ONE for i in scheme.unknowns if i.sort == INT}, **(matched or {})}
        if matched is None or len(values) < len(scheme.unknowns):
            raise Stuck
        dimension, domain, _, *degree = (said := substitute(scheme.conclusion, values)).args
        if normal(dimension) is not normal(self.notion.dimension):
            raise Stuck
        met = shown(self.context, scheme.condition(values))
        found = Count(degree[0] if degree else ZERO, self.context.follows(said, met, *scheme.instance(values)))
        if normal(domain) is normal(self.notion.domain):
            return found
        inside = shown(self.context.assuming(self.notion.domain(self.x)), domain(self.x))
        return self.equal(term, found.number, term, found, inside, on=domain)

    def _by_equation(self, scheme: Scheme, call: Term) -> Count:
        """A hypothesis may give an unknown function a formula."""
        (left, right), points = scheme.conclusion.args, [x for x in scheme.unknowns if x.sort == SEQUENCE]
        if left.op != "apply" or left.args[0] is not call.args[0] or call.args[0] in right.free or len(points) != 1:
            raise Stuck
        values = next(matches(left, call, scheme.unknowns, {points[0]: padded([self.notion.dimension], self.x)}), {})
        if len(values) < len(scheme.unknowns):
            raise Stuck
        met = shown(self.context.assuming(self.notion.domain(self.x)), scheme.condition(values))
        found = self.of(formula := substitute(right, values))
        return self.equal(call, found.number, formula, found, met, *scheme.instance(values))

    def _sum(self, first: Term, second: Term) -> Count:
        f, g, counts = lam([self.x], first), lam([self.x], second), (self.of(first), self.of(second))
        if not self.notion.has_degree:
            return self._lattice(first + second, *(count.proof for count in counts), f=f, g=g, c=1)
        k = maximum(*dict.fromkeys(normal(count.number) for count in counts if count.number is not ZERO) or [ZERO])
        return self._by("polynomial_sum", first + second, k, self._at(first, k), self._at(second, k), f=f, g=g, k=k)

    def _product(self, first: Term, second: Term) -> Count:
        if self.notion.has_degree:
            (k, one), (m, other) = self.of(first), self.of(second)
            values = {"f": lam([self.x], first), "g": lam([self.x], second), "k": k, "m": m}
            return self._by("polynomial_product", first * second, k + m, one, other, **values)
        c, moving = (first, second) if self.x in second.free else (second, first)
        if self.x in c.free:
            raise Stuck
        values = {"c": c, "f": lam([self.x], moving), "g": lam([self.x], ZERO)}
        return self._lattice(c * moving, self.of(moving).proof, self.of(ZERO).proof, **values)

    def _of_parts(self, term: Term) -> Count:
        x, has_degree = self.x, self.notion.has_degree
        if x not in term.free:
            return self._by("polynomial_constant", term, ZERO, c=term) if has_degree else self._lattice(term, c=term)
        for j in (
            part.args[1] for part in subterms(term) if part.op == "apply" and part.args[0] is x and not part.loose
        ):
            if term.op in ("apply", "ite") and normal(term) is normal(padded([self.notion.dimension], x)(j)):
                return self._by("polynomial_coordinate", term, ONE, l=j) if has_degree else self._lattice(term, j=j)
        match term.op, term.args:
            case "named", (meaning, *_):
                return self.of(meaning)
            case "add", (*others, last):
                return self._sum(make("add", *others), last)
            case "mul", (*others, last):
                return self._product(mul(*others), last)
            case "ite", (condition, then, otherwise) if x not in condition.free:
                chosen = ite(condition, 1, 0)
                return self.of(chosen * then + (1 - chosen) * otherwise)
            case "pow", (base, exponent) if has_degree and exponent.sort == INT and x not in exponent.free:
                return self._power(base, exponent)
            case "sum" | "prod" | "largest", (low, high, body) if x not in (low + high).free:
                return self._fold(term.op, low, high, body)
            case "apply", (act, inner) if has_degree and x not in act.free:
                return self._composed(act, inner)
            case "abs", (operand,) if not has_degree:
                return self.of(maximum(operand, -operand))
            case "max" | "min", operands if not has_degree:
                *others, last = sorted(operands, key=lambda operand: polynomial(operand).term().digest)
                if term.op == "min":
                    return self.of(reduce(lambda a, b: -maximum(-a, -b), [*others, last]))
                f, g = maximum(*others), last
                return self._lattice(term, self.of(f).proof, self.of(g).proof, f=lam([x], f), g=lam([x], g))
        raise Stuck

    def _composed(self, act: Term, inner: Term) -> Count:
        for said in (s.conclusion for s in self._schemes if s.conclusion.op == "polynomial_on" and not s.guards):
            if said.args[0] is ONE and said.args[1](self.x) is TRUE and said.args[2](self.x) is act(self.x(1)):
                (k, proof), r = self.of(inner), said.args[3]
                return self._by(
                    "polynomial_composition",
                    act(inner),
                    r * k,
                    proof,
                    act=act,
                    C=lam([fresh()], TRUE),
                    f=lam([self.x], inner),
                    k=k,
                    r=r,
                )
        raise Stuck

    def _induction(
        self, at: Term, degree: Term, ends: tuple[Term, Term], step: Callable[[Term], tuple[Term, Proof]]
    ) -> Count:
        """`step(j)` gives the term at j + 1 from that at j, and the reason."""
        (low, high), n = ends, fresh(INT)
        j, motive = low + n, lam([n], implies(le(low + n, high), self._says(at(low + n), degree(low + n))))
        base = self._assuming(le(low, high))._at(
            normal(at(low)) if at(low).op == "pow" else _first(at(low)), degree(low)
        )
        inner = self._assuming(
            le(0, n), le(low, j), le(low, j + 1), le(j + 1, high), le(j, high), self._says(at(j), degree(j))
        )
        formula, reason = step(j)
        found = inner.equal(at(j + 1), degree(j + 1), formula, inner.of(formula), reason)
        outer = self.context.assuming(le(0, n), le(j + 1, high))
        ranges = [shown(outer, le(low, j)), shown(outer, le(j, high)), shown(outer, le(low, j + 1))]
        passes = self.context.for_all(n, implies(and_(le(0, n), motive(n)), motive(n + 1)), found.proof, *ranges)
        principle = instance("induction_from_zero", P=motive, n=high - low)
        claim = self._says(at(high), degree(high))
        return Count(
            degree(high), self.context.follows(claim, base, passes, principle, shown(self.context, le(low, high)))
        )

    def _power(self, base: Term, exponent: Term) -> Count:
        if exponent.op == "num" and exponent.data > 1:
            return self._product(base ** (exponent - 1), base)
        j, k = fresh(INT), self.of(base).number
        law = self.context.search.context().show(_NEXT_POWER)

        def step(j: Term) -> tuple[Term, Proof]:
            return base**j * base, specialised(law, [_BASE, _EXPONENT], [base, j])

        return self._induction(lam([j], base**j), lam([j], j * k), (ZERO, exponent), step)

    def _fold(self, op: str, low: Term, high: Term, body: Term) -> Count:
        """A sum is given the degree of its last term."""
        j = fresh(INT)
        each = self._assuming(between(low, j, high)).of(body(j)).number
        if op == "prod" and j in each.free:
            raise Stuck
        degree = (j - low + 1) * each if op == "prod" else substitute(each, {j: high})

        def step(j: Term) -> tuple[Term, Proof]:
            so_far, last = make(op, low, j, body), body(j + 1)
            if op == "largest":
                return maximum(so_far, last), instance("split_maximum", a=body, low=low, middle=j, high=j + 1)
            return so_far + last if op == "sum" else so_far * last, instance("last_term", a=body, low=low, high=j + 1)

        return self._induction(lam([j], make(op, low, j, body)), lam([j], degree), (low, high), step)


def _reindexings(pattern: Term, term: Term, scheme: Scheme) -> Iterator[Assignment]:
    """A long product has too many groupings to match, but may differ only in the indices at which it reads arrays."""
    unknowns, calls = sorted(scheme.unknowns, key=hash), (part for part in subterms(term) if part.op == "apply")
    places = dict.fromkeys(arg for call in calls for arg in call.args[1:] if arg.sort == INT and not arg.loose)
    if pattern.op == term.op == "mul" and len(unknowns) <= 2 and all(x.sort == INT for x in unknowns):
        guesses = (dict(zip(unknowns, own, strict=True)) for own in product(places, repeat=len(unknowns)))
        yield from (values for values in guesses if normal(substitute(pattern, values)) is normal(term))


def _first(fold: Term) -> Term:
    return fold.args[2](fold.args[0]) if fold.op in FOLDS else fold


def _of_network(goal: Goal, member: Member) -> tuple[Term, list[Proof]]:
    """That the entries of a network have the goal's property, on the whole space."""
    t, context = fresh(), goal.context
    values, reasons = {**member._replace(bound=None).sizes(), "f": member.map}, list[Proof]()
    if normal(member.depth) is ZERO:
        name = (
            "affine_network_is_polynomial" if goal.claim.op == "polynomial_on" else "affine_network_is_piecewise_linear"
        )
    elif goal.claim.op == "polynomial_on":
        x, name = fresh(SEQUENCE), "network_is_polynomial"
        values["r"], proof = _Closure(context, _Notion("polynomial_on", ONE, lam([x], TRUE)), x).of(member.act(x(1)))
        reasons.append(proof)
    else:
        name, values = "network_is_piecewise_linear", values | {"p": member.act(1), "q": member.act(-1)}
        kinked = eq(member.act(t), member.act(1) * maximum(t, ZERO) + member.act(-1) * maximum(-t, ZERO))
        reasons.append(context.for_all(t, kinked, shown(context, kinked)))
    values = for_givens(name, values)
    reasons += on_numbers(context, name, **values)
    reasons += member.without_bound() if member.bound else member.same_as_given()
    return and_(*conclusions(name, **values)), [*reasons, instance(name, **values)]


@rule(7.9, on=_NOTIONS, sooner={3.43: lambda goal: not goal.hints.lemmas}, nests="never", share=0.8)
def closure(goal: Goal) -> Iterator[Step]:
    (goal, steps), (dimension, domain, f, *wanted) = with_steps(goal), goal.claim.args
    reasons: list[Proof] = [*steps]
    for member in members(goal.hypotheses):
        with suppress(Stuck):
            formula, why = _of_network(goal, member)
            goal, reasons = goal.assuming(formula), [*reasons, *why]
    x, degree = fresh(SEQUENCE), wanted[0] if wanted else ZERO
    notion = _Notion(goal.claim.op, dimension, domain)
    found = _Closure(goal.context, notion, x).of(f(x))
    is_low = and_(le(0, found.number), le(found.number, degree), le(0, degree))
    raised = _Closure(goal.context.assuming(is_low), notion, x).equal(f(x), degree, f(x), found)
    yield Step(
        [goal.under(h for h in goal.hypotheses if h.op in COMPARISONS).showing(is_low)], [*reasons, raised.proof]
    )


def _denies_a_polynomial(goal: Goal) -> bool:
    atom = goal.claim.args[0]
    return (
        atom.op == "polynomial_on"
        and not atom.free
        and atom.args[0] is ONE
        and atom.args[3].op == "num"
        and 0 <= atom.args[3].data < 30
    )


@rule(3.43, on=["not"], when=_denies_a_polynomial)
def by_differences(goal: Goal) -> Iterator[Step]:
    """The (k + 1)-th difference of a polynomial of degree k is 0."""
    _, domain, f, k = not_(goal.claim).args
    t, j = fresh(), fresh(INT)
    C, act = (lam([t], part(lam([j], t))) for part in (domain, f))
    r = int(k.data) + 2
    weights = [num((-1) ** i * comb(r - 1, i)) for i in range(r)]
    for start, width in _STENCILS:
        points = [num(start + width * Fraction(i, r - 1)) for i in range(r)]
        values = {
            "k": k,
            "r": num(r),
            "C": C,
            "act": act,
            "c": lam([j], select(j, weights)),
            "t": lam([j], select(j, points)),
        }
        is_bent = not_(*conclusions("polynomial_annihilated", **values))
        if decide(and_(*map(C, points))) and decide(is_bent):
            checked = [part for part in assumptions("polynomial_annihilated", **values) if part.op != "polynomial_on"]
            yield Step(
                by=[later(rules.evaluation, and_(*checked, is_bent)), instance("polynomial_annihilated", **values)]
            )
