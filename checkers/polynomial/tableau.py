"""Proves a formula by cases on its logical structure, down to conflicts between comparisons.

Monomials count as independent variables at first. A point that meets the comparisons known so far shows which
disjunction to split next, and only where one meets every formula is the nonlinear prover asked.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cache
from typing import Final, TypeAlias

from flint import fmpq

from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.checkers.kernel.normal import normal, polynomial, root_degree
from lemmacheck.checkers.kernel.polynomial import Monomial, is_unit, monomial, monomial_term
from lemmacheck.checkers.polynomial.polynomials import fraction, rational
from lemmacheck.checkers.polynomial.simplex import Bound, Relation, Simplex
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.signs import NONNEGATIVE, signs
from lemmacheck.claims.core.terms import ONE, Term, conjuncts, eq, le, lt, ne, not_, num, or_

RELATIONS: Final[dict[str, Relation]] = {"le": ">=", "lt": ">", "eq": "="}

#: By effort, the branches on integers. One that follows a failure of the nonlinear prover counts for many.
_BRANCHES: Final = (10, 200, 1000)
_NONLINEAR_BRANCH: Final = 10

#: Gives a theorem that some of the comparisons do not all hold.
Nonlinear: TypeAlias = Callable[[Sequence[Term], Budget], Theorem | None]
#: The theorems and assumed formulas from which something follows, as an ordered set.
_Reasons: TypeAlias = dict[Theorem | Term, None]
_Known: TypeAlias = dict[Term, _Reasons]


class _Stuck(Exception):
    """One case is not refuted."""


def prove_by_cases(goal: Term, premises: Sequence[Theorem], nonlinear: Nonlinear, budget: Budget) -> Theorem | None:
    denial = conjuncts(normal(not_(goal)))
    tableau = _Tableau(nonlinear, budget)
    tableau.learn(premises)
    tableau.define_atoms(denial)
    try:
        reasons = tableau.close({}, [(formula, {formula: None}) for formula in denial])
    except _Stuck:
        return None
    return rules.tautology(goal, [reason for reason in reasons if isinstance(reason, Theorem)])


@cache
def tightened(comparison: Term) -> Term:
    """Between integers, `a < b` is `a + 1 <= b`."""
    if comparison.op == "lt" and all(side.sort == INT for side in comparison.args):
        return le(comparison.args[0] + 1, comparison.args[1])
    return comparison


class _Tableau:
    def __init__(self, nonlinear: Nonlinear, budget: Budget) -> None:
        self._nonlinear, self._budget = nonlinear, budget
        self._simplex = Simplex()
        self._effort, self._branches = budget.effort, _BRANCHES[budget.effort]
        self._bounds: dict[Term, Bound] = {}
        #: Valid formulas in normal form. Every branch has them all.
        self._lemmas: dict[Term, Theorem] = {}
        self._seen: set[Term | Monomial] = set()

    def learn(self, theorems: Iterable[Theorem]) -> None:
        for theorem in theorems:
            if (formula := normal(theorem.formula)) not in self._lemmas:
                self._lemmas[formula] = theorem
                self.define_atoms([formula])

    def define_atoms(self, formulas: Iterable[Term]) -> None:
        for formula in formulas:
            if formula in self._seen:
                continue
            self._seen.add(formula)
            if formula.op in ("and", "or", "not"):
                self.define_atoms(formula.args)
            elif formula.op in RELATIONS:
                for factors, _ in rules.margin(formula):
                    if factors and factors not in self._seen:
                        self._seen.add(factors)
                        self.learn(_monomial_lemmas(factors))

    def _bound(self, comparison: Term) -> Bound:
        if comparison not in self._bounds:
            p = rules.margin(tight := tightened(comparison))
            self._bounds[comparison] = self._simplex.bound(
                {factors: rational(c) for factors, c in p if factors}, rational(p.constant), RELATIONS[tight.op]
            )
        return self._bounds[comparison]

    def close(self, known: _Known, new: list[tuple[Term, _Reasons]]) -> _Reasons:
        """Why the known and the new formulas cannot all hold. A case that played no part is not tried both ways."""
        while True:
            self._budget.check()
            new += [(formula, {lemma: None}) for formula, lemma in self._lemmas.items() if formula not in known]
            undecided: list[list[Term]] = []
            if (conflict := _propagate(known, new, undecided)) is not None:
                return conflict
            comparisons = [formula for formula in known if formula.op in RELATIONS]
            if multipliers := self._simplex.conflict([self._bound(comparison) for comparison in comparisons]):
                used = {comparisons[position]: multiplier for position, multiplier in multipliers.items()}
                return _merged([{_farkas(used): None}, *(known[comparison] for comparison in used)])
            unmet = [cases for cases in undecided if not any(map(self._holds, cases))]
            if not unmet:
                self._refine(known, comparisons, undecided)
                continue
            case = min(unmet, key=len)[0]
            reasons = self.close(dict(known), [(case, {case: None})])
            if case not in reasons:
                return reasons
            assumed = [reason for reason in reasons if isinstance(reason, Term)]
            clause = rules.tautology(or_(*map(not_, assumed)), [r for r in reasons if isinstance(r, Theorem)])
            new.append((not_(case), dict.fromkeys([clause, *(other for other in assumed if other is not case)])))

    def _holds(self, formula: Term) -> bool:
        """At the simplex's point. An opaque proposition holds only once it is assumed."""
        match formula.op:
            case "and":
                return all(map(self._holds, formula.args))
            case "or":
                return any(map(self._holds, formula.args))
        return formula.op in RELATIONS and self._simplex.holds(self._bound(formula))

    def _met(self, formula: Term) -> Iterator[Term]:
        """Comparisons that hold at the point and imply a formula that does."""
        if formula.op in RELATIONS:
            yield formula
        else:
            for part in formula.args if formula.op == "and" else [next(filter(self._holds, formula.args))]:
                yield from self._met(part)

    def _refine(self, known: _Known, comparisons: list[Term], undecided: list[list[Term]]) -> None:
        """Learns something new that bears on the point."""
        before = len(self._lemmas)
        met = list(dict.fromkeys([*comparisons, *(part for cases in undecided for part in self._met(or_(*cases)))]))
        for lemmas in (
            (_trichotomy(f.args[0]) for f in known if f.op == "not" and f.args[0].op == "eq"),
            _substitutions(met),
            self._nonlinear_lemmas(met),
            self._integer_lemmas(met),
        ):
            self.learn(lemmas)
            if len(self._lemmas) > before:
                return
        raise _Stuck

    def _nonlinear_lemmas(self, comparisons: list[Term]) -> Iterator[Theorem]:
        if _multiplied_atoms(comparisons):
            if lemma := self._nonlinear(comparisons, self._budget.at(self._effort)):
                yield lemma
            else:  # Only branching on integers is left, and its many cases must each be cheap.
                self._effort = 0
                self._branches -= _NONLINEAR_BRANCH

    def _integer_lemmas(self, comparisons: list[Term]) -> Iterator[Theorem]:
        """Equations as two inequalities, which get rounded, and cases on factors; or else a branch on a fraction."""
        self._branches -= 1
        if self._branches < 0:
            return
        atoms = dict.fromkeys(atom for comparison in comparisons for atom in rules.margin(comparison).atoms)
        values = {atom: self._simplex.value(((atom, 1),)) for atom in atoms if atom.sort == INT and not is_unit(atom)}
        floors = {atom: int(value.floor()) - (value.q == 1 and tilt < 0) for atom, (value, tilt) in values.items()}
        equations = (c for c in comparisons if c.op == "eq" and rules.margin(c).has_integer_atoms)
        lemmas = [half for equation in equations for half in _halves(equation)]
        lemmas += [_trichotomy(eq(atom, floors[atom])) for atom in _multiplied_atoms(comparisons) if atom in floors]
        if new := [lemma for lemma in lemmas if normal(lemma.formula) not in self._lemmas]:
            yield from new
        elif between := [atom for atom in values if values[atom] != (fmpq(floors[atom]), fmpq(0))]:
            # In turn, so that no one unbounded variable takes all the branches.
            atom = between[self._branches % len(between)]
            yield rules.tautology(or_(le(atom, floors[atom]), lt(floors[atom], atom)), [])


