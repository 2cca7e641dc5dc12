"""The bounds by which a comparison of powers is divided: hypotheses, and guesses that are proved if they serve."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from typing import Final

from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.engine.matching import Assignment
from lemmacheck.checkers.engine.proofs import Proof
from lemmacheck.checkers.engine.schemes import Scheme, of_hypothesis
from lemmacheck.checkers.engine.shapes import COMPARISONS, closed_parts, gap, is_real_power, replaced
from lemmacheck.checkers.kernel.normal import normal, polynomial, root_degree
from lemmacheck.checkers.rules.powers.bases import TRANSPARENT, Bases, factors_of, needs_laws, parts, routinely, spread
from lemmacheck.checkers.symbolic.factoring import factors
from lemmacheck.claims.core.signature import INT, REAL, fits
from lemmacheck.claims.core.terms import ONE, Term, add, and_, eq, implies, le, log, lt, mul, num, substitute

_MAX_HYPOTHESES: Final = 40
_MAX_FACTORED: Final = 8


def _rounded_up(part: Term) -> Term | None:
    """x, where the negative of the part is ceil(x)."""
    inner = part.args[0] if part.op == "floor" else part
    return inner.args[1] if inner is not part and inner.op == "mul" and inner.args[:-1] == (num(-1),) else None


def _definitions(part: Term) -> Iterator[Term]:
    """What an opaque part is close to, and what a base factors into."""
    if x := _rounded_up(part):
        yield from (le(x, -part), le(-part, 2 * x), lt(-part, x + 1))
    elif part.op == "floor":
        yield from (le(part, x := part.args[0]), le(x / 2, part), lt(x - 1, part))
    elif part.op in ("max", "min"):
        yield from (le(arg, part) if part.op == "max" else le(part, arg) for arg in part.args)
        yield from [le(part, add(*part.args))] if part.op == "max" else ()
    for base in factors_of(part.args[0]) if needs_laws(part) else ():
        for inner in parts(base) if base.op == "add" else ():
            if x := _rounded_up(inner):
                yield from (le(x, base), le(base, replaced(base, {-inner: num(2)}) * x))
        if base.op == "add" and 1 < len(polynomial(base)) <= _MAX_FACTORED:
            product = factors(base)
            if product.constant > 0 and [product.constant, *product.powers.values()] != [1, 1]:
                yield eq(log(base), log(product.term()))


def said_of(goal: Goal, entry: Term) -> Iterator[tuple[Scheme, Assignment]]:
    """The hypotheses about all the entries of an array, at one of them."""
    for scheme in (s for h in goal.hypotheses if entry.op == "apply" for s in of_hypothesis(h) if s.unknowns):
        patterns = (part for part in closed_parts(scheme.conclusion) if part.args[:1] == entry.args[:1])
        yield from ((scheme, values) for pattern in patterns for values in scheme.matching(pattern, entry, None))


def _related(goal: Goal, claim: Term) -> list[Term]:
    """The hypotheses and definitions that the claim's opaque parts lead to."""
    waiting = [h for h in map(spread, goal.hypotheses) if h.op in COMPARISONS]
    waiting = [le(h.args[0] + 1, h.args[1]) if h.op == "lt" and add(*h.args).sort == INT else h for h in waiting]
    found, seen = [claim], set[Term]()
    for formula in found:
        new = [part for part in parts(formula) if part not in seen]
        seen.update(new)
        opaque = {part for part in new if part.op not in TRANSPARENT}
        met = [h for h in waiting if not opaque.isdisjoint(parts(h))] if len(found) < _MAX_HYPOTHESES else []
        waiting = [h for h in waiting if h not in met]
        said = [substitute(s.conclusion, v) for part in new if formula is claim for s, v in said_of(goal, part)]
        found += [*met, *map(spread, said), *(bound for part in new for bound in _definitions(part))]
    return [formula for formula in found[1:] if formula.op in COMPARISONS]


