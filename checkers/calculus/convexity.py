"""Convexity by its definition, with the same one for each function that the term calls."""

from contextlib import suppress

from lemmacheck.checkers.calculus.abstraction import by_arithmetic, congruences
from lemmacheck.checkers.calculus.instances import properties
from lemmacheck.checkers.calculus.spelling import has_chords
from lemmacheck.checkers.engine.context import Context
from lemmacheck.checkers.engine.notions import calls, next_quantifier
from lemmacheck.checkers.engine.proofs import Stuck, required
from lemmacheck.claims.core.terms import Term, disjuncts, not_, substitute


def convex(context: Context, labelled: Term) -> None:
    _, region, f = labelled.args
    x, y, t, claim, guards = context.point(region), context.point(region), context.variable(), labelled, list[Term]()
    for name in (names := [*x, *y, t]):
        universal = required(next_quantifier(claim))
        *more, claim = disjuncts(universal.args[0](name))
        guards += map(not_, more)
    inside, chords = context.assuming(*guards), []
    for known, point in (found for call in calls(f(*x)) for found in properties(inside, call, "convex", "concave")):
        other = (substitute(part, dict(zip(x, y, strict=True))) for part in point)
        chords.append(chord := inside.specialise(known, *point, *other, t))
        with suppress(Stuck):
            chords[-1] = inside.detach(chord)
    for universal in filter(has_chords, inside.about("forall")):
        with suppress(Stuck):
            chords.append(inside.specialise(universal, *names))
    if any(chord.op == "or" for chord in chords):
        chords += congruences(inside, [claim])
    by_arithmetic(inside, claim, chords)
    context.generalise(labelled, names, inside.theorem(claim))