def _multiplied_atoms(comparisons: list[Term]) -> list[Term]:
    """Those of which linear reasoning does not know all that the nonlinear prover does."""
    monomials = (factors for comparison in comparisons for factors, _ in rules.margin(comparison))
    return list(dict.fromkeys(a for m in monomials for a, e in m if len(m) > 1 or e != 1 or a.op == "pow"))


def _merged(parts: Iterable[_Reasons]) -> _Reasons:
    return {reason: None for part in parts for reason in part}


def _propagate(known: _Known, new: list[tuple[Term, _Reasons]], undecided: list[list[Term]]) -> _Reasons | None:
    """Adds all that follows without a split, and lists the live cases of open disjunctions. Gives any conflict."""
    while True:
        while new:
            formula, reasons = new.pop()
            if not_(formula) in known:
                return reasons | known[not_(formula)]
            if formula not in known:
                known[formula] = reasons
                new += [(part, reasons) for part in formula.args] if formula.op == "and" else []
        undecided.clear()
        for formula, reasons in known.items():
            if formula.op == "or" and not any(case in known for case in formula.args):
                live = [case for case in formula.args if not_(case) not in known]
                if len(live) > 1:
                    undecided.append(live)
                    continue
                reasons = _merged([reasons, *(known[not_(case)] for case in formula.args if case not in live)])
                if not live:
                    return reasons
                new.append((live[0], reasons))
        if not new:
            return None


