"""Rules that get more out of the hypotheses, or leave some out."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Final

from lemmacheck.checkers.engine.derived import rewriting
from lemmacheck.checkers.engine.frames import LOGICAL, TRADING
from lemmacheck.checkers.engine.goals import Goal, Step
from lemmacheck.checkers.engine.notions import unknowns
from lemmacheck.checkers.engine.proofs import later
from lemmacheck.checkers.engine.registry import rule
from lemmacheck.checkers.engine.shapes import FOLDS, atoms, closed_parts, gap, leaves, mentions, replaced, size, solved
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.checkers.kernel.normal import normal, root_degree
from lemmacheck.checkers.rules.conditions import TOTALS, is_guided, is_outermost, said_by, steps_of
from lemmacheck.claims.core.signature import fits
from lemmacheck.claims.core.signs import NONNEGATIVE, signs
from lemmacheck.claims.core.terms import (
    TRUE,
    ZERO,
    Term,
    conjuncts,
    disjuncts,
    lam,
    make,
    not_,
    or_,
    plain,
    substitute,
    subterms,
)

_CROWDED: Final = 10
#: A hypothesis is long beyond this many nodes, and that many for each node of the claim.
_LONG, _LONGER = 100, 5


def _is_named(goal: Goal, existential: Term) -> bool:
    """Whether the hypotheses say the same of a variable, as they do after an `obtain`."""
    predicate = existential.args[0]
    names = (v for v in goal.context.variables - existential.free if v.sort == predicate.data)
    return any(goal.context.assumed.issuperset(conjuncts(predicate(name))) for name in names)


@rule(2, sets=LOGICAL, kind="safe", is_logic=True, explains=True)
def skolemising(goal: Goal) -> Iterator[Step]:
    """A variable for what a hypothesis says exists."""
    if existential := next((h for h in goal.hypotheses if h.op == "exists" and not _is_named(goal, h)), None):
        predicate = existential.args[0]
        name = goal.variable(predicate.data)
        rest = goal if goal.hints.steps else goal.without(existential)  # The steps may assume it as it stands.
        witnessed = rest.assuming(predicate(name)).at({name: make("choice", predicate)})
        yield Step([witnessed], [later(rules.choice, existential)])


def _definition(hypothesis: Term) -> tuple[Term, Term] | None:
    """The variable that an equation gives a plain value: a number, or a linear term in other variables."""
    if hypothesis.op != "eq":
        return None
    p = gap(hypothesis)
    if any(atom.op != "var" for atom in p.atoms) or any(len(factors) > 1 for factors, _ in p):
        return None
    for variable in sorted(p.atoms, key=lambda atom: not atom.data.startswith("%")):
        if (value := solved(p, variable, ZERO)) is not None and fits(value.sort, variable.sort):
            return variable, value
    return None


# The steps of a proof speak of the claim's own variables, which must therefore stay.
@rule(3, when=lambda goal: not (is_outermost(goal) and steps_of(goal)), sets=TRADING, is_logic=True)
def eliminating(goal: Goal) -> Iterator[Step]:
    """Replaces the first variable that a hypothesis defines."""
    for hypothesis in goal.hypotheses:
        if definition := _definition(hypothesis):
            (x, value), rest = definition, goal.without(hypothesis)
            same = later(rules.congruence, lam([x], rest.formula), x, value)
            yield Step([rest.mapped(partial(substitute, values={x: value}))], [same])
            return


@rule(None, needs=TOTALS, sooner={8.05: lambda goal: goal.frame.in_induction, 19: lambda goal: not is_outermost(goal)})
def substituting(goal: Goal) -> Iterator[Step]:
    """Replaces the sums and products of the goal that hypotheses give in closed form."""
    claim, reasons, rest = goal.claim, [], goal
    for hypothesis in (h for h in goal.hypotheses if h.op == "eq" and h.args[0].op in FOLDS):
        fold, value = hypothesis.args
        if fold in subterms(claim) and not mentions(value, *FOLDS):
            reasons.append(rewriting(claim, fold, value))
            claim, rest = replaced(claim, {fold: value}), rest.without(hypothesis)
    if reasons:
        yield Step([rest.showing(claim)], reasons)


def _radicands(goal: Goal) -> list[Theorem]:
    """That a sum of squares under a root is not negative. Once it is multiplied out, nothing shows that any more."""
    roots = [part for part in closed_parts(goal.formula) if root_degree(part)]
    hidden = [
        x for x, _ in (root.args for root in roots) if signs(x) == NONNEGATIVE and not signs(normal(x)) <= NONNEGATIVE
    ]
    return [rules.sign(x) for x in hidden if x.op == "sum"]


def with_theorems(goal: Goal, theorems: Sequence[Theorem]) -> Goal:
    """Assumes them, and the conclusion of each implication whose premises are hypotheses."""
    assumed, refuted = dict.fromkeys(goal.hypotheses), {plain(not_(h)) for h in goal.hypotheses}
    assumed |= dict.fromkeys(theorem.formula for theorem in theorems)
    # Twice, since an implication may come before what unlocks it, or within another.
    for formula in (formula for _ in range(2) for formula in list(assumed)):
        live = or_(*(case for case in disjuncts(formula) if plain(case) not in refuted))
        if live is not formula or formula.op == "and":
            assumed.pop(formula, None)
        assumed |= dict.fromkeys(conjuncts(live))
        refuted.update(plain(not_(part)) for part in conjuncts(live))
    return goal.under(assumed)


def with_steps(goal: Goal) -> tuple[Goal, list[Theorem]]:
    """The goal with the steps of the proof among its hypotheses, and those. Each `obtain` unlocks the next."""
    informed = with_theorems(goal, steps := steps_of(goal))
    while (more := with_theorems(informed, ())) != informed:
        informed = more
    return informed, steps


@rule(7.5, sets=TRADING, kind="normalising")
def informing(goal: Goal) -> Iterator[Step]:
    """Adds the steps of the proof."""
    steps = [*(steps_of(goal) if is_outermost(goal) else ()), *_radicands(goal)]
    if (informed := with_theorems(goal, steps)) != goal:
        informed.context.kept(informing, lambda: goal.context)
        yield Step([informed], steps)


def uninformed(goal: Goal) -> Goal:
    """As it was before `informing`. Its proof gives the goal by logic."""
    return Goal(goal.context.kept(informing, lambda: goal.context), goal.claim)


def relevant(goal: Goal) -> Goal:
    """Keeps the hypotheses on the goal's variables alone, and the bounds on single variables that they reach."""
    reached = set(goal.claim.free)
    for _ in range(2):
        for hypothesis in goal.hypotheses:
            if hypothesis.op in ("le", "lt") and any(side in reached for side in hypothesis.args):
                reached |= hypothesis.free if all(not atom.args for atom in atoms(hypothesis)) else set()
    return goal.under(h for h in goal.hypotheses if h.free <= reached)


