"""Decides what holds for all large t, for terms built from the elementary operators, integrals and suprema."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from itertools import count
from typing import Final, Literal, NamedTuple, TypeVar

from lemmacheck.checkers.asymptotics.branches import Rewriting
from lemmacheck.checkers.asymptotics.eventually import Bounded, Late, Tail
from lemmacheck.checkers.asymptotics.expander import Expander, TooShallow, by_intervals
from lemmacheck.checkers.asymptotics.expansions import Expansion
from lemmacheck.checkers.asymptotics.values import settle
from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.notions import is_notion, notions
from lemmacheck.checkers.engine.proofs import Proof, Stuck, later, law, specialised
from lemmacheck.checkers.engine.shapes import coefficients, has_sign, replaced
from lemmacheck.checkers.kernel import rules
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.claims.core.binders import opened
from lemmacheck.claims.core.signature import INT, REAL, IllSorted
from lemmacheck.claims.core.signs import NONNEGATIVE, POSITIVE, signs
from lemmacheck.claims.core.terms import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Term,
    absolute,
    disjuncts,
    exp,
    floor,
    fresh,
    implies,
    le,
    log,
    lt,
    make,
    not_,
    rebuild,
    substitute,
    subterms,
    var,
)

#: The variable that tends to infinity.
T: Final = var("%t")
_MAX_DEPTH: Final = 4
_MAX_ASSUMED: Final = 8
Pace = Literal["fast", "power", "log"]
_Result = TypeVar("_Result")


class _Resolved(NamedTuple):
    """A term with its branches chosen and its notions evaluated, and what that rests on."""

    rewriting: Rewriting
    lates: list[Late]


class Germs:
    """Terms in `t`. Inside, t is a tower of exponentials of s, as high as the logarithms are deep."""

    def __init__(self, context: Context, depth: int) -> None:
        # An integral inside a limit has limits of its own, in which the outer s is a parameter.
        self._s = next(s for number in count() if (s := var(f"%s{number}")) not in context.variables)
        self.context, self._depth = context, depth
        self.tail, self._inner = Tail(context, T), Tail(context, self._s)
        self._expander = Expander(self._inner, normal(log(self._tower(depth, self._s))))
        self._resolved, self._late = cache(self._resolve), cache(self._prove)

    @staticmethod
    def _tower(height: int, x: Term) -> Term:
        return exp(Germs._tower(height - 1, x)) if height else x

    def _raised(self, term: Term) -> Term:
        return substitute(term, {T: self._tower(self._depth, self._s)})

    def _lowered(self, claim: Term, proof: Proof) -> Late:
        for height in reversed(range(self._depth)):
            at_height = substitute(claim, {T: self._tower(height, T)})
            proof = self.tail.cite("exponential_change_of_variable", [proof], {"P": at_height})
        return Late(claim, proof)

    def late(self, claim: Term) -> Late:
        return self.tail.late(claim) if claim is TRUE else self._lowered(claim, self._late(self._raised(claim)).proof)

    def attempt(self, claim: Term) -> Late | None:
        with suppress(Stuck):
            return self.late(claim)
        return None

    def expansion(self, term: Term) -> Expansion:
        """In the inner variable, and only to steer by."""
        return self._expander.refined(self._resolved(self._raised(term)).rewriting.term)

    def growth(self, term: Term) -> int:
        """1 if the term may be unbounded, -1 if it vanishes, and 0 between."""
        f = self.expansion(term)
        return self._expander.compare(f.scale) if f.summands or f.remainder else -1

    def _rate(self, scale: Term) -> tuple[Pace, Term]:
        """How a scale that is not zero grows: faster than any power of t, as t^rate, or as log(t)^rate."""
        fastest, leading, _ = self._expander.dominant(scale)
        dominant = self._s if fastest is None else normal(exp(fastest))
        towers = [self._tower(height, self._s) for height in reversed(range(self._depth))]
        if dominant in towers[2:]:
            raise Stuck
        return "fast" if dominant not in towers else "power" if dominant is towers[0] else "log", leading

    def decay(self, term: Term) -> tuple[Pace, Term]:
        """How the term vanishes, with a positive rate."""
        if self.growth(term) >= 0:
            raise Stuck
        if (scale := self.expansion(term).scale) is ZERO:
            return "fast", ONE
        pace, rate = self._rate(scale)

        return pace, -rate

    def accumulated(self, term: Term, unit: bool = False) -> Term:
        """A guess at the leading term of an antiderivative. With `unit`, at an increasing one of the same order."""
        f = self.expansion(term * T)
        order = _in_terms_of(normal(exp(f.scale)), self._s, self._depth)
        size = order if unit else f.summands[0].coefficient * order
        pace, rate = ("log", ZERO) if f.scale is ZERO else self._rate(f.scale)
        if pace == "fast":
            return self._expander.compare(f.scale) * order / T if unit else ZERO
        if pace == "power":
            return size / rate
        return size * log(T) * (log(log(T)) if normal(rate + 1) is ZERO else 1 / (rate + 1))

    def bound(self, term: Term) -> tuple[Term, Late, Proof]:
        """A number, that the term is eventually no larger in size, and that the number is positive."""
        rewriting, lates = self._resolved(self._raised(term))
        f = self._expander.refined(rewriting.term, lambda f: bool(f.summands) or self._expander.compare(f.scale) <= 0)
        bound, small, positive = self._inner.bound(Bounded(f.value, self._expander.size(f, ZERO).proof))
        premises = rewriting.premises(lambda value: le(absolute(value), bound))
        late = self._inner.late(le(absolute(self._raised(term)), bound), [small, *lates], premises)
        return bound, self._lowered(le(absolute(term), bound), late.proof), positive

    # In the inner variable

    def _prove(self, claim: Term) -> Late:
        if claim is TRUE or self._s not in claim.free:
            return self._inner.late(claim, [], [self.context.show(claim, effort=0)])
        if claim.op == "and":
            return self._inner.late(claim, [self._late(part) for part in claim.args])
        if claim.op == "or":
            for case in sorted(claim.args, key=lambda case: (self._s in case.free, any(notions(case)))):
                with suppress(Stuck):
                    return self._inner.late(claim, [self._late(case)])
            raise Stuck
        if claim.op == "forall":
            with suppress(Stuck):
                return self._at_edge(claim)
        atom = claim.args[0] if claim.op == "not" else claim
        if atom.op in ("le", "lt", "eq"):
            return self._comparison(claim, atom)
        if atom.op == "named" and not is_notion(atom):
            return self._inner.late(claim, [self._late(atom.args[0] if claim is atom else not_(atom.args[0]))])
        value, lates, proof = self._settled(atom, claim is atom)
        if (value is TRUE) != (claim is atom):
            raise Stuck
        return self._inner.late(claim, lates, [proof])

    def _at_edge(self, universal: Term) -> Late:
        """A comparison holds up to a bound that moves, if it holds at the bound and is tightest there."""
        x, body = opened(universal.args[0])
        *guards, claim = disjuncts(body) or [FALSE]
        if x.sort not in (REAL, INT) or claim.op not in ("le", "lt") or self._s not in claim.free:
            raise Stuck
        for edge in (side for guard in guards if guard.op in ("le", "lt") and x in guard.args for side in guard.args):
            if self._s in edge.free and x not in edge.free:
                with suppress(Stuck):
                    y, smooth = fresh(), extended(self.context, claim, x)
                    late = self._late(substitute(smooth, {T: edge}))
                    tightest = self.context.show(implies(substitute(smooth, {T: y}), replaced(body, {edge: y})))
                    each = self.context.assuming(late.claim).for_all(x, body, specialised(tightest, [y], [edge]))
                    return self._inner.late(universal, [late], [each])
        raise Stuck

    def _comparison(self, claim: Term, atom: Term) -> Late:
        margin = atom.args[1] - atom.args[0]
        if atom.op == "le" and signs(margin) <= NONNEGATIVE:
            return self._inner.late(claim, [], [later(rules.sign, margin), law("trichotomy", margin)])
        rewriting, lates = self._resolved(margin)
        try:
            sign, late = self._expander.sign(self._expander.refined(rewriting.term))
        except Stuck:
            simple = make(atom.op, ZERO, rewriting.term)
            simple = simple if claim is atom else not_(simple)
            if not (proof := by_intervals(simple) or self._stubborn(simple)):
                raise
            return self._inner.late(claim, lates, [proof, *rewriting.premises(lambda m: make(atom.op, ZERO, m))])
        if (sign in {"le": (0, 1), "lt": (1,), "eq": (0,)}[atom.op]) != (claim is atom):
            raise Stuck
        premises = [law("trichotomy", margin), *rewriting.premises(lambda m: has_sign(m, sign))]
        return self._inner.late(claim, [late, *lates], premises)

    def _stubborn(self, claim: Term) -> Proof | None:
        """What oscillates has no leading term, but the claim may hold everywhere."""
        moving = {part.op for part in subterms(claim) if self._s in part.free}
        oscillates = moving & {"sin", "cos", "floor"} and "sum" not in moving
        return self.context.attempt(claim) if oscillates else None

    def _resolve(self, term: Term) -> _Resolved:
        rewriting, lates = Rewriting(term), list[Late]()

        def oracle(condition: Term) -> bool:
            for truth, claim in ((True, condition), (False, not_(condition))):
                with suppress(Stuck):
                    lates.append(self._late(claim))
                    return truth
            raise Stuck

        rewriting.avoid_derivatives(self._s, oracle)
        while notion := next(notions(rewriting.term), None):
            value, assumed, proof = self._settled(notion, None)
            rewriting.replace(notion, value, proof)
            lates += assumed
        rewriting.choose_branches(self._s, oracle)
        return _Resolved(rewriting, lates)

    def _settled(self, atom: Term, hoped: bool | None) -> tuple[Term, list[Late], Proof]:
        """The value of a notion at a large s. Each sign that its method misses is decided here, and then assumed."""
        lates = [self._late(lt(1, self._tower(self._depth, self._s)))] if self._s in atom.free else []
        for _ in range(_MAX_ASSUMED):
            context = self.context.assuming(*(late.claim for late in lates))
            known = len(context.search.doubts)
            try:
                if is_notion(atom):
                    value, proof = settle(context, atom, hoped)
                else:
                    value, proof = TRUE if hoped else FALSE, context.show(atom if hoped else not_(atom))
            except Stuck:
                moving = [d for d in context.search.doubts[known:] if self._s in d.free and d.free <= atom.free]
                if not moving:
                    raise
                lates.append(self._expander.sign(self._expander.refined(moving[-1]))[1])
            else:
                return value, lates, proof
        raise Stuck


def _in_terms_of(term: Term, s: Term, depth: int) -> Term:
    """A product of exponentials in s, written with powers of t and of its logarithms."""

    @cache
    def visit(part: Term) -> Term:
        base, exponent = part.args if part.op == "pow" else (part, ONE)
        if base.op == "exp" and s in base.free:
            logarithm = T
            for height in reversed(range(depth)):
                if len(line := coefficients(base.args[0], Germs._tower(height, s)) or []) == 2:
                    return logarithm ** (line[1] * exponent)
                logarithm = log(logarithm)
        return rebuild(part, map(visit, part.args))

    return visit(term)


def with_germs(context: Context, work: Callable[[Germs], _Result]) -> _Result:
    for depth in range(1, _MAX_DEPTH + 1):
        with suppress(TooShallow):
            return work(context.kept((Germs, depth, context.budget.effort), partial(Germs, context, depth)))
    raise Stuck


def extended(context: Context, term: Term, n: Term) -> Term:
    """A term in a real t that agrees with the given one at the integers, and is as smooth as can be."""

    @cache
    def visit(part: Term) -> Term:
        if n not in part.free or part is n:
            return T if part is n else part
        if part.op != "pow" or n not in part.args[1].free or not alternates(*part.args):
            with suppress(IllSorted):
                return rebuild(part, map(visit, part.args))
        return substitute(part, {n: floor(T)})

    def alternates(base: Term, exponent: Term) -> bool:
        if exponent.sort != INT or base.loose or n in base.free or signs(base) == POSITIVE:
            return False
        return context.sign(base).value < 0

    return visit(term)
