"""Dual norms: the supremum of a random linear form over a ball, in closed form."""

from typing import Final

from lemmacheck.checkers.engine.derived import trichotomy
from lemmacheck.checkers.engine.proofs import Proof, conclusions
from lemmacheck.checkers.engine.shapes import closed_parts
from lemmacheck.checkers.kernel import rules
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.probability.seeds import as_sum
from lemmacheck.checkers.probability.space import Space
from lemmacheck.checkers.spaces.completeness import least
from lemmacheck.claims.core.signature import INT, REAL, SEQUENCE
from lemmacheck.claims.core.terms import ONE, Term, function, lam, le, make, substitute

_BALLS: Final = ("dual_of_two_norm", "dual_of_one_norm", "dual_of_max_norm")


def dual_norm(space: Space, supremum: Term) -> tuple[Term, list[Proof]] | None:
    """Its value, with the reasons for that and for its being finite."""
    _, ball, form = supremum.args
    w, index = space.variable(supremum, sort=SEQUENCE), space.variable(supremum)
    if ball.data != SEQUENCE or ball(w).op != "le":
        return None
    if not (fold := as_sum(form(w), w, index, lambda entry: w(index) in closed_parts(entry))):
        return None
    slopes = lam([index], substitute(fold.entry, {w: function([INT], lambda _: ONE)}))
    values = {"d": fold.high, "a": slopes, "B": ball(w).args[1]}
    for name in _BALLS:
        *_, attained = conclusions(name, **values)
        inside, reaches = attained.args[0](best := make("choice", attained.args[0])).args
        if normal(inside) is normal(ball(best)):
            dot, value = reaches.args
            located = [
                least(supremum, [best], value),
                rules.congruence(function([REAL], lambda x: le(x, supremum)), dot, value),
            ]
            return value, [space.cite(name, **values), rules.choice(attained), *located, trichotomy(supremum, value)]
    return None