def plainly(goal: Goal, condition: Term) -> Theorem | None:
    """A side condition, first without the hypotheses on other arrays, for which samples are dear."""
    if normal(condition) is TRUE:
        return goal.alone(condition).by()
    proof = relevant(goal.showing(condition)).holds(condition)
    return proof or (goal.holds(condition) if unknowns(condition) else None)


def on_its_arrays(goal: Goal) -> Goal:
    """Without the hypotheses on other arrays."""
    return goal.under(h for h in goal.hypotheses if unknowns(h) <= unknowns(goal.claim))


def _has_long_hypotheses(goal: Goal) -> bool:
    said = (*goal.hypotheses, *said_by(steps_of(goal)))
    return is_guided(goal) and max(map(size, said), default=0) > _LONG + _LONGER * size(goal.claim)


@rule(3.47, when=_has_long_hypotheses, nests="never", share=0.4)
def brevity(goal: Goal) -> Iterator[Step]:
    """A short claim seldom needs a hypothesis that is far longer, and those are dear to normalise."""
    informed = with_theorems(goal, steps := steps_of(goal))
    brief = informed.under(h for h in informed.hypotheses if size(h) <= _LONG + _LONGER * size(goal.claim))
    if brief.is_likely():
        yield Step([brief], steps)


@rule(16, when=lambda goal: is_guided(goal) and len(goal.hypotheses) >= _CROWDED, nests="never", seconds=0.5)
def narrowing(goal: Goal) -> Iterator[Step]:
    """Late in a long proof, most of what is known is beside the point."""
    near = relevant(goal)
    ground = near.under(h for h in near.hypotheses if not any(leaf.op in ("forall", "exists") for leaf in leaves(h)))
    for fewer in dict.fromkeys([ground, near]):
        if len(fewer.hypotheses) <= len(goal.hypotheses) - 3 and fewer.is_likely():
            yield Step([fewer], share=0.6)
