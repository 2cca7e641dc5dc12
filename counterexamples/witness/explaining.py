"""Explains a certified counterexample: where a `forall` fails, what an integral is, how fast a term really grows.

Floats guess, and each guess is proved before it is shown. What cannot be proved in time is left out.
"""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Final

from lemmacheck.checkers.budget import OutOfTime
from lemmacheck.claims import syntax
from lemmacheck.claims.errors import InputError
from lemmacheck.claims.lowering.statement import lower
from lemmacheck.claims.syntax import Binary, Comparison, Expr, Name, Problem, Quantifier, Unary
from lemmacheck.claims.syntax.chains import links
from lemmacheck.claims.syntax.reading.problems import in_statement
from lemmacheck.claims.syntax.traversal import children, free_names, walk, walk_scoped
from lemmacheck.counterexamples.search import Search
from lemmacheck.counterexamples.witness import choices, growth, properties
from lemmacheck.counterexamples.witness.evaluations import Evaluation, Explained, Reading
from lemmacheck.counterexamples.witness.readings import comparisons
from lemmacheck.counterexamples.witness.scenes import Allowance, Scene, closed_binders

_DEEPEST: Final = 3
#: The binders whose values are shown beside those of the sides.
_SHOWN: Final = ("sup", "inf", "integral", "expectation", "prob", "variance")


def explained(
    problem: Problem, witness: Mapping[str, str], evaluations: Sequence[Evaluation], seconds: float
) -> Iterator[Explained]:
    """The evaluations with more and more of their reasons, those of the failure first.

    A vacuous claim has none, and gets one: of the false statement that some input meets its assumptions.
    """
    allowance = Allowance(seconds)
    scenes = dict(_scenes(problem, witness, allowance))
    result = list(evaluations)
    if not result and (satisfiable := choices.satisfiability(problem)):
        result, scenes = [Evaluation("assume", satisfiable, False)], {satisfiable: Scene(problem, (), {}, allowance)}
    for position in sorted(range(len(result)), key=lambda position: bool(result[position].holds)):
        evaluation = result[position]
        if not (scene := scenes.get(evaluation.clause)):
            continue
        try:
            result[position] = _explain(evaluation, scene)
        except (InputError, OutOfTime):
            pass
        except (ArithmeticError, ValueError, LookupError, TypeError, RecursionError):
            # Floats fail in many ways, and the other clauses should still get their turn.
            if os.environ.get("LEMMACHECK_RAISE"):
                raise
        if result[position] != evaluation:
            yield Explained(tuple(result))
    yield Explained(tuple(result), is_complete=not allowance.ran_out)


def _scenes(problem: Problem, witness: Mapping[str, str], allowance: Allowance) -> Iterator[tuple[Expr, Scene]]:
    """For each clause, the names that it sees. An assumption stays only if it constrains a variable of a limit."""
    clauses = problem.claim.clauses
    moving = {part.variable for part in walk(problem.claim) if isinstance(part, syntax.Limit)}
    scene = Scene(problem, (), witness, allowance)
    for clause, is_stated in zip(clauses, in_statement(clauses), strict=True):
        match clause:
            case syntax.Let(name, value) if is_stated:
                scene = scene.with_clause(clause)
                yield Comparison((Name(name), value), ("=",)), scene
            case syntax.Given():
                scene = scene.with_clause(clause)
            case syntax.Assume(proposition) | syntax.Show(proposition):
                yield proposition, scene
                if isinstance(clause, syntax.Assume) and moving & free_names(proposition):
                    scene = scene.with_clause(clause)


def _explain(evaluation: Evaluation, scene: Scene) -> Evaluation:
    clause = evaluation.clause
    if evaluation.culprit is None and any(isinstance(part, syntax.Rate) for part in walk(clause)):
        return evaluation
    if evaluation.culprit is not None:
        bound = next((names for node, names in walk_scoped(clause) if node == evaluation.culprit), None)
        operands = [part for part in children(evaluation.culprit) if isinstance(part, Expr)]
        is_call = isinstance(evaluation.culprit, syntax.Call)
        visible = [part for part in operands[is_call:] if bound is not None and bound.isdisjoint(free_names(part))]
        return _with_values(evaluation, visible, scene)
    if evaluation.role == "let":
        assert isinstance(clause, Comparison)
        return _with_values(evaluation, clause.operands[:1] if closed_binders(clause) else (), scene)
    if evaluation.holds is False:
        return _why_false(evaluation, clause, scene, _DEEPEST)
    for part in _conjuncts(clause) if evaluation.holds else ():
        is_negated = isinstance(part, Unary)
        if isinstance(atom := part.operand if isinstance(part, Unary) else part, syntax.Property):
            evaluation = _with_property(evaluation, atom, not is_negated, scene)
    return _with_values(evaluation, _terms(clause), scene)


def _conjuncts(proposition: Expr) -> list[Expr]:
    if isinstance(proposition, Binary) and proposition.operator == "and":
        return [*_conjuncts(proposition.left), *_conjuncts(proposition.right)]
    return [proposition]


def _terms(proposition: Expr) -> list[Expr]:
    sides = [side for operands in comparisons(proposition) for side in operands]
    analytic = [part for side in sides for part in closed_binders(side) if part.kind in _SHOWN]
    return list(dict.fromkeys([*analytic, *sides]))


