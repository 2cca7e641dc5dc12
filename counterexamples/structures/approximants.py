"""Against a claim that every member of a linear family misses a function by much: the member that misses it least."""

from collections.abc import Iterator
from fractions import Fraction

from lemmacheck.checkers.kernel.evaluation import decide
from lemmacheck.checkers.structures.alternation import approximation, best_fit
from lemmacheck.claims.core.terms import conjuncts, le, not_, num
from lemmacheck.claims.lowering.statement import Statement
from lemmacheck.counterexamples.structures.points import written


def witnesses(statement: Statement) -> Iterator[dict[str, str]]:
    for shown in conjuncts(statement.conclusion):
        problem = approximation(not_(shown))
        fit = problem and not problem.tolerance.free and best_fit(problem)
        if problem and fit and decide(le(num(Fraction(fit.error * (1 - 1e-4))), problem.tolerance)):
            for denominator in (256, 10**4, 10**8):
                values = (Fraction(c).limit_denominator(denominator) for c in fit.coefficients)
                if witness := written(statement, dict(zip(problem.family, values, strict=True))):
                    yield witness
