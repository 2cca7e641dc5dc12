"""Obtains what a definition offers, such as the N of a limit or the delta of continuity: a connection method.

The denied claim and the hypotheses on its functions are put in prenex form, and played against each other. Each
`exists` gets a name. Each `forall` is settled by unifying the calls, or else gets a value that is small or large
enough. What is left has no quantifiers.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import islice, permutations, product, takewhile
from typing import Final, NamedTuple

from lemmacheck.checkers.engine.frames import Rules
from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.notions import meaning, unknowns
from lemmacheck.checkers.engine.proofs import Proof, later
from lemmacheck.checkers.engine.registry import rule
from lemmacheck.checkers.engine.shapes import FOLDS, closed_parts, replaced
from lemmacheck.checkers.kernel import rules
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.rules import thresholds
from lemmacheck.checkers.rules.conditions import steps_of
from lemmacheck.checkers.rules.hypotheses import with_theorems
from lemmacheck.checkers.symbolic.solving import roots
from lemmacheck.claims.core.binders import integer_range
from lemmacheck.claims.core.signature import INT, REAL, fits
from lemmacheck.claims.core.terms import Term, and_, conjuncts, fresh, make, not_, or_, substitute, subterms

_MOST_HYPOTHESES: Final = 3
_MOST_CALLS: Final = 4
_MOST_PLAYS: Final = 6
_DOUBT: Final = 2
_LONGEST_PREFIX: Final = 6


class _Prenex(NamedTuple):
    """Each quantifier as it reads in the variables before it, with its own variable; and the formula without them.

    Those over the entries of an array stay in it.
    """

    prefix: tuple[tuple[Term, Term], ...]
    matrix: Term

    @staticmethod
    def of(formula: Term) -> "_Prenex":
        formula = meaning(formula)
        if formula.op in ("forall", "exists") and not integer_range(formula):
            inner = _Prenex.of(formula.args[0](variable := fresh(formula.args[0].data)))
            return _Prenex(((formula, variable), *inner.prefix), inner.matrix)
        if formula.op not in ("and", "or"):
            return _Prenex((), formula)
        parts = [_Prenex.of(part) for part in formula.args]
        matrix = (and_ if formula.op == "and" else or_)(*(part.matrix for part in parts))
        return _Prenex(tuple(pair for part in parts for pair in part.prefix), matrix)

    def variables(self, op: str) -> list[Term]:
        return [variable for quantifier, variable in self.prefix if quantifier.op == op]


def _unify(one: Term, other: Term, free: frozenset[Term], values: dict[Term, Term]) -> bool:
    """Adds to the values. A number under an operator is solved for."""
    one, other = substitute(one, values), substitute(other, values)
    if one is other:
        return True
    for x, value in ((one, other), (other, one)):
        if x in free and x not in value.free and not value.loose and fits(value.sort, x.sort):
            values |= {y: substitute(known, {x: value}) for y, known in values.items()} | {x: value}
            return True
    if one.args and (one.op, one.data, len(one.args)) == (other.op, other.data, len(other.args)):
        return all(_unify(a, b, free, values) for a, b in zip(one.args, other.args, strict=True))
    if one.sort not in (REAL, INT) or one.loose or other.loose:
        return False
    solutions = ((x, root) for x in sorted(one.free & free, key=hash) for root in roots(one - other, x)[:1])
    return any(fits(root.sort, x.sort) and _unify(x, root, free, values) for x, root in solutions)


def _calls(formula: _Prenex) -> list[Term]:
    """An array that a function returns is read under a binder, and then counts by its argument alone."""
    parts = (part for part in subterms(formula.matrix) if part.op == "apply" and part.args[0].op == "var")
    found = (part.args[0](*takewhile(lambda argument: not argument.loose, part.args[1:])) for part in parts)
    return [call for call in dict.fromkeys(found) if call.args][:_MOST_CALLS]


def _connections(ours: Sequence[Term], theirs: Sequence[Term]) -> Iterator[list[tuple[Term, Term]]]:
    """The ways to pair these calls with those, as many as can be."""
    choices = []
    for function in dict.fromkeys(call.args[0] for call in ours):
        own, others = ([call for call in side if call.args[0] is function] for side in (ours, theirs))
        count = min(len(own), len(others))
        choices.append([list(zip(own, chosen, strict=False)) for chosen in permutations(others, count)])
    return ([pair for pairs in choice for pair in pairs] for choice in product(*choices))


def _unifiers(hypotheses: Sequence[_Prenex], denial: _Prenex) -> Iterator[dict[Term, Term]]:
    """Each function's calls are paired with those of the first formula that has any."""
    free = frozenset(x for formula in (*hypotheses, denial) for x in formula.variables("forall"))
    known, choices = _calls(denial), []
    for ours in map(_calls, hypotheses):
        choices.append(list(_connections(ours, known)))
        known = [*known, *(call for call in ours if all(call.args[0] is not other.args[0] for other in known))]
    for choice in islice(product(*choices), _MOST_PLAYS):
        values: dict[Term, Term] = {}
        if [pair for pairs in choice for pair in pairs if _unify(*pair, free, values)]:
            yield values