def _farkas(multipliers: dict[Term, fmpq]) -> Theorem:
    literals = [tightened(comparison) for comparison in multipliers]
    weights = list(map(fraction, multipliers.values()))
    total = sum(weight * rules.margin(literal).constant for weight, literal in zip(weights, literals, strict=True))
    products = [(num(weight), [position]) for position, weight in enumerate(weights)]
    return rules.combination(literals, [*products, (num(-total), [])] if total else products)


@cache
def _trichotomy(equation: Term) -> Theorem:
    left, right = equation.args
    return rules.combination([le(left, right), le(right, left), not_(equation)], [(ONE, [0, 1]), (ONE, [2])])


@cache
def _halves(equation: Term) -> list[Theorem]:
    left, right = equation.args
    sides = [(lt(left, right), -1), (lt(right, left), 1)]
    return [rules.combination([equation, strict], [(num(weight), [0]), (ONE, [1])]) for strict, weight in sides]


@cache
def _monomial_lemmas(factors: Monomial) -> list[Theorem]:
    """Its evident sign, and the values of its piecewise atoms, also under roots."""
    term = monomial_term(factors)
    lemmas = [rules.sign(term)] if signs(term) <= NONNEGATIVE else []
    for atom, _ in factors:
        if atom.op in ("abs", "ite"):
            lemmas.append(rules.unfolding(atom))
        elif root_degree(atom):
            lemmas += [lemma for inner, _ in polynomial(atom.args[0]) if inner for lemma in _monomial_lemmas(inner)]
    return lemmas


def _substitutions(comparisons: list[Term]) -> Iterator[Theorem]:
    """Where an atom equals a number, its products are linear in the rest. Such lemmas serve in many cases."""
    values: dict[Term, Fraction] = {}
    for p in (rules.margin(comparison) for comparison in comparisons if comparison.op == "eq"):
        if len(atoms := p.atoms) == 1 and [m for m, _ in p if m] == [((atoms[0], 1),)] and not is_unit(atoms[0]):
            values[atoms[0]] = -p.constant / p.leading
    for factors, _ in (term for comparison in comparisons for term in rules.margin(comparison)) if values else ():
        fixed = next((atom for atom, _ in factors if atom in values), None)
        if fixed is not None and factors != ((fixed, 1),):
            yield _substitution(fixed, values[fixed], monomial_term(monomial([*factors, (fixed, -1)])))


@cache
def _substitution(atom: Term, value: Fraction, rest: Term) -> Theorem:
    literals = [eq(atom, value), ne(atom * rest, value * rest)]
    return rules.combination(literals, [(rest * rest * (atom - value), [0]), (ONE, [1])])
