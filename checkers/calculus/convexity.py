"""Convexity and monotonicity: the definition, with the same one for each function that the term calls."""

from contextlib import suppress

from lemmacheck.checkers.calculus.abstraction import by_arithmetic, congruences, first_of
from lemmacheck.checkers.calculus.instances import properties
from lemmacheck.checkers.calculus.sizes import halves
from lemmacheck.checkers.calculus.spelling import has_chords
from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.notions import calls, is_concrete, next_quantifier
from lemmacheck.checkers.engine.proofs import Stuck
from lemmacheck.claims.core.terms import Term, disjuncts, le, not_, substitute


class _Chord:
    """Two points of a set, and a weighted mean of them."""

    def __init__(self, outer: Context, labelled: Term) -> None:
        self.x, self.y, self.t = outer.point(labelled.args[1]), outer.point(labelled.args[1]), outer.variable()
        self.names, self.claim, guards = [*self.x, *self.y, self.t], labelled, list[Term]()
        for name in self.names:
            if (universal := next_quantifier(self.claim)) is None:
                raise Stuck
            *more, self.claim = disjuncts(universal.args[0](name))
            guards += map(not_, more)
        self.context = outer.assuming(*guards)

    def ends(self, term: Term) -> tuple[Term, Term]:
        return term, substitute(term, dict(zip(self.x, self.y, strict=True)))

    def mean(self, first: Term, second: Term) -> Term:
        return self.t * first + (1 - self.t) * second

    def middle(self, term: Term) -> Term:
        return substitute(term, {x: self.mean(x, y) for x, y in zip(self.x, self.y, strict=True)})

    def below(self, term: Term) -> Term:
        return le(self.middle(term), self.mean(*self.ends(term)))

    def instances(self, term: Term) -> list[Term]:
        """The chord of each convex or concave function, between the points at which the term calls it."""
        found = []
        for call in calls(term):
            for known, point in properties(self.context, call, "convex", "concave"):
                first, second = zip(*map(self.ends, point), strict=True)
                found.append(chord := self.context.specialise(known, *first, *second, self.t))
                with suppress(Stuck):
                    found[-1] = self.context.detach(chord)
        for universal in filter(has_chords, self.context.about("forall")):
            with suppress(Stuck):
                found.append(self.context.specialise(universal, *self.names))
        return found

    def prove(self, term: Term) -> None:
        """That the term is convex: by its parts if they are, and else all at once."""
        if not self.context.has(self.below(term)):
            first_of(self.context, self.below(term), lambda *_: self._by_parts(term), lambda *_: self._at_once(term))

    def _by_parts(self, term: Term) -> None:
        moving = frozenset(self.x)
        if is_concrete(term, moving):
            raise Stuck
        if term.op in ("add", "max"):
            for part in term.args:
                self.prove(part)
            by_arithmetic(self.context, self.below(term), [self.below(part) for part in term.args])
        elif (factors := halves(term)) and all(factor.free & moving for factor in factors):
            for factor in factors:
                self.prove(factor)
            (a, b), (c, d), (m, n) = *map(self.ends, factors), map(self.middle, factors)
            self.context.apply("chord_of_product", a=a, b=b, c=c, d=d, m=m, n=n, t=self.t)
        elif term.op == "exp":
            self.prove(inner := term.args[0])
            (a, b), m = self.ends(inner), self.middle(inner)
            self.context.apply("chord_of_exp", a=a, b=b, m=m, t=self.t)
        else:
            raise Stuck

    def _at_once(self, term: Term) -> None:
        claim, chords = self.below(term), self.instances(term)
        if any(chord.op == "or" for chord in chords):
            chords += congruences(self.context, [claim])
        by_arithmetic(self.context, claim, chords)


def convex(context: Context, labelled: Term) -> None:
    chord = _Chord(context, labelled)
    term = labelled.args[2](*chord.x)
    chord.prove(term if labelled.data == "convex" else -term)
    context.generalise(labelled, chord.names, chord.context.theorem(chord.claim))