class _Play(NamedTuple):
    """The last formula is the denied claim. `named` has the variables of the `exists` that have been passed."""

    goal: Goal
    formulas: Sequence[_Prenex]
    values: Mapping[Term, Term]
    named: tuple[Term, ...] = ()
    #: The quantifiers that have been passed, in an order in which each value mentions only earlier names.
    passed: tuple[tuple[Term, Term], ...] = ()
    #: How far down their lists its guesses stand, in all.
    rank: int = 0

    def ends(self) -> Iterator["_Play"]:
        waiting = [[pair for pair in formula.prefix if pair not in self.passed] for formula in self.formulas]
        hidden = {variable for pairs in waiting for _, variable in pairs}
        if not hidden:
            yield self
            return
        fronts = [(formula, *pairs[0]) for formula, pairs in zip(self.formulas, waiting, strict=True) if pairs]
        for _, quantifier, x in fronts:
            if quantifier.op == "exists" or (x in self.values and self.values[x].free.isdisjoint(hidden)):
                named = (*self.named, x) if quantifier.op == "exists" else self.named
                yield from self._replace(named=named, passed=(*self.passed, (quantifier, x))).ends()
                return
        # A guess for the claim is made last, once the hypotheses have offered what they can.
        is_early = any(quantifier.op == "exists" for pairs in waiting[:-1] for quantifier, _ in pairs)
        guessing = (front for front in fronts if not (is_early and front[0] is self.formulas[-1]))
        for formula, _, x in [front for front in guessing if front[2] not in self.values][:1]:
            for rank, value in enumerate(self._candidates(x, formula, hidden) if x.sort in (REAL, INT) else ()):
                values = {y: substitute(known, {x: value}) for y, known in self.values.items()} | {x: value}
                yield from (
                    self._replace(values=values, rank=self.rank + rank).ends() if self.rank + rank <= _DOUBT else ()
                )

    def _candidates(self, x: Term, formula: _Prenex, hidden: set[Term]) -> Iterator[Term]:
        # One tolerance has no bearing on another.
        is_claim = formula is self.formulas[-1]
        rivals = (f for f in self.formulas if is_claim or f is self.formulas[-1] or not f.variables("exists"))
        own, *others = (substitute(f.matrix, self.values) for f in (formula, *(f for f in rivals if f is not formula)))
        # What an `exists` says of its own variable, such as that it is positive.
        bodies = (substitute(quantifier.args[0](y), self.values) for quantifier, y in self.passed if y in self.named)
        known = self.goal.assuming(*(part for body in bodies for part in conjuncts(body) if _is_ground(part)))
        situation = thresholds.Situation(known, own, others, self.named if is_claim else (), hidden)
        return (value for value in dict.fromkeys(thresholds.values(x, situation)) if fits(value.sort, x.sort))

    def step(self) -> Step:
        actual, reasons = dict[Term, Term](), list[Proof]()
        for quantifier, x in self.passed:
            quantifier = substitute(quantifier, actual)
            if quantifier.op == "exists":
                actual[x] = make("choice", quantifier.args[0])
                reasons.append(later(rules.choice, quantifier))
            else:
                actual[x] = substitute(self.values[x], actual)
                reasons.append(later(rules.instance, quantifier, actual[x]))
        *hypotheses, denial = (substitute(formula.matrix, self.values) for formula in self.formulas)
        left = self.goal.assuming(*hypotheses).showing(not_(denial))
        # Norms count only as numbers here.
        norms = {
            part: normal(part) for part in closed_parts(left.formula) if part.op == "pow" and part.args[0].op in FOLDS
        }
        numbers = {norm: fresh(REAL) for norm in norms.values()}
        left = left.mapped(partial(replaced, replacements={part: numbers[norm] for part, norm in norms.items()}))
        back = {x: actual[x] for x in self.named} | {x: substitute(norm, actual) for norm, x in numbers.items()}
        return Step([left.using(Rules.ROUTINE).at(back)], reasons, "It follows from the definitions.")


def _is_ground(formula: Term) -> bool:
    return not _Prenex.of(formula).prefix


def _selections(denial: _Prenex, hypotheses: Sequence[Term]) -> Iterator[list[_Prenex]]:
    """Of the hypotheses that offer something about the claim's functions: all, one twice, or one, the latest first.

    Last comes the latest bound on those functions, alone and with each offer about another function that it mentions.
    """
    wanted = _called(denial)
    formulas = {h: f for h in reversed(hypotheses) if 0 < len((f := _Prenex.of(h)).prefix) <= _LONGEST_PREFIX}
    offers = {h: formula for h, formula in formulas.items() if formula.variables("exists")}
    offering = {h: formula for h, formula in offers.items() if _called(formula) & wanted}
    if 1 < len(offering) <= _MOST_HYPOTHESES:
        yield list(offering.values())
    for hypothesis, formula in islice(offering.items(), _MOST_HYPOTHESES):
        if wanted <= _called(formula):
            if len(_calls(formula)) == 1 < len(_calls(denial)):
                yield [formula, _Prenex.of(hypothesis)]
            yield [formula]
    for tie in islice((f for h, f in formulas.items() if h not in offers and _called(f) & wanted), 1):
        yield from [[tie]] if wanted <= _called(tie) else []
        yield from ([tie, formula] for formula in offers.values() if _called(formula) & _called(tie))


def _called(formula: _Prenex) -> set[Term]:
    """The functions that it calls at a quantified point."""
    bound = {variable for _, variable in formula.prefix}
    return {call.args[0] for call in _calls(formula) if call.free & bound} - bound


@rule(
    1.5,
    on=["exists"],
    when=lambda goal: unknowns(goal.claim),
    sets=Rules.GENERAL | Rules.FUNCTIONS,
    seconds=0.4,
    nests="never",
)
def from_definitions(goal: Goal) -> Iterator[Step]:
    informed, denial = with_theorems(goal, steps := steps_of(goal)), _Prenex.of(not_(goal.claim))
    ground = informed.under(filter(_is_ground, informed.hypotheses))
    for hypotheses in _selections(denial, informed.hypotheses):
        starts = (_Play(ground, [*hypotheses, denial], values) for values in _unifiers(hypotheses, denial))
        for play in sorted((end for start in starts for end in start.ends()), key=lambda end: end.rank)[:_MOST_PLAYS]:
            step = play.step()
            yield step._replace(by=[*step.by, *steps])
