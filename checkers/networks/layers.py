"""Structural induction over a network's layers, and opening its last one."""

from collections.abc import Sequence
from typing import Final, NamedTuple

from lemmacheck.checkers.engine.derived import nested_instances
from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.engine.proofs import Proof, conclusions, for_givens, force, instance, later, specialised
from lemmacheck.checkers.engine.registry import LITERAL, algorithm
from lemmacheck.checkers.explaining import remark, saying
from lemmacheck.checkers.kernel import Theorem, rules
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.networks.members import Member, is_assumed, members
from lemmacheck.checkers.rules.conditions import is_outermost, steps_of
from lemmacheck.checkers.rules.existentials import Prefix
from lemmacheck.checkers.rules.hypotheses import with_theorems
from lemmacheck.claims.core.signature import Sort
from lemmacheck.claims.core.terms import (
    ZERO,
    Term,
    and_,
    conjuncts,
    disjuncts,
    forall,
    implies,
    lam,
    le,
    make,
    not_,
    substitute,
    var,
)
from lemmacheck.claims.lowering.network_classes import MAP


class Law(NamedTuple):
    """A part of a fact's conclusion that says that weights exist, their names, and how many layers it takes off."""

    name: str
    part: int
    names: str
    layers: int


AFFINE: Final = Law("network_recursion", 0, "Ab", 0)
LAST_LAYER: Final = Law("network_recursion", 2, "kgAb", 1)
FULL_LAYER: Final = Law("last_layer_at_full_width", 0, "Abg", 1)
SHALLOW: Final = Law("shallow_network_weights", 0, "UuAb", 1)


class Opening(NamedTuple):
    """What a membership says of some new names, the values that those stand for, and why it does."""

    conditions: list[Term]
    values: dict[Term, Term]
    reasons: list[Proof]


def opening(member: Member, law: Law, taken: frozenset[Term]) -> Opening:
    """The names of the law's variables are primed where they are taken."""
    bounded, reasons = (member, []) if member.bound else member.with_bound()
    sizes = bounded.sizes() | {"L": normal(member.depth - law.layers), "f": member.as_fact}
    sizes = for_givens(law.name, sizes)
    said = conclusions(law.name, **sizes)[law.part]
    prefix = Prefix.of(said.args[-1] if said.op == "or" else said)
    proofs: list[Proof] = [*reasons, *bounded.same_as_given(), instance(law.name, **sizes)]
    chosen, renamed = dict[Term, Term](), dict[Term, Term]()
    for variable, quantifier, name in zip(prefix.variables, prefix.quantifiers, law.names, strict=True):
        proofs.append(later(rules.choice, existential := substitute(quantifier, chosen)))
        chosen[variable] = make("choice", existential.args[0])
        renamed[variable] = _named(name, variable.sort, taken)
    # Without a bound, what is said of the one that was chosen is left out.
    *others, equation = prefix.conditions
    for inner in members(others) if not member.bound else ():
        others[others.index(inner.formula)] = inner._replace(bound=None).formula
        proofs += Member.of(substitute(inner.formula, chosen)).without_bound()
    kept = [condition for condition in others if member.bound or condition.op != "forall"]
    conditions = [substitute(condition, renamed) for condition in (*kept, equation)]
    return Opening(conditions, {renamed[x]: chosen[x] for x in prefix.variables}, proofs)


def _named(name: str, sort: Sort, taken: frozenset[Term]) -> Term:
    while any(variable.data == name for variable in taken):
        name += "'"
    return var(name, sort)


def _layered(goal: Goal) -> list[Member]:
    """The given networks of one variable depth, if their numbers of outputs are variables that can change."""
    given = [m for m in members(goal.hypotheses) if m.depth.op == m.outputs.op == "var" and m.is_general]
    depth = goal.hints.induct or next((m.depth for m in given), None)
    found = [m for m in given if m.depth is depth and goal.claim.free & {m.name, m.bound}]
    return found if {m.outputs for m in found}.isdisjoint(m.inputs for m in given if m in found) else []


