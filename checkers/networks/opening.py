"""Opens a given network of literal size into a formula in its weights."""

from collections.abc import Callable, Sequence
from typing import Final

from lemmacheck.checkers.engine.derived import rewriting
from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.engine.proofs import Proof, force, later, specialised
from lemmacheck.checkers.engine.registry import LITERAL, algorithm
from lemmacheck.checkers.engine.shapes import closed_parts, replaced
from lemmacheck.checkers.explaining import remark
from lemmacheck.checkers.kernel import Theorem, rules, structures
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.networks.layers import AFFINE, FULL_LAYER, SHALLOW, opening
from lemmacheck.checkers.networks.members import Member, members, mentions_networks, without_networks
from lemmacheck.checkers.networks.vectors import Vector, indices
from lemmacheck.checkers.rules.conditions import steps_of
from lemmacheck.claims.core.binders import opened
from lemmacheck.claims.core.signature import REAL
from lemmacheck.claims.core.terms import ONE, ZERO, Term, and_, disjuncts, eq, forall, lam, uncurry, var
from lemmacheck.claims.theories.operations import written_out

_MAX_UNITS: Final = 8


def is_small(member: Member) -> bool:
    depth, width = normal(member.depth), normal(member.width)
    return depth in (ZERO, ONE) or (depth.op == width.op == "num" and depth.data * width.data <= _MAX_UNITS)


def through_layers(goal: Goal, member: Member, finish: Callable[[Goal, list[Term]], Proof | None]) -> Theorem | None:
    """`finish` proves the goal from the weights, given the equation of each layer from the last on."""
    depth = normal(member.depth)
    law = AFFINE if depth is ZERO else SHALLOW if depth is ONE else FULL_LAYER
    conditions, values, reasons = opening(member, law, goal.variables)
    inner, equation = goal.without(member.formula).assuming(*conditions), conditions[-1]
    if hidden := members(conditions):
        proof: Proof | None = through_layers(inner, hidden[0], lambda last, below: finish(last, [equation, *below]))
    else:
        proof = finish(inner, [equation])
    sizes = goal.holds(member.typed)
    return proof and sizes and goal.by(specialised(proof, list(values), list(values.values())), sizes, *reasons)


def value_at(equations: Sequence[Term], x: Term, i: Term) -> tuple[Term, Term, list[Proof]]:
    """An entry of the first equation's network, the formula that it is, and why."""
    rows = equations[0].args[0](x)
    left, right = disjuncts(rows.args[0](i))[-1].args
    right = written_out(right)
    reasons: list[Proof] = [later(rules.instance, equations[0], x), later(rules.instance, rows, i)]
    if equations[1:]:
        inner = equations[1].args[0](x)
        hidden = disjuncts(opened(inner.args[0])[1])[-1].args[0].args[0]
        for unit in [part for part in closed_parts(right) if part.op == "apply" and part.args[0] is hidden]:
            _, formula, why = value_at(equations[1:], x, unit.args[-1])
            reasons += [*why, rewriting(right, unit, formula, lambda term: eq(left, term))]
            right = replaced(right, {unit: formula})
    return left, right, reasons


def with_scalars(goal: Goal, arrays: frozenset[Term]) -> Goal:
    """With a variable for each entry of these arrays, if only literal entries are read."""
    reads = [part for part in closed_parts(goal.formula) if part.op == "apply" and part.args[0] in arrays]
    names = {read: var(f"{read.args[0].data}[{', '.join(map(repr, read.args[1:]))}]") for read in reads}
    plain = goal.mapped(lambda formula: replaced(formula, names))
    is_whole = plain.variables.isdisjoint(arrays) and goal.variables.isdisjoint(names.values())
    return plain.at({name: read for read, name in names.items()}) if is_whole else goal


def _openable(goal: Goal) -> list[Member]:
    found = [member for member in members(goal.hypotheses) if member.name and is_small(member)]
    if not found or mentions_networks(goal.claim) or steps_of(goal):
        return []
    return [member for member in found if member.name in without_networks(goal).variables]


@algorithm(7.2, on=[LITERAL, "or"], when=_openable, sooner={0.95: lambda goal: goal.claim.op == "or"}, share=0.7)
def by_its_weights(goal: Goal) -> Theorem | None:
    member = _openable(goal)[0]
    f = member.name
    assert f

    def finish(inner: Goal, equations: list[Term]) -> Proof | None:
        weights = inner.variables - goal.variables
        bounds = and_(*(h for h in inner.hypotheses if h not in (*goal.hypotheses, *equations)))
        rest = goal.without(member.formula).assuming(written_out(bounds))
        reasons: list[Proof] = [later(structures.writing_out, bounds)]
        sources = uncurry(f.sort)[0]
        if not (rows := indices(member.outputs)):
            rest = rest.assuming(*equations)
        else:
            point = [var(f"%t{k}", sort) for k, sort in enumerate(sources[: sources.count(REAL) or 1])]
            x = Vector.listing(point).entry if point[0].sort == REAL else point[0]
            entries = [value_at(equations, x, i) for i in rows]
            formula = forall(point, and_(*(eq(left, right) for left, right, _ in entries)))
            reasons.append(inner.context.for_each(formula, point, *(why for *_, own in entries for why in own)))
            if set(sources) == {REAL}:
                value = lam(point, entries[0][1])
                reasons.append(later(rules.congruence, lam([f], rest.formula), f, value))
                rest = rest.mapped(lambda formula: lam([f], formula)(value))
            else:
                rest = rest.assuming(formula)
        proof = with_scalars(rest, weights).prove()
        return proof and force(inner.context.follows(inner.claim, proof, *reasons))

    proof = through_layers(goal, member, finish)
    return proof and remark(proof, "The network is written out in its weights.")