class Guesses:
    """Bounds in exponential form. Each has a skeleton, whose meaning is to be proved."""

    def __init__(self, goal: Goal, claim: Term) -> None:
        self._goal, related = goal, _related(goal, claim)
        self.bases = bases = Bases(goal, claim, related)
        self._claim = claim
        #: A chain of hypotheses may lead to one of these.
        self._products = [h.args[k] for h in related for k in (0, 1) if any(map(is_real_power, parts(h.args[k])))]
        self._skeletons: dict[Term, Term] = {}
        self._proofs: dict[Term, Proof | None] = {}
        self._guessed: set[Term] = set()
        self.is_likely = cache(lambda bound: goal.is_likely(bases.value(bound)))
        compound = {z: base for z in bases.positive if (base := bases.meaning(z)).op in TRANSPARENT}
        for skeleton in (*map(bases.skeleton, related), *(eq(z, bases.spelt_out(b)) for z, b in compound.items())):
            self._add(skeleton)

    @property
    def budget(self) -> Budget:
        return self._goal.budget

    def _add(self, skeleton: Term) -> None:
        if (bound := self.bases.exponential(skeleton)).op in COMPARISONS and not gap(bound).is_constant:
            self._skeletons.setdefault(bound, skeleton)

    def on(self, atom: Term) -> list[Term]:
        bases = self.bases
        name = atom.args[0] if atom.op == "exp" and atom.args[0] in bases.positive else atom
        if name in self._guessed:
            return list(self._skeletons)
        self._guessed.add(name)
        if name in bases.positive:
            self._add(le(1 + log(name), name))
            for other in self._near_base(bases.meaning(name)):
                self._add(le(bases.skeleton(other), name))
                self._add(le(name, bases.skeleton(other)))
        elif atom.op != "exp" and atom.free.isdisjoint(bases.positive):
            for bound in self._of_opaque(atom, bases.meaning(atom)):
                self._add(bound)
        return list(self._skeletons)

    def _near_base(self, base: Term) -> list[Term]:
        """Its least and greatest values, 1, the claim's other bases, and a multiple of those that it is made of."""
        written = (part.args[0] for part in parts(self._claim) if needs_laws(part))
        others = [term for whole in written for term in (factors_of(whole) if whole.free else [whole])]
        others = [other for other in dict.fromkeys(others) if normal(other) is not normal(base)]
        low, high = (self._at_corner(base, side) for side in (1, -1))
        inner = mul(*(other for other in others if other.free and other.free <= base.free))
        multiples = [low / least * inner] if low > 0 and (least := self._at_corner(inner, 1)) > 0 else []
        return [*(num(end) for end in (low, high) if end > 0), ONE, *others, *multiples, *self._products]

    def _at_corner(self, term: Term, side: int) -> Fraction:
        """With the variables at their bounds on one side, and what still varies left out."""
        pairs = (h.args[::side] for h in self._goal.hypotheses if h.op in ("le", "lt"))
        ends = {x: end for end, x in pairs if x.op == "var" and end.op == "num" and fits(end.sort, x.sort)}
        return polynomial(substitute(term, ends)).constant

    def _of_opaque(self, atom: Term, meaning: Term) -> Iterator[Term]:
        """Its sign, 1, and the variables that a hypothesis relates to its own."""
        if meaning.op == "var":
            return
        if degree := root_degree(atom):
            yield eq(atom**degree, atom.args[0])
        nearby = frozenset[Term]().union(*(h.free for h in self._goal.hypotheses if _has_arrays(h.free & meaning.free)))
        limits = [part for part in parts(self._claim) if part in nearby - meaning.free and part.sort == REAL]
        yield from (le(0, atom), lt(0, atom), le(1, atom))
        yield from (le(atom, self.bases.skeleton(limit)) for limit in (*limits, ONE))

    def holds(self, bound: Term) -> bool:
        if bound in self._skeletons and bound not in self._proofs:
            meaning = self.bases.meaning(self._skeletons[bound])
            self._proofs[bound] = routinely(self._goal, meaning)
        return bool(self._proofs.get(bound))

    def undone(self, skeleton: Term, used: list[Term], reasons: list[Proof]) -> list[Proof]:
        """What gives the meaning of a skeleton, where the reasons give its exponential form from the bounds."""
        premises = and_(*(self._skeletons[bound] for bound in used))
        proofs = filter(None, map(self._proofs.get, used))
        return [*self.bases.undone(implies(premises, skeleton), *reasons), *proofs]


def _has_arrays(variables: frozenset[Term]) -> bool:
    return any(variable.sort not in (REAL, INT) for variable in variables)
