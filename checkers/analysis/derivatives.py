"""Derivatives at the points where calculus gives none: at kinks and at the ends of a domain."""

from lemmacheck.checkers.analysis import limits
from lemmacheck.checkers.analysis.continuity import accumulation
from lemmacheck.checkers.analysis.germs import T, with_germs
from lemmacheck.checkers.analysis.integrals import Valued, limit_of
from lemmacheck.checkers.analysis.limits import Way
from lemmacheck.checkers.analysis.notions import is_limit
from lemmacheck.checkers.analysis.setting import Proof, Setting, Stuck, later, specialised
from lemmacheck.checkers.analysis.zeros import breaks
from lemmacheck.checkers.kernel import library, rules
from lemmacheck.claims.terms import Term, and_, eq, fresh, lam, lt, make, not_, or_, substitute, subterms


def _definition(setting: Setting, atom: Term, slope: Term) -> tuple[Term, Proof]:
    """That the difference quotient tends to the slope, and the proof that this says what the derivative is."""
    region, f, c = atom.args
    values = {"D": region, "f": f, "c": c, "d": slope, "y": c}
    statement = library.statement("derivative_as_limit")
    limit = next(part for part in subterms(statement.conclusion) if is_limit(part) and not part.loose)
    limit = substitute(limit, {statement.givens[name].variables[0]: value for name, value in values.items()})
    premises = setting.show(region(c), effort=0), accumulation(setting, region, c)
    return limit, setting.cite("derivative_as_limit", *premises, **values)


def value(setting: Setting, atom: Term) -> Valued:
    """The proof gives differentiability too."""
    region, f, c = atom.args
    for way in (Way(c, 1), Way(c, -1)):
        if with_germs(setting, lambda germs: germs.attempt(region(way.at(T)))):  # noqa: B023
            slope = limit_of(setting, (f(way.at(T)) - f(c)) * way.side * T)
            limit, definition = _definition(setting, atom, slope)
            claim = and_(make("differentiable", *atom.args), eq(make("deriv", *atom.args), slope))
            return Valued(slope, setting.follows(claim, definition, limits.holds(setting, limit)))
    raise Stuck


def differentiable(setting: Setting, atom: Term) -> Proof:
    """Calculus has dealt with the smooth points, so a variable point is one of a few."""
    (region, f, point), x = atom.args, fresh()
    if point.op != "var":
        return value(setting, atom).proof
    candidates = breaks(and_(region(x), lt(0, f(x))), x)
    joints = [c for c in candidates if not setting.attempt(not_(eq(point, c)))]
    premises, at = [setting.show(or_(*(eq(point, c) for c in joints)))], lam([x], make(atom.op, region, f, x))
    for c in joints:
        premises += [value(setting.assuming(eq(point, c)), at(c)).proof, later(rules.congruence, at, point, c)]
    return setting.follows(atom, *premises)


def not_differentiable(setting: Setting, atom: Term) -> Proof:
    """The difference quotient tends to no number, and so not to the derivative."""
    slope, actual = fresh(), make("deriv", *atom.args)
    fails = specialised(setting.show(not_(_definition(setting, atom, slope)[0])), [slope], [actual])
    return setting.follows(not_(atom), fails, _definition(setting, atom, actual)[1])