def _is_asked_for(goal: Goal) -> bool:
    return bool(goal.hints.induct) and not goal.frame.in_induction


@algorithm(
    81, on=[LITERAL, "forall"], when=lambda goal: is_outermost(goal) and _layered(goal), sooner={0.8: _is_asked_for},
    nests="never", share=0.95, explains=True,
)  # fmt: skip
def layer_by_layer(goal: Goal) -> Theorem | None:
    """What holds of affine maps, and passes from a network to one with another layer, holds of all networks."""
    networks = _layered(goal)
    depth = networks[0].depth
    moving = list(dict.fromkeys(x for member in networks for x in (member.outputs, member.name) if x))
    typing = [condition for member in networks for condition in (le(1, member.outputs), member.formula)]
    fixed = goal.under(h for h in goal.hypotheses if h.free.isdisjoint([depth, *moving]))
    others = [h for h in goal.hypotheses if h not in (*fixed.hypotheses, *typing, le(0, depth))]
    claim = implies(and_(*others), goal.claim)
    body = implies(and_(*typing), claim)
    motive = lam([depth], forall(moving, body))

    def case(outer: Goal, value: Term) -> Proof | None:
        at, is_base = {depth: value}, value is ZERO
        inner = outer.assuming(*(le(1, member.outputs) for member in networks)).showing(substitute(claim, at))
        values, reasons, taken = dict[Term, Term](), list[Proof](), goal.variables
        for member in networks:
            layer = opening(member._replace(depth=value), AFFINE if is_base else LAST_LAYER, taken)
            inner, taken = inner.assuming(*layer.conditions), taken.union(layer.values)
            values, reasons = values | layer.values, reasons + layer.reasons
        if not is_base and len(moving) == 2 * len(networks):
            shallower = [name for name in values if name.sort == MAP or name.sort == depth.sort]
            inner = inner.assuming(substitute(claim, dict(zip(moving, shallower, strict=True))))
            reasons += nested_instances(motive(depth), [values[name] for name in shallower])
        if not (proof := _in_case(inner, steps_of(goal))):
            return None
        context = outer.assuming(*([] if is_base else [motive(depth)])).context
        at_choices = specialised(proof, list(values), list(values.values()))
        return context.for_each(motive(value), moving, at_choices, *reasons)

    if not (base := case(fixed, ZERO)) or not (step := case(fixed.assuming(le(0, depth)), depth + 1)):
        return None
    passes = fixed.context.for_all(depth, implies(and_(le(0, depth), motive(depth)), motive(depth + 1)), step)
    principle = instance("induction_from_zero", P=motive, n=depth)
    proof = goal.by(base, passes, principle, *nested_instances(motive(depth), moving), goal.context.show(le(0, depth)))
    return remark(proof, saying("Induction on the {} hidden layers.", depth))


def _in_case(goal: Goal, steps: Sequence[Theorem]) -> Theorem | None:
    informed = with_theorems(goal, steps)
    proof = (
        next(filter(None, (_as_it_stands(informed, lemma) for lemma in goal.hints.lemmas)), None) or informed.prove()
    )
    return proof and goal.by(proof, *steps)


def _as_it_stands(goal: Goal, lemma: Theorem) -> Theorem | None:
    """A lemma that is written for this case has the same names, and perhaps one for the claim's own `forall`."""
    (*guards, conclusion), (*excuses, claim) = disjuncts(lemma.formula), disjuncts(goal.claim)
    goal, others = goal.assuming(*map(not_, excuses)).showing(claim), lemma.formula.free - goal.variables
    if claim.op == "forall" and len(others) == 1 and (x := next(iter(others))).sort == claim.args[0].data:
        proof = _as_it_stands(goal.showing(claim.args[0](x)), lemma)
        return proof and force(goal.context.for_all(x, claim.args[0](x), proof))
    if others or not {*conjuncts(normal(claim))} <= {*conjuncts(normal(conclusion))}:
        return None
    proof = goal.showing(and_(*(not_(guard) for guard in guards if not is_assumed(goal, not_(guard))))).prove()
    return proof and goal.by(proof, lemma)
