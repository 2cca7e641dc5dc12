"""That a function is continuous or differentiable on a set."""

from lemmacheck.checkers.analysis.setting import Proof, Setting, Stuck, later, law
from lemmacheck.checkers.kernel import analysis
from lemmacheck.claims.calculus import derivative
from lemmacheck.claims.signature import REAL
from lemmacheck.claims.terms import TRUE, Term, and_, eq, fresh, function, implies, lam, make, uncurry


def continuous(setting: Setting, labelled: Term) -> Proof:
    meaning, region, f = labelled.args
    if set(sorts := uncurry(f.sort)[0]) != {REAL}:
        raise Stuck
    point = [fresh() for _ in sorts]
    proof = later(analysis.continuous_at, region, f, point)
    unbroken = setting.assuming(region(*point)).show(analysis.continuous_where(f(*point), point))
    return setting.follows(labelled, for_each(setting, meaning, point, proof, unbroken))


def for_each(setting: Setting, universal: Term, variables: list[Term], *premises: Proof) -> Proof:
    """Nested universal quantifiers, from premises that give their body at the variables."""
    if not variables or universal.op != "forall":
        return setting.follows(universal, *premises)
    body = universal.args[0](variables[0])
    return setting.for_all(variables[0], body, for_each(setting, body, variables[1:], *premises))


def has_derivative(setting: Setting, term: Term, x: Term, slope: Term) -> list[Proof]:
    """Premises which give that a term on the whole line is differentiable at x, with that derivative."""
    value, smooth = derivative(term, x)
    line, f = function([REAL], lambda _: TRUE), lam([x], term)
    premises = [later(analysis.differentiation, line, f, x), setting.show(smooth)]
    if value is not slope:
        premises += [setting.show(eq(value, slope)), law(_transitive, make("deriv", line, f, x), value, slope)]
    return premises


def _transitive(a: Term, b: Term, c: Term) -> Term:
    return implies(and_(eq(a, b), eq(b, c)), eq(a, c))
