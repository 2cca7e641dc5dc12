"""Product-to-sum formulas: a polynomial in sines and cosines becomes linear in them, which is a normal form."""

from collections.abc import Iterator
from typing import Final

from lemmacheck.checkers import facts
from lemmacheck.checkers.engine.derived import combined
from lemmacheck.checkers.engine.frames import TRADING
from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.proofs import later
from lemmacheck.checkers.engine.registry import rule
from lemmacheck.checkers.engine.shapes import COMPARISONS, gap
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.checkers.kernel.normal import multiply
from lemmacheck.checkers.kernel.polynomial import Polynomial, monomial
from lemmacheck.checkers.rules.rewriting import simplifier_of
from lemmacheck.claims.core.signature import REAL
from lemmacheck.claims.core.terms import PI, ZERO, Term, function, make

WAVES: Final = ("sin", "cos")


def phase(wave: Term) -> Term:
    """The angle of which it is the cosine."""
    return wave.args[0] if wave.op == "cos" else wave.args[0] - PI / 2


def _linearised(goal: Goal, p: Polynomial) -> tuple[Polynomial, dict[Theorem, Polynomial]]:
    """The sum of waves that p is, and the cofactor of each formula that was used."""
    used: dict[Theorem, Polynomial] = {}
    formulas: dict[tuple[Term, ...], Theorem] = {}
    while True:
        goal.budget.check()
        changes = []
        for factors, coefficient in p:
            if len(pair := tuple(atom for atom, e in factors if atom.op in WAVES for _ in range(int(e)))[:2]) == 2:
                if pair not in formulas:
                    formulas[pair] = facts.instance("product_to_sum", x=phase(pair[0]), y=phase(pair[1]))
                cofactor = Polynomial([(monomial([*factors, *((wave, -1) for wave in pair)]), coefficient)])
                used[formulas[pair]] = used.get(formulas[pair], Polynomial()) + cofactor
                changes.append(multiply(cofactor, gap(formulas[pair].formula)))
        if not changes:
            return p, used
        p = Polynomial.total([p, *changes])


def _waves(p: Polynomial) -> int:
    return sum(atom.op in WAVES for atom in p.atoms)


def _is_worth_it(goal: Goal) -> bool:
    """An inequality is rewritten only if that merges its waves, as a product of rotations does."""
    p = gap(goal.claim)
    if goal.claim.op == "eq" or not facts.available("product_to_sum"):
        return facts.available("product_to_sum")
    return _waves(p) > 3 and 2 * _waves(_linearised(goal, p)[0]) <= _waves(p)


@rule(9.4, on=COMPARISONS, needs=WAVES, when=_is_worth_it, sets=TRADING, nests="never", share=0.5)
def product_to_sum(goal: Goal) -> Iterator[Step]:
    """Angles that differ by whole turns are then made the same, by rewriting."""
    margin, compared = gap(goal.claim).term(), function([REAL], lambda x: make(goal.claim.op, ZERO, x))
    linear, used = _linearised(goal, gap(goal.claim))
    simpler = simplifier_of(goal.context).formula(compared(linear.term()))
    equal = later(combined, margin, linear.term(), {law.formula: cofactor for law, cofactor in used.items()})
    same = later(rules.congruence, compared, margin, linear.term())
    if used or simpler.theorems:
        yield Step([goal.showing(simpler.result)], [equal, same, *used, *simpler.theorems])