def _with_values(evaluation: Evaluation, terms: Sequence[Expr], scene: Scene) -> Evaluation:
    known = {reading.term: reading for reading in evaluation.readings}
    for term in terms:
        if term not in known and (free_names(term) or closed_binders(term)) and (reading := scene.value(term)):
            known[term] = reading
    order = {term: position for position, term in enumerate(terms)}
    return replace(evaluation, readings=tuple(sorted(known.values(), key=lambda reading: order.get(reading.term, -1))))


def _with_property(evaluation: Evaluation, atom: syntax.Property, holds: bool, scene: Scene) -> Evaluation:
    remark = properties.remark(atom, scene) if holds else ""
    reasons = [] if remark else properties.reasons(atom, holds, scene)
    return replace(evaluation, because=(*evaluation.because, *reasons), remark=evaluation.remark or remark)


def _why_false(evaluation: Evaluation, false: Expr, scene: Scene, depth: int) -> Evaluation:
    """`false` is the clause, or a part on which the clause's failure rests."""
    match false:
        case Binary("and"):
            parts = _conjuncts(false)
            failing = next((part for part in parts if scene.proves(Unary("not", part))), None)
            return _why_false(evaluation, failing, scene, depth) if failing else evaluation
        case Comparison() if link := _failing_link(evaluation, false, scene):
            return _with_values(replace(evaluation, part=link, link=link, readings=()), _terms(link), scene)
        case Binary("implies", _, conclusion):
            return _why_false(evaluation, conclusion, scene, depth)
        case Unary("not", Quantifier("exists", bindings, body)):
            return _why_false(evaluation, Quantifier("forall", bindings, Unary("not", body)), scene, depth)
        case Binary("iff", left, right):
            sides = (filter(scene.proves, [side, Unary("not", side)]) for side in (left, right))
            return replace(evaluation, because=(*evaluation.because, *(fact for s in sides for fact in islice(s, 1))))
        case Unary("not", syntax.Call(Name(name), arguments)) if depth and (meaning := scene.unfolded(name, arguments)):
            return _why_false(evaluation, Unary("not", meaning), scene, depth - 1)
        case Unary("not", syntax.Property() as atom):
            return _with_property(evaluation, atom, True, scene)
        case syntax.Property():
            if depth and (definition := properties.definition(false, scene)):
                return _why_false(evaluation, definition, scene, depth)
            return _with_property(evaluation, false, False, scene)
        case Quantifier("forall") if depth:
            return _at_failing_point(evaluation, false, scene, depth)
        case Quantifier("exists"):
            return _why_none(evaluation, false, scene, depth)
        case syntax.Limit():
            return replace(evaluation, because=(*evaluation.because, *growth.true_behaviour(false, scene)))
        case syntax.Call(Name(name), arguments) if depth and (meaning := scene.unfolded(name, arguments)):
            return _why_false(evaluation, meaning, scene, depth - 1)
    part = None if false == evaluation.clause else false
    return _with_values(replace(evaluation, part=part), _terms(false), scene)


def _failing_link(evaluation: Evaluation, chain: Comparison, scene: Scene) -> Expr | None:
    if chain == evaluation.clause and evaluation.link:
        return evaluation.link
    return next((link for link, _ in links(chain) if scene.proves(Unary("not", link))), None)


def _at_failing_point(
    evaluation: Evaluation, claim: Quantifier, scene: Scene, depth: int, premises: Sequence[Expr] = ()
) -> Evaluation:
    """The search for counterexamples finds it, in the claim that has the quantified names as its givens."""
    names = [binding.name for binding in claim.bindings]
    if scene.names & set(names):
        return evaluation
    inner = scene.with_clause(syntax.Given(claim.bindings))
    problem = inner.fixed(claim.body, premises)
    found = scene.allowance.attempt(Search(problem, lower(problem)).run)
    if not found or found.verdict != "refuted" or not found.witness.keys() >= set(names):
        return evaluation
    there = replace(inner, witness={**scene.witness, **{name: found.witness[name] for name in names}})
    point = (*evaluation.at, *(Reading(Name(name), found.witness[name]) for name in names))
    return _why_false(replace(evaluation, at=point, readings=()), claim.body, there, depth - 1)


def _why_none(evaluation: Evaluation, claim: Quantifier, scene: Scene, depth: int) -> Evaluation:
    """A reason that covers every choice, or else how one choice fails that meets as much of the claim as it can."""
    if facts := choices.reasons(claim, scene):
        return replace(evaluation, because=(*evaluation.because, *facts))
    if readings := choices.best(claim, scene):
        return replace(evaluation, readings=tuple(readings))
    parts, blank = _conjuncts(claim.body), Evaluation("show", claim, False)
    for last in reversed(range(len(parts))) if depth else ():
        example = _at_failing_point(blank, replace(claim, body=parts[last]), scene, depth, parts[:last])
        if not example.at:
            continue
        if facts := choices.generalised(claim, parts[:last], example, scene):
            return replace(evaluation, because=(*evaluation.because, *facts))
        instance = (*example.at, *example.instance)
        return replace(example, role=evaluation.role, clause=evaluation.clause, at=evaluation.at, instance=instance)
    return evaluation
