"""The eigenvalues and singular values of a goal, the direction in which each helps it, and ways to replace them."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Final, NamedTuple

from lemmacheck.checkers.engine.frames import Rules
from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.notions import unknowns
from lemmacheck.checkers.engine.proofs import (
    Proof,
    assumptions,
    conclusions,
    for_givens,
    force,
    instance,
    later,
    require_fact,
)
from lemmacheck.checkers.engine.shapes import closed_parts, mentions, replaced
from lemmacheck.checkers.kernel import rules
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.rules.arrays.identities import in_numbers, shortening
from lemmacheck.checkers.rules.conditions import steps_of
from lemmacheck.checkers.rules.hypotheses import with_theorems
from lemmacheck.claims.core.signature import INT, REAL, IllSorted, Sort
from lemmacheck.claims.core.signs import nonnegative
from lemmacheck.claims.core.terms import (
    ONE,
    TRUE,
    ZERO,
    Term,
    and_,
    fresh,
    function,
    lam,
    le,
    make,
    rebuild,
    substitute,
    uncurry,
)

VALUES: Final = frozenset({"eigenvalue", "singular_value"})
ROOTS: Final = frozenset({"root_re", "root_im"})
SPECTRAL: Final = VALUES | ROOTS | {"spectral_radius", "matrix_exp"}


class Value(NamedTuple):
    """The k-th eigenvalue or singular value of an m by n matrix. The spectral norm is the first singular value."""

    term: Term
    m: Term
    n: Term
    matrix: Term
    k: Term

    @staticmethod
    def of(term: Term) -> "Value":
        shape = term.args[:1] * 2 if term.op == "eigenvalue" else term.args[:2]
        return Value(term, *shape, *((term.args[-1], ONE) if term.op == "opnorm" else term.args[-2:]))

    @property
    def givens(self) -> dict[str, Term]:
        return {"m": self.m, "n": self.n, "A": self.matrix, "k": self.k}


@cache
def _parts(term: Term) -> tuple[Term, ...]:
    inner = () if term.op == "choice" else (part for arg in term.args for part in _parts(arg))
    return tuple(dict.fromkeys([*[term] * (term.op in SPECTRAL or term.op == "opnorm"), *inner]))


def among(ops: Collection[str], *terms: Term, closed: bool = True) -> list[Term]:
    """The parts with these operators. Unless they must be `closed`, a binder may reach into them."""
    found = (part for term in terms for part in _parts(term) if part.op in ops and not (closed and part.loose))
    return list(dict.fromkeys(found))


def shift_of(matrix: Term) -> Term:
    """The c of `A + c * eye(n)`: the first entry, where all arrays are zero."""
    zeros = {v: function([INT] * len(uncurry(v.sort)[0]), lambda *_: ZERO) for v in unknowns(matrix)}
    try:
        return normal(substitute(matrix(ONE, ONE), zeros))
    except IllSorted:
        return ZERO


def written_as(term: Term, formula: Term) -> list[Term]:
    """The parts of the formula that have the term's operator and normal form."""
    alike = (part for part in closed_parts(formula) if part.op == term.op and part.free == term.free)
    return [part for part in alike if part is term or normal(part) is normal(term)]


def speaks_of(*ops: str) -> Callable[[Goal], bool]:
    return lambda goal: bool(among(ops, goal.claim, *goal.hypotheses, closed=False))


def is_unaided(goal: Goal) -> bool:
    """Whether no used claim is about spectra. One that is goes before the rules here."""
    return not any(among(SPECTRAL, lemma.formula, closed=False) for lemma in goal.hints.lemmas)


def _signed(term: Term, sign: int) -> Iterator[tuple[Term, int]]:
    if not _parts(term):
        return
    match term.op, term.args:
        case "eigenvalue" | "singular_value" | "spectral_radius" | "opnorm", _:
            yield from [] if term.loose else [(term, sign)]
        case "le" | "lt", (left, right):
            yield from (*_signed(left, -sign), *_signed(right, sign))
        case "eq" | "abs" | "sin" | "cos", parts:
            yield from (found for part in parts for side in (1, -1) for found in _signed(part, side))
        case "mul", (first, *others) if first.op == "num" and first.data < 0:
            yield from (found for part in others for found in _signed(part, -sign))
        case "pow", (base, exponent) if exponent.op == "num" and exponent.data < 0:
            yield from _signed(base, -sign)
        case _:
            yield from (
                found for part in term.args[: 1 if term.op == "named" else None] for found in _signed(part, sign)
            )


def polarities(*formulas: Term) -> list[tuple[Term, int]]:
    """Each value with 1 if a larger one helps the formulas, and else with -1. Factors are taken to be positive."""
    return list(dict.fromkeys(found for formula in formulas for found in _signed(formula, 1)))


def _continued(step: Step, further: Step) -> Step:
    """With its last subgoal traded by a further step, which has one."""
    (*conditions, middle), (last,) = step.goals, further.goals
    outer, inner = middle.continuation or force, last.continuation or force
    return step._replace(goals=[*conditions, last.then(lambda proof: outer(middle.by(inner(proof), *further.by)))])


@dataclass
class Argument:
    """A forward argument that ends in one step. The subgoal assumes what is `known`, with variables for the `names`."""

    goal: Goal
    conditions: list[Goal] = field(default_factory=list)
    reasons: list[Proof] = field(default_factory=list)
    known: list[Term] = field(default_factory=list)
    names: dict[Term, Term] = field(default_factory=dict)

    @staticmethod
    def about(goal: Goal) -> "Argument":
        """With the steps of the proof among its hypotheses."""
        return Argument(with_theorems(goal, steps := steps_of(goal)), reasons=list(steps))

    def cite(self, name: str, given: Sequence[Term] = (), /, **values: Term) -> tuple[Term, ...]:
        """The conclusions of a fact. Its assumptions become subgoals, unless known or `given` by the reasons."""
        require_fact(name)
        values = for_givens(name, values)
        for needed in assumptions(name, **values):
            if needed not in self.goal.context.assumed and needed not in self.known and needed not in given:
                self.require(needed)
        self.reasons.append(instance(name, **values))
        return conclusions(name, **values)

    def require(self, condition: Term) -> None:
        is_plain = not unknowns(condition) and is_evident(self.goal, condition)
        subgoal = _without_arrays(self.goal).side(condition) if is_plain else self.goal.showing(condition)
        self.conditions += [subgoal] if subgoal not in self.conditions else []

    def obtain(self, existential: Term) -> tuple[Term, Term]:
        """A value that there is, and what holds of it."""
        self.reasons.append(later(rules.choice, existential))
        value = make("choice", existential.args[0])
        return value, existential.args[0](value)

    def specialise(self, universal: Term, value: Term) -> Term:
        self.reasons.append(later(rules.instance, universal, value))
        return universal.args[0](value)

    def name(self, term: Term, sort: Sort | None = None) -> Term:
        if term not in self.names:
            self.names[term] = self.goal.variable(sort or term.sort, *self.names.values())
        return self.names[term]

    def rewrite(self, goal: Goal, equation: Term, old: Term) -> Goal:
        """From one side of a cited equation to the other, in the hypotheses too. What has a name stays as it is."""
        kept, hole = {term: term for term in self.names}, fresh()
        new = equation.args[normal(old) is normal(equation.args[0])]
        context = lam([hole], replaced(goal.formula, kept | {old: hole}))
        self.reasons.append(later(rules.congruence, context, *equation.args))
        return goal.mapped(partial(replaced, replacements=kept | {old: new}))

    def relax(self, bounds: Mapping[Term, tuple[Term, int]]) -> Goal:
        """With each value of the claim replaced by a bound that has been cited: a lower one for 1, an upper for -1."""
        goal = self.goal
        relaxed = replaced(goal.claim, {value: bound for value, (bound, _) in bounds.items()})
        numbers, links = Argument(goal), []
        for value, (bound, side) in bounds.items():
            ends = numbers.name(bound, REAL), numbers.name(value, REAL)
            links.append(le(*ends[::side]))
            if nonnegative(bound) is TRUE:
                links.append(le(0, ends[0]))
                self.reasons.append(later(rules.sign, bound) if bound.op != "num" else later(rules.tautology, TRUE, []))
        sketch = replaced(goal.claim, {value: numbers.names[bound] for value, (bound, _) in bounds.items()})
        general = goal.under(h for h in goal.hypotheses if h.op in ("le", "lt")).assuming(sketch, *links)
        self.conditions.append(numbers.generalised(general.using(Rules.ROUTINE)))
        return goal.showing(relaxed)

    def generalised(self, goal: Goal) -> Goal:
        """With variables for what has been named."""
        general = goal.mapped(partial(replaced, replacements=self.names))
        return Goal(general.context, general.claim, goal.rules).at({x: term for term, x in self.names.items()})

    def step(self, goal: Goal, opaque: Collection[str] = (), share: float = 1, using: Rules | None = None) -> Step:
        """The subgoal forgets what the terms with the `opaque` operators are."""
        goal = Goal(goal.context.assuming(*self.known), goal.claim, using)
        for term in among(opaque, goal.claim, *goal.hypotheses):
            self.name(term)
        return Step([*self.conditions, self.generalised(goal)], self.reasons, share=share)

    def shortened(self, goal: Goal, opaque: Collection[str], share: float) -> Step:
        """The same, without the Kronecker deltas that a form of `A + eye(n)` has."""
        general = (step := self.step(goal, opaque, share)).goals[-1]
        has_deltas = mentions(general.claim, "ite")
        return next((_continued(step, shorter) for shorter in (shortening(general) if has_deltas else ())), step)

    def by_algebra(self, goal: Goal, opaque: Collection[str]) -> Iterator[Step]:
        """The same, where only what has been cited has arrays, so that matrix algebra would pass the subgoal by."""
        step = self.step(goal, opaque, share=0.8)
        return (_continued(step, further) for further in in_numbers(step.goals[-1]))

    def as_arrays(self, goal: Goal, terms: Iterable[Term], axes: int) -> Goal:
        """With a variable array for each of these entries, whatever its last arguments are."""
        arrays: dict[tuple[object, ...], Term] = {}
        for term in terms:
            whole = function([INT] * axes, lambda *at, term=term: make(term.op, *term.args[:-axes], *at))
            arrays[term.op, *term.args[:-axes]] = self.name(whole)

        @cache
        def visit(part: Term) -> Term:
            if array := arrays.get((part.op, *part.args[:-axes])):
                return array(*map(visit, part.args[-axes:]))
            return rebuild(part, map(visit, part.args)) if _parts(part) else part

        return goal.assuming(*self.known).mapped(visit)


def _without_arrays(goal: Goal) -> Goal:
    """A rank counts as a size."""
    return goal.under(h for h in goal.hypotheses if not unknowns(h) or any(part.op == "rank" for part in h.args))


def is_evident(goal: Goal, condition: Term) -> bool:
    """Of a condition on sizes and indices."""
    return normal(condition) is TRUE or (bool(condition.free) and bool(_without_arrays(goal).holds(condition)))


def is_likely_symmetric(goal: Goal, n: Term, matrix: Term) -> bool:
    return goal.is_likely(and_(*assumptions("eigenvalue_totals", n=n, A=matrix)))
